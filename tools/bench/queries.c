/* The statistics that the dashboard, alerts and `failures` ask for, over windows of each length. */
#include <stdio.h>

#include "proto/json.h"
#include "proto/subjects.h"
#include "proto/times.h"
#include "tools/alerts/rule_stats.h"
#include "tools/bench/asking.h"
#include "tools/bench/measures.h"

struct window {
    const char *name;
    int64_t length_ns, bucket_ns;
};

static const struct window windows[] = {
    {"1h", SC_HOUR, SC_MINUTE},         {"24h", SC_DAY, SC_HOUR},
    {"2d", RULE_OVER_MAX_NS, SC_HOUR},  {"7d", 7 * SC_DAY, 3 * SC_HOUR},
    {"30d", 30 * SC_DAY, 12 * SC_HOUR},
};

enum edges {
    RAGGED,  /* ends at the newest run's start, to the microsecond */
    MINUTES, /* as an alert's, up to the longest that a rule may have */
    ALIGNED, /* to the window's buckets, as the dashboard's */
    BUCKETED,
    ALL_TIME,
};

/* Its members are written with ' for ". */
struct question {
    const char *name, *subject;
    enum edges edges;
    const char *members;
};

#define STATS SC_SUBJECT_STATS_QUERY
#define LIST SC_SUBJECT_INSTANCES_LIST
#define FAILURES                                                                                   \
    "'group_by':['type','status','failure_reason','failed_step'],'metrics':['count','open']"

static const struct question questions[] = {
    {"failures", STATS, RAGGED, FAILURES},
    {"failures: an example", LIST, RAGGED,
     "'type':'invoice','failure_reason':'step_failed','failed_step':'tax','by':'ended_at',"
     "'limit':1"},
    {"outcomes over time", STATS, BUCKETED,
     "'group_by':['status','failure_reason'],'metrics':'count'"},
    {"latency over time", STATS, BUCKETED, "'of':'runs'"},
    {"runs by type", STATS, ALIGNED, "'group_by':'type'"},
    {"runs by type, ragged", STATS, RAGGED, "'group_by':'type'"},
    {"runs by a label", STATS, RAGGED, "'group_by':['type','label.region']"},
    {"runs by a label of ids", STATS, RAGGED, "'group_by':'label.customer'"},
    {"runs of one untracked id", STATS, RAGGED, "'labels':{'customer':'c49999'}"},
    {"steps with histograms", STATS, ALIGNED,
     "'of':'steps','group_by':['type','step'],'metrics':['count','failed','retries','p50_ns',"
     "'p99_ns','duration_histogram']"},
    {"steps by subject, ragged", STATS, RAGGED, "'of':'steps','group_by':'subject'"},
    {"alert on runs", STATS, MINUTES, "'group_by':'type','coarsest_tier':'minute'"},
    {"alert on a label of ids", STATS, MINUTES,
     "'group_by':'label.customer','coarsest_tier':'minute'"},
    {"alert on steps", STATS, MINUTES,
     "'of':'steps','group_by':'subject','coarsest_tier':'minute'"},
    {"needs attention", STATS, ALL_TIME,
     "'status':['failed','compensation_failed','queued'],'group_by':['type','status'],"
     "'metrics':'count'"},
    {"labels to offer", SC_SUBJECT_STATS_LABELS, ALL_TIME, "'limit':100"},
};

struct trial {
    struct server *server;
    int rounds;
    int64_t newest_ns, oldest_end_ns; /* any run that was purged had ended before the second */
    struct sc_arena arena;
    struct sc_error *error;
};

static const char *body_of(struct trial *trial, const struct question *question,
                           const struct window *window)
{
    int64_t grain_ns = question->edges == RAGGED    ? 1
                       : question->edges == MINUTES ? SC_MINUTE
                                                    : window->bucket_ns;
    int64_t until_ns = (trial->newest_ns / grain_ns + 1) * grain_ns;
    g_autoptr(GString) body = g_string_new("{");
    if (question->edges != ALL_TIME)
        g_string_append_printf(body, "'since':'%s','until':'%s',",
                               sc_instant_text(until_ns - window->length_ns).text,
                               sc_instant_text(until_ns).text);
    if (question->edges == BUCKETED)
        g_string_append_printf(body, "'every':'%s',", sc_duration_text(window->bucket_ns).text);
    return json_printf(&trial->arena, "%s%s}", body->str, question->members);
}

static struct sc_span time_once(struct trial *trial, const char *subject, const char *body,
                                double *taken_ms)
{
    return ask_timed(trial->server, subject, body, taken_ms, &trial->arena, trial->error);
}

static bool time_question(struct trial *trial, const struct question *question)
{
    g_autofree double *times_ms = g_new(double, (size_t)trial->rounds);
    double worst_ms = 0;
    printf("%-28s", question->name);
    for (size_t i = 0; i < G_N_ELEMENTS(windows); i++) {
        if ((question->edges == MINUTES && windows[i].length_ns > RULE_OVER_MAX_NS) ||
            (question->edges == ALL_TIME && i + 1 < G_N_ELEMENTS(windows))) {
            printf("%9s", "");
            continue;
        }
        const char *body = body_of(trial, question, &windows[i]);
        for (int round = 0; round < trial->rounds; round++) {
            if (!time_once(trial, question->subject, body, &times_ms[round]).text)
                return false;
            worst_ms = MAX(worst_ms, times_ms[round]);
        }
        printf("%9.1f", median_of(times_ms, trial->rounds));
    }
    printf("%9.1f\n", worst_ms);
    return true;
}

static bool have_same_rows(struct sc_span one, struct sc_span other)
{
    return sc_json_equal(sc_json_member(one, "rows"), sc_json_member(other, "rows"));
}

/* A run that was left open may have ended between the two, but then the first answer changes too.
 */
static bool check_against_scan(struct trial *trial, const char *body, struct sc_span planned,
                               struct sc_span scanned)
{
    if (have_same_rows(planned, scanned))
        return true;
    struct sc_span again = ask(trial->server, STATS, body, &trial->arena, trial->error);
    return again.text &&
           (!have_same_rows(planned, again) ||
            sc_fail(trial->error, SC_CODE_INVALID, "the rollups and a scan differ on %s", body));
}

static bool compare_with_scan(struct trial *trial, const struct window *window)
{
    static const struct question scan = {"", STATS, RAGGED, FAILURES ",'coarsest_tier':'raw'"};
    g_autofree double *planned_ms = g_new(double, (size_t)trial->rounds);
    g_autofree double *scanned_ms = g_new(double, (size_t)trial->rounds);
    struct sc_span planned = SC_NO_SPAN;
    const char *body = body_of(trial, &questions[0], window);
    /* Rollups outlast the runs. */
    bool has_all_runs = trial->newest_ns - window->length_ns > trial->oldest_end_ns;
    for (int round = 0; round < trial->rounds; round++) {
        planned = time_once(trial, STATS, body, &planned_ms[round]);
        if (!planned.text)
            return false;
        struct sc_span scanned =
            time_once(trial, STATS, body_of(trial, &scan, window), &scanned_ms[round]);
        if (!scanned.text || (has_all_runs && !check_against_scan(trial, body, planned, scanned)))
            return false;
    }
    double fast_ms = median_of(planned_ms, trial->rounds);
    double slow_ms = median_of(scanned_ms, trial->rounds);
    printf("%-8s%10.*s%12.1f%12.1f%9.1f\n", window->name,
           SC_SPAN_ARGS(sc_json_follow(planned, "/total/count")), fast_ms, slow_ms,
           slow_ms / fast_ms);
    return true;
}

static bool find_span(struct trial *trial, const char *data_dir)
{
    return look_up(data_dir, &trial->newest_ns, trial->error, "SELECT max(started_at) FROM runs") &&
           look_up(data_dir, &trial->oldest_end_ns, trial->error,
                   "SELECT ended_at FROM runs WHERE finished_clock IS NOT NULL ORDER BY "
                   "finished_clock LIMIT 1");
}

static bool time_all(struct trial *trial)
{
    printf("Milliseconds over NATS: medians of %d, and the worst single answer\n%-28s",
           trial->rounds, "");
    for (size_t i = 0; i < G_N_ELEMENTS(windows); i++)
        printf("%9s", windows[i].name);
    printf("%9s\n", "worst");
    for (size_t i = 0; i < G_N_ELEMENTS(questions); i++) {
        if (!time_question(trial, &questions[i]))
            return false;
    }
    printf("\nThe question of failures, against a scan of the runs, in turns\n"
           "%-8s%10s%12s%12s%9s\n",
           "window", "runs", "planned ms", "scanned ms", "times");
    for (size_t i = 0; i < G_N_ELEMENTS(windows); i++) {
        if (!compare_with_scan(trial, &windows[i]))
            return false;
    }
    return true;
}

bool measure_queries(const struct trials *trials, struct sc_error *error)
{
    g_autoptr(server_t) server =
        server_start((struct launch){.data_dir = trials->fill.data_dir}, error);
    struct trial trial = {.server = server, .rounds = trials->rounds, .error = error};
    bool measured = server && find_span(&trial, trials->fill.data_dir) && time_all(&trial);
    sc_arena_release(&trial.arena);
    return measured;
}
