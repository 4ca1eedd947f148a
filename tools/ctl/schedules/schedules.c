/* The verbs about the scheduler's jobs, and about cron. */
#include "proto/schedules.h"

#include "engine/runtime/zone.h"
#include "proto/answer.h"
#include "scheduler/timetable.h"
#include "tools/ctl/listing.h"
#include "tools/ctl/output.h"
#include "tools/ctl/verbs.h"

#define NEXT_COUNT 5

static const char *as_answer(struct sc_span firing, struct sc_arena *arena)
{
    return joined(text_in(firing, "/state", arena), ": ",
                  as_brief(sc_json_member(firing, "message"), arena), arena);
}

static bool list(struct ctl *ctl, struct sc_error *error)
{
    static const struct column columns[] = {
        {"JOB", "/name", as_text, PLAIN},
        {"CRON", "/cron", as_text, PLAIN},
        {"ZONE", "/time_zone", as_text, PLAIN},
        {"NEXT", "/next_at", as_time, PLAIN},
        {"LAST", "/last_firing/scheduled_at", as_time, PLAIN},
        {"OUTCOME", "/last_firing", as_answer, PLAIN},
        {0},
    };
    static const struct listing listing = {
        SC_SUBJECT_JOBS_LIST, "jobs", STORED_ROWS, columns,
        "There are no such jobs; a report whose definition has a `schedule` gets one."};
    return print_listing(ctl, &listing, body_with("prefix", ctl_operand(ctl, 0)), error);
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

static bool next(struct ctl *ctl, struct sc_error *error)
{
    static const struct column columns[] = {
        {"IN THE ZONE", "/local", as_text, PLAIN},
        {"UTC", "/utc", as_text, PLAIN},
        {"FROM NOW", "/in", as_text, RIGHT},
        {0},
    };
    struct timetable timetable;
    if (!zone_find(ctl_flag(ctl, "tz"), error))
        return misuse(ctl, error, "--tz: %s", error->message);
    if (!timetable_parse(ctl_operand(ctl, 0), ctl_flag(ctl, "tz"), &timetable, error))
        return misuse(ctl, error, "%s", error->message);

    cJSON *firings = cJSON_CreateArray();
    int64_t firing_ns = flag_moment(ctl, "after", sc_wall_clock_ns());
    for (int64_t left = flag_count(ctl, "count", NEXT_COUNT);
         left > 0 && (firing_ns = timetable_next(&timetable, firing_ns)) != TIMETABLE_NEVER; left--)
        cJSON_AddItemToArray(firings, ctl->json
                                          ? cJSON_CreateString(sc_instant_text(firing_ns).text)
                                          : firing_row(timetable.zone, firing_ns, &ctl->arena));
    struct sc_span text = json_of(firings, &ctl->arena);
    if (ctl->json)
        print_json(text);
    else
        print_table(columns, text);
    return true;
}

const struct verb schedule_verbs[] = {
    {
        .name = "schedule list",
        .operands = "[PREFIX]",
        .summary = "list the scheduled jobs, with their next and last firings",
        .examples = LINES("engine-ctl schedule list"),
        .flags = FLAGS(PAGING_FLAGS(STORED_ROWS)),
        .run = list,
    },
    {
        .name = "schedule next",
        .operands = "CRON",
        .summary = "print when a cron would fire; needs no server",
        .details = LINES(WHEN_EXPLAINED),
        .examples =
            LINES("engine-ctl schedule next '30 18 * * MON-FRI' --tz Europe/London",
                  "engine-ctl schedule next '0 6 1 * *' --after 2026-01-01T00:00:00Z --json"),
        .flags =
            FLAGS({"tz", "ZONE", NULL, "the cron's time zone (default " ZONE_DEFAULT ")"},
                  {"after", "WHEN", moment_fault, "firings after then (default: now)"},
                  {"count", "N", count_fault, "how many (default " G_STRINGIFY(NEXT_COUNT) ")"}),
        .run = next,
    },
    {0},
};
