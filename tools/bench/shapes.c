/* Runs that are wide, long or heavy, each against runs of a tenth of the size. Both sides of a pair
 * have as many items, steps or bytes in all, and as many runs in flight. */
#include <stdio.h>

#include "proto/client/message.h"
#include "proto/json.h"
#include "proto/subjects.h"
#include "proto/times.h"
#include "tools/bench/asking.h"
#include "tools/bench/load.h"
#include "tools/bench/measures.h"

#define CHAIN_SUBJECT "bench.chain"
#define CHAIN_RESULT "\"synthetic result\""
#define INPUT_BEGINNING "{\"request\":null,\"results\":{"
#define INPUT_END "}}"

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
    struct sc_span figures = put_under_load(server, options, &arena, error);
    if (!figures.text)
        return false;
    *cost = (struct cost){
        number_in(figures, sc_arena_printf(&arena, "/elapsed_ns/per_%s", shape->unit)),
        number_in(figures, sc_arena_printf(&arena, "/server_cpu_ns/per_%s", shape->unit))};
    return true;
}

/* ---- Chains with the default input, which holds all earlier results ---- */

static const char *chain_of(int steps, struct sc_arena *arena)
{
    g_autoptr(GString) list = g_string_new("");
    for (int i = 0; i < steps; i++)
        g_string_append_printf(list, "%s{'name':'s%04d','subject':'" CHAIN_SUBJECT "'}",
                               i > 0 ? "," : "", i);
    return json_printf(arena, "{'type':'chain','steps':[%s]}", list->str);
}

static void start_chain(struct server *server)
{
    SC_ARENA(arena);
    g_autofree char *id = g_uuid_string_random();
    natsConnection_PublishString(server->nats, SC_SUBJECT_START,
                                 json_printf(&arena, "{'type':'chain','instance_id':'%s'}", id));
}

struct chains {
    struct server *server;
    natsSubscription *commands, *notices;
    int runs, in_flight;
    GString *last_input; /* without its end; each earlier step's is a beginning of it */
    double bytes;
};

static GString *last_input_of(int steps)
{
    GString *input = g_string_new(INPUT_BEGINNING);
    for (int i = 0; i < steps - 1; i++)
        g_string_append_printf(input, "%s\"s%04d\":" CHAIN_RESULT, i > 0 ? "," : "", i);
    return input;
}

static bool answer_command(struct chains *chains, bool *was_last, struct sc_error *error)
{
    natsMsg *command = NULL;
    if (natsSubscription_NextMsg(&command, chains->commands, PATIENCE_MS) != NATS_OK)
        return sc_fail(error, SC_CODE_UNAVAILABLE, "a chain does not reach its last step");
    struct sc_span input = sc_message_body(command);
    size_t length = input.length - strlen(INPUT_END);
    bool is_right =
        (length <= chains->last_input->len &&
         memcmp(input.text, chains->last_input->str, length) == 0) ||
        sc_fail(error, SC_CODE_INVALID, "a step has the wrong input %.300s", input.text);
    *was_last = length == chains->last_input->len;
    chains->bytes += (double)input.length;
    natsConnection_PublishString(chains->server->nats, natsMsg_GetReply(command), CHAIN_RESULT);
    sc_message_free(command);
    return is_right;
}

static bool hear_completion(struct chains *chains, struct sc_error *error)
{
    natsMsg *notice = NULL;
    if (natsSubscription_NextMsg(&notice, chains->notices, PATIENCE_MS) != NATS_OK)
        return sc_fail(error, SC_CODE_UNAVAILABLE, "a chain does not end");
    bool is_right = expect(sc_message_body(notice), "/status", "\"completed\"", error) &&
                    expect(sc_message_body(notice), "/result", CHAIN_RESULT, error);
    sc_message_free(notice);
    return is_right;
}

/* Another run starts for each that is at its last step. */
static bool work_through(struct chains *chains, struct sc_error *error)
{
    for (int started = 0, ending = 0; ending < chains->runs;) {
        for (; started < MIN(chains->runs, ending + chains->in_flight); started++)
            start_chain(chains->server);
        bool was_last = false;
        if (!answer_command(chains, &was_last, error))
            return false;
        ending += was_last;
    }
    for (int ended = 0; ended < chains->runs; ended++) {
        if (!hear_completion(chains, error))
            return false;
    }
    return true;
}

static bool time_default_input(struct server *server, const struct shape *shape, int steps,
                               int runs, struct cost *cost, struct sc_error *error)
{
    SC_ARENA(arena);
    if (!tell(server, SC_SUBJECT_DEFINITIONS_PUT, chain_of(steps, &arena), error))
        return false;
    g_autoptr(GString) last_input = last_input_of(steps);
    struct chains chains = {
        .server = server, .runs = runs, .in_flight = shape->in_flight, .last_input = last_input};
    natsConnection_SubscribeSync(&chains.commands, server->nats, CHAIN_SUBJECT);
    natsConnection_SubscribeSync(&chains.notices, server->nats, SC_FINISHED_PREFIX "chain");
    /* They are read only at the end. */
    natsSubscription_SetPendingLimits(chains.notices, -1, -1);
    int64_t began_ns = sc_monotonic_ns(), cpu_ns = cpu_ns_of(server->process);
    bool worked = work_through(&chains, error);
    double units = g_str_equal(shape->unit, "byte") ? chains.bytes : (double)steps * runs;
    *cost = (struct cost){(double)(sc_monotonic_ns() - began_ns) / units,
                          (double)(cpu_ns_of(server->process) - cpu_ns) / units};
    natsSubscription_Destroy(chains.commands);
    natsSubscription_Destroy(chains.notices);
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
        g_autoptr(server_t) server =
            server_start_empty((struct launch){.data_dir = trials->fill.data_dir}, error);
        if (!server || !time_pair(server, shapes[i], trials, error))
            return false;
    }
    return true;
}
