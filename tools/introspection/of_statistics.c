/* The aggregates of runs and steps. Each is a question to the handler of stats.query. */
#include "engine/query/query.h"
#include "proto/client/message.h"
#include "proto/subjects.h"
#include "proto/times.h"
#include "tools/common/json.h"
#include "tools/introspection/histograms.h"
#include "tools/introspection/instants.h"
#include "tools/introspection/scan.h"
#include "tools/introspection/worker_tallies.h"

enum { ROWS_BYTES_MAX = 256 << 20 };

static bool add_argument(cJSON *question, struct scan *scan, const struct field *field,
                         const char *text)
{
    int64_t at_ns = 0;
    if (field->type == FIELD_INSTANT && !instant_read(scan->reading, sc_span_of(text), &at_ns))
        return false;
    sc_add_text(question, field->name,
                field->type == FIELD_INSTANT ? sc_instant_text(at_ns).text : text);
    return true;
}

/* The relation's `from` begins the question, and its fields' names say the rest. */
static bool complete(cJSON *question, struct scan *scan)
{
    cJSON *metrics = cJSON_AddArrayToObject(question, "metrics");
    for (int i = 0; scan->relation->fields[i].name; i++) {
        const struct field *field = &scan->relation->fields[i];
        int metric = sc_word_value(&sc_metrics, field->name);
        if (metric == SC_METRIC_COUNT || (metric >= 0 && scan->plan.used >> i & 1))
            cJSON_AddItemToArray(metrics, cJSON_CreateString(field->name));
        if (scan->arguments[i] && !add_argument(question, scan, field, scan->arguments[i]))
            return false;
    }
    return true;
}

static bool ask(struct scan *scan, const cJSON *question)
{
    g_autofree char *body = cJSON_PrintUnformatted(question);
    /* A message needs the library to be open, which it may be already. */
    nats_Open(-1);
    natsMsg *message = sc_message_new(SC_SUBJECT_STATS_QUERY, NULL, sc_span_of(body), NULL);
    struct request request;
    request_open(&request, message, scan->db, ROWS_BYTES_MAX);
    bool answered =
        get_stats(NULL, &request) || reading_fail(scan->reading, request.error.code, "%s: %s",
                                                  scan->relation->name, request.error.message);
    if (answered) {
        g_autofree char *rows =
            cJSON_PrintUnformatted(cJSON_GetObjectItemCaseSensitive(request.answer, "rows"));
        for (struct sc_json_walk row = sc_json_walk(sc_span_of(rows)); sc_json_next(&row);)
            scan_add_object(scan, row.value);
    }
    request_close(&request);
    sc_message_free(message);
    return answered;
}

static bool fill_from_planner(struct scan *scan)
{
    g_autoptr(cJSON) question = object_from(sc_span_of(scan->relation->from));
    return complete(question, scan) && ask(scan, question);
}

static bool fill_with_failures(struct scan *scan)
{
    g_autoptr(cJSON) question = object_from(sc_span_of(scan->relation->from));
    cJSON_AddItemToObject(question, "failure_reason",
                          cJSON_CreateStringArray(sc_reasons.words + 1, sc_reasons.count - 1));
    return complete(question, scan) && ask(scan, question);
}

// clang-format off
#define WINDOW                                                                                     \
    {"since", FIELD_INSTANT, "from when to count; by default, all time", NULL, FIELD_ARGUMENT},    \
    {"until", FIELD_INSTANT, "before when", NULL, FIELD_ARGUMENT}
#define BUCKETS                                                                                    \
    WINDOW,                                                                                        \
    {"every", FIELD_TEXT, "cuts the window into buckets, such as '1h'", NULL, FIELD_ARGUMENT},     \
    {"time_zone", FIELD_TEXT, "whose days the buckets follow; UTC by default", NULL, FIELD_ARGUMENT}
#define AT_AND_TYPE                                                                                \
    {"at", FIELD_INSTANT, "when the bucket begins; null without every", NULL, 0},                  \
    {"type", FIELD_TEXT, "the workflow", NULL, 0}
#define RATES                                                                                      \
    {"failure_rate", FIELD_REAL, "failed, over those that are not open", NULL, 0},                 \
    {"warning_rate", FIELD_REAL, "the same of warned", NULL, 0}
#define FROM_ROLLUPS "It reads the rollups, so it outlives the runs and takes no scan of them."

const struct relation statistics_relations[] = {
    {
        .name = "runs",
        .row = "a workflow's runs",
        .across_workers = SUMMED_ACROSS_WORKERS,
        .notes = "A run counts at its end, or while it is open at its start. " FROM_ROLLUPS,
        .fields = FIELDS(
            AT_AND_TYPE,
            {"count", FIELD_INTEGER, "runs", NULL, 0},
            {"open", FIELD_INTEGER, "those that have neither ended nor failed", NULL, 0},
            {"failed", FIELD_INTEGER, "those with a failure_reason, the cancelled too", NULL, 0},
            {"warned", FIELD_INTEGER, "those that completed with warnings", NULL, 0},
            RATES,
            {"retries", FIELD_INTEGER, "attempts after the first, in those that ended", NULL, 0},
            BUCKETS,
            DURATION_FIELDS("")),
        .from = "{\"group_by\":\"type\"}",
        .fill = fill_from_planner,
    },
    {
        .name = "statuses",
        .row = "a workflow's runs in one status",
        .across_workers = SUMMED_ACROSS_WORKERS,
        .notes = FROM_ROLLUPS,
        .fields = FIELDS(
            AT_AND_TYPE,
            {"status", FIELD_TEXT, "the runs' latest", NULL, 0},
            {"count", FIELD_INTEGER, "runs", NULL, 0},
            BUCKETS,
            DURATION_FIELDS("")),
        .from = "{\"group_by\":[\"type\",\"status\"]}",
        .fill = fill_from_planner,
    },
    {
        .name = "failures",
        .row = "a workflow's runs that failed at one step, for one reason",
        .across_workers = SUMMED_ACROSS_WORKERS,
        .notes = FROM_ROLLUPS,
        .fields = FIELDS(
            AT_AND_TYPE,
            {"failure_reason", FIELD_TEXT, "why; cancelled is one", NULL, 0},
            {"failed_step", FIELD_TEXT, "where", NULL, 0},
            {"count", FIELD_INTEGER, "runs", NULL, 0},
            BUCKETS),
        .from = "{\"group_by\":[\"type\",\"failure_reason\",\"failed_step\"]}",
        .fill = fill_with_failures,
    },
    {
        .name = "steps",
        .row = "a step of a workflow, over all the runs in which it has ended",
        .across_workers = SUMMED_ACROSS_WORKERS,
        .notes = "Its window is widened to whole minutes. " FROM_ROLLUPS,
        .fields = FIELDS(
            AT_AND_TYPE,
            {"step", FIELD_TEXT, "its name", NULL, 0},
            {"kind", FIELD_TEXT, "keeps a step, its items and their undoing apart", NULL, 0},
            {"subject", FIELD_TEXT, "where its commands go", NULL, 0},
            {"count", FIELD_INTEGER, "times that it ended, or was skipped", NULL, 0},
            {"failed", FIELD_INTEGER, "those in which it failed", NULL, 0},
            {"warned", FIELD_INTEGER, "those in which it completed with warnings", NULL, 0},
            RATES,
            {"retries", FIELD_INTEGER, "attempts after the first", NULL, 0},
            BUCKETS,
            DURATION_FIELDS("")),
        .from = "{\"of\":\"steps\",\"group_by\":[\"type\",\"step\",\"subject\"]}",
        .fill = fill_from_planner,
    },
    {
        .name = "steps_per_worker",
        .row = "a step of a workflow, where one worker gave its last answer",
        .across_workers = "adds up to steps while the runs are kept; a worker is also charged with "
                          "the step's earlier attempts",
        .notes = "It reads every run of its window, so give it since.",
        .fields = FIELDS(
            {"type", FIELD_TEXT, "the workflow", NULL, 0},
            {"step", FIELD_TEXT, "its name", NULL, 0},
            {"kind", FIELD_TEXT, "as in steps", NULL, 0},
            {"subject", FIELD_TEXT, "where its commands go", NULL, 0},
            {"worker", FIELD_TEXT, "null for no answer, or one with no name", NULL, 0},
            {"count", FIELD_INTEGER, "times that it ended", NULL, 0},
            {"failed", FIELD_INTEGER, "those in which it failed", NULL, 0},
            {"warned", FIELD_INTEGER, "those in which it completed with warnings", NULL, 0},
            {"retries", FIELD_INTEGER, "attempts after the first", NULL, 0},
            WINDOW,
            DURATION_FIELDS("")),
        .fill = fill_with_worker_tallies,
    },
    {0},
};
// clang-format on
