/* `schedule next`: when a cron would fire. */
#include "engine/runtime/zone.h"
#include "proto/answer.h"
#include "proto/schedules.h"
#include "scheduler/timetable.h"
#include "tools/ctl/input.h"
#include "tools/ctl/output.h"
#include "tools/ctl/schedules/schedules.h"
#include "tools/ctl/table.h"

/* Of all the calendars that were named. */
struct holidays {
    GHashTable *dates;
    const char *shortest;  /* the calendar that ends first; NULL if none was named */
    const char *last_date; /* of that one */
};

static bool is_holiday(void *dates, const char *date)
{
    return g_hash_table_contains(dates, date);
}

static bool fetch_calendar(struct ctl *ctl, const char *name, struct holidays *holidays,
                           struct sc_error *error)
{
    g_autoptr(cJSON) filter = body_with("name", name);
    struct paging paging = ctl_paging(ctl, SC_SUBJECT_CALENDARS_GET, "holidays", filter);
    struct sc_span days = paging_gather(&paging, &ctl->arena, error);
    if (!days.text)
        return false;
    const char *date = "";
    for (struct sc_json_walk day = sc_json_walk(days); sc_json_next(&day);) {
        date = text_in(day.value, "/date", &ctl->arena);
        g_hash_table_add(holidays->dates, (void *)date);
    }
    if (!holidays->shortest || strcmp(date, holidays->last_date) < 0)
        *holidays = (struct holidays){holidays->dates, name, date};
    return true;
}

static cJSON *firing_row(GTimeZone *zone, int64_t firing_ns, struct sc_arena *arena)
{
    g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(firing_ns / SC_SECOND);
    g_autoptr(GDateTime) local = g_date_time_to_timezone(utc, zone);
    g_autofree char *reading = g_date_time_format(local, "%a %F %T %Z");
    int64_t ahead_ns = firing_ns - sc_wall_clock_ns();
    cJSON *row = body_with("local", reading);
    sc_add_text(row, "utc", sc_instant_text(firing_ns).text);
    sc_add_text(row, "in", ahead_ns > 0 ? duration_text(ahead_ns, arena) : NULL);
    return row;
}

/* Returns the last of them, or the instant that they come after. */
static int64_t print_firings(struct ctl *ctl, const struct timetable *timetable)
{
    static const struct column columns[] = {
        {"IN THE ZONE", "/local", as_text, PLAIN},
        {"UTC", "/utc", as_text, PLAIN},
        {"FROM NOW", "/in", as_text, RIGHT},
        {0},
    };
    cJSON *firings = cJSON_CreateArray();
    int64_t last_ns = flag_moment(ctl, "after", sc_wall_clock_ns());
    for (int64_t left = flag_count(ctl, "count", NEXT_COUNT); left > 0; left--) {
        int64_t firing_ns = timetable_next_working(timetable, last_ns);
        if (firing_ns == TIMETABLE_NEVER)
            break;
        cJSON_AddItemToArray(firings, ctl->json
                                          ? cJSON_CreateString(sc_instant_text(firing_ns).text)
                                          : firing_row(timetable->zone, firing_ns, &ctl->arena));
        last_ns = firing_ns;
    }
    struct sc_span text = json_of(firings, &ctl->arena);
    if (ctl->json)
        print_json(text);
    else
        print_table(columns, text);
    return last_ns;
}

bool print_next(struct ctl *ctl, struct sc_error *error)
{
    struct timetable timetable;
    if (!zone_find(ctl_flag(ctl, "tz"), error))
        return misuse(ctl, error, "--tz: %s", error->message);
    if (!timetable_parse(ctl_operand(ctl, 0), ctl_flag(ctl, "tz"), &timetable, error))
        return misuse(ctl, error, "%s", error->message);

    g_autoptr(GHashTable) dates = g_hash_table_new(g_str_hash, g_str_equal);
    struct holidays holidays = {.dates = dates};
    const GPtrArray *calendars = ctl_flag_values(ctl, "calendar");
    for (unsigned i = 0; calendars && i < calendars->len; i++) {
        if (!fetch_calendar(ctl, calendars->pdata[i], &holidays, error))
            return false;
    }
    timetable.is_holiday = calendars ? is_holiday : NULL;
    timetable.context = dates;

    struct sc_time_text last = zone_date_text(timetable.zone, print_firings(ctl, &timetable));
    if (holidays.shortest && strncmp(last.text, holidays.last_date, strlen("YYYY")) > 0)
        remark("Warning: the calendar %s has no dates after %.4s.", holidays.shortest,
               holidays.last_date);
    return true;
}
