/* Many open runs that have nothing to do: what they cost, and how soon a killed server is back. */
#include <stdio.h>

#include "proto/json.h"
#include "proto/subjects.h"
#include "proto/times.h"
#include "tools/bench/asking.h"
#include "tools/bench/measures.h"

enum { REQUEST_BYTES = 200, IDLE_MS_MAX = 5000 };

static const char *const definitions[] = {
    "{'type':'sleeper','steps':[{'name':'a','sleep':'300d'}]}",
    "{'type':'waiter','steps':[{'name':'a','wait':'go','deadline':'300d'}]}",
    ("{'type':'keyed','concurrency':{'limit':1,'key':'$/request/key'},"
     "'steps':[{'name':'a','wait':'go'}]}"),
    NULL,
};

/* Runs are of these in turn. Each third one holds a key of its own, behind which the next queues.
 */
static const struct {
    const char *type, *waiting_for;
} sorts[] = {
    {"sleeper", "sleep"},
    {"waiter", "signal"},
    {"keyed", "signal"},
    {"keyed", "concurrency"},
};
enum { SORTS = G_N_ELEMENTS(sorts) };

/* In no order, and different for each number. */
static unsigned scattered(int number)
{
    return (unsigned)number * 2654435761U;
}

static const char *start_of(const void *id, int number, struct sc_arena *arena)
{
    return json_printf(
        arena, "{'type':'%s','instance_id':'%s%08x','request':{'key':'%08x','text':'%0*d'}}",
        sorts[number % SORTS].type, id ? (const char *)id : "", scattered(number),
        scattered(number / SORTS), REQUEST_BYTES, number);
}

static bool park(const struct fill_plan *plan, struct sc_error *error)
{
    g_autoptr(server_t) server =
        check_unused(plan->data_dir, error)
            ? server_start((struct launch){.data_dir = plan->data_dir}, error)
            : NULL;
    SC_ARENA(arena);
    if (!server || !define_workflows(server, definitions, error) ||
        !tell_many(server, SC_SUBJECT_START, plan->runs, start_of, NULL, error))
        return false;
    printf("Starting %d runs took %.0f us of the server's CPU each, and at most %.0f MB.\n",
           plan->runs, (double)cpu_ns_of(server->process) / 1e3 / plan->runs,
           peak_mb_of(server->process));
    return mark_as_synthetic(plan->data_dir,
                             sc_arena_printf(&arena, "parked --runs %d", plan->runs), error);
}

/* The oldest of each sort, which have left memory if any have. */
static bool check_each_sort(struct server *server, struct sc_error *error)
{
    SC_ARENA(arena);
    for (int i = 0; i < SORTS; i++) {
        struct sc_span why =
            ask(server, SC_SUBJECT_INSTANCES_WHY,
                json_printf(&arena, "{'instance_id':'%08x'}", scattered(i)), &arena, error);
        if (!why.text ||
            !expect(why, "/waiting_for", json_printf(&arena, "'%s'", sorts[i].waiting_for), error))
            return false;
    }
    return true;
}

/* The server serves once it has caught up, and has taken a new run to its end. */
static bool serve_one(struct server *server, struct sc_error *error)
{
    SC_ARENA(arena);
    for (struct sc_span status = SC_NO_SPAN;
         !status.text || !expect(status, "/catch", "\"on\"", error);) {
        status = ask(server, SC_SUBJECT_STATUS, "{}", &arena, error);
        if (!status.text)
            return false;
    }
    g_autofree char *prefix = g_uuid_string_random();
    const char *id = json_printf(&arena, "'instance_id':'%s%08x'", prefix, scattered(1));
    if (!tell(server, SC_SUBJECT_START, start_of(prefix, 1, &arena), error) ||
        !tell(server, SC_SUBJECT_INSTANCES_SIGNAL, json_printf(&arena, "{%s,'name':'go'}", id),
              error))
        return false;
    struct sc_span why =
        ask(server, SC_SUBJECT_INSTANCES_WHY, json_printf(&arena, "{%s}", id), &arena, error);
    return why.text && expect(why, "/status", "\"completed\"", error);
}

static bool print_round(struct server *server, int round, int64_t began_ns, struct sc_error *error)
{
    double serving_s = (double)(sc_monotonic_ns() - began_ns) / SC_SECOND;
    int64_t start_cpu_ns = cpu_ns_of(server->process);
    SC_ARENA(arena);
    struct sc_span status = ask(server, SC_SUBJECT_STATUS, "{}", &arena, error);
    if (!status.text || !check_each_sort(server, error))
        return false;
    double open_runs = number_in(status, "/open_runs");
    int64_t idle_ms = MIN((int64_t)open_runs, IDLE_MS_MAX), cpu_ns = cpu_ns_of(server->process);
    nats_Sleep(idle_ms);
    printf("%-6d%10.0f%10.0f%14.2f%8.2f%10.0f%12.2f%%\n", round, open_runs,
           number_in(status, "/queued_runs"), serving_s, (double)start_cpu_ns / SC_SECOND,
           peak_mb_of(server->process),
           100.0 * (double)(cpu_ns_of(server->process) - cpu_ns) /
               (double)(idle_ms * SC_MILLISECOND));
    return true;
}

bool measure_parked(const struct trials *trials, struct sc_error *error)
{
    struct launch launch = {.data_dir = trials->fill.data_dir};
    if (trials->fill.runs < SORTS)
        return sc_fail(error, SC_CODE_INVALID, "--runs must be at least %d", SORTS);
    if (!is_synthetic(launch.data_dir, "parked") && !park(&trials->fill, error))
        return false;
    g_autoptr(server_t) server = server_start(launch, error);
    printf("After kill -9, with the start of the private broker\n%-6s%10s%10s%14s%8s%10s%13s\n",
           "round", "open", "queued", "serving in s", "CPU s", "peak MB", "idle CPU");
    for (int round = 1; server && round <= trials->rounds; round++) {
        server_kill(g_steal_pointer(&server));
        int64_t began_ns = sc_monotonic_ns();
        server = server_start(launch, error);
        if (server && !(serve_one(server, error) && print_round(server, round, began_ns, error)))
            return false;
    }
    return server != NULL;
}
