#include "tools/ctl/bench/figures.h"

#include <math.h>

#include "proto/answer.h"
#include "tools/common/median.h"
#include "tools/ctl/output.h"
#include "tools/ctl/server/data_folder.h"
#include "tools/ctl/table.h"

/* ---- As JSON ---- */

static double per_run(int64_t total, const struct trial *trial)
{
    return (double)total / (double)trial->loaded.runs;
}

static void add_latencies(cJSON *object, const char *name, const struct timing *timing)
{
    cJSON *latencies = cJSON_AddObjectToObject(object, name);
    cJSON_AddNumberToObject(latencies, "p50_ns", (double)timing->p50_ns);
    cJSON_AddNumberToObject(latencies, "p90_ns", (double)timing->p90_ns);
    cJSON_AddNumberToObject(latencies, "p99_ns", (double)timing->p99_ns);
    cJSON_AddNumberToObject(latencies, "max_ns", (double)timing->max_ns);
}

/* A cost for each run, and for each of the commands and payload bytes in one. */
static void add_cost(cJSON *object, const char *name, double cost, const struct work *work)
{
    cJSON *costs = cJSON_AddObjectToObject(object, name);
    cJSON_AddNumberToObject(costs, "per_run", cost);
    cJSON_AddNumberToObject(costs, work->items ? "per_item" : "per_step",
                            cost / work_commands(work));
    if (!work->items)
        cJSON_AddNumberToObject(costs, "per_byte", cost / work->steps / work->bytes);
}

static cJSON *add_trial(cJSON *round, const char *name, const struct trial *trial,
                        const struct work *work)
{
    cJSON *object = cJSON_AddObjectToObject(round, name);
    double elapsed_ns = per_run(trial->loaded.elapsed_ns, trial);
    cJSON_AddNumberToObject(object, "runs_per_second", SC_SECOND / elapsed_ns);
    add_cost(object, "elapsed_ns", elapsed_ns, work);
    add_cost(object, "own_cpu_ns", per_run(trial->own_cpu_ns, trial), work);
    add_latencies(object, "loaded", &trial->loaded);
    add_latencies(object, "alone", &trial->alone);
    return object;
}

static cJSON *describe_round(const struct round *round, const struct work *work)
{
    const struct trial *real = &round->real, *limit = &round->limit;
    cJSON *object = cJSON_CreateObject();
    cJSON *engine = add_trial(object, "engine", real, work);
    add_cost(engine, "server_cpu_ns", per_run(round->cpu_ns, real), work);
    add_cost(engine, "disk_bytes", per_run(round->database_bytes, real), work);
    if (limit->loaded.runs > 0) {
        add_trial(object, "limit", limit, work);
        cJSON_AddNumberToObject(object, "share_of_limit",
                                per_run(limit->loaded.elapsed_ns, limit) /
                                    per_run(real->loaded.elapsed_ns, real));
    }
    return object;
}

/* Gives `into` the members that all of `objects` have, each number as the median of theirs. */
static void add_medians(cJSON *into, const GPtrArray *objects)
{
    const cJSON *member;
    cJSON_ArrayForEach (member, (const cJSON *)objects->pdata[0]) {
        g_autoptr(GPtrArray) values = g_ptr_array_new();
        for (unsigned i = 0; i < objects->len; i++)
            g_ptr_array_add(values,
                            cJSON_GetObjectItemCaseSensitive(objects->pdata[i], member->string));
        if (cJSON_IsObject(member)) {
            add_medians(cJSON_AddObjectToObject(into, member->string), values);
            continue;
        }
        g_autofree double *numbers = g_new(double, values->len);
        for (unsigned i = 0; i < values->len; i++)
            numbers[i] = cJSON_GetNumberValue(values->pdata[i]);
        cJSON_AddNumberToObject(into, member->string, median_of(numbers, (int)values->len));
    }
}

int64_t runs_stored(const GArray *rounds)
{
    int64_t runs = 0;
    for (unsigned i = 0; i < rounds->len; i++) {
        const struct trial *real = &g_array_index(rounds, struct round, i).real;
        runs += real->loaded.runs + real->alone.runs;
    }
    return runs;
}

static cJSON *describe(const struct load *load, const GArray *rounds, const struct meter *meter)
{
    const struct work *work = load->work;
    cJSON *figures = sc_answer_new();
    sc_add_text(figures, "type", work->type);
    sc_add_integer(figures, work->items ? "items" : "steps", work_commands(work));
    if (!work->items)
        sc_add_integer(figures, "bytes", work->bytes);
    sc_add_integer(figures, "in_flight", load->in_flight);
    sc_add_integer(figures, "runs", runs_stored(rounds));
    sc_add_integer(figures, "memory_before_bytes", meter->first.memory_bytes);
    sc_add_integer(figures, "memory_peak_bytes", meter->peak_memory_bytes);

    cJSON *each = cJSON_CreateArray();
    g_autoptr(GPtrArray) described = g_ptr_array_new();
    for (unsigned i = 0; i < rounds->len; i++) {
        g_ptr_array_add(described, describe_round(&g_array_index(rounds, struct round, i), work));
        cJSON_AddItemToArray(each, described->pdata[i]);
    }
    add_medians(figures, described);
    cJSON_AddItemToObject(figures, "rounds", each);
    return figures;
}

/* ---- For people ---- */

/* To three significant digits, or as a whole number. */
static const char *rounded(double number, const char *unit, struct sc_arena *arena)
{
    int decimals = fabs(number) >= 100 ? 0 : fabs(number) >= 10 ? 1 : 2;
    return sc_arena_printf(arena, "%.*f%s", decimals, number, unit);
}

static const char *as_count(struct sc_span value, struct sc_arena *arena)
{
    return rounded(number_in(value, ""), "", arena);
}

static const char *as_bytes(struct sc_span value, struct sc_arena *arena)
{
    return rounded(number_in(value, ""), " B", arena);
}

static const char *as_fine_duration(struct sc_span value, struct sc_arena *arena)
{
    static const char *const units[] = {" ns", " µs", " ms", " s"};
    double duration = number_in(value, "");
    size_t unit = 0;
    for (; duration >= 1000 && unit + 1 < G_N_ELEMENTS(units); unit++)
        duration /= 1000;
    return rounded(duration, units[unit], arena);
}

static const struct line {
    const char *label, *pointer;
    cell_format *format;
} lines[] = {
    {"runs a second", "/runs_per_second", as_count},
    {"time for each run", "/elapsed_ns/per_run", as_fine_duration},
    {"time for each step", "/elapsed_ns/per_step", as_fine_duration},
    {"time for each item", "/elapsed_ns/per_item", as_fine_duration},
    {"time for each byte", "/elapsed_ns/per_byte", as_fine_duration},
    {"latency under load, p50", "/loaded/p50_ns", as_fine_duration},
    {"latency under load, p90", "/loaded/p90_ns", as_fine_duration},
    {"latency under load, p99", "/loaded/p99_ns", as_fine_duration},
    {"latency under load, max", "/loaded/max_ns", as_fine_duration},
    {"latency alone, p50", "/alone/p50_ns", as_fine_duration},
    {"latency alone, p90", "/alone/p90_ns", as_fine_duration},
    {"latency alone, p99", "/alone/p99_ns", as_fine_duration},
    {"latency alone, max", "/alone/max_ns", as_fine_duration},
    {"this program's CPU for each run", "/own_cpu_ns/per_run", as_fine_duration},
    {"server's CPU for each run", "/server_cpu_ns/per_run", as_fine_duration},
    {"server's CPU for each step", "/server_cpu_ns/per_step", as_fine_duration},
    {"server's CPU for each item", "/server_cpu_ns/per_item", as_fine_duration},
    {"server's CPU for each byte", "/server_cpu_ns/per_byte", as_fine_duration},
    {"disk for each run", "/disk_bytes/per_run", as_bytes},
};

static const char *cell(const struct line *line, struct sc_span trial, struct sc_arena *arena)
{
    struct sc_span value = sc_json_follow(trial, line->pointer);
    return value.text ? line->format(value, arena) : "";
}

static void print_lines(struct sc_span figures, struct sc_arena *arena)
{
    static const struct column columns[] = {
        {"MEDIAN ROUND", "/label", as_text, PLAIN},
        {"ENGINE", "/engine", as_text, RIGHT},
        {"NO STORAGE", "/limit", as_text, RIGHT},
        {0},
    };
    cJSON *rows = cJSON_CreateArray();
    for (const struct line *line = lines; line < lines + G_N_ELEMENTS(lines); line++) {
        const char *engine = cell(line, sc_json_member(figures, "engine"), arena);
        if (!*engine)
            continue;
        cJSON *row = sc_add_object_item(rows);
        sc_add_text(row, "label", line->label);
        sc_add_text(row, "engine", engine);
        sc_add_text(row, "limit", cell(line, sc_json_member(figures, "limit"), arena));
    }
    print_table(columns, json_of(rows, arena));
}

void print_figures(struct ctl *ctl, const struct load *load, const GArray *rounds,
                   const struct meter *meter)
{
    struct sc_arena *arena = &ctl->arena;
    struct sc_span figures = json_of(describe(load, rounds, meter), arena);
    if (ctl->json) {
        print_json(figures);
        return;
    }
    print_lines(figures, arena);
    say_nothing();
    say("The server's memory was %s before, and at most %s.",
        size_text((uint64_t)meter->first.memory_bytes, arena),
        size_text((uint64_t)meter->peak_memory_bytes, arena));
    struct sc_span share = sc_json_member(figures, "share_of_limit");
    if (share.text)
        say("The engine reached %.0f%% of the rate with no storage.", 100 * number_in(share, ""));
    say("All %s gave the right result.", count_text(runs_stored(rounds), "run", arena));
}
