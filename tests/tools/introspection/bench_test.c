/* engine-bench, at a small size. No figure is judged. */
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

TEST(a_folder_of_real_runs_is_left_alone)
{
    const char *folder = scratch_folder();
    const char *file = write_file(textf("%s/engine.db", folder), "real");
    struct finished run = bench(ARGS("analytics", folder));
    ck_assert_int_eq(run.status, 1);
    assert_contains(run.err, "is there already");
    ck_assert_str_eq(read_file(file), "real");
}
