#include "tools/ctl/bench/load.h"

#include "proto/times.h"
#include "tools/ctl/interrupt.h"

#define OVERSIGHT_PAUSE_NS (250 * SC_MILLISECOND)
#define LEAVING_NS (15 * SC_SECOND)
#define STALL_NS (150 * SC_SECOND) /* past a step's deadline, which gives a better message */

/* One of the places that runs take in turn. */
struct seat {
    char id[WORK_ID_BYTES + 1];
    int64_t started_ns;
};

struct loop {
    const struct load *load;
    struct carrier *carrier;
    struct sc_buffer *payload;
    GRand *random;
    GArray *latencies_ns;
    int64_t started, began_ns, last_end_ns, overseen_ns;
    struct sc_error objection; /* to starting any more */
};

static bool start_run(struct loop *loop, struct seat *seat, struct sc_error *error)
{
    g_snprintf(seat->id, sizeof seat->id, "%08x%08x%08x%08x", g_rand_int(loop->random),
               g_rand_int(loop->random), g_rand_int(loop->random), g_rand_int(loop->random));
    work_write_request(loop->load->work, seat->id, loop->payload);
    seat->started_ns = sc_monotonic_ns();
    loop->started++;
    return loop->carrier->start(loop->carrier, seat->id, loop->payload->text, seat, error);
}

static bool end_run(struct loop *loop, const struct seat *seat, struct sc_span result,
                    struct sc_error *error)
{
    loop->last_end_ns = sc_monotonic_ns();
    int64_t latency_ns = loop->last_end_ns - seat->started_ns;
    g_array_append_val(loop->latencies_ns, latency_ns);
    work_write_result(loop->load->work, seat->id, loop->payload);
    return sc_span_equal(result, sc_buffer_span(loop->payload)) ||
           sc_fail(error, SC_CODE_INVALID, "run %s has a wrong result: %.*s, and not %.300s",
                   seat->id, (int)MIN(result.length, 300), result.text, loop->payload->text);
}

static void oversee(struct loop *loop)
{
    const struct load *load = loop->load;
    if (loop->objection.code != SC_CODE_NONE)
        return;
    struct sc_error error;
    if (interrupted()) {
        sc_error_set(&loop->objection, SC_CODE_UNAVAILABLE, "interrupted");
    } else if (load->oversee && sc_monotonic_ns() - loop->overseen_ns >= OVERSIGHT_PAUSE_NS) {
        if (!load->oversee(load->context, &error))
            loop->objection = error;
        loop->overseen_ns = sc_monotonic_ns();
    }
}

static bool wants_another(const struct loop *loop)
{
    return loop->objection.code == SC_CODE_NONE && loop->started < loop->load->runs &&
           loop->last_end_ns - loop->began_ns < loop->load->duration_ns;
}

/* After an objection, such as to a server that has gone, the runs in flight may never end. */
static bool may_wait_on(const struct loop *loop, struct sc_error *error)
{
    int64_t silence_ns = sc_monotonic_ns() - loop->last_end_ns;
    if (loop->objection.code != SC_CODE_NONE && silence_ns > LEAVING_NS) {
        *error = loop->objection;
        return false;
    }
    return silence_ns <= STALL_NS || sc_fail(error, SC_CODE_UNAVAILABLE,
                                             "no run has ended for %s; try fewer with --in-flight",
                                             sc_duration_rough(STALL_NS).text);
}

static bool go_round(struct loop *loop, struct seat *seats, struct sc_error *error)
{
    for (int i = 0; i < loop->load->in_flight && wants_another(loop); i++) {
        if (!start_run(loop, &seats[i], error))
            return false;
        oversee(loop);
    }
    while (loop->latencies_ns->len < loop->started) {
        void *seat = NULL;
        struct sc_span result;
        if (!loop->carrier->next(loop->carrier, &seat, &result, error) ||
            (seat && !end_run(loop, seat, result, error)))
            return false;
        if (!seat && !may_wait_on(loop, error))
            return false;
        oversee(loop);
        if (seat && wants_another(loop) && !start_run(loop, seat, error))
            return false;
    }
    *error = loop->objection;
    return error->code == SC_CODE_NONE;
}

static int compare_durations(const void *a, const void *b)
{
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

static int64_t percentile(const GArray *sorted, unsigned percent)
{
    return g_array_index(sorted, int64_t, ((uint64_t)sorted->len * percent + 99) / 100 - 1);
}

bool load_drive(const struct load *load, struct carrier *carrier, struct timing *timing,
                struct sc_error *error)
{
    SC_BUFFER(payload);
    g_autoptr(GRand) random = g_rand_new();
    g_autoptr(GArray) latencies_ns = g_array_new(false, false, sizeof(int64_t));
    g_autofree struct seat *seats = g_new(struct seat, (size_t)load->in_flight);
    struct loop loop = {.load = load,
                        .carrier = carrier,
                        .payload = &payload,
                        .random = random,
                        .latencies_ns = latencies_ns};
    loop.began_ns = loop.last_end_ns = loop.overseen_ns = sc_monotonic_ns();
    if (!go_round(&loop, seats, error))
        return false;
    g_array_sort(latencies_ns, compare_durations);
    *timing = (struct timing){
        .runs = loop.started,
        .elapsed_ns = loop.last_end_ns - loop.began_ns,
        .p50_ns = percentile(latencies_ns, 50),
        .p90_ns = percentile(latencies_ns, 90),
        .p99_ns = percentile(latencies_ns, 99),
        .max_ns = percentile(latencies_ns, 100),
    };
    return true;
}
