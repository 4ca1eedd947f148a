/* The verb `bench`: loads the server with synthetic runs, and NATS alone with the same messages. */
#include <time.h>

#include "proto/bounds.h"
#include "proto/subjects.h"
#include "tools/ctl/bench/carriers.h"
#include "tools/ctl/bench/figures.h"
#include "tools/ctl/cells.h"
#include "tools/ctl/input.h"
#include "tools/ctl/interrupt.h"
#include "tools/ctl/output.h"
#include "tools/ctl/server/data_folder.h"
#include "tools/ctl/verbs.h"

#define TIME_DEFAULT_NS (3 * SC_SECOND)

enum {
    STEPS_DEFAULT = 7,
    BYTES_DEFAULT = 200,
    ROUNDS_DEFAULT = 3,
    RUNS_MAX = 100000000,
    /* By default, fewer runs are in flight where they would hold more than the other two. */
    IN_FLIGHT_DEFAULT = 1024,
    COMMANDS_IN_FLIGHT = 64 * 1024,
    BYTES_IN_FLIGHT = 8 * 1024 * 1024,
    /* Runs that go one at a time get these parts of --time and of --runs. */
    ALONE_TIME_SHARE = 6,
    ALONE_RUNS_SHARE = 100,
};

struct bench {
    struct ctl *ctl;
    struct load load;
    struct meter meter;
};

/* ---- The command line ---- */

static const char *runs_fault(const char *text)
{
    return range_fault(text, 1, RUNS_MAX);
}

static const char *steps_fault(const char *text)
{
    return range_fault(text, 1, SC_STEPS_MAX);
}

static const char *items_fault(const char *text)
{
    return range_fault(text, 1, WORK_ITEMS_MAX);
}

static const char *bytes_fault(const char *text)
{
    return range_fault(text, WORK_BYTES_MIN, SC_PAYLOAD_BYTES_MAX);
}

static struct work work_asked_for(const struct ctl *ctl)
{
    if (ctl_flag(ctl, "items"))
        return work_of_items((int)flag_count(ctl, "items", 0));
    return work_of_steps((int)flag_count(ctl, "steps", STEPS_DEFAULT),
                         (int)flag_count(ctl, "bytes", BYTES_DEFAULT));
}

static struct load load_asked_for(const struct ctl *ctl, const struct work *work)
{
    int fitting =
        MIN(COMMANDS_IN_FLIGHT / work_commands(work), BYTES_IN_FLIGHT / MAX(work->bytes, 1));
    int64_t runs = flag_count(ctl, "runs", RUNS_MAX);
    return (struct load){
        .work = work,
        .in_flight =
            (int)MIN(runs, flag_count(ctl, "in-flight", CLAMP(fitting, 1, IN_FLIGHT_DEFAULT))),
        .runs = runs,
        .duration_ns =
            flag_duration(ctl, "time", ctl_flag(ctl, "runs") ? INT64_MAX : TIME_DEFAULT_NS),
    };
}

/* ---- Care for the server ---- */

static bool check_no_runs_of(struct ctl *ctl, const char *type, struct sc_error *error)
{
    cJSON *body = body_with("type", type);
    cJSON_AddNumberToObject(body, "limit", 1);
    struct sc_span runs = ctl_ask(ctl, SC_SUBJECT_INSTANCES_LIST, body, error);
    if (!runs.text)
        return false;
    return sc_json_count(array_in(runs, "/instances")) == 0 ||
           sc_fail(error, SC_CODE_CONFLICT,
                   "this server has runs of %s. The benchmark would slow it and its broker, and "
                   "leave its own runs in the store and the statistics; use an engine-server with "
                   "a new --data folder, or add --yes",
                   type);
}

static bool check_unused(struct ctl *ctl, struct sc_error *error)
{
    struct paging paging = ctl_paging(ctl, SC_SUBJECT_DEFINITIONS_LIST, "definitions", NULL);
    struct sc_span definitions = paging_gather(&paging, &ctl->arena, error);
    if (!definitions.text)
        return false;
    for (struct sc_json_walk walk = sc_json_walk(definitions); sc_json_next(&walk);) {
        const char *type = text_in(walk.value, "/type", &ctl->arena);
        if (!g_str_has_prefix(type, WORK_TYPE_PREFIX) && !check_no_runs_of(ctl, type, error))
            return false;
    }
    return true;
}

static void tell_what_stays(struct bench *bench)
{
    const struct usage *first = &bench->meter.first, *latest = &bench->meter.latest;
    int64_t grown_bytes = MAX(0, latest->database_bytes - first->database_bytes);
    remark("The server keeps the workflow %s and its statistics, and its runs (%s) for %s.",
           bench->load.work->type, size_text((uint64_t)grown_bytes, &bench->ctl->arena),
           sc_duration_text(latest->retention_ns).text);
}

/* ---- Rounds ---- */

static bool try_loaded(const struct load *load, struct carrier *carrier, struct trial *trial,
                       struct sc_error *error)
{
    clock_t before = clock();
    bool driven = load_drive(load, carrier, &trial->loaded, error);
    trial->own_cpu_ns = (clock() - before) * (SC_SECOND / CLOCKS_PER_SEC);
    return driven;
}

static bool try_alone(struct load load, struct carrier *carrier, struct trial *trial,
                      struct sc_error *error)
{
    load.in_flight = 1;
    load.runs = MAX(1, load.runs / ALONE_RUNS_SHARE);
    load.duration_ns /= ALONE_TIME_SHARE;
    return load_drive(&load, carrier, &trial->alone, error);
}

static bool try_engine(struct bench *bench, struct round *round, struct sc_error *error)
{
    struct meter *meter = &bench->meter;
    struct load load = bench->load;
    load.oversee = meter_read;
    load.context = meter;
    g_autoptr(carrier_t) real = real_open(&bench->ctl->session->broker, load.work, error);
    if (!real || !meter_read(meter, error))
        return false;
    struct usage before = meter->latest;
    if (!try_loaded(&load, real, &round->real, error) || !meter_read(meter, error))
        return false;
    round->cpu_ns = meter->latest.cpu_ns - before.cpu_ns;
    round->database_bytes = meter->latest.database_bytes - before.database_bytes;
    return try_alone(load, real, &round->real, error) && meter_read(meter, error);
}

static bool try_limit(struct bench *bench, struct round *round, struct sc_error *error)
{
    g_autoptr(carrier_t) limit = limit_open(&bench->ctl->session->broker, bench->load.work, error);
    return (limit && try_loaded(&bench->load, limit, &round->limit, error) &&
            try_alone(bench->load, limit, &round->limit, error)) ||
           sc_fail_within(error, "with no storage");
}

static bool try_rounds(struct bench *bench, GArray *rounds, struct sc_error *error)
{
    struct ctl *ctl = bench->ctl;
    const struct work *work = bench->load.work;
    const char *shape =
        work->items ? count_text(work->items, "item", &ctl->arena)
                    : sc_arena_printf(&ctl->arena, "%s of %d bytes",
                                      count_text(work->steps, "step", &ctl->arena), work->bytes);
    int count = (int)flag_count(ctl, "rounds", ROUNDS_DEFAULT);
    for (int i = 1; i <= count; i++) {
        remark("Round %d of %d: runs of %s, %d in flight.", i, count, shape, bench->load.in_flight);
        struct round round = {0};
        if (!try_engine(bench, &round, error) ||
            (!ctl_flag(ctl, "engine-only") && !try_limit(bench, &round, error)))
            return false;
        g_array_append_val(rounds, round);
    }
    return true;
}

static bool bench(struct ctl *ctl, struct sc_error *error)
{
    if (ctl_flag(ctl, "items") && (ctl_flag(ctl, "steps") || ctl_flag(ctl, "bytes")))
        return misuse(ctl, error,
                      "--items is one step of small items, so it goes with neither "
                      "--steps nor --bytes");
    g_auto(work_t) work = work_asked_for(ctl);
    work.labelled = ctl_flag(ctl, "labels") != NULL;
    struct bench bench = {.ctl = ctl, .load = load_asked_for(ctl, &work)};
    if (!meter_open(&bench.meter, ctl, error) ||
        !meter_has_room_for(&bench.meter, bench.load.in_flight * work_stored_bytes(&work), error) ||
        (!ctl_flag(ctl, "yes") && !check_unused(ctl, error)))
        return false;
    interrupt_defer();
    g_autoptr(GArray) rounds = g_array_new(false, false, sizeof(struct round));
    bool tried = try_rounds(&bench, rounds, error);
    if (tried)
        print_figures(ctl, &bench.load, rounds, &bench.meter);
    tried = tried && output_flush(error);
    tell_what_stays(&bench);
    return tried;
}

const struct verb bench_verbs[] = {
    {
        .name = "bench",
        .summary = "measure the server with synthetic runs",
        .details = LINES(
            "It is both client and worker, through libstepchain, and checks every run's result.",
            "A round loads the engine, then runs one at a time, and then does both with the same",
            "messages through NATS alone, which is the limit for any engine on this broker.", "",
            "It takes all that the server and the broker can give, and its runs stay until",
            "retention removes them. So it wants --yes for a server that has other runs, and it",
            "stops if the disk loses a quarter of its free space."),
        .examples = LINES("engine-ctl bench", "engine-ctl bench --steps 1000 --runs 100 --json",
                          "engine-ctl bench --items 20000 --engine-only"),
        .flags = FLAGS(
            {"time", "DURATION", duration_fault, "for which each load starts runs (default: 3s)"},
            {"runs", "N", runs_fault, "in each load, in place of a time"},
            {"rounds", "N", count_fault, "of which the median is shown (default: 3)"},
            {"in-flight", "N", count_fault, "runs at once (default: 1024, or fewer large ones)"},
            {"steps", "N", steps_fault, "in a run (default: 7)"},
            {"bytes", "N", bytes_fault, "in each step's input and result (default: 200)"},
            {"items", "N", items_fault, "make a run one for_each over this many"},
            {"labels", NULL, NULL, "give each run three labels"},
            {"engine-only", NULL, NULL, "do not measure the limit"},
            {"yes", NULL, NULL, "load a server that has other runs"}),
        .run = bench,
    },
    {0},
};
