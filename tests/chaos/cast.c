#include "tests/chaos/cast.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/chaos/clock.h"
#include "tests/chaos/ledger.h"
#include "tests/chaos/processes.h"

enum { ACTORS_MAX = 24 };

const char server_path[] = BUILD_ROOT "/tools/engine-server";
const char ctl_path[] = BUILD_ROOT "/tools/engine-ctl";
static const char worker_path[] = BUILD_ROOT "/tests/chaos/worker";

static struct actor actors[ACTORS_MAX];
static int actor_count;

/* ---- The process tree ---- */

static bool is_private_broker(const struct process *one)
{
    return actors[0].process && one->parent == actors[0].process &&
           g_str_equal(one->name, "nats-server");
}

static GPid find_private_broker(void)
{
    g_autoptr(GArray) all = read_processes();
    for (guint i = 0; i < all->len; i++) {
        if (is_private_broker(&g_array_index(all, struct process, i)))
            return g_array_index(all, struct process, i).id;
    }
    return 0;
}

static struct actor *actor_of(GPid process)
{
    for (int i = 0; process && i < actor_count; i++) {
        if (actors[i].process == process)
            return &actors[i];
    }
    return NULL;
}

char *cast_stray(void)
{
    g_autoptr(GArray) all = read_processes();
    for (guint i = 0; i < all->len; i++) {
        const struct process *one = &g_array_index(all, struct process, i);
        if ((one->parent == getpid() || actor_of(one->parent)) && !actor_of(one->id) &&
            !is_private_broker(one))
            return g_strdup_printf("%s (%d)", one->name, one->id);
    }
    return NULL;
}

/* ---- Supervising ---- */

/* In a session of its own: a frozen process gets SIGHUP if its group is orphaned, as when the shell
 * that began a long run exits. */
static void take_place(void *context)
{
    const struct actor *actor = context;
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (actor->network && (setns(actor->network, CLONE_NEWNET) != 0 || unshare(CLONE_NEWUTS) != 0 ||
                           sethostname(actor->name, strlen(actor->name)) != 0))
        _exit(EXIT_FAILURE);
}

static void start(struct actor *actor)
{
    g_autofree char *log_path = g_strdup_printf("%s.log", actor->name);
    g_autofree char *temporary = g_canonicalize_filename("tmp", NULL);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "TMPDIR", temporary, true);
    if (!actor->keeps_true_time)
        environment = clock_impose(environment);
    int log = open(log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    g_autoptr(GError) error = NULL;
    REQUIRE(g_spawn_async_with_fds(NULL, actor->command, environment, G_SPAWN_DO_NOT_REAP_CHILD,
                                   take_place, actor, &actor->process, -1, log, log, &error),
            "cannot start the %s: %s", actor->name, error->message);
    close(log);
}

/* `engine-ctl worker` gives up if there is no broker when it starts. */
static void note_end(struct actor *actor, int status)
{
    REQUIRE(WIFEXITED(status), "the %s was ended by signal %d", actor->name, WTERMSIG(status));
    REQUIRE(actor->is_dismissed ? status == 0 : actor->needs_broker,
            "the %s ended by itself, with status %d", actor->name, WEXITSTATUS(status));
    actor->process = 0;
    actor->frozen = false;
    actor->due_ns = sc_monotonic_ns() + 200 * SC_MILLISECOND;
}

static void thaw(struct actor *actor)
{
    GPid process = actor->command ? actor->process : find_private_broker();
    if (process)
        kill(process, SIGCONT);
    actor->frozen = false;
}

static void reap(void)
{
    int status = 0;
    for (GPid ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
        clock_forget(ended);
        if (actor_of(ended))
            note_end(actor_of(ended), status);
    }
}

void cast_tend(void)
{
    reap();
    for (struct actor *actor = actors; actor < actors + actor_count; actor++) {
        if (sc_monotonic_ns() < actor->due_ns)
            continue;
        if (actor->frozen)
            thaw(actor);
        else if (!actor->process && actor->command && !actor->is_dismissed)
            start(actor);
    }
}

void cast_pass(int64_t duration_ns)
{
    int64_t end_ns = sc_monotonic_ns() + duration_ns;
    do {
        cast_tend();
        g_usleep((gulong)MIN(NAP_US, duration_ns / 1000));
    } while (sc_monotonic_ns() < end_ns);
}

void cast_revive(void)
{
    for (int i = 0; i < actor_count; i++)
        actors[i].due_ns = 0;
    cast_tend();
}

/* ---- Harming ---- */

static bool send_signal(const struct actor *actor, int signal)
{
    GPid process = actor->command ? actor->process : find_private_broker();
    return process && kill(process, signal) == 0;
}

static int await_end(struct actor *actor)
{
    int status = 0;
    REQUIRE(waitpid(actor->process, &status, 0) > 0, "cannot wait for the %s", actor->name);
    clock_forget(actor->process);
    actor->process = 0;
    return status;
}

bool actor_kill(struct actor *actor, int64_t down_ns)
{
    if (!send_signal(actor, SIGKILL))
        return false;
    int status = actor->command ? await_end(actor) : SIGKILL;
    if (status != SIGKILL) {
        note_end(actor, status);
        return false;
    }
    actor->frozen = false;
    actor->due_ns = sc_monotonic_ns() + down_ns;
    return true;
}

bool actor_freeze(struct actor *actor, int64_t frozen_ns)
{
    if (actor->frozen || !send_signal(actor, SIGSTOP))
        return false;
    actor->frozen = true;
    actor->due_ns = sc_monotonic_ns() + frozen_ns;
    return true;
}

void actor_dismiss(struct actor *actor)
{
    actor->is_dismissed = true;
    REQUIRE(send_signal(actor, SIGTERM), "the %s is not running", actor->name);
}

/* ---- Who they are ---- */

void cast_prepare(void)
{
    REQUIRE(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0 && mkdir("tmp", 0700) == 0,
            "cannot prepare for the servers");
}

struct actor *cast_add(struct actor actor)
{
    g_assert(actor_count < ACTORS_MAX);
    actors[actor_count] = actor;
    return &actors[actor_count++];
}

struct actor library_worker(void)
{
    return (struct actor){
        .name = "library worker", .sign = LEDGER_FILE, .command = COMMAND(worker_path, "serve")};
}

struct actor program_worker(void)
{
    return (struct actor){.name = "program worker",
                          .sign = LEDGER_FILE,
                          .command = COMMAND(ctl_path, "--data", "data", "worker", "chaos.program",
                                             "--slots", "4", "--", "env", "-u", "LD_PRELOAD",
                                             worker_path, "once"),
                          .needs_broker = true};
}

int cast_size(void)
{
    return actor_count;
}

struct actor *cast_actor(int index)
{
    return &actors[index];
}

void cast_close(void)
{
    for (struct actor *actor = actors; actor < actors + actor_count; actor++) {
        if (!actor->process)
            continue;
        bool is_server = g_str_equal(actor->command[0], server_path);
        send_signal(actor, is_server ? SIGTERM : SIGKILL);
        int status = await_end(actor);
        REQUIRE(!is_server || status == 0, "on SIGTERM the %s ended with wait status %#x",
                actor->name, status);
    }
    for (int i = 0; i < actor_count; i++)
        g_strfreev(g_steal_pointer(&actors[i].command));
}
