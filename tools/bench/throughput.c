/* A closed loop of runs, whose workers answer at once, so that the engine is what limits it.
 * Unlike those of `engine-ctl bench`, they have labels and several types, which rollups pay for. */
#include <inttypes.h>
#include <stdio.h>

#include "proto/subjects.h"
#include "proto/times.h"
#include "tools/bench/asking.h"
#include "tools/bench/folders.h"
#include "tools/bench/measures.h"

enum { IN_FLIGHT = 1024, SILENCE_MS = 60000, CUSTOMERS = 50000 };

/* Of workflows.json, those that neither sleep nor queue. */
static const char *const types[] = {"order",   "payment", "notification", "order",
                                    "payment", "invoice", "refund",       "restock"};
#define ID_PREFIX "load-"

struct load {
    struct server *server;
    natsSubscription *ends;
    int64_t tag; /* keeps its ids from those of other rounds */
    int started, finished;
};

struct pace {
    double runs_per_second, cpu_us_per_run;
};

static void start_one(struct load *load)
{
    int number = load->started++;
    char body[512];
    g_snprintf(body, sizeof body,
               "{\"type\":\"%s\",\"instance_id\":\"" ID_PREFIX "%" PRId64 "-%07d\","
               "\"request\":{\"large\":false,\"lines\":[1,2,3]},\"labels\":{\"region\":\"%s\","
               "\"channel\":\"%s\",\"customer\":\"c%05d\"}}",
               types[number % (int)G_N_ELEMENTS(types)], load->tag, number,
               number % 3 ? "eu" : "us", number % 5 ? "web" : "api",
               (int)((int64_t)number * 7919 % CUSTOMERS));
    natsConnection_PublishString(load->server->nats, SC_SUBJECT_START, body);
}

static void work(natsConnection *nats, natsSubscription *commands G_GNUC_UNUSED, natsMsg *command,
                 void *unused G_GNUC_UNUSED)
{
    if (natsMsg_GetReply(command))
        natsConnection_PublishString(nats, natsMsg_GetReply(command),
                                     "{\"ok\":true,\"reference\":\"synthetic\"}");
    natsMsg_Destroy(command);
}

/* Until that many have finished, starting others in their place up to `starts` in all. */
static bool drive(struct load *load, int finished, int starts, struct sc_error *error)
{
    while (load->finished < finished) {
        while (load->started < MIN(starts, load->finished + IN_FLIGHT))
            start_one(load);
        natsMsg *message = NULL;
        natsStatus status = natsSubscription_NextMsg(&message, load->ends, SILENCE_MS);
        if (status != NATS_OK)
            return sc_fail(error, SC_CODE_UNAVAILABLE, "after %d runs: %s", load->finished,
                           natsStatus_GetText(status));
        struct sc_span body = sc_message_body(message);
        load->finished += g_strstr_len(body.text, (gssize)body.length, "\"" ID_PREFIX) != NULL;
        natsMsg_Destroy(message);
    }
    return true;
}

/* The runs that fill the loop, and those that empty it, are not timed. */
static bool time_load(struct load *load, int runs, struct pace *pace, struct sc_error *error)
{
    int margin = MIN(runs, 2 * IN_FLIGHT), all = runs + 2 * margin;
    if (!drive(load, margin, all, error))
        return false;
    int64_t began_ns = sc_monotonic_ns(), cpu_ns = server_cpu_ns(load->server);
    if (!drive(load, margin + runs, all, error))
        return false;
    *pace = (struct pace){(double)runs * SC_SECOND / (double)(sc_monotonic_ns() - began_ns),
                          (double)(server_cpu_ns(load->server) - cpu_ns) / 1000 / runs};
    return drive(load, all, all, error);
}

static bool time_program(const char *program, const char *data_dir, int runs, struct pace *pace,
                         struct sc_error *error)
{
    g_autoptr(server_t) server =
        server_start((struct launch){.data_dir = data_dir, .program = program}, error);
    if (!server)
        return false;
    struct load load = {.server = server, .tag = sc_wall_clock_ns() / SC_MILLISECOND};
    /* The synthetic services' subjects have two tokens, and the engine's own have more. */
    natsSubscription *commands = NULL;
    natsConnection_Subscribe(&commands, server->nats, "*.*", work, NULL);
    natsConnection_SubscribeSync(&load.ends, server->nats, SC_FINISHED_PREFIX "*");
    bool timed = time_load(&load, runs, pace, error);
    natsSubscription_Destroy(commands);
    natsSubscription_Destroy(load.ends);
    return timed;
}

/* Each goes first in every other round, since the store grows. */
static bool time_in_turns(const char *data_dir, int rounds, int runs, struct sc_error *error)
{
    static const char *const programs[] = {REAL_SERVER, SERVER_WITHOUT_ROLLUPS};
    g_autofree double *lost = g_new(double, (size_t)rounds), *spent = g_new(double, (size_t)rounds);
    printf("\nThroughput over %d runs, with %d in flight\n%-8s%14s%14s%16s%16s\n", runs, IN_FLIGHT,
           "round", "runs/s with", "without", "CPU us/run with", "without");
    for (int round = 0; round < rounds; round++) {
        struct pace paces[2];
        for (int i = round; i < round + 2; i++) {
            if (!time_program(programs[i % 2], data_dir, runs, &paces[i % 2], error))
                return false;
        }
        printf("%-8d%14.0f%14.0f%16.1f%16.1f\n", round + 1, paces[0].runs_per_second,
               paces[1].runs_per_second, paces[0].cpu_us_per_run, paces[1].cpu_us_per_run);
        lost[round] = 100 * (1 - paces[0].runs_per_second / paces[1].runs_per_second);
        spent[round] = 100 * (1 - paces[1].cpu_us_per_run / paces[0].cpu_us_per_run);
    }
    printf("In the median round, rollups cost %.1f%% of the throughput and took %.1f%% of the "
           "engine's CPU.\n",
           median_of(lost, rounds), median_of(spent, rounds));
    return true;
}

bool measure_rollups(const struct trials *trials, struct sc_error *error)
{
    g_autofree char *original = g_build_filename(trials->fill.data_dir, "engine.db", NULL);
    g_autoptr(scratch_t) copy = scratch_new(trials->fill.data_dir, error);
    /* Or the first commit would pay for writing the copy out. */
    return copy && RUN(error, "cp", "--", original, copy) && RUN(error, "sync", "-f", "--", copy) &&
           time_in_turns(copy, trials->rounds, trials->load, error);
}
