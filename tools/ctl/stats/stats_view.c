#include "tools/ctl/stats/stats_view.h"

#include <glib.h>
#include <math.h>

#include "proto/answer.h"
#include "proto/stats.h"
#include "proto/times.h"
#include "tools/ctl/output.h"
#include "tools/ctl/stats/figures.h"
#include "tools/ctl/table.h"

/* Of a metric's column: how it is shown when it was asked for, and when it was not, if at all. */
static const struct {
    const char *heading;
    cell_format *asked, *unasked;
} looks[SC_METRIC_HISTOGRAM] = {
    [SC_METRIC_COUNT] = {"COUNT", as_text, as_text},
    [SC_METRIC_OPEN] = {"OPEN", as_text, as_nonzero},
    [SC_METRIC_FAILED] = {"FAILED", as_text, as_text},
    [SC_METRIC_WARNED] = {"WARNED", as_text, as_nonzero},
    [SC_METRIC_FAILURE_RATE] = {"FAILURE RATE", as_share, as_share},
    [SC_METRIC_WARNING_RATE] = {"WARNING RATE", as_share, NULL},
    [SC_METRIC_RETRIES] = {"RETRIES", as_text, as_nonzero},
    [SC_METRIC_P50] = {"P50", as_duration, as_duration},
    [SC_METRIC_P90] = {"P90", as_duration, NULL},
    [SC_METRIC_P95] = {"P95", as_duration, NULL},
    [SC_METRIC_P99] = {"P99", as_duration, as_duration},
    [SC_METRIC_MAX] = {"MAX", as_duration, as_duration},
};

static const char *as_trait(struct sc_span value, struct sc_arena *arena)
{
    return value.text && !is_given(value) ? "-" : as_text(value, arena);
}

/* The first is that of the bucket or of the first dimension, if the rows have either. */
static GArray *columns_for(struct sc_span row, bool all_metrics, struct sc_arena *arena)
{
    GArray *columns = g_array_new(true, true, sizeof(struct column));
    for (struct sc_json_walk member = sc_json_walk(row); sc_json_next(&member);) {
        char *name = sc_json_text(member.key, arena);
        int metric = sc_word_value(&sc_metrics, name);
        if (metric == SC_METRIC_HISTOGRAM || g_str_equal(name, "other"))
            continue;
        struct column column = {"FROM", sc_arena_printf(arena, "/%s", name), as_time, PLAIN};
        if (metric >= 0) {
            column =
                (struct column){looks[metric].heading, column.pointer,
                                all_metrics ? looks[metric].asked : looks[metric].unasked, RIGHT};
        } else if (!g_str_equal(name, "at")) {
            g_autofree char *heading = g_strdelimit(g_ascii_strup(name, -1), "_", ' ');
            column = (struct column){sc_arena_printf(arena, "%s", heading), column.pointer,
                                     as_trait, g_str_equal(name, "status") ? STATUS : PLAIN};
        }
        if (column.format)
            g_array_append_val(columns, column);
    }
    struct column bars = {" ", "/bar", as_text, PLAIN};
    return g_array_append_val(columns, bars);
}

/* The members of a row, and one more. */
static void add_row(cJSON *rows, struct sc_span row, const char *name, const char *text)
{
    cJSON *copy = object_from(row);
    sc_add_text(copy, name, text);
    cJSON_AddItemToArray(rows, copy);
}

static cJSON *with_bars(struct sc_span rows, const struct column *column, struct sc_arena *arena)
{
    const char *metric = sc_json_count(rows) > 1 ? column->pointer : "";
    double largest = 0;
    for (struct sc_json_walk row = sc_json_walk(rows); sc_json_next(&row);)
        largest = fmax(largest, number_in(row.value, metric));
    cJSON *barred = cJSON_CreateArray();
    for (struct sc_json_walk row = sc_json_walk(rows); sc_json_next(&row);)
        add_row(barred, row.value, "bar", bar_text(number_in(row.value, metric), largest, arena));
    return barred;
}

/* With bars for the first metric. Prints nothing if there is only the histogram. */
static void print_rows(struct sc_span rows, struct sc_span total, bool all_metrics,
                       struct sc_arena *arena)
{
    g_autoptr(GArray) columns = columns_for(sc_json_follow(rows, "/0"), all_metrics, arena);
    const struct column *first = &g_array_index(columns, struct column, 0), *metric = first;
    while (metric->heading && metric->style != RIGHT)
        metric++;
    if (!metric->heading)
        return;
    cJSON *shown = with_bars(rows, metric, arena);
    if (sc_json_count(rows) > 1)
        add_row(shown, total, first->pointer + 1, "(all)");
    print_section(first, json_of(shown, arena));
}

/* The engine's bins are too narrow to read, so those that begin in one doubling are joined.
 * A row shows the doubling's bounds, as those of its bins may be the same in whole milliseconds. */
static void print_histogram(struct sc_span bins, struct sc_arena *arena)
{
    static const struct column columns[] = {
        {"FROM", "/from", as_duration, RIGHT},
        {"BELOW", "/below", as_duration, RIGHT},
        {"COUNT", "/count", as_text, RIGHT},
        {" ", "/bar", as_text, PLAIN},
        {0},
    };
    int64_t counts[64] = {0}, largest = 0;
    for (struct sc_json_walk bin = sc_json_walk(bins); sc_json_next(&bin);) {
        int64_t from_ms = MAX(sc_json_integer_at(bin.value, "/0"), 0) / SC_MILLISECOND;
        int64_t *count = &counts[from_ms > 0 ? g_bit_storage((gulong)from_ms) : 0];
        *count += sc_json_integer_at(bin.value, "/2");
        largest = MAX(largest, *count);
    }
    cJSON *rows = cJSON_CreateArray();
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        if (counts[i] == 0)
            continue;
        int64_t below_ns = (int64_t)MIN((uint64_t)SC_MILLISECOND << i, INT64_MAX);
        cJSON *row = sc_add_object_item(rows);
        if (i > 0)
            sc_add_integer(row, "from", below_ns / 2);
        sc_add_integer(row, "below", below_ns);
        sc_add_integer(row, "count", counts[i]);
        sc_add_text(row, "bar", bar_text((double)counts[i], (double)largest, arena));
    }
    print_section(columns, json_of(rows, arena));
}

void print_stats(struct sc_span answer, const char *of, bool all_metrics)
{
    SC_ARENA(arena);
    struct sc_span rows = array_in(answer, "/rows"), total = sc_json_member(answer, "total");
    if (sc_json_count(rows) == 0) {
        say("There are no such %s %s.", of, window_text(answer, &arena));
        return;
    }
    say("The %s %s (tiers read: %s)", of, window_text(answer, &arena),
        as_list(array_in(answer, "/tiers"), &arena));
    print_rows(rows, total, all_metrics, &arena);
    print_histogram(array_in(total, "/duration_histogram"), &arena);
}
