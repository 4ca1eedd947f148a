/* Runs as they are stored, and how they hang together. */
#include "tools/introspection/relation.h"

#include <stddef.h>

/* The runs that lie that way from `start`, as an object from their ids to their distances. */
#define RELATIVES(start, near, far)                                                                \
    "json_each((WITH RECURSIVE walk (id, depth) AS (SELECT " start ".id, 0 UNION ALL"              \
    " SELECT runs." far ", depth + 1 FROM walk CROSS JOIN runs ON runs." near " = walk.id"         \
    " WHERE runs.parent NOT NULL)"                                                                 \
    " SELECT json_group_object(id, depth) FROM walk WHERE depth > 0)) AS link"

// clang-format off
const struct relation run_relations[] = {
    {
        .name = "runs_raw",
        .row = "a run",
        .across_workers = SAME_ACROSS_WORKERS,
        .fields = FIELDS(
            {"instance_id", FIELD_TEXT, "the run", "runs.instance_id", FIELD_RUN_KEY},
            {"type", FIELD_TEXT, "its workflow", "runs.type", FIELD_INDEXED},
            {"version", FIELD_INTEGER, "of the definition",
             "(SELECT version FROM definitions WHERE id = runs.definition)", 0},
            {"status", FIELD_TEXT, "its latest", "runs.status", FIELD_INDEXED},
            {"failure_reason", FIELD_TEXT, "why it failed", "runs.failure_reason", FIELD_INDEXED},
            {"failed_step", FIELD_TEXT, "where", "runs.failed_step", 0},
            {"error", FIELD_TEXT, "the failure's message", "runs.error", 0},
            {"started_at", FIELD_INSTANT, "when it was taken", "runs.started_at", FIELD_INDEXED},
            {"ended_at", FIELD_INSTANT, "null while it is open", "runs.ended_at", FIELD_INDEXED},
            {"duration_ns", FIELD_DURATION, "between those",
             "max(runs.ended_at - runs.started_at, 0)", 0},
            {"retries", FIELD_INTEGER, "attempts after the first, once it has ended",
             "runs.retries", 0},
            {"priority", FIELD_INTEGER, "the higher goes first", "runs.priority", 0},
            {"parent", FIELD_TEXT, "the run whose child it is, while that is kept",
             "(SELECT instance_id FROM runs AS above WHERE above.id = runs.parent)", 0},
            {"correlation_id", FIELD_TEXT, "from its start",
             "(SELECT correlation_id FROM starts WHERE run = runs.id)", 0},
            {"labels", FIELD_JSON, "an object; labels_raw finds runs by them",
             "(SELECT coalesce(labels, '{}') FROM starts WHERE run = runs.id)", 0},
            {"request", FIELD_JSON, "as it was sent",
             "(SELECT request FROM starts WHERE run = runs.id)", FIELD_BULKY}),
        .from = "runs",
        .key = "runs.id",
    },
    {
        .name = "labels_raw",
        .row = "a label of a run",
        .across_workers = SAME_ACROSS_WORKERS,
        .notes = "Give both name and value. To go from a run to its labels, use runs_raw.",
        .fields = FIELDS(
            {"name", FIELD_TEXT, "the label", "name", FIELD_INDEXED},
            {"value", FIELD_TEXT, "its value", "value", FIELD_KEY},
            {"instance_id", FIELD_TEXT, "the run",
             "(SELECT instance_id FROM runs WHERE id = run)", 0},
            {"started_at", FIELD_INSTANT, "when that was taken", "started_at", 0}),
        .from = "labels",
        .key = "run || ' ' || name",
    },
    {
        .name = "runs_graph",
        .row = "a child run, and a run above it",
        .across_workers = SAME_ACROSS_WORKERS,
        .notes = "The column child of steps_raw says which step started a child.",
        .fields = FIELDS(
            {"instance_id", FIELD_TEXT, "the child", "below.instance_id", FIELD_RUN_KEY},
            {"type", FIELD_TEXT, "its workflow", "below.type", 0},
            {"status", FIELD_TEXT, "its status", "below.status", 0},
            {"started_at", FIELD_INSTANT, "when it was started", "below.started_at", FIELD_INDEXED},
            {"ancestor", FIELD_TEXT, "its parent, or that one's, and so on", "above.instance_id",
             FIELD_RUN_KEY},
            {"ancestor_type", FIELD_TEXT, "the workflow of that", "above.type", 0},
            {"depth", FIELD_INTEGER, "1 for the parent", "link.value", 0}),
        .from = "(SELECT * FROM runs WHERE parent > 0) AS below"
                " CROSS JOIN " RELATIVES("below", "id", "parent")
                " CROSS JOIN runs AS above ON above.id = CAST(link.key AS INTEGER)",
        .far_end = "ancestor",
        .from_far_end = "runs AS above CROSS JOIN " RELATIVES("above", "parent", "id")
                        " CROSS JOIN runs AS below ON below.id = CAST(link.key AS INTEGER)",
        .key = "below.id || ' ' || above.id",
    },
    {
        .name = "run_queues",
        .row = "the runs that wait behind one limit of concurrency",
        .across_workers = SAME_ACROSS_WORKERS,
        .notes = "It reads only the runs that are queued.",
        .fields = FIELDS(
            {"type", FIELD_TEXT, "the workflow", "type", 0},
            {"concurrency_key", FIELD_TEXT, "empty if its limit has no key", "concurrency_key", 0},
            {"queued", FIELD_INTEGER, "runs", "queued", 0},
            {"oldest_at", FIELD_INSTANT, "when the first of them was taken", "oldest_at", 0}),
        .from = "(SELECT type, concurrency_key, count(*) AS queued, min(started_at) AS oldest_at"
                " FROM runs INDEXED BY runs_in_queue WHERE status = 'queued' GROUP BY 1, 2)",
        .key = "type || ' ' || concurrency_key",
    },
    {0},
};
// clang-format on
