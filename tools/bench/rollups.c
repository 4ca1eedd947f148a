/* The load of `engine-ctl bench`, with labels, on the real server and on one without rollups. */
#include <stdio.h>

#include "tools/bench/asking.h"
#include "tools/bench/load.h"
#include "tools/bench/measures.h"

static bool time_program(const char *program, const char *data_dir, int runs, struct pace *pace,
                         struct sc_error *error)
{
    g_autoptr(server_t) server =
        server_start((struct launch){.data_dir = data_dir, .program = program}, error);
    return server && time_load(server, runs, true, pace, error);
}

/* Each goes first in every other round, since the store grows. */
static bool time_in_turns(const char *data_dir, int rounds, int runs, struct sc_error *error)
{
    static const char *const programs[] = {REAL_SERVER, SERVER_WITHOUT_ROLLUPS};
    g_autofree double *lost = g_new(double, (size_t)rounds), *spent = g_new(double, (size_t)rounds);
    printf("\nThroughput over %d runs\n%-8s%14s%14s%16s%16s\n", runs, "round", "runs/s with",
           "without", "CPU us/run with", "without");
    for (int round = 0; round < rounds; round++) {
        struct pace paces[2];
        for (int i = round; i < round + 2; i++) {
            if (!time_program(programs[i % 2], data_dir, runs, &paces[i % 2], error))
                return false;
        }
        printf("%-8d%14.0f%14.0f%16.1f%16.1f\n", round + 1, paces[0].runs_per_second,
               paces[1].runs_per_second, paces[0].cpu_us_per_run, paces[1].cpu_us_per_run);
        lost[round] = 100 * (1 - paces[0].runs_per_second / paces[1].runs_per_second);
        spent[round] = 100 * (1 - paces[1].cpu_us_per_run / paces[0].cpu_us_per_run);
    }
    printf("In the median round, rollups cost %.1f%% of the throughput and took %.1f%% of the "
           "engine's CPU.\n",
           median_of(lost, rounds), median_of(spent, rounds));
    return true;
}

bool measure_rollups(const struct trials *trials, struct sc_error *error)
{
    g_autofree char *original = database_path(trials->fill.data_dir);
    g_autoptr(temp_folder_t) copy = temp_folder_new(trials->fill.data_dir, error);
    /* Or the first commit would pay for writing the copy out. */
    return copy && RUN(error, "cp", "--", original, copy) && RUN(error, "sync", "-f", "--", copy) &&
           time_in_turns(copy, trials->rounds, trials->load, error);
}
