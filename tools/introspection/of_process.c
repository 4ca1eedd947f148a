/* What only the running engine knows: its workers, and the commands that wait for them. */
#include "proto/subjects.h"
#include "tools/introspection/histograms.h"
#include "tools/introspection/scan.h"

static bool fill_from_list(struct scan *scan, const char *subject, const char *list)
{
    struct sc_span items = reading_ask(scan->reading, subject, list);
    if (!items.text)
        return false;
    for (struct sc_json_walk item = sc_json_walk(items); sc_json_next(&item);)
        scan_add_object(scan, item.value);
    return true;
}

static bool fill_with_workers(struct scan *scan)
{
    return fill_from_list(scan, SC_SUBJECT_WORKERS_LIST, "workers");
}

static bool fill_with_queues(struct scan *scan)
{
    return fill_from_list(scan, SC_SUBJECT_STATUS, "subjects");
}

// clang-format off
#define ANSWER_FIELDS(of)                                                                          \
    {"completed", FIELD_INTEGER, "answers that were completed", of("completed"), 0},               \
    {"warned", FIELD_INTEGER, "that were completed_with_warnings", of("warned"), 0},               \
    {"failed", FIELD_INTEGER, "that were failed, or unusable", of("failed"), 0},                   \
    {"busy", FIELD_INTEGER, "that were busy", of("busy"), 0}
#define AS_IT_IS(column) column
#define SUM(column) "sum(" column ")"
#define FROM_A_SEND "A duration is from a send to its answer."

const struct relation process_relations[] = {
    {
        .name = "attempts",
        .row = "the answers on one subject",
        .across_workers = "all workers together; an attempt that nobody answered is not counted",
        .notes = FROM_A_SEND,
        .origin = ORIGIN_PROCESS,
        .fields = FIELDS(
            {"subject", FIELD_TEXT, "where the commands went", "subject", 0},
            {"workers", FIELD_INTEGER, "names that have answered there", "count(worker)", 0},
            {"last_heard_at", FIELD_INSTANT, "the latest answer", "max(last_heard_at)", 0},
            ANSWER_FIELDS(SUM),
            DURATION_FIELDS("histogram_merge(duration_histogram)")),
        .from = "workers_raw GROUP BY subject",
        .fill = fill_from_relations,
    },
    {
        .name = "attempts_per_worker",
        .row = "one worker's answers on one subject",
        .across_workers = "adds up to attempts; a queue group shares commands out by chance, so "
                          "expect shares that are nearly equal",
        .notes = FROM_A_SEND,
        .origin = ORIGIN_PROCESS,
        .fields = FIELDS(
            {"subject", FIELD_TEXT, "where the commands went", "subject", 0},
            {"worker", FIELD_TEXT, "its name; null for all that give none", "worker", 0},
            {"share", FIELD_REAL, "its part of the subject's completed, warned and failed",
             "1.0 * (completed + warned + failed)"
             " / sum(completed + warned + failed) OVER (PARTITION BY subject)", 0},
            ANSWER_FIELDS(AS_IT_IS),
            DURATION_FIELDS("duration_histogram")),
        .from = "workers_raw ORDER BY subject, worker",
        .fill = fill_from_relations,
    },
    {
        .name = "workers",
        .row = "a worker, over all its subjects",
        .across_workers = "processes that give one name are one row; one that has gone stays",
        .notes = FROM_A_SEND,
        .origin = ORIGIN_PROCESS,
        .fields = FIELDS(
            {"worker", FIELD_TEXT, "its name; null for all that give none", "worker", 0},
            {"subjects", FIELD_INTEGER, "on which it has answered", "count(*)", 0},
            {"first_heard_at", FIELD_INSTANT, "its first answer", "min(first_heard_at)", 0},
            {"last_heard_at", FIELD_INSTANT, "its latest", "max(last_heard_at)", 0},
            ANSWER_FIELDS(SUM),
            DURATION_FIELDS("histogram_merge(duration_histogram)")),
        .from = "workers_raw GROUP BY worker",
        .fill = fill_from_relations,
    },
    {
        .name = "workers_raw",
        .row = "an entry of the engine's list of workers",
        .across_workers = "one for each name and subject; a worker shows once it has answered",
        .notes = "The engine keeps the 10,000 entries that it heard from last.",
        .origin = ORIGIN_PROCESS,
        .fields = FIELDS(
            {"worker", FIELD_TEXT, "its name; null for all that give none", NULL, 0},
            {"subject", FIELD_TEXT, "on which it answered", NULL, 0},
            {"first_heard_at", FIELD_INSTANT, "its first answer there", NULL, 0},
            {"last_heard_at", FIELD_INSTANT, "its latest", NULL, 0},
            ANSWER_FIELDS(AS_IT_IS),
            {"duration_histogram", FIELD_HISTOGRAM, "from sends to answers", NULL, FIELD_BULKY}),
        .fill = fill_with_workers,
    },
    {
        .name = "workers_graph",
        .row = "a step of a workflow's newest version, its subject, and a worker heard there",
        .across_workers = "a row for each; a step whose subject nobody has answered on has one, "
                          "with last_heard_at null",
        .notes = "It needs the engine's data folder too.",
        .origin = ORIGIN_PROCESS,
        .fields = FIELDS(
            {"type", FIELD_TEXT, "the workflow", "type", 0},
            {"step", FIELD_TEXT, "its name", "step", 0},
            {"kind", FIELD_TEXT, "command or compensation", "kind", 0},
            {"subject", FIELD_TEXT, "where its commands go", "subject", 0},
            {"worker", FIELD_TEXT, "a name that has answered there", "worker", 0},
            {"last_heard_at", FIELD_INSTANT, "when it last did", "last_heard_at", 0}),
        .from = "(SELECT DISTINCT type, step, kind, subject FROM definitions_graph('newest')"
                " WHERE subject NOT NULL) LEFT JOIN (WITH heard AS MATERIALIZED"
                " (SELECT subject, worker, last_heard_at FROM workers_raw) SELECT * FROM heard)"
                " USING (subject)",
        .fill = fill_from_relations,
    },
    {
        .name = "queues",
        .row = "a subject that has commands out, or waiting to go",
        .across_workers = "all of a subject's workers share its window; NATS does not say which "
                          "one holds a command",
        .notes = "It has the first 1,000 such subjects by name.",
        .origin = ORIGIN_PROCESS,
        .fields = FIELDS(
            {"subject", FIELD_TEXT, "where they go", NULL, 0},
            {"unanswered", FIELD_INTEGER, "commands that hold a place in its window", NULL, 0},
            {"waiting", FIELD_INTEGER, "those that wait for a place, or for its rate", NULL, 0},
            {"no_worker", FIELD_INTEGER, "unanswered ones that last found no responder", NULL, 0}),
        .fill = fill_with_queues,
    },
    {0},
};
// clang-format on
