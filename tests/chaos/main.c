/* chaos: the real programs under kills, freezes and clock jumps; then calm, and an audit. */
#include <stdio.h>

#include "tests/chaos/cast.h"
#include "tests/chaos/clock.h"
#include "tests/chaos/ledger.h"
#include "tests/chaos/leftovers.h"
#include "tests/chaos/lineup.h"
#include "tests/chaos/questions.h"
#include "tests/chaos/reports.h"
#include "tests/chaos/sagas.h"
#include "tests/chaos/storm.h"

enum { EXIT_USAGE = 2 };

static bool parse(struct settings *settings, int argc, char **argv)
{
    const GOptionEntry entries[] = {
        {"seed", 0, 0, G_OPTION_ARG_INT, &settings->seed, "of the input and the faults (1)", "N"},
        {"kills", 0, 0, G_OPTION_ARG_INT, &settings->kills, "how many, at least 2 (100)", "N"},
        {"all-in-one", 0, 0, G_OPTION_ARG_NONE, &settings->all_in_one,
         "one server with its private broker, not a process for each role", NULL},
        {"hurry", 0, 0, G_OPTION_ARG_NONE, &settings->hurry,
         "no long freezes, and the engine is restarted so that no silence is waited out", NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_add_main_entries(context, entries, NULL);
    if (g_option_context_parse(context, &argc, &argv, NULL) && argc == 1 && settings->kills >= 2)
        return true;
    g_autofree char *help = g_option_context_get_help(context, true, NULL);
    fputs(help, stderr);
    return false;
}

int main(int argc, char **argv)
{
    struct settings settings = {.seed = 1, .kills = 100};
    if (!parse(&settings, argc, argv))
        return EXIT_USAGE;
    workplace_enter();
    clock_start();
    ledger_create();
    lineup_open(&settings);
    reports_begin(settings.seed);
    sagas_begin(settings.seed);

    storm(&settings);
    sagas_finish();
    reports_finish();

    leftovers_audit();
    sagas_audit();
    reports_audit();
    questions_close();
    cast_close();
    remains_audit();

    tally_print();
    printf("Seed %d: every promise was kept.\n", settings.seed);
    return workplace_remove();
}
