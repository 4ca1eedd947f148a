/* engine-bench: synthetic traffic in bulk, and how fast the engine tells of it. */
#include <glib.h>
#include <nats/nats.h>
#include <stdio.h>

#include "tools/bench/fill.h"

static bool read_options(int argc, char **argv, struct fill_plan *plan, struct sc_error *error)
{
    const GOptionEntry entries[] = {
        {"runs", 0, 0, G_OPTION_ARG_INT, &plan->runs, "How many runs to start (1000000)", "N"},
        {"days", 0, 0, G_OPTION_ARG_INT, &plan->days, "Over how many days, up to now (30)", "D"},
        {"seed", 0, 0, G_OPTION_ARG_INT, &plan->seed, "Of the random choices (1)", "N"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("fill DIR");
    g_option_context_set_summary(context, "Fills a new data folder with synthetic runs.");
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) fault = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &fault))
        return sc_fail(error, SC_CODE_INVALID, "%s", fault->message);
    if (argc != 3 || !g_str_equal(argv[1], "fill"))
        return sc_fail(error, SC_CODE_INVALID, "say what to do, and in which folder: see --help");
    if (plan->runs < 1 || plan->days < 1 || plan->days > 3650)
        return sc_fail(error, SC_CODE_INVALID, "--runs must be positive, and --days 1 to 3650");
    plan->data_dir = argv[2];
    return true;
}

int main(int argc, char **argv)
{
    struct fill_plan plan = {.runs = 1000000, .days = 30, .seed = 1};
    struct sc_error error;
    if (!read_options(argc, argv, &plan, &error)) {
        fprintf(stderr, "engine-bench: %s\n", error.message);
        return 2;
    }
    bool done = nats_Open(-1) == NATS_OK ? fill(&plan, &error)
                                         : sc_fail(&error, SC_CODE_UNAVAILABLE, "no libnats");
    if (!done)
        fprintf(stderr, "engine-bench: %s\n", error.message);
    nats_CloseAndWait(0);
    return done ? 0 : 1;
}
