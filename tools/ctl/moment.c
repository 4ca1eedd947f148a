/* Times as people type them, in the local zone. */
#include "tools/ctl/input.h"

/* The zone is there so that a time can be pasted from a table. */
static const char clock_pattern[] =
    "^(?:(?<day>today|yesterday|\\d{4}-\\d\\d-\\d\\d)(?:$|[ T] *))?"
    "(?:(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d(?:\\.\\d+)?))?"
    "(?: *(?<zone>[a-z]+|[+-]\\d\\d(?::?\\d\\d)?))?)?$";

/* Never NULL. */
static const char *part(const GMatchInfo *match, const char *name, struct sc_arena *arena)
{
    g_autofree char *text = g_match_info_fetch_named(match, name);
    return sc_arena_copy(arena, sc_span_of(text ? text : ""));
}

static const char *day_text(int days_ago, struct sc_arena *arena)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autoptr(GDateTime) then = g_date_time_add_days(now, -days_ago);
    g_autofree char *text = g_date_time_format(then, "%F");
    return sc_arena_copy(arena, sc_span_of(text));
}

/* A zone's letters are ambiguous, so only those that the local zone has within hours of that time
 * are taken. They also tell the two of a repeated hour apart. */
static GTimeZone *zone_lettered(const char *letters, GDateTime *local)
{
    for (int hours = -2; hours <= 2; hours += 2) {
        g_autoptr(GDateTime) near = g_date_time_add_hours(local, hours);
        if (near && g_ascii_strcasecmp(g_date_time_get_timezone_abbreviation(near), letters) == 0)
            return g_time_zone_new_offset(
                (gint32)(g_date_time_get_utc_offset(near) / G_USEC_PER_SEC));
    }
    bool is_utc = g_ascii_strcasecmp(letters, "UTC") == 0 || g_ascii_strcasecmp(letters, "Z") == 0;
    return is_utc ? g_time_zone_new_utc() : NULL;
}

static bool read_on_day(const GMatchInfo *match, const char *day, int64_t *instant_ns)
{
    SC_ARENA(arena);
    const char *hour = part(match, "hour", &arena), *second = part(match, "second", &arena);
    const char *zone_text = part(match, "zone", &arena);
    const char *text = sc_arena_printf(
        &arena, "%sT%s%s:%s:%s", day, strlen(hour) == 1 ? "0" : "", *hour ? hour : "00",
        *hour ? part(match, "minute", &arena) : "00", *second ? second : "00");
    g_autoptr(GTimeZone) local_zone = g_time_zone_new_local();
    g_autoptr(GDateTime) local = g_date_time_new_from_iso8601(text, local_zone);
    if (!local)
        return false;
    g_autoptr(GTimeZone) zone = !*zone_text ? g_time_zone_ref(local_zone)
                                : g_ascii_isalpha(*zone_text)
                                    ? zone_lettered(zone_text, local)
                                    : g_time_zone_new_identifier(zone_text);
    g_autoptr(GDateTime) time = zone ? g_date_time_new_from_iso8601(text, zone) : NULL;
    return time && !__builtin_mul_overflow(g_date_time_to_unix(time) * G_USEC_PER_SEC +
                                               g_date_time_get_microsecond(time),
                                           SC_SECOND / G_USEC_PER_SEC, instant_ns);
}

static bool read_clock_time(const char *text, int64_t *instant_ns)
{
    SC_ARENA(arena);
    g_autoptr(GRegex) regex = g_regex_new(clock_pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!*text || !g_regex_match(regex, text, 0, &match))
        return false;
    const char *day = part(match, "day", &arena);
    if (g_ascii_isdigit(*day))
        return read_on_day(match, day, instant_ns);
    if (*day)
        return read_on_day(match, day_text(g_ascii_tolower(*day) == 'y', &arena), instant_ns);
    /* In the morning, 18:30 is last night's. */
    return read_on_day(match, day_text(0, &arena), instant_ns) &&
           (*instant_ns <= sc_wall_clock_ns() ||
            read_on_day(match, day_text(1, &arena), instant_ns));
}

static bool parse_moment(const char *typed, int64_t *instant_ns)
{
    g_autofree char *text = g_strstrip(g_strdup(typed));
    g_autofree char *duration =
        g_strndup(text, strlen(text) - (g_str_has_suffix(text, " ago") ? strlen(" ago") : 0));
    int64_t ago_ns = 0;
    if (strcmp(text, "now") != 0 && !sc_duration_parse(duration, &ago_ns))
        return sc_instant_parse(text, instant_ns) || read_clock_time(text, instant_ns);
    *instant_ns = sc_wall_clock_ns() - ago_ns;
    return true;
}

const char *moment_fault(const char *text)
{
    int64_t instant_ns;
    return parse_moment(text, &instant_ns) ? NULL
                                           : "must be an instant (2026-03-31T18:30:00Z), a date "
                                             "(2026-03-31, yesterday), a time "
                                             "(18:30), a date and a time, or a time ago (2h, 7d)";
}

int64_t flag_moment(const struct ctl *ctl, const char *name, int64_t fallback_ns)
{
    const char *text = ctl_flag(ctl, name);
    int64_t instant_ns;
    return text && parse_moment(text, &instant_ns) ? instant_ns : fallback_ns;
}
