#include "reporting/compute/child.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <sysexits.h>

#include "reporting/artifacts/file.h"

enum { ASK_EVERY_MS = 20, TAIL_BYTES_MAX = 900 };

/* Runs between fork and exec. The death signal follows the thread that forked, which waits. */
static void set_up_child(void *server)
{
    setpgid(0, 0);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != *(pid_t *)server)
        _exit(EX_TEMPFAIL);
    (void)signal(SIGPIPE, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

/* Returns the end of the pipe from which its output can be read. */
static file_t start(const char *program, const char *const *arguments, const char *folder,
                    GPid *child, struct sc_error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0 && !fail_errno(error, "make", "a pipe"))
        return -1;
    g_auto(file_t) reading = ends[0];
    g_auto(file_t) writing = ends[1];
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, program);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_autofree char *temporary = g_strconcat("TMPDIR=", folder, NULL);
    const char *const environment[] = {temporary, NULL};
    pid_t server = getpid();
    g_autoptr(GError) fault = NULL;
    if (g_spawn_async_with_pipes_and_fds(folder, (const char *const *)command, environment,
                                         G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO,
                                         set_up_child, &server, -1, writing, writing, NULL, NULL, 0,
                                         child, NULL, NULL, NULL, &fault))
        return g_steal_fd(&reading);
    sc_error_set(error, SC_CODE_UNAVAILABLE, "cannot start the app: %s", fault->message);
    return -1;
}

/* Waits a moment for output. False at its end. */
static bool read_tail(file_t output, GString *tail)
{
    struct pollfd watched = {output, POLLIN, 0};
    if (poll(&watched, 1, ASK_EVERY_MS) <= 0)
        return true;
    char chunk[4096];
    ssize_t length = TEMP_FAILURE_RETRY(read(output, chunk, sizeof chunk));
    if (length <= 0)
        return false;
    g_string_append_len(tail, chunk, length);
    if (tail->len > TAIL_BYTES_MAX)
        g_string_erase(tail, 0, (gssize)(tail->len - TAIL_BYTES_MAX));
    return true;
}

/* Leaves it to be reaped, so that its group's id cannot pass to another. */
static bool has_ended(GPid child)
{
    siginfo_t end = {0};
    return waitid(P_PID, (id_t)child, &end, WEXITED | WNOHANG | WNOWAIT) != 0 || end.si_pid != 0;
}

static bool judge(int status, const char *tail, struct sc_error *error)
{
    if (WIFSIGNALED(status))
        return sc_fail(error, SC_CODE_UNAVAILABLE, "the app was ended by signal %d (%s)%s%s",
                       WTERMSIG(status), g_strsignal(WTERMSIG(status)), *tail ? ": " : "", tail);
    if (WEXITSTATUS(status) == 0)
        return true;
    enum sc_code code = WEXITSTATUS(status) == EX_TEMPFAIL ? SC_CODE_UNAVAILABLE : SC_CODE_INVALID;
    if (*tail)
        return sc_fail(error, code, "%s", tail);
    return sc_fail(error, code, "the app exited with status %d", WEXITSTATUS(status));
}

bool child_run(const char *program, const char *const *arguments, const char *folder,
               struct wanted wanted, struct sc_error *error)
{
    GPid child;
    g_auto(file_t) output = start(program, arguments, folder, &child, error);
    if (output < 0)
        return false;
    g_autoptr(GString) tail = g_string_new("");
    bool awaited;
    while ((awaited = still_wanted(wanted, error)) && !has_ended(child)) {
        if (!read_tail(output, tail))
            g_usleep(1000);
    }
    kill(-child, SIGKILL);
    int status;
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        return fail_errno(error, "wait for", "the app");
    while (awaited && read_tail(output, tail))
        awaited = still_wanted(wanted, error);
    return awaited && judge(status, g_strchomp(tail->str), error);
}
