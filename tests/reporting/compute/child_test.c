#include <signal.h>

#include "reporting/compute/child.h"
#include "tests/reporting/artifacts/helpers.h"
#include "tests/support/process.h"

static struct sc_error error;

static bool run_child(struct child child, struct wanted wanted)
{
    g_autoptr(GString) tail = g_string_new("");
    child.time_ns = SC_HOUR;
    return child_run(&child, wanted, tail, &error);
}

static bool run(const char *folder, const char *script, struct wanted wanted)
{
    return run_child((struct child){ARGS("/bin/sh", "sh", "-c", script), .folder = folder}, wanted);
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
    const char *const *grep = ARGS("/bin/grep", "grep", "SigBlk", "/proc/self/status", "missing");
    assert_refused(run_child((struct child){grep, .folder = folder}, ALWAYS_WANTED),
                   SC_CODE_INVALID, "SigBlk: 0000000000000000");
}

TEST(a_failure_tells_the_logs_tail_and_whether_to_try_again)
{
    const char *folder = scratch_folder();
    assert_refused(run(folder, "seq 100000; echo the cause >&2; exit 1", ALWAYS_WANTED),
                   SC_CODE_INVALID, "100000\nthe cause");
    assert_refused(run(folder, "exit 75", ALWAYS_WANTED), SC_CODE_UNAVAILABLE, "status 75");
    assert_refused(run(folder, "kill -9 $$", ALWAYS_WANTED), SC_CODE_UNAVAILABLE, "signal 9");
}

TEST(an_app_gets_no_more_memory_than_its_limit)
{
    const char *const *greedy =
        ARGS("/bin/dd", "dd", "if=/dev/null", "bs=64M", "iflag=fullblock", "conv=swab");
    struct child child = {greedy, .folder = scratch_folder()};
    assert_went(run_child(child, ALWAYS_WANTED));
    child.memory_bytes = 16 << 20;
    assert_refused(run_child(child, ALWAYS_WANTED), SC_CODE_INVALID, "memory exhausted");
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

TEST(an_app_and_its_children_die_with_a_server_that_is_killed)
{
    const char *folder = scratch_folder(), *pid = textf("%s/pid", folder);
    pid_t server = fork();
    if (server == 0)
        _exit(run(folder, "sleep 100 & printf $! > new; mv new pid; wait", ALWAYS_WANTED));
    WAIT_UNTIL(!until_written(pid));
    ck_assert(!is_gone(read_file(pid)));
    process_end(server, SIGKILL);
    WAIT_UNTIL(is_gone(read_file(pid)));
}
