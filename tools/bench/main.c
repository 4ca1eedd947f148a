/* engine-bench: synthetic work in bulk, and how the server bears it. */
#include <glib.h>
#include <nats/nats.h>
#include <stdio.h>

#include "tools/bench/folders.h"
#include "tools/bench/measures.h"

static bool only_fill(const struct trials *trials, struct sc_error *error)
{
    return fill(&trials->fill, error);
}

static bool measure_analytics(const struct trials *trials, struct sc_error *error)
{
    return measure_queries(trials, error) && measure_rollups(trials, error);
}

static const struct task {
    const char *name, *summary;
    bool (*carry_out)(const struct trials *trials, struct sc_error *error);
    bool needs_fill;
    int rounds, load; /* by default */
} tasks[] = {
    {"fill", "fills a new data folder with synthetic runs", only_fill, false, 1, 1},
    {"lists", "times lists by many filters, show and why", measure_lists, true, 7, 1},
    {"queries", "times the statistics of the dashboard, alerts and failures", measure_queries, true,
     7, 1},
    {"rollups", "compares throughput with that of a server that keeps no rollups", measure_rollups,
     true, 7, 20000},
    {"analytics", "does both", measure_analytics, true, 7, 20000},
    {"stored", "compares throughput with an empty store's; it adds and purges runs", measure_stored,
     true, 3, 40000},
    {"parked", "parks --runs open runs in a new folder, or finds them there, and restarts",
     measure_parked, false, 3, 1},
    {"shapes", "compares large runs with runs of a tenth of the size", measure_shapes, false, 3,
     60000},
    {"schedules", "fires --load schedules in one second, and times the scheduler's requests",
     measure_schedules, false, 3, 10000},
    {"retention", "shows what the engine holds under a steady load", measure_retention, false, 1,
     1},
    {"reports", "times reports over 100, --load and ten times --load trades against sqlite3",
     measure_reports, false, 3, 1000000},
    {0},
};

static char *summary_of_tasks(void)
{
    GString *summary = g_string_new("");
    for (const struct task *task = tasks; task->name; task++)
        g_string_append_printf(summary, "  %-10s%s%s\n", task->name, task->needs_fill ? "* " : "  ",
                               task->summary);
    g_string_append(summary, "\n* It fills the folder first, unless that has been done.");
    return g_string_free(summary, false);
}

static const struct task *task_named(const char *name)
{
    const struct task *task = tasks;
    while (task->name && !g_str_equal(task->name, name))
        task++;
    return task->name ? task : NULL;
}

/* NULL if they make no sense. */
static const struct task *read_options(int argc, char **argv, struct trials *trials,
                                       struct sc_error *error)
{
    struct fill_plan *plan = &trials->fill;
    const GOptionEntry entries[] = {
        {"runs", 0, 0, G_OPTION_ARG_INT, &plan->runs, "How many runs to start (1000000)", "N"},
        {"days", 0, 0, G_OPTION_ARG_INT, &plan->days, "Over how many days, up to now (30)", "D"},
        {"seed", 0, 0, G_OPTION_ARG_INT, &plan->seed, "Of the random choices (1)", "N"},
        {"rounds", 0, 0, G_OPTION_ARG_INT, &trials->rounds, "Of each measurement (3 to 7)", "N"},
        {"load", 0, 0, G_OPTION_ARG_INT, &trials->load, "Runs, steps, schedules or trades", "N"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("TASK DIR");
    g_autofree char *summary = summary_of_tasks();
    g_option_context_set_summary(context, summary);
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) fault = NULL;
    bool parsed = g_option_context_parse(context, &argc, &argv, &fault);
    const struct task *task = parsed && argc == 3 ? task_named(argv[1]) : NULL;
    if (!task) {
        sc_error_set(error, SC_CODE_INVALID, "%s",
                     parsed ? "name a task, and then a folder; see --help" : fault->message);
        return NULL;
    }
    plan->data_dir = argv[2];
    trials->rounds = trials->rounds != 0 ? trials->rounds : task->rounds;
    trials->load = trials->load != 0 ? trials->load : task->load;
    if (MIN(plan->runs, trials->rounds) >= 1 && trials->load >= 1 && trials->load <= 10000000 &&
        plan->days >= 1 && plan->days <= 3650)
        return task;
    sc_error_set(error, SC_CODE_INVALID,
                 "numbers are from 1; --days to 3650, and --load to 10000000");
    return NULL;
}

static bool carry_out(const struct task *task, const struct trials *trials, struct sc_error *error)
{
    if (nats_Open(-1) != NATS_OK)
        return sc_fail(error, SC_CODE_UNAVAILABLE, "libnats does not start");
    return (!task->needs_fill || is_synthetic(trials->fill.data_dir, "fill") ||
            fill(&trials->fill, error)) &&
           task->carry_out(trials, error);
}

int main(int argc, char **argv)
{
    struct trials trials = {.fill = {.runs = 1000000, .days = 30, .seed = 1}};
    struct sc_error error;
    const struct task *task = read_options(argc, argv, &trials, &error);
    if (!task) {
        fprintf(stderr, "engine-bench: %s\n", error.message);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    bool done = carry_out(task, &trials, &error);
    if (!done)
        fprintf(stderr, "engine-bench: %s\n", error.message);
    nats_CloseAndWait(0);
    return done ? 0 : 1;
}
