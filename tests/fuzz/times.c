/* Durations, rates, instants and dates, against patterns and GLib's calendar. Input: one text. */
#include "proto/times.h"

#include "tests/fuzz/fuzz.h"

/* The groups of a pattern that matches all of the text, or NULL. */
static GStrv groups_of(GRegex **compiled, const char *pattern, const char *text)
{
    if (!*compiled)
        *compiled = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(*compiled, text, 0, &match) ? g_match_info_fetch_all(match) : NULL;
}

/* In nanoseconds; negative if that is no duration. */
static long double span_of(const char *count, const char *unit)
{
    int64_t unit_ns = unit[1]        ? SC_MILLISECOND
                      : *unit == 's' ? SC_SECOND
                      : *unit == 'm' ? SC_MINUTE
                      : *unit == 'h' ? SC_HOUR
                                     : SC_DAY;
    long double ns = strtold(count, NULL) * unit_ns;
    return ns <= SC_DURATION_MAX ? ns : -1;
}

static void check_duration(const char *text)
{
    static GRegex *form;
    g_auto(GStrv) parts = groups_of(&form, "^([0-9]+)(ms|s|m|h|d)$", text);
    long double expected = parts ? span_of(parts[1], parts[2]) : -1;
    int64_t ns, again_ns;
    insist(sc_duration_parse(text, &ns) == (expected >= 0));
    if (expected < 0)
        return;
    insist(ns == expected);
    insist(sc_duration_parse(sc_duration_text(ns).text, &again_ns) && again_ns == ns);
    insist(is_plain_text(sc_duration_rough(ns).text));
}

/* The interval is the shortest at which the rate is not passed. */
static void check_rate(const char *text)
{
    static GRegex *form;
    g_auto(GStrv) parts = groups_of(&form, "^([0-9]+)/([0-9]*)(ms|s|m|h|d)$", text);
    long double count = parts ? strtold(parts[1], NULL) : 0;
    long double period_ns = parts ? span_of(*parts[2] ? parts[2] : "1", parts[3]) : 0;
    bool is_rate = count >= 1 && count <= 1e6L && period_ns > 0;
    int64_t ns;
    insist(sc_rate_parse(text, &ns) == is_rate);
    insist(!is_rate || (ns * count >= period_ns && (ns - 1) * count < period_ns));
}

static int number(const char *digits)
{
    return (int)g_ascii_strtoll(digits, NULL, 10);
}

static void check_date(const char *text)
{
    static GRegex *form;
    g_auto(GStrv) parts = groups_of(&form, "^([0-9]{4})-([0-9]{2})-([0-9]{2})$", text);
    g_autoptr(GDateTime) day =
        parts ? g_date_time_new_utc(number(parts[1]), number(parts[2]), number(parts[3]), 0, 0, 0)
              : NULL;
    insist(sc_date_valid(text) == (day != NULL));
}

static void check_instant(const char *text)
{
    static GRegex *form;
    g_auto(GStrv) parts =
        groups_of(&form,
                  "^([0-9]{4})-([0-9]{2})-([0-9]{2})[Tt ]([0-9]{2}):([0-9]{2}):([0-5][0-9]|60)"
                  "(?:[.][0-9]+)?(?:[Zz]|([+-])([01][0-9]|2[0-3]):([0-5][0-9]))$",
                  text);
    g_autoptr(GDateTime) minute =
        parts && number(parts[1]) >= 1678 && number(parts[1]) <= 2261
            ? g_date_time_new_utc(number(parts[1]), number(parts[2]), number(parts[3]),
                                  number(parts[4]), number(parts[5]), 0)
            : NULL;
    int64_t ns, again_ns;
    insist(sc_instant_parse(text, &ns) == (minute != NULL));
    if (!minute)
        return;
    int64_t second = g_date_time_to_unix(minute) + number(parts[6]);
    if (parts[7])
        second -= (*parts[7] == '-' ? -60 : 60) * (60 * number(parts[8]) + number(parts[9]));
    insist(ns >= second * SC_SECOND && ns < (second + 1) * SC_SECOND);
    /* An offset can carry an instant out of the years that may be written. */
    if (sc_instant_parse(sc_instant_text(ns).text, &again_ns))
        insist(again_ns <= ns && ns - again_ns < 1000);
}

void fuzz(struct sc_span input)
{
    g_autofree char *text = text_of(input);
    check_duration(text);
    check_rate(text);
    check_date(text);
    check_instant(text);
}
