/* engine-bench, at a small size. No figure is judged. */
#include "tests/support/database.h"
#include "tests/support/process.h"

static struct finished bench(const char *const *arguments)
{
    return process_run(args_join(ARGS(build_path("tools/bench/engine-bench")), arguments));
}

TEST(one_command_fills_a_folder_and_measures_it)
{
    struct finished run = bench(ARGS("analytics", scratch_folder(), "--runs", "200", "--days", "2",
                                     "--rounds", "1", "--load", "20"));
    ck_assert_msg(run.status == 0, "%.3000s", run.err);
    assert_contains(run.out, "alert on steps");
    assert_contains(run.out, "rollups cost");
}

/* A fill commits seldom, and one turn may start only 1,024 children. */
TEST(a_fill_goes_on_past_the_children_that_one_turn_may_start)
{
    const char *folder = scratch_folder();
    assert_ended(bench(ARGS("fill", folder, "--runs", "22000", "--days", "1")), 0, "");
    ck_assert_int_gt(sql_number(textf("%s/engine.db", folder), "SELECT count(parent) FROM runs"),
                     1024);
}

TEST(the_measures_of_scale_find_right_results)
{
    const char *filled = scratch_folder(), *parked = scratch_folder(), *empty = scratch_folder();
    const struct {
        const char *const *arguments;
        const char *says;
    } measures[] = {
        {ARGS("lists", filled, "--runs", "400", "--days", "1"), "\nwhy "},
        {ARGS("stored", filled, "--load", "40"), "while it purged as many"},
        {ARGS("parked", parked, "--runs", "40"), "Starting 40 runs"},
        {ARGS("parked", parked), "\n1             40        10"},
        {ARGS("shapes", empty, "--load", "1"), "chain, default input"},
        {ARGS("schedules", empty, "--load", "20"), "a page of jobs"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(measures); i++) {
        struct finished run = bench(args_join(measures[i].arguments, ARGS("--rounds", "1")));
        ck_assert_msg(run.status == 0, "%s: %.3000s", measures[i].arguments[0], run.err);
        assert_contains(run.out, measures[i].says);
    }
}

TEST(a_folder_of_real_runs_is_left_alone)
{
    const char *folder = scratch_folder();
    const char *file = write_file(textf("%s/engine.db", folder), "real");
    for (const char *const *task = ARGS("analytics", "lists", "stored", "parked"); *task; task++) {
        struct finished run = bench(ARGS(*task, folder));
        ck_assert_int_eq(run.status, 1);
        assert_contains(run.err, "is there already");
        ck_assert_str_eq(read_file(file), "real");
    }
}
