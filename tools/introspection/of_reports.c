/* Reports, their instances, and which of them read which. */
#include "tools/introspection/relation.h"

#include <stddef.h>

#define NEWEST_VERSIONS "definitions JOIN definition_versions USING (name, version)"
#define IS_CURRENT(instance)                                                                       \
    "EXISTS (SELECT 1 FROM current_instances WHERE serial = " instance ".serial)"

/* The instances whose tables `this` read, or that those read, with the fewest links between. */
#define UPSTREAM_OF_THIS                                                                           \
    "json_each((WITH RECURSIVE walk (serial, depth) AS (SELECT this.serial, 0 UNION"               \
    " SELECT instances.serial, depth + 1 FROM walk"                                                \
    " CROSS JOIN instance_inputs ON instance = walk.serial"                                        \
    " CROSS JOIN instances ON instances.id = input ->> '$.report_instance_id')"                    \
    " SELECT json_group_object(serial, depth) FROM"                                                \
    " (SELECT serial, min(depth) AS depth FROM walk WHERE depth > 0 GROUP BY serial))) AS link"    \
    " CROSS JOIN instances AS upstream ON upstream.serial = CAST(link.key AS INTEGER)"

/* Reports can name each other in a ring, so a walk ends when it is as long as any can need to be.
 */
#define DEPENDENCIES                                                                               \
    "(WITH RECURSIVE sources (name, source) AS ("                                                  \
    "  SELECT name, content -> '$.trades' FROM " NEWEST_VERSIONS " UNION ALL"                      \
    "  SELECT name, content -> '$.market_data' FROM " NEWEST_VERSIONS " UNION ALL"                 \
    "  SELECT name, value FROM " NEWEST_VERSIONS ", json_each(content, '$.sources')),"             \
    " direct (report, upstream) AS MATERIALIZED"                                                   \
    "  (SELECT DISTINCT name, source ->> '$.report' AS named FROM sources WHERE named NOT NULL),"  \
    " walk (report, upstream, depth) AS (SELECT report, upstream, 1 FROM direct UNION"             \
    "  SELECT walk.report, direct.upstream, depth + 1 FROM walk"                                   \
    "  JOIN direct ON direct.report = walk.upstream"                                               \
    "  WHERE depth < (SELECT count(*) FROM definitions))"                                          \
    " SELECT report, upstream, min(depth) AS depth FROM walk GROUP BY 1, 2) AS edge"

#define OVER_UPSTREAM(value)                                                                       \
    "(SELECT max(" value ") FROM " UPSTREAM_OF_THIS " WHERE upstream.definition = edge.upstream)"
#define LAG "this.ended_at - upstream.ended_at"
#define END_TO_END "this.ended_at - upstream.created_at"

#define LATEST(column)                                                                             \
    "(SELECT " column " FROM instances WHERE definition = name ORDER BY serial DESC LIMIT 1)"
#define COUNT_WHERE(condition, name) " count(*) FILTER (WHERE " condition ") AS " name ","

// clang-format off
const struct relation report_relations[] = {
    {
        .name = "reports",
        .row = "a report, as its newest version has it",
        .across_workers = SAME_ACROSS_WORKERS,
        .origin = ORIGIN_REPORTING,
        .fields = FIELDS(
            {"report", FIELD_TEXT, "its name", "name", FIELD_KEY},
            {"version", FIELD_INTEGER, "the newest", "version", 0},
            {"created_at", FIELD_INSTANT, "when that was stored", "stored_at", 0},
            {"app", FIELD_TEXT, "what computes it", "content ->> '$.app'", 0},
            {"cron", FIELD_TEXT, "its schedule", "content ->> '$.schedule.cron'", 0},
            {"last_as_of", FIELD_TEXT, "the date of the instance that was triggered last",
             LATEST("as_of"), 0},
            {"last_state", FIELD_TEXT, "the state of that", LATEST("state"), 0},
            {"definition", FIELD_JSON, "as it was written", "content", FIELD_BULKY}),
        .from = NEWEST_VERSIONS,
        .key = "name",
    },
    {
        .name = "reports_graph",
        .row = "a report, and one whose tables it reads, directly or through others",
        .across_workers = SAME_ACROSS_WORKERS,
        .notes = "The links are the sources of the newest versions. The times are those of the "
                 "report's current instance of its latest date, and null until one has read the other.",
        .origin = ORIGIN_REPORTING,
        .fields = FIELDS(
            {"report", FIELD_TEXT, "the one that reads", "edge.report", 0},
            {"upstream", FIELD_TEXT, "the one that it depends on", "edge.upstream", 0},
            {"depth", FIELD_INTEGER, "1 if it reads that itself", "edge.depth", 0},
            {"as_of", FIELD_TEXT, "the report's latest date", "this.as_of", 0},
            {"lag_ns", FIELD_DURATION, "from the upstream's end to the report's",
             OVER_UPSTREAM(LAG), 0},
            {"end_to_end_ns", FIELD_DURATION, "from the upstream's trigger to the report's end",
             OVER_UPSTREAM(END_TO_END), 0},
            {"is_stale", FIELD_BOOLEAN, "whether the upstream has completed again since it was read",
             OVER_UPSTREAM("NOT " IS_CURRENT("upstream")), 0}),
        .from = DEPENDENCIES " LEFT JOIN instances AS this ON this.serial ="
                " (SELECT serial FROM current_instances WHERE definition = edge.report"
                " AND overrides = '{}' ORDER BY as_of DESC LIMIT 1)",
        .key = "edge.report || ' ' || edge.upstream",
    },
    {
        .name = "report_instances",
        .row = "a report's instances",
        .across_workers = SUMMED_ACROSS_WORKERS,
        .notes = "It sums report_instances_raw, so it has removed reports too.",
        .origin = ORIGIN_REPORTING,
        .fields = FIELDS(
            {"report", FIELD_TEXT, "its name", "definition", FIELD_KEY},
            {"count", FIELD_INTEGER, "instances", "count", 0},
            {"open", FIELD_INTEGER, "those that are pending, queued or running", "open", 0},
            {"completed", FIELD_INTEGER, "those that completed with no warning", "completed", 0},
            {"warned", FIELD_INTEGER, "those that completed with warnings", "warned", 0},
            {"failed", FIELD_INTEGER, "those that failed", "failed", 0},
            {"skipped", FIELD_INTEGER, "those that were skipped", "skipped", 0},
            {"cancelled", FIELD_INTEGER, "those that were cancelled", "cancelled", 0},
            {"last_completed_at", FIELD_INSTANT, "the latest success", "last_at", 0},
            {"max_ns", FIELD_DURATION, "the longest from a trigger to a success", "max_ns", 0}),
        .from = "(SELECT definition, count(*) AS count,"
                COUNT_WHERE("ended_at IS NULL", "open")
                COUNT_WHERE("state = 'completed'", "completed")
                COUNT_WHERE("state = 'completed_with_warnings'", "warned")
                COUNT_WHERE("state = 'failed'", "failed")
                COUNT_WHERE("state = 'skipped'", "skipped")
                COUNT_WHERE("state = 'cancelled'", "cancelled")
                " max(ended_at) FILTER (WHERE succeeded) AS last_at,"
                " max(max(ended_at - created_at, 0)) FILTER (WHERE succeeded) AS max_ns"
                " FROM instances GROUP BY definition)",
        .key = "definition",
    },
    {
        .name = "report_instances_raw",
        .row = "an instance of a report",
        .across_workers = "one row, however many compute nodes had a part in it",
        .origin = ORIGIN_REPORTING,
        .fields = FIELDS(
            {"report_instance_id", FIELD_TEXT, "also its run's instance_id", "id", FIELD_KEY},
            {"report", FIELD_TEXT, "its definition's name", "definition", FIELD_INDEXED},
            {"version", FIELD_INTEGER, "of that", "version", 0},
            {"as_of", FIELD_TEXT, "the date that it is about", "as_of", FIELD_INDEXED},
            {"state", FIELD_TEXT, "its latest", "state", FIELD_INDEXED},
            {"is_current", FIELD_BOOLEAN, "whether its numbers count, among those with its overrides",
             IS_CURRENT("this"), 0},
            {"overrides", FIELD_JSON, "an object: the parameters that are no default",
             "overrides", 0},
            {"failure_reason", FIELD_TEXT, "why it did not complete", "failure_reason", 0},
            {"failed_step", FIELD_TEXT, "where", "failure_step", 0},
            {"error", FIELD_TEXT, "the failure's message", "failure_message", 0},
            {"created_at", FIELD_INSTANT, "its trigger", "created_at", 0},
            {"started_at", FIELD_INSTANT, "the start of its run", "started_at", 0},
            {"ended_at", FIELD_INSTANT, "null while it is open", "ended_at", FIELD_INDEXED},
            {"duration_ns", FIELD_DURATION, "from its trigger to its end",
             "max(ended_at - created_at, 0)", 0},
            {"trigger_run", FIELD_TEXT, "the trigger's key", "trigger_run", FIELD_KEY},
            {"rerun_of", FIELD_TEXT, "the instance that it is to supersede", "rerun_of", FIELD_KEY},
            {"parameters", FIELD_JSON, "an object, with every one", "parameters", FIELD_BULKY}),
        .from = "instances AS this",
        .key = "serial",
    },
    {
        .name = "report_instances_graph",
        .row = "an instance, and one whose tables went into it, directly or through others",
        .across_workers = SAME_ACROSS_WORKERS,
        .notes = "A walk ends at an instance that retention has taken.",
        .origin = ORIGIN_REPORTING,
        .fields = FIELDS(
            {"report_instance_id", FIELD_TEXT, "the one that read", "this.id", FIELD_KEY},
            {"report", FIELD_TEXT, "its report", "this.definition", FIELD_INDEXED},
            {"as_of", FIELD_TEXT, "the date of both", "this.as_of", FIELD_INDEXED},
            {"upstream_instance_id", FIELD_TEXT, "the one that was read", "upstream.id", 0},
            {"upstream", FIELD_TEXT, "the report of that", "upstream.definition", 0},
            {"depth", FIELD_INTEGER, "1 if it read that itself", "link.value", 0},
            {"lag_ns", FIELD_DURATION, "from the upstream's end to its own", LAG, 0},
            {"end_to_end_ns", FIELD_DURATION, "from the upstream's trigger to its own end",
             END_TO_END, 0},
            {"is_stale", FIELD_BOOLEAN, "whether the upstream is no longer current",
             "NOT " IS_CURRENT("upstream"), 0}),
        .from = "instances AS this CROSS JOIN " UPSTREAM_OF_THIS,
        .key = "this.serial || ' ' || upstream.serial",
    },
    {0},
};
// clang-format on
