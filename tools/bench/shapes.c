/* Runs that are wide, long or heavy, each against runs of a tenth of the size. Both sides of a pair
 * have as many items, steps or bytes in all, and as many runs in flight. */
#include <stdio.h>

#include "proto/client/message.h"
#include "proto/json.h"
#include "proto/subjects.h"
#include "proto/times.h"
#include "tools/bench/asking.h"
#include "tools/bench/folders.h"
#include "tools/bench/measures.h"

#define CHAIN_SUBJECT "bench.chain"
#define CHAIN_RESULT "\"synthetic result\""

struct cost {
    double elapsed_ns, cpu_ns; /* for each unit; the second is the server's */
};

struct shape;
typedef bool shape_timer(struct server *server, const struct shape *shape, int size, int runs,
                         struct cost *cost, struct sc_error *error);

struct shape {
    const char *name, *unit;
    shape_timer *time;
    const char *option; /* of engine-ctl bench, which takes the size */
    int size;
    int weight; /* of one run of that size, in small steps */
    int in_flight;
};

static bool time_by_ctl(struct server *server, const struct shape *shape, int size, int runs,
                        struct cost *cost, struct sc_error *error)
{
    SC_ARENA(arena);
    const char *options = sc_arena_printf(&arena, "--%s %d --runs %d --in-flight %d", shape->option,
                                          size, runs, shape->in_flight);
    struct sc_span figures = server_load(server, options, &arena, error);
    if (!figures.text)
        return false;
    *cost = (struct cost){
        number_at(figures, sc_arena_printf(&arena, "/elapsed_ns/per_%s", shape->unit)),
        number_at(figures, sc_arena_printf(&arena, "/server_cpu_ns/per_%s", shape->unit))};
    return true;
}

/* ---- Chains with the default input, which holds all earlier results ---- */

static const char *chain_of(int steps, struct sc_arena *arena)
{
    g_autoptr(GString) list = g_string_new("");
    for (int i = 0; i < steps; i++)
        g_string_append_printf(list, "%s{'name':'s%04d','subject':'" CHAIN_SUBJECT "'}",
                               i > 0 ? "," : "", i);
    return json_of(arena, "{'type':'chain','steps':[%s]}", list->str);
}

static void start_chain(struct server *server)
{
    SC_ARENA(arena);
    g_autofree char *id = g_uuid_string_random();
    natsConnection_PublishString(server->nats, SC_SUBJECT_START,
                                 json_of(&arena, "{'type':'chain','instance_id':'%s'}", id));
}

/* How many earlier results a command of that length holds. */
static int results_in(size_t bytes)
{
    static const char frame[] = "{\"request\":null,\"results\":{}}";
    static const char member[] = ",\"s0000\":" CHAIN_RESULT;
    return (int)((bytes + 1 - strlen(frame)) / strlen(member));
}

/* Answers every command, and starts another run for each that is at its last. */
static bool work_through(struct server *server, natsSubscription *commands, int steps, int runs,
                         int in_flight, double *bytes, struct sc_error *error)
{
    int started = 0;
    for (; started < MIN(runs, in_flight); started++)
        start_chain(server);
    for (int ended = 0; ended < runs;) {
        natsMsg *command = NULL;
        if (natsSubscription_NextMsg(&command, commands, PATIENCE_MS) != NATS_OK)
            return sc_fail(error, SC_CODE_UNAVAILABLE, "only %d chains reached their ends", ended);
        size_t length = sc_message_body(command).length;
        *bytes += (double)length;
        natsConnection_PublishString(server->nats, natsMsg_GetReply(command), CHAIN_RESULT);
        sc_message_free(command);
        ended += results_in(length) == steps - 1;
        for (; started < MIN(runs, ended + in_flight); started++)
            start_chain(server);
    }
    return true;
}

static bool time_default_input(struct server *server, const struct shape *shape, int steps,
                               int runs, struct cost *cost, struct sc_error *error)
{
    SC_ARENA(arena);
    if (!tell(server, SC_SUBJECT_DEFINITIONS_PUT, chain_of(steps, &arena), error))
        return false;
    natsSubscription *commands = NULL;
    natsConnection_SubscribeSync(&commands, server->nats, CHAIN_SUBJECT);
    int64_t began_ns = sc_monotonic_ns(), cpu_ns = server_cpu_ns(server);
    double bytes = 0;
    bool worked = work_through(server, commands, steps, runs, shape->in_flight, &bytes, error);
    natsSubscription_Destroy(commands);
    double units = g_str_equal(shape->unit, "byte") ? bytes : (double)steps * runs;
    *cost = (struct cost){(double)(sc_monotonic_ns() - began_ns) / units,
                          (double)(server_cpu_ns(server) - cpu_ns) / units};
    return worked;
}

/* ---- Pairs ---- */

static const struct shape shapes[] = {
    {"for_each", "item", time_by_ctl, "items", 20000, 20000, 3},
    {"chain", "step", time_by_ctl, "steps", 1000, 1000, 60},
    {"payloads", "byte", time_by_ctl, "bytes", 200000, 600, 10},
    {"chain, default input", "step", time_default_input, NULL, 1000, 2000, 30},
    {"chain, default input", "byte", time_default_input, NULL, 1000, 2000, 30},
};

static bool time_pair(struct server *server, struct shape shape, const struct trials *trials,
                      struct sc_error *error)
{
    /* A load too small for one large run is for trying the measure out. */
    int size = trials->load < shape.weight ? shape.size / 50 : shape.size;
    int runs = MAX(1, trials->load / shape.weight), rounds = trials->rounds;
    shape.in_flight = MIN(shape.in_flight, runs);
    g_autofree double *figures = g_new(double, 4 * (size_t)rounds);
    for (int round = 0; round < rounds; round++) {
        struct cost small, large;
        if (!shape.time(server, &shape, size / 10, 10 * runs, &small, error) ||
            !shape.time(server, &shape, size, runs, &large, error))
            return false;
        const double found[] = {small.elapsed_ns, large.elapsed_ns, small.cpu_ns, large.cpu_ns};
        for (int i = 0; i < 4; i++)
            figures[i * rounds + round] = found[i];
    }
    printf("%-22s%7d  %-5s", shape.name, size, shape.unit);
    for (double *pair = figures; pair < figures + 4 * (size_t)rounds; pair += 2 * (size_t)rounds) {
        double small = median_of(pair, rounds), large = median_of(pair + rounds, rounds);
        printf("%10.1f%10.1f%6.2f", small, large, large / small);
    }
    printf("\n");
    return true;
}

bool measure_shapes(const struct trials *trials, struct sc_error *error)
{
    printf("Nanoseconds for each unit: at a tenth of the size, at the size, and their ratio; "
           "medians of %d\n%-22s%7s  %-5s%26s%26s\n",
           trials->rounds, "", "size", "unit", "elapsed", "the server's CPU");
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        g_autoptr(scratch_t) folder = scratch_new(trials->fill.data_dir, error);
        g_autoptr(server_t) server =
            folder ? server_start((struct launch){.data_dir = folder}, error) : NULL;
        if (!server || !time_pair(server, shapes[i], trials, error))
            return false;
    }
    return true;
}
