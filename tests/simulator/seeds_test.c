#include "proto/vocabulary.h"
#include "tests/support/process.h"

enum { SEEDS_PER_ROUND = 1200 };

static const char *simulate(int first, int count)
{
    struct finished finished = process_run(
        ARGS(build_path("tests/simulator/simulator"), textf("%d", first), textf("%d", count)));
    ck_assert_msg(finished.status == 0, "%.2000s%.2000s", finished.out, finished.err);
    return finished.out;
}

static void assert_reached(const char *counts, const char *group, const struct sc_vocabulary *words,
                           int first)
{
    for (int i = first; i < words->count; i++) {
        /* It takes 200 events of one step. */
        if (words != &sc_events || i != SC_EVENT_UNLISTED)
            assert_contains(counts, textf("  %s %s\n", group, sc_word(words, i)));
    }
}

TEST_ROUNDS(every_promise_is_kept_and_every_end_reason_and_event_is_reached, 2)
{
    const char *counts = simulate(_i * SEEDS_PER_ROUND, SEEDS_PER_ROUND);
    assert_reached(counts, "end", &sc_run_statuses, SC_RUN_COMPLETED);
    assert_reached(counts, "reason", &sc_reasons, SC_REASON_STEP_FAILED);
    assert_reached(counts, "event", &sc_events, 0);
}

TEST(a_seed_replays_exactly)
{
    for (int seed = 0; seed < 10; seed++)
        ck_assert_msg(g_str_equal(simulate(seed, 1), simulate(seed, 1)), "seed %d differs", seed);
    ck_assert(!g_str_equal(simulate(0, 1), simulate(1, 1)));
}

TEST(each_planted_bug_still_has_its_one_place)
{
    g_auto(GStrv) bugs = g_strsplit(read_file(source_path("tests/simulator/bugs.txt")), "\n\n", -1);
    ck_assert_uint_gt(g_strv_length(bugs), 10);
    for (char **bug = bugs + 1; *bug; bug++) {
        g_auto(GStrv) lines = g_strsplit(*bug, "\n", -1);
        const char *code = read_file(source_path(lines[1])), *place = strstr(code, lines[2]);
        ck_assert_msg(place && place == g_strrstr(code, lines[2]), "%s", lines[0]);
    }
}
