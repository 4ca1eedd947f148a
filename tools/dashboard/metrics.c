/* GET /metrics, in Prometheus's text format. Each metric is a member of an answer on NATS. */
#include <inttypes.h>

#include "proto/bounds.h"
#include "proto/buffer.h"
#include "proto/json.h"
#include "proto/subjects.h"
#include "proto/times.h"
#include "tools/dashboard/site.h"

#define PREFIX "stepchain_"

enum source { STATUS, ENDS, UNFINISHED, RECENT_RUNS, RECENT_STEPS, SOURCE_COUNT };

static const struct metric {
    const char *name, *help;
    enum source source;
    const char *rows;      /* the answer's list; NULL if the answer is the one row */
    const char *labels[3]; /* members of a row */
    const char *value;
} metrics[] = {
    {"run_ends_total",
     "Ends of runs since the engine started. A run that is retried ends again.",
     ENDS,
     "ends",
     {"type", "status", "failure_reason"},
     "count"},
    {"open_runs", "Runs that have not ended.", STATUS, NULL, {0}, "open_runs"},
    {"queued_runs", "Runs behind a concurrency limit.", STATUS, NULL, {0}, "queued_runs"},
    {"runs",
     "Runs that are open, or wait for an operator.",
     UNFINISHED,
     "rows",
     {"type", "status"},
     "count"},
    {"commands_unanswered",
     "Commands that were sent.",
     STATUS,
     "subjects",
     {"subject"},
     "unanswered"},
    {"commands_waiting",
     "Commands behind a window or a rate.",
     STATUS,
     "subjects",
     {"subject"},
     "waiting"},
    {"commands_without_worker",
     "Commands that found no worker.",
     STATUS,
     "subjects",
     {"subject"},
     "no_worker"},
    {"recent_run_p50_seconds",
     "The median run of the last 5 minutes.",
     RECENT_RUNS,
     "rows",
     {"type"},
     "p50_ns"},
    {"recent_run_p99_seconds",
     "The 99th percentile of those.",
     RECENT_RUNS,
     "rows",
     {"type"},
     "p99_ns"},
    {"recent_steps",
     "Commands that ended in the last 5 minutes.",
     RECENT_STEPS,
     "rows",
     {"subject"},
     "count"},
    {"recent_step_failures",
     "Those of them that failed.",
     RECENT_STEPS,
     "rows",
     {"subject"},
     "failed"},
    {"recent_step_p50_seconds",
     "Their median duration.",
     RECENT_STEPS,
     "rows",
     {"subject"},
     "p50_ns"},
    {"recent_step_p99_seconds",
     "Their 99th percentile.",
     RECENT_STEPS,
     "rows",
     {"subject"},
     "p99_ns"},
};

static const char *subject_for(enum source source)
{
    if (source == STATUS)
        return SC_SUBJECT_STATUS;
    return source == ENDS ? SC_SUBJECT_STATS_ENDS : SC_SUBJECT_STATS_QUERY;
}

/* Whole minutes, which the rollups answer without reading a run. */
static const char *question_for(enum source source, struct sc_arena *arena)
{
    static const char *const questions[] = {
        [UNFINISHED] = "\"group_by\":[\"type\",\"status\"],\"metrics\":\"count\",\"status\":"
                       "[\"queued\",\"in_progress\",\"compensating\",\"failed\","
                       "\"compensation_failed\"]",
        [RECENT_RUNS] = "\"group_by\":\"type\"",
        [RECENT_STEPS] = "\"of\":\"steps\",\"group_by\":\"subject\",\"kind\":[\"command\","
                         "\"compensation\"]",
    };
    if (source != RECENT_RUNS && source != RECENT_STEPS)
        return sc_arena_printf(arena, "{%s}", source < UNFINISHED ? "" : questions[source]);
    int64_t until_ns = sc_wall_clock_ns() / SC_MINUTE * SC_MINUTE;
    return sc_arena_printf(arena, "{%s,\"since\":\"%s\",\"until\":\"%s\"}", questions[source],
                           sc_instant_text(until_ns - 5 * SC_MINUTE).text,
                           sc_instant_text(until_ns).text);
}

static void write_heading(struct sc_buffer *out, const char *name, const char *type,
                          const char *help)
{
    sc_buffer_printf(out, "# HELP " PREFIX "%s %s\n# TYPE " PREFIX "%s %s\n", name, help, name,
                     type);
}

/* Names and subjects have no control characters, which leaves these two. */
static void write_label(struct sc_buffer *out, const char *name, struct sc_span row)
{
    SC_ARENA(arena);
    sc_buffer_printf(out, "%s=\"", name);
    for (const char *at = sc_json_text(sc_json_member(row, name), &arena); at && *at; at++)
        sc_buffer_printf(out, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
    sc_buffer_add_text(out, "\"");
}

static void write_sample(struct sc_buffer *out, const struct metric *metric, struct sc_span row)
{
    int64_t value = 0;
    if (!sc_json_integer(sc_json_member(row, metric->value), &value))
        return;
    sc_buffer_printf(out, PREFIX "%s", metric->name);
    for (size_t i = 0; i < G_N_ELEMENTS(metric->labels) && metric->labels[i]; i++) {
        sc_buffer_add_text(out, i == 0 ? "{" : ",");
        write_label(out, metric->labels[i], row);
    }
    sc_buffer_add_text(out, metric->labels[0] ? "} " : " ");
    if (g_str_has_suffix(metric->value, "_ns"))
        sc_buffer_printf(out, "%" PRId64 ".%09" PRId64 "\n", value / SC_SECOND, value % SC_SECOND);
    else
        sc_buffer_printf(out, "%" PRId64 "\n", value);
}

/* Statistics come largest first, so the limit keeps the rows that matter. */
static void write_metric(struct sc_buffer *out, const struct metric *metric, struct sc_span answer)
{
    write_heading(out, metric->name, g_str_has_suffix(metric->name, "_total") ? "counter" : "gauge",
                  metric->help);
    if (!metric->rows) {
        write_sample(out, metric, answer);
        return;
    }
    struct sc_json_walk row = sc_json_walk(sc_json_member(answer, metric->rows));
    for (int written = 0; written < SC_PAGE_MAX && sc_json_next(&row); written++)
        write_sample(out, metric, row.value);
}

/* What has no answer is left out, and is not given as 0. */
bool serve_metrics(struct site *site, struct exchange *exchange, struct sc_error *error)
{
    SC_ARENA(arena);
    struct sc_span answers[SOURCE_COUNT] = {0};
    for (enum source source = STATUS; source < SOURCE_COUNT; source++) {
        if (source == STATUS || answers[STATUS].text)
            answers[source] = site_ask(site, subject_for(source),
                                       sc_span_of(question_for(source, &arena)), &arena, error);
    }
    SC_BUFFER(out);
    write_heading(&out, "engine_up", "gauge", "Whether the engine answers.");
    sc_buffer_printf(&out, PREFIX "engine_up %d\n", answers[STATUS].text != NULL);
    for (const struct metric *metric = metrics; metric < metrics + G_N_ELEMENTS(metrics);
         metric++) {
        if (answers[metric->source].text)
            write_metric(&out, metric, answers[metric->source]);
    }
    if (out.failed)
        return sc_fail(error, SC_CODE_UNAVAILABLE, "out of memory");
    http_respond(exchange, 200, "text/plain; version=0.0.4; charset=utf-8", sc_buffer_span(&out));
    return true;
}
