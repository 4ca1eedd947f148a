/* engine-bench: synthetic traffic in bulk, and how fast the engine tells of it. */
#include <glib.h>
#include <nats/nats.h>
#include <stdio.h>

#include "proto/vocabulary.h"
#include "tools/bench/fill.h"
#include "tools/bench/measures.h"

enum task { FILL, QUERIES, ROLLUPS, ANALYTICS, RETENTION };
static const char *const task_words[] = {"fill", "queries", "rollups", "analytics", "retention"};
static const struct sc_vocabulary tasks = SC_VOCABULARY(task_words);

static const char summary[] =
    "  fill       fills a new data folder with synthetic runs\n"
    "  queries    times the questions of the dashboard, alerts and failures\n"
    "  rollups    compares throughput with that of a server that keeps no rollups\n"
    "  analytics  does both\n"
    "  retention  shows what the engine holds under a steady load, in a new folder\n\n"
    "queries, rollups and analytics fill the folder first, unless that has been done.";

struct options {
    int task;
    struct fill_plan plan;
    int rounds, load;
};

static bool read_options(int argc, char **argv, struct options *options, struct sc_error *error)
{
    struct fill_plan *plan = &options->plan;
    const GOptionEntry entries[] = {
        {"runs", 0, 0, G_OPTION_ARG_INT, &plan->runs, "How many runs to start (1000000)", "N"},
        {"days", 0, 0, G_OPTION_ARG_INT, &plan->days, "Over how many days, up to now (30)", "D"},
        {"seed", 0, 0, G_OPTION_ARG_INT, &plan->seed, "Of the random choices (1)", "N"},
        {"rounds", 0, 0, G_OPTION_ARG_INT, &options->rounds, "Of each measurement (7)", "N"},
        {"load", 0, 0, G_OPTION_ARG_INT, &options->load, "Runs to time in a round (20000)", "N"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("TASK DIR");
    g_option_context_set_summary(context, summary);
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) fault = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &fault))
        return sc_fail(error, SC_CODE_INVALID, "%s", fault->message);
    options->task = argc == 3 ? sc_word_value(&tasks, argv[1]) : -1;
    if (options->task < 0)
        return sc_fail(error, SC_CODE_INVALID, "say %s, and then a folder; see --help",
                       sc_word_list(&tasks).text);
    if (MIN(plan->runs, options->rounds) < 1 || options->load < 1 || options->load > 10000000 ||
        plan->days < 1 || plan->days > 3650)
        return sc_fail(error, SC_CODE_INVALID,
                       "numbers are from 1; --days to 3650, and --load to 10000000");
    plan->data_dir = argv[2];
    return true;
}

static bool carry_out(const struct options *options, struct sc_error *error)
{
    const char *folder = options->plan.data_dir;
    int task = options->task;
    if (nats_Open(-1) != NATS_OK)
        return sc_fail(error, SC_CODE_UNAVAILABLE, "libnats does not start");
    if (task == RETENTION)
        return measure_retention(folder, error);
    if (task == FILL)
        return fill(&options->plan, error);
    return (is_filled(folder) || fill(&options->plan, error)) &&
           (task == ROLLUPS || measure_queries(folder, options->rounds, error)) &&
           (task == QUERIES || measure_rollups(folder, options->rounds, options->load, error));
}

int main(int argc, char **argv)
{
    struct options options = {
        .plan = {.runs = 1000000, .days = 30, .seed = 1}, .rounds = 7, .load = 20000};
    struct sc_error error;
    if (!read_options(argc, argv, &options, &error)) {
        fprintf(stderr, "engine-bench: %s\n", error.message);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    bool done = carry_out(&options, &error);
    if (!done)
        fprintf(stderr, "engine-bench: %s\n", error.message);
    nats_CloseAndWait(0);
    return done ? 0 : 1;
}
