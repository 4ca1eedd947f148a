#include "engine/runtime/subprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "proto/times.h"

/* What a program has started may still be passing its output on, as `tee` would. */
#define LINGER_NS SC_SECOND

enum { NAP_MS_MAX = 50, PIPE_BYTES = 64 * 1024 };

struct child {
    const struct subprocess *program;
    GPid pid;
    int tether[2];
    struct pollfd streams[SUBPROCESS_STREAMS]; /* -1 once closed */
    int nap_ms;
};

static void close_file(int *file)
{
    if (*file >= 0)
        close(*file);
    *file = -1;
}

/* The tether is a pipe of which only the parent holds the ends. When one closes, the kernel signals
 * the owner of the other: here, with SIGKILL, the whole group. PR_SET_PDEATHSIG would reach only
 * the child itself. Runs between fork and exec. */
static void set_up_child(void *context)
{
    const struct child *child = context;
    pid_t group = setsid();
    for (size_t i = 0; i < G_N_ELEMENTS(child->tether); i++) {
        fcntl(child->tether[i], F_SETOWN, -group);
        fcntl(child->tether[i], F_SETSIG, SIGKILL);
        fcntl(child->tether[i], F_SETFL, O_ASYNC);
    }
    rlim_t memory = (rlim_t)child->program->memory_bytes;
    if (memory > 0)
        setrlimit(RLIMIT_DATA, &(struct rlimit){memory, memory});
    (void)signal(SIGPIPE, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

/* The input is a file in memory, so that it does not matter when the program reads, or whether. */
static bool start(struct child *child, struct sc_error *error)
{
    const struct subprocess *program = child->program;
    __attribute__((cleanup(close_file))) int input = memfd_create("input", MFD_CLOEXEC);
    if (input < 0 || pipe2(child->tether, O_CLOEXEC) != 0 ||
        pwrite(input, program->input.text, program->input.length, 0) !=
            (ssize_t)program->input.length)
        return sc_fail(error, SC_CODE_UNAVAILABLE, "%s", g_strerror(errno));
    g_autoptr(GError) fault = NULL;
    GSpawnFlags flags =
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_CLOEXEC_PIPES;
    return g_spawn_async_with_pipes_and_fds(
               program->folder, program->command, program->environment, flags, set_up_child, child,
               input, -1, -1, NULL, NULL, 0, &child->pid, NULL, &child->streams[SUBPROCESS_OUT].fd,
               &child->streams[SUBPROCESS_ERR].fd, &fault) ||
           sc_fail(error, SC_CODE_UNAVAILABLE, "%s", fault->message);
}

/* Waits a moment for output, and longer the longer there has been none. */
static void listen_to(struct child *child)
{
    if (poll(child->streams, SUBPROCESS_STREAMS, child->nap_ms) <= 0) {
        child->nap_ms = MIN(2 * child->nap_ms, NAP_MS_MAX);
        return;
    }
    child->nap_ms = 1;
    for (enum subprocess_stream i = 0; i < SUBPROCESS_STREAMS; i++) {
        if (!child->streams[i].revents)
            continue;
        char bytes[PIPE_BYTES];
        ssize_t length = TEMP_FAILURE_RETRY(read(child->streams[i].fd, bytes, sizeof bytes));
        if (length > 0)
            child->program->hear(child->program->context, i,
                                 (struct sc_span){bytes, (size_t)length});
        else
            close_file(&child->streams[i].fd);
    }
}

/* Leaves it to be reaped, so that its group's id cannot pass to another. */
static bool has_exited(const struct child *child)
{
    siginfo_t end = {0};
    return waitid(P_PID, (id_t)child->pid, &end, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           end.si_pid != 0;
}

static bool is_over(const struct child *child)
{
    return child->streams[SUBPROCESS_OUT].fd < 0 && child->streams[SUBPROCESS_ERR].fd < 0 &&
           has_exited(child);
}

static void follow(struct child *child, struct subprocess_end *end)
{
    const struct subprocess *program = child->program;
    while (!has_exited(child) && program->wanted(program->context))
        listen_to(child);
    end->stopped = !has_exited(child);
    if (end->stopped)
        kill(-child->pid, SIGTERM);
    int64_t last_ns = sc_monotonic_ns() + (end->stopped ? program->grace_ns : LINGER_NS);
    while (!is_over(child) && sc_monotonic_ns() < last_ns)
        listen_to(child);
    kill(-child->pid, SIGKILL);
    child->nap_ms = 0;
    listen_to(child); /* to what is in the pipes, had this process itself been held up */
    TEMP_FAILURE_RETRY(waitpid(child->pid, &end->status, 0));
}

bool subprocess_run(const struct subprocess *program, struct subprocess_end *end,
                    struct sc_error *error)
{
    struct child child = {
        .program = program,
        .tether = {-1, -1},
        .streams = {{.fd = -1, .events = POLLIN}, {.fd = -1, .events = POLLIN}},
        .nap_ms = 1,
    };
    /* Were it inherited as ignored, the kernel would throw every exit status away. */
    (void)signal(SIGCHLD, SIG_DFL);
    bool started = start(&child, error);
    if (started)
        follow(&child, end);
    close_file(&child.streams[SUBPROCESS_OUT].fd);
    close_file(&child.streams[SUBPROCESS_ERR].fd);
    close_file(&child.tether[0]);
    close_file(&child.tether[1]);
    return started;
}
