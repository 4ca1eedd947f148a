#include <signal.h>

#include "reporting/compute/child.h"
#include "tests/reporting/artifacts/helpers.h"
#include "tests/support/process.h"

static struct sc_error error;

static bool run(const char *folder, const char *script, struct wanted wanted)
{
    return child_run("/bin/sh", ARGS("sh", "-c", script), folder, wanted, &error);
}

TEST(an_app_inherits_neither_the_environment_nor_blocked_signals)
{
    g_setenv("NATS_URL", "secret", true);
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGTERM);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    const char *folder = scratch_folder();
    assert_went(run(folder, "echo \"$NATS_URL$TMPDIR\" > seen", ALWAYS_WANTED));
    ck_assert_str_eq(read_file(textf("%s/seen", folder)), textf("%s\n", folder));
    assert_refused(child_run("/bin/grep", ARGS("grep", "SigBlk", "/proc/self/status", "missing"),
                             folder, ALWAYS_WANTED, &error),
                   SC_CODE_INVALID, "SigBlk:\t0000000000000000");
}

TEST(a_failure_tells_the_logs_tail_and_whether_to_try_again)
{
    const char *folder = scratch_folder();
    assert_refused(run(folder, "seq 100000; echo the cause >&2; exit 1", ALWAYS_WANTED),
                   SC_CODE_INVALID, "100000\nthe cause");
    assert_refused(run(folder, "exit 75", ALWAYS_WANTED), SC_CODE_UNAVAILABLE, "status 75");
    assert_refused(run(folder, "kill -9 $$", ALWAYS_WANTED), SC_CODE_UNAVAILABLE, "signal 9");
}

static bool until_written(const void *path)
{
    return !g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool is_gone(const char *pid)
{
    g_autofree char *status = NULL;
    return !g_file_get_contents(textf("/proc/%s/status", pid), &status, NULL, NULL) ||
           strstr(status, "zombie");
}

TEST(an_app_that_is_not_wanted_is_stopped_with_its_children)
{
    const char *folder = scratch_folder(), *pid = textf("%s/pid", folder);
    assert_refused(run(folder, "sleep 100 & printf $! > new; mv new pid; wait",
                       (struct wanted){until_written, pid}),
                   SC_CODE_UNAVAILABLE, "no longer wanted");
    WAIT_UNTIL(is_gone(read_file(pid)));
}

TEST(an_app_dies_with_a_server_that_is_killed)
{
    const char *folder = scratch_folder(), *pid = textf("%s/pid", folder);
    pid_t server = fork();
    if (server == 0)
        _exit(run(folder, "printf $$ > new; mv new pid; exec sleep 100", ALWAYS_WANTED));
    WAIT_UNTIL(!until_written(pid));
    ck_assert(!is_gone(read_file(pid)));
    process_end(server, SIGKILL);
    WAIT_UNTIL(is_gone(read_file(pid)));
}
