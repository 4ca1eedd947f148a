/* simulator FIRST_SEED COUNT: runs that many trials, and prints how often each thing was reached.
 * A single trial is traced. */
#include <nats/nats.h>
#include <stdio.h>
#include <stdlib.h>

#include "proto/subjects.h"
#include "tests/simulator/actors.h"
#include "tests/simulator/audit.h"
#include "tests/simulator/model.h"
#include "tests/simulator/network.h"
#include "tests/simulator/process.h"

enum { WILD_MS_MAX = 5000, CALM_SECONDS_MAX = 120 };

/* Longer than any message is held up, or any outage lasts. */
static const int64_t aftermath_ns = 2100 * SC_MILLISECOND;

static void let_time_pass(int64_t duration_ns)
{
    for (int64_t until_ns = sim.now_ns + duration_ns; sim.now_ns < until_ns;)
        sim_step();
}

static bool is_at_rest(void)
{
    if (!process_is_up() || !network_is_up())
        return false;
    if (text_in(process_ask(SC_SUBJECT_STATS_QUERY, sim_text("{'metrics':'count'}")), "/code"))
        return false; /* the rollups are being rebuilt */
    const GPtrArray *stream = network_stream();
    struct sc_span status = process_ask(SC_SUBJECT_STATUS, "{}");
    if (g_strcmp0(text_in(status, "/catch"), "catching_up") == 0)
        return false;
    if (number_in(status, "/open_runs") == 0)
        return stream->len == 0 || ((struct packet *)stream->pdata[stream->len - 1])->was_heard;
    actors_tidy_up();
    return false;
}

static void define(const struct plan *plan)
{
    promise(number_in(process_ask(SC_SUBJECT_DEFINITIONS_PUT, plan->definition), "/version") == 1,
            "a plan is a definition");
}

static void try_seed(int seed)
{
    sim_begin(seed);
    struct plan parent = plan_at_random("p"), child = plan_at_random("c");
    model_begin(&parent, &child);
    network_begin();
    process_begin();
    define(&child);
    define(&parent);
    actors_begin();
    let_time_pass(below(WILD_MS_MAX) * SC_MILLISECOND);

    trace("it is calm");
    sim.is_calm = true;
    let_time_pass(aftermath_ns);
    for (int halves = 0; !is_at_rest(); halves++) {
        promise(halves < 2 * CALM_SECONDS_MAX, "every run ends once the faults stop");
        let_time_pass(SC_SECOND / 2);
    }
    audit_all();
    process_end();
    network_end();
    model_end();
    sim_end();
}

int main(int argc, char **argv)
{
    int64_t first, count;
    if (argc != 3 || !g_ascii_string_to_signed(argv[1], 10, 0, INT32_MAX / 2, &first, NULL) ||
        !g_ascii_string_to_signed(argv[2], 10, 1, INT32_MAX / 2, &count, NULL)) {
        fputs("Usage: simulator FIRST_SEED COUNT\n", stderr);
        return 2;
    }
    promise(nats_Open(-1) == NATS_OK, "the machine lets it start");
    process_open_disk();
    sim.traces = count == 1;
    for (int64_t seed = first; seed < first + count; seed++)
        try_seed((int)seed);
    process_close_disk();
    print_reached();
    nats_CloseAndWait(0);
    return EXIT_SUCCESS;
}
