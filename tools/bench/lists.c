/* Lists by common, rare and absent values and their combinations; then show and why. */
#include <inttypes.h>
#include <stdio.h>

#include "proto/json.h"
#include "proto/subjects.h"
#include "proto/times.h"
#include "tools/bench/asking.h"
#include "tools/bench/measures.h"

enum { PAGE_ROWS = 50, SLOW_MS = 500 };

static const struct {
    const char *name, *members;
} filters[] = {
    {"all", ""},
    {"a common type", "'type':'order'"},
    {"a rare type", "'type':'reconciliation'"},
    {"an absent type", "'type':'none'"},
    {"a common status", "'status':'completed'"},
    {"a rare status", "'status':'compensation_failed'"},
    {"the open", "'status':'in_progress'"},
    {"a common reason", "'failure_reason':'step_failed'"},
    {"a reason of one hour", "'failure_reason':'no_worker'"},
    {"a step", "'failed_step':'screen'"},
    {"an absent step", "'failed_step':'none'"},
    {"a common label", "'labels':{'region':'eu'}"},
    {"a rare label", "'labels':{'campaign':'spring'}"},
    {"a label of ids", "'labels':{'customer':'c00017'}"},
    {"an absent label", "'labels':{'customer':'none'}"},
    {"type and status", "'type':'reconciliation','status':'failed'"},
    {"type and status, never", "'type':'order','status':'queued'"},
    {"status, reason and step",
     "'status':'failed','failure_reason':'invalid_answer','failed_step':'book'"},
    {"label and reason", "'labels':{'region':'eu'},'failure_reason':'no_worker'"},
    {"label and type, never", "'labels':{'region':'eu'},'type':'none'"},
    {"id and status", "'labels':{'customer':'c00017'},'status':'completed'"},
    {"id and type, rare", "'labels':{'customer':'c00017'},'type':'reconciliation'"},
    {"two labels and a type", "'labels':{'region':'us','channel':'api'},'type':'refund'"},
    {"common and rare labels", "'labels':{'region':'apac','campaign':'spring'}"},
    {"common label and id, never", "'labels':{'region':'eu','customer':'c00017'}"},
    {"rare label and rare type", "'labels':{'campaign':'spring'},'type':'reconciliation'"},
    {"two common labels, never", "'labels':{'region':'eu','channel':'kiosk'}"},
};

struct trial {
    struct server *server;
    int rounds;
    int64_t oldest_ns, newest_ns;
    GPtrArray *ids; /* as JSON, of a run from each page */
    struct sc_arena arena;
    struct sc_error *error;
};

/* Whether all that `wanted` has, at any depth, is in `run` too. */
static bool has_all_of(struct trial *trial, struct sc_span run, struct sc_span wanted)
{
    if (!run.text || sc_json_kind(wanted) != SC_JSON_OBJECT)
        return run.text && sc_json_equal(run, wanted);
    for (struct sc_json_walk walk = sc_json_walk(wanted); sc_json_next(&walk);) {
        if (!has_all_of(trial, sc_json_member(run, sc_json_text(walk.key, &trial->arena)),
                        walk.value))
            return false;
    }
    return true;
}

static bool check_page(struct trial *trial, struct sc_span page, const char *members,
                       const char *by)
{
    struct sc_span wanted = sc_span_of(json_printf(&trial->arena, "{%s}", members));
    const char *pointer = sc_arena_printf(&trial->arena, "/%s", by);
    int64_t last_ns = INT64_MAX;
    for (struct sc_json_walk walk = sc_json_walk(sc_json_member(page, "instances"));
         sc_json_next(&walk);) {
        int64_t at_ns = sc_json_instant_at(walk.value, pointer);
        if (at_ns > last_ns || !has_all_of(trial, walk.value, wanted))
            return sc_fail(trial->error, SC_CODE_INVALID, "the list for %s by %s has %.*s",
                           wanted.text, by, SC_SPAN_ARGS(walk.value));
        last_ns = at_ns;
    }
    struct sc_span id = sc_json_follow(page, "/instances/0/instance_id");
    if (id.text)
        g_ptr_array_add(trial->ids, sc_arena_copy(&trial->arena, id));
    return true;
}

static struct sc_span ask_page(struct trial *trial, const char *members, const char *by,
                               int64_t until_ns, struct sc_span cursor, double *took_ms)
{
    const char *body = json_printf(
        &trial->arena, "{%s%s'by':'%s','limit':%d,'until':'%s','cursor':%.*s}", members,
        *members ? "," : "", by, PAGE_ROWS, sc_instant_text(until_ns).text, SC_SPAN_ARGS(cursor));
    struct sc_span page = ask_timed(trial->server, SC_SUBJECT_INSTANCES_LIST, body, took_ms,
                                    &trial->arena, trial->error);
    return page.text && check_page(trial, page, members, by) ? page : SC_NO_SPAN;
}

/* Each round asks for another page: the next one, or else one from further back in time.
 * A slow one is the last. */
static bool time_pages(struct trial *trial, const char *members, const char *by, bool goes_back)
{
    g_autofree double *times_ms = g_new(double, (size_t)trial->rounds);
    struct sc_span cursor = SC_JSON_NULL_TEXT;
    int round = 0;
    for (; round < trial->rounds && (round == 0 || times_ms[round - 1] < SLOW_MS); round++) {
        int64_t step_ns = (trial->newest_ns - trial->oldest_ns) / (trial->rounds + 1);
        int64_t until_ns = trial->newest_ns + (goes_back ? -(round + 1) * step_ns : SC_DAY);
        struct sc_span page = ask_page(trial, members, by, until_ns, cursor, &times_ms[round]);
        if (!page.text)
            return false;
        if (round == 0 && !goes_back && g_str_equal(by, "started_at"))
            printf("%6zu", sc_json_count(sc_json_member(page, "instances")));
        cursor = goes_back ? cursor : sc_json_member(page, "cursor");
    }
    double median_ms = median_of(times_ms, round);
    printf(" %7.1f %6.1f", median_ms, times_ms[round - 1]);
    return true;
}

static bool time_filters(struct trial *trial)
{
    printf("Milliseconds over NATS for a page of %d: the median and the worst of %d pages\n"
           "%-28s%6s%15s%15s%15s%15s\n",
           PAGE_ROWS, trial->rounds, "", "found", "newest starts", "older starts", "newest ends",
           "older ends");
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++) {
        printf("%-28s", filters[i].name);
        for (int column = 0; column < 4; column++) {
            if (!time_pages(trial, filters[i].members, column < 2 ? "started_at" : "ended_at",
                            column % 2))
                return false;
        }
        printf("\n");
    }
    return true;
}

/* A quick page that is short is not yet what a user asked for. */
static bool time_whole_search(struct trial *trial, const char *name, const char *members,
                              const char *by)
{
    struct sc_span cursor = SC_JSON_NULL_TEXT;
    size_t found = 0;
    int requests = 0;
    double all_ms = 0, worst_ms = 0;
    do {
        double took_ms;
        struct sc_span page =
            ask_page(trial, members, by, trial->newest_ns + SC_DAY, cursor, &took_ms);
        if (!page.text)
            return false;
        requests++;
        all_ms += took_ms;
        worst_ms = MAX(worst_ms, took_ms);
        found += sc_json_count(sc_json_member(page, "instances"));
        cursor = sc_json_member(page, "cursor");
    } while (found < PAGE_ROWS && sc_json_kind(cursor) == SC_JSON_STRING);
    if (requests > 1)
        printf("%-28s by %s: %d requests, %.0f ms in all, the worst %.1f\n", name, by, requests,
               all_ms, worst_ms);
    return true;
}

static bool time_whole_searches(struct trial *trial)
{
    printf("Searches that take several requests to find %d runs or their end\n", PAGE_ROWS);
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++) {
        if (!time_whole_search(trial, filters[i].name, filters[i].members, "started_at") ||
            !time_whole_search(trial, filters[i].name, filters[i].members, "ended_at"))
            return false;
    }
    return true;
}

static bool time_about_each(struct trial *trial, const char *name, const char *subject,
                            const char *id_pointer)
{
    int count = (int)trial->ids->len;
    g_autofree double *times_ms = g_new(double, (size_t)count);
    for (int i = 0; i < count; i++) {
        SC_ARENA(arena);
        const char *id = trial->ids->pdata[i];
        struct sc_span answer =
            ask_timed(trial->server, subject, json_printf(&arena, "{'instance_id':%s}", id),
                      &times_ms[i], &arena, trial->error);
        if (!answer.text || !expect(answer, id_pointer, id, trial->error))
            return false;
    }
    double median_ms = median_of(times_ms, count);
    printf("%-28s%6d%8.1f%7.1f\n", name, count, median_ms, times_ms[count - 1]);
    return true;
}

static bool find_span(struct trial *trial, const char *data_dir)
{
    int64_t count;
    if (!look_up(data_dir, &trial->oldest_ns, trial->error, "SELECT min(started_at) FROM runs") ||
        !look_up(data_dir, &trial->newest_ns, trial->error, "SELECT max(started_at) FROM runs") ||
        !look_up(data_dir, &count, trial->error, "SELECT count(*) FROM runs"))
        return false;
    printf("%" PRId64 " runs are stored.\n", count);
    return true;
}

bool measure_lists(const struct trials *trials, struct sc_error *error)
{
    g_autoptr(server_t) server =
        server_start((struct launch){.data_dir = trials->fill.data_dir}, error);
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    struct trial trial = {.server = server, .rounds = trials->rounds, .ids = ids, .error = error};
    bool measured =
        server && find_span(&trial, trials->fill.data_dir) && time_filters(&trial) &&
        time_about_each(&trial, "show", SC_SUBJECT_INSTANCES_GET, "/instance/instance_id") &&
        time_about_each(&trial, "why", SC_SUBJECT_INSTANCES_WHY, "/instance_id") &&
        time_whole_searches(&trial);
    sc_arena_release(&trial.arena);
    return measured;
}
