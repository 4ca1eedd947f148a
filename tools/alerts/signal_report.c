/* Whether a report has completed for the date that was last due. */
#include <math.h>

#include "engine/runtime/zone.h"
#include "proto/reports.h"
#include "proto/schedules.h"
#include "tools/alerts/signals.h"
#include "tools/common/paging.h"

/* Longer than any run of holidays, with room for a weekly report's previous working day. */
static const int64_t lookback_ns = 60 * SC_DAY;

static bool is_holiday(void *holidays, const char *date)
{
    return g_hash_table_contains(holidays, date);
}

static struct sc_span ask_scheduler(void *asker, const char *subject, cJSON *body,
                                    struct sc_arena *arena G_GNUC_UNUSED, struct sc_error *error)
{
    return asker_ask(asker, "the scheduler", subject, body, error);
}

static bool read_calendar(struct evaluation *evaluation, struct asker *asker, struct sc_span name,
                          GHashTable *holidays)
{
    struct sc_arena *arena = &evaluation->arena;
    g_autoptr(cJSON) filter = body_with("name", sc_json_text(name, arena));
    struct paging paging = {ask_scheduler, asker,  SC_SUBJECT_CALENDARS_GET,
                            "holidays",    filter, .limit = ALL_ROWS};
    struct sc_span days = paging_gather(&paging, arena, &evaluation->reading.fault);
    for (struct sc_json_walk day = sc_json_walk(array_in(days, "")); sc_json_next(&day);) {
        char *date = sc_json_text(sc_json_member(day.value, "date"), arena);
        if (date)
            g_hash_table_add(holidays, date);
    }
    return days.text != NULL;
}

struct debt {
    int64_t due_ns;
    struct sc_time_text as_of;
};

/* False if nothing has been due since the day on which the rule began to watch. */
static bool find_debt(const struct evaluation *evaluation, GHashTable *holidays, struct debt *debt)
{
    struct timetable days = evaluation->rule.report.deadlines;
    days.is_holiday = is_holiday;
    days.context = holidays;
    int64_t tick_ns = evaluation->reading.tick_ns;
    int64_t first_ns = timetable_next(&days, tick_ns - lookback_ns);
    debt->due_ns = timetable_count_back(&days, first_ns, tick_ns, 1);
    if (timetable_on_holiday(&days, debt->due_ns) ||
        debt->due_ns < timetable_day_start(&days, evaluation->watched_since_ns))
        return false;

    int64_t owed_ns = debt->due_ns;
    if (evaluation->rule.report.as_of == OWED_PREVIOUS_DAY)
        owed_ns = timetable_day_start(&days, debt->due_ns) - 1;
    else if (evaluation->rule.report.as_of == OWED_PREVIOUS_WORKING_DAY)
        owed_ns = timetable_count_back(&days, first_ns, tick_ns, 2);
    debt->as_of = zone_date_text(days.zone, owed_ns);
    return true;
}

/* The newest instance for that date, as null if there is none; absent for a fault. With `current`,
 * only one that has completed with the report's own parameters. */
static struct sc_span find_instance(struct evaluation *evaluation, struct asker *asker,
                                    const char *as_of, bool current)
{
    cJSON *body = body_with("definition", evaluation->rule.report.name);
    sc_add_text(body, "as_of", as_of);
    cJSON_AddBoolToObject(body, "current", current);
    sc_add_integer(body, "limit", 1);
    struct sc_span page = asker_ask(asker, "reporting", SC_REPORT_SUBJECT_INSTANCES_LIST, body,
                                    &evaluation->reading.fault);
    if (!page.text)
        return SC_NO_SPAN;
    struct sc_span instance = sc_json_follow(page, "/instances/0");
    return instance.text ? instance : SC_JSON_NULL_TEXT;
}

static const char *progress_in_words(struct sc_span newest, struct sc_arena *arena)
{
    const char *id = sc_json_text(sc_json_member(newest, "report_instance_id"), arena);
    const char *state = sc_json_text(sc_json_member(newest, "state"), arena);
    const char *message = sc_json_text(sc_json_follow(newest, "/failure/message"), arena);
    if (!id || !state)
        return "it has not been triggered";
    if (sc_json_follow(newest, "/overridden/0").text)
        return sc_arena_printf(arena, "its newest instance, %s, has other parameters", id);
    return sc_arena_printf(arena, "its newest instance, %s, is %s%s%s", id, state,
                           message ? ": " : "", message ? message : "");
}

static struct sample sample_debt(struct evaluation *evaluation, struct asker *asker,
                                 const struct debt *debt)
{
    struct reading *reading = &evaluation->reading;
    struct sc_arena *arena = &evaluation->arena;
    const char *as_of = sc_arena_printf(arena, "%s", debt->as_of.text);
    struct sample sample = {sc_arena_printf(arena, "{\"as_of\":\"%s\"}", as_of), .value = NAN};
    if (g_strcmp0(reading->completed_as_of, as_of) == 0)
        return sample;
    struct sc_span completed = find_instance(evaluation, asker, as_of, true);
    if (!completed.text)
        return sample;
    if (sc_json_kind(completed) == SC_JSON_OBJECT) {
        reading->completed_as_of = as_of;
        return sample;
    }
    struct sc_span newest = find_instance(evaluation, asker, as_of, false);
    sample.verdict = VERDICT_BREACHED;
    sample.value = (double)(reading->tick_ns - debt->due_ns);
    sample.detail = newest.text ? progress_in_words(newest, arena) : NULL;
    return sample;
}

void signal_read_report(struct evaluation *evaluation, struct asker *asker)
{
    g_autoptr(GHashTable) holidays = g_hash_table_new(g_str_hash, g_str_equal);
    for (struct sc_json_walk name = sc_json_walk(sc_span_of(evaluation->rule.report.calendars));
         sc_json_next(&name);) {
        if (!read_calendar(evaluation, asker, name.value, holidays))
            return;
    }
    struct debt debt;
    struct sample sample = {GROUP_OF_ALL, VERDICT_FINE, .value = NAN};
    if (find_debt(evaluation, holidays, &debt))
        sample = sample_debt(evaluation, asker, &debt);
    evaluation->reading.unlisted = VERDICT_PASSED;
    g_array_append_val(evaluation->reading.samples, sample);
}
