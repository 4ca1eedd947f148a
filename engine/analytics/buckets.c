#include "engine/analytics/buckets.h"

#include "engine/runtime/zone.h"

static int64_t offset_at(const struct question *question, int64_t instant_ns)
{
    return zone_offset_s(question->zone, instant_ns / SC_SECOND) / 60 * SC_MINUTE;
}

/* Days follow the clocks when those change, and a midnight that they skip is the end of the gap. */
int64_t buckets_next_edge(const struct question *question, int64_t after_ns)
{
    if (after_ns > TIME_LAST - question->every_ns - SC_DAY)
        return TIME_LAST;
    int64_t offset_ns = offset_at(question, after_ns);
    int64_t local_ns = round_down(after_ns + offset_ns, question->every_ns) + question->every_ns;
    int64_t shifted_ns = local_ns - offset_at(question, local_ns - offset_ns);
    bool follows = question->every_ns % SC_DAY == 0 && shifted_ns > after_ns &&
                   shifted_ns + offset_at(question, shifted_ns) == local_ns;
    return follows ? shifted_ns : local_ns - offset_ns;
}

static void add_inner_edges(GArray *edges, const struct question *question,
                            const struct reach *reach, int64_t until_ns)
{
    int64_t last_ns = g_array_index(edges, int64_t, 0);
    for (int64_t at_ns = last_ns; (at_ns = buckets_next_edge(question, at_ns)) < until_ns;) {
        int64_t edge_ns = plan_edge(reach, at_ns, false);
        if (edge_ns > last_ns)
            g_array_append_val(edges, edge_ns);
        last_ns = MAX(last_ns, edge_ns);
    }
}

GArray *buckets_cut(const struct question *question, const struct reach *reach, int64_t now_ns,
                    struct sc_error *error)
{
    bool ends_now = question->every_ns != 0 && question->until_ns == TIME_LAST;
    int64_t since_ns = plan_edge(reach, question->since_ns, false);
    int64_t until_ns =
        plan_edge(reach, ends_now ? buckets_next_edge(question, now_ns) : question->until_ns, true);
    until_ns = MAX(until_ns, since_ns);
    if (question->every_ns != 0 &&
        (until_ns - since_ns) / question->every_ns > SC_STATS_BUCKETS_MAX) {
        sc_error_set(error, SC_CODE_TOO_LARGE, "every: that would make more than %d buckets",
                     SC_STATS_BUCKETS_MAX);
        return NULL;
    }
    GArray *edges = g_array_new(false, false, sizeof(int64_t));
    g_array_append_val(edges, since_ns);
    if (question->every_ns != 0)
        add_inner_edges(edges, question, reach, until_ns);
    return g_array_append_val(edges, until_ns);
}
