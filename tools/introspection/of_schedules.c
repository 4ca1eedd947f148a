/* The scheduler's jobs, and what they fired. */
#include "tools/introspection/relation.h"

#include <stddef.h>

#define LAST_FIRING(column)                                                                        \
    "(SELECT " column " FROM history WHERE job = jobs.name AND state <> 'passed_over'"             \
    " ORDER BY number DESC LIMIT 1)"

// clang-format off
const struct relation schedule_relations[] = {
    {
        .name = "schedules",
        .row = "a job",
        .across_workers = SAME_ACROSS_WORKERS,
        .origin = ORIGIN_SCHEDULER,
        .fields = FIELDS(
            {"job", FIELD_TEXT, "its name; a report's is report:NAME", "name", FIELD_KEY},
            {"cron", FIELD_TEXT, "when it fires", "cron", 0},
            {"time_zone", FIELD_TEXT, "by whose clocks", "time_zone", 0},
            {"calendars", FIELD_JSON, "an array: on whose holidays it does not", "calendars", 0},
            {"catch_up", FIELD_TEXT, "what it does about missed firings", "catch_up", 0},
            {"subject", FIELD_TEXT, "where a firing goes", "subject", 0},
            {"paused_at", FIELD_INSTANT, "null unless it is paused", "paused_at", 0},
            {"due_at", FIELD_INSTANT, "its cron's next instant, holiday or not", "due_at", 0},
            {"last_scheduled_at", FIELD_INSTANT, "the instant of the firing that was made last",
             LAST_FIRING("scheduled_at"), 0},
            {"last_state", FIELD_TEXT, "what became of that", LAST_FIRING("state"), 0},
            {"unanswered", FIELD_INTEGER, "firings that wait for an answer",
             "(SELECT count(*) FROM history WHERE job = jobs.name AND lane NOT NULL)", 0},
            {"body", FIELD_JSON, "what a firing sends",
             "(SELECT body FROM bodies WHERE job = jobs.name)", FIELD_BULKY}),
        .from = "jobs",
        .key = "name",
    },
    {
        .name = "firings",
        .row = "a job's instants that came to one state, for one reason",
        .across_workers = SAME_ACROSS_WORKERS,
        .notes = "It sums firings_raw.",
        .origin = ORIGIN_SCHEDULER,
        .fields = FIELDS(
            {"job", FIELD_TEXT, "its name", "job", FIELD_KEY},
            {"state", FIELD_TEXT, "as in firings_raw", "state", 0},
            {"reason", FIELD_TEXT, "likewise", "reason", 0},
            {"count", FIELD_INTEGER, "instants", "count", 0},
            {"first_scheduled_at", FIELD_INSTANT, "the earliest", "first_at", 0},
            {"last_scheduled_at", FIELD_INSTANT, "the latest", "last_at", 0},
            {"max_lag_ns", FIELD_DURATION, "the longest from one to its answer", "lag_ns", 0}),
        .from = "(SELECT job, state, reason, sum(count) AS count, min(scheduled_at) AS first_at,"
                " max(last_scheduled_at) AS last_at, max(answered_at - scheduled_at) AS lag_ns"
                " FROM history GROUP BY job, state, reason)",
        .key = "json_array(job, state, reason)",
    },
    {
        .name = "firings_raw",
        .row = "a firing, or instants in a row that were passed over for one reason",
        .across_workers = "one row, however often it was sent",
        .notes = "A job keeps its last 2,000.",
        .origin = ORIGIN_SCHEDULER,
        .fields = FIELDS(
            {"job", FIELD_TEXT, "its name", "job", FIELD_KEY},
            {"number", FIELD_INTEGER, "from 1, in the order of recording", "number", 0},
            {"scheduled_at", FIELD_INSTANT, "its instant, or the first", "scheduled_at", 0},
            {"last_scheduled_at", FIELD_INSTANT, "the same, or the last", "last_scheduled_at", 0},
            {"count", FIELD_INTEGER, "instants", "count", 0},
            {"as_of", FIELD_TEXT, "its date in the job's zone", "as_of", 0},
            {"state", FIELD_TEXT, "unanswered, accepted, refused, cancelled or passed_over",
             "state", 0},
            {"reason", FIELD_TEXT, "why it was late, or was passed over", "reason", 0},
            {"note", FIELD_TEXT, "a holiday's name, or a warning", "note", 0},
            {"answered_at", FIELD_INSTANT, "when it was accepted or refused", "answered_at", 0},
            {"lag_ns", FIELD_DURATION, "from its instant to that", "answered_at - scheduled_at", 0},
            {"instance_id", FIELD_TEXT, "the run or the report instance that it made",
             "CAST(coalesce(answer ->> '$.report_instance_id', answer ->> '$.instance_id') AS TEXT)",
             0},
            {"error", FIELD_TEXT, "a refusal's message", "message", 0},
            {"answer", FIELD_JSON, "if it was JSON, and short", "answer", FIELD_BULKY}),
        .from = "history",
        .key = "number || ' ' || job",
    },
    {0},
};
// clang-format on
