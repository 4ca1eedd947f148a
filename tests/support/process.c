#include "tests/support/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

const char *const *args_join(const char *const *first, const char *const *second)
{
    GPtrArray *joined = g_ptr_array_new();
    for (; *first; first++)
        g_ptr_array_add(joined, (void *)*first);
    for (; second && *second; second++)
        g_ptr_array_add(joined, (void *)*second);
    g_ptr_array_add(joined, NULL);
    return (const void *)keep((char *)g_ptr_array_free(joined, false));
}

static void die_with_parent(void *unused G_GNUC_UNUSED)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static GPid spawn(const char *const *arguments, const char *out_path, const char *err_path)
{
    int out = open(out_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    int err = open(err_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    ck_assert(out >= 0 && err >= 0);
    GPid process = 0;
    g_autoptr(GError) error = NULL;
    bool started = g_spawn_async_with_fds(NULL, (char **)arguments, NULL,
                                          G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                                          die_with_parent, NULL, &process, -1, out, err, &error);
    ck_assert_msg(started, "%s", started ? "" : error->message);
    close(out);
    close(err);
    return process;
}

GPid process_start(const char *const *arguments, const char *log_path)
{
    return spawn(arguments, log_path, log_path);
}

int process_wait(GPid process)
{
    int status = 0;
    ck_assert_int_eq(waitpid(process, &status, 0), process);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int process_end(GPid process, int signal)
{
    ck_assert_int_gt(process, 0);
    ck_assert_int_eq(kill(process, signal), 0);
    return process_wait(process);
}

struct finished process_run(const char *const *arguments)
{
    const char *folder = scratch_folder();
    const char *out = textf("%s/out", folder), *err = textf("%s/err", folder);
    int status = process_wait(spawn(arguments, out, err));
    return (struct finished){status, read_file(out), read_file(err)};
}

void assert_ended_at(struct finished finished, int status, const char *words, const char *file,
                     int line)
{
    ck_assert_msg(finished.status == status, "%s:%d: ended with %d, not %d: %.3000s", file, line,
                  finished.status, status, finished.err);
    assert_contains_at(finished.err, words, file, line);
    ck_assert_msg(!strstr(finished.err, "Sanitizer"), "%s:%d: %.9000s", file, line, finished.err);
}

const char *shell(const char *folder, const char *script)
{
    struct finished finished =
        process_run(ARGS("sh", "-ec", textf("cd \"$0\"; %s", script), folder));
    ck_assert_msg(finished.status == 0, "%s: %s", script, finished.err);
    return finished.out;
}

struct background background_start(const char *const *arguments)
{
    const char *log = textf("%s/log", scratch_folder());
    return (struct background){process_start(arguments, log), log};
}

bool background_said(struct background background, const char *words)
{
    return strstr(read_file(background.log), words) != NULL;
}

struct finished background_wait(struct background background)
{
    int status = process_wait(background.process);
    const char *log = read_file(background.log);
    return (struct finished){status, log, log};
}

long process_peak_mib(GPid process)
{
    const char *status = read_file(textf("/proc/%d/status", process));
    return strtol(strstr(status, "VmHWM:") + strlen("VmHWM:"), NULL, 10) / 1024;
}
