#include "tools/server/broker.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "engine/runtime/disk.h"
#include "engine/runtime/log.h"
#include "proto/client/link.h"
#include "proto/times.h"
#include "tools/common/places.h"
#include "tools/server/address.h"

enum {
    QUICK_PAUSE_US = 10000,
    WATCH_PAUSE_US = 100000,
    STOP_PAUSES_MAX = 500,
    /* Another program can take a free port before the broker binds it. */
    FIRST_STARTS_MAX = 3,
    /* Well below DISK_FLOOR_MIB, so that a disk near either does not restart it over and over. */
    STREAMS_STOP_MIB = 1,
};

/* A broker that dies as it starts is not started more often than this. */
static const int64_t restart_pause_ns = 2 * SC_SECOND;

enum errand { ERRAND_NONE, ERRAND_LOOK, ERRAND_RENEW };

struct broker {
    struct host *host;
    char *folder, *config_path, *log_path;
    GThread *keeper;
    GAsyncQueue *settled, *closing; /* each carries one signal */

    /* Set by the keeper before it signals `settled`: the one or the other. */
    char *url;
    struct sc_error fault;

    atomic_int errand; /* the keeper clears it when it is done */

    /* The keeper's. */
    struct address address;
    int lock_fd;
    bool locked, has_streams;
    GPid process; /* 0 while none runs */
};

/* ---- The process ---- */

/* The death signal comes when the spawning thread ends, which is why only the keeper spawns. A
 * session of its own keeps a Ctrl-C from ending the broker before the roles. */
static void bind_to_parent(void *parent)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setsid();
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != *(pid_t *)parent)
        _exit(1);
}

static bool spawn(struct broker *broker, struct sc_error *error)
{
    /* Debian installs it outside an ordinary user's PATH. */
    g_autofree char *program = g_find_program_in_path("nats-server");
    if (!program && !(program = g_find_program_in_path("/usr/sbin/nats-server")))
        return sc_fail(error, SC_CODE_NOT_FOUND,
                       "nats-server is neither on the PATH nor in /usr/sbin; install it (on "
                       "Debian: apt-get install nats-server), or name a running one with --nats");
    if (!address_save(&broker->address, broker->host->data_dir, broker->config_path, error))
        return false;
    int log_fd = open(broker->log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (log_fd < 0)
        return sc_fail(error, SC_CODE_UNAVAILABLE, "cannot write %s: %s", broker->log_path,
                       g_strerror(errno));

    /* As its standard input it holds the lock too: after a kill -9 of this process, the next one
     * waits until the store and the port are really free. */
    const char *arguments[] = {program,        "-c", broker->config_path, "-js", "-sd",
                               broker->folder, NULL};
    broker->has_streams = !disk_has_less_than(broker->folder, DISK_FLOOR_MIB);
    if (!broker->has_streams)
        arguments[3] = NULL;
    g_autoptr(GError) fault = NULL;
    bool spawned = g_spawn_async_with_fds(NULL, (char **)arguments, NULL, G_SPAWN_DO_NOT_REAP_CHILD,
                                          bind_to_parent, &(pid_t){getpid()}, &broker->process,
                                          broker->lock_fd, log_fd, log_fd, &fault);
    close(log_fd);
    return spawned || sc_fail(error, SC_CODE_UNAVAILABLE, "%s", fault->message);
}

/* Reaps the process if it has ended, and says how in *error. */
static bool has_ended(struct broker *broker, struct sc_error *error)
{
    int status = 0;
    if (!broker->process || waitpid(broker->process, &status, WNOHANG) == 0)
        return false;
    broker->process = 0;
    sc_error_set(error, SC_CODE_UNAVAILABLE, "nats-server ended with %s %d; its log is %s",
                 WIFSIGNALED(status) ? "signal" : "status",
                 WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status), broker->log_path);
    return true;
}

static void end_process(struct broker *broker)
{
    struct sc_error how;
    for (int pauses = 0; broker->process && !has_ended(broker, &how); pauses++) {
        if (pauses == 0 || pauses == STOP_PAUSES_MAX)
            kill(broker->process, pauses == 0 ? SIGTERM : SIGKILL);
        g_usleep(QUICK_PAUSE_US);
    }
}

/* ---- The keeper ---- */

static bool take_lock(struct broker *broker)
{
    if (!broker->locked && flock(broker->lock_fd, LOCK_EX | LOCK_NB) == 0) {
        broker->locked = true;
        unlink(broker->log_path);
    }
    return broker->locked;
}

static bool answers(const struct address *address)
{
    struct sc_error error;
    g_autofree char *url = address_url(address);
    natsOptions *options = sc_link_options(url, "stepchain server", &error);
    natsConnection *connection = options ? sc_link_connect(options, url, &error) : NULL;
    bool connected = connection != NULL;
    natsConnection_Destroy(connection);
    natsOptions_Destroy(options);
    return connected;
}

/* Until the folder's broker answers, whichever process runs it. */
static bool settle(struct broker *broker, struct sc_error *error)
{
    const char *data_dir = broker->host->data_dir;
    for (int starts = 0; !host_wait(broker->host, 0); g_usleep(QUICK_PAUSE_US)) {
        if (has_ended(broker, error) && starts == FIRST_STARTS_MAX)
            return false;
        if (!broker->process && take_lock(broker)) {
            starts++;
            if (!address_choose(&broker->address, data_dir, error) || !spawn(broker, error))
                return false;
        }
        if (address_recall(&broker->address, data_dir) && answers(&broker->address))
            return true;
    }
    return sc_fail(error, SC_CODE_UNAVAILABLE, "the server is stopping");
}

/* A stream of nats-server 2.9 hangs for good at the first write that finds no room, and with it
 * each client that publishes there, and the process on SIGTERM. So on a full disk it runs without.
 */
static void follow_disk(struct broker *broker)
{
    int errand = broker->errand;
    bool is_full =
        disk_has_less_than(broker->folder, broker->has_streams ? STREAMS_STOP_MIB : DISK_FLOOR_MIB);
    if (broker->process &&
        (is_full == broker->has_streams || (errand == ERRAND_RENEW && broker->has_streams))) {
        log_info("server", "starting the private broker again, for the state of its disk");
        kill(broker->process, SIGKILL);
        end_process(broker);
        struct sc_error error;
        if (!spawn(broker, &error) || !settle(broker, &error))
            log_warning("server", "the private broker is not back: %s", error.message);
    }
    atomic_compare_exchange_strong(&broker->errand, &errand, ERRAND_NONE);
}

static void keep_running(struct broker *broker)
{
    int64_t next_start_ns = 0;
    while (!g_async_queue_timeout_pop(broker->closing, WATCH_PAUSE_US)) {
        follow_disk(broker);
        struct sc_error error;
        if (has_ended(broker, &error))
            log_warning("server", "the private broker is down: %s", error.message);
        if (broker->process || sc_monotonic_ns() < next_start_ns || !take_lock(broker))
            continue;
        next_start_ns = sc_monotonic_ns() + restart_pause_ns;
        if (spawn(broker, &error))
            log_info("server", "started the private broker again, as process %d", broker->process);
        else
            log_error("server", "cannot start the private broker: %s", error.message);
    }
}

static void *keep(void *context)
{
    struct broker *broker = context;
    bool settled = settle(broker, &broker->fault);
    if (settled) {
        broker->url = address_url(&broker->address);
        if (broker->process)
            log_info("server", "started a private broker, as process %d", broker->process);
    }
    g_async_queue_push(broker->settled, broker);
    if (settled)
        keep_running(broker);
    end_process(broker);
    return NULL;
}

struct broker *broker_open(struct host *host, struct sc_error *error)
{
    struct broker *broker = g_new(struct broker, 1);
    char *folder = g_build_filename(host->data_dir, "nats", NULL);
    *broker = (struct broker){
        .host = host,
        .folder = folder,
        .config_path = g_build_filename(folder, "nats.conf", NULL),
        .log_path = g_build_filename(folder, "nats.log", NULL),
        .settled = g_async_queue_new(),
        .closing = g_async_queue_new(),
        .lock_fd = -1,
    };
    if (g_mkdir_with_parents(folder, 0700) == 0)
        broker->lock_fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (broker->lock_fd < 0) {
        sc_error_set(&broker->fault, SC_CODE_INVALID, "cannot make %s: %s", folder,
                     g_strerror(errno));
    } else {
        broker->keeper = g_thread_new("broker", keep, broker);
        g_async_queue_pop(broker->settled);
    }
    if (broker->url)
        return broker;
    *error = broker->fault;
    sc_error_prefix(error, "cannot start the private broker");
    broker_close(broker);
    return NULL;
}

void broker_follow_disk(struct broker *broker, bool after_fault)
{
    if (!broker)
        return;
    broker->errand = after_fault ? ERRAND_RENEW : ERRAND_LOOK;
    while (broker->errand != ERRAND_NONE && !host_wait(broker->host, 10 * SC_MILLISECOND))
        continue;
}

void broker_withdraw(const char *data_dir)
{
    g_autofree char *folder = g_build_filename(data_dir, "nats", NULL);
    g_autofree char *url_path = private_url_path(data_dir);
    int lock_fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock_fd < 0 || flock(lock_fd, LOCK_EX | LOCK_NB) == 0)
        unlink(url_path);
    if (lock_fd >= 0)
        close(lock_fd);
}

const char *broker_url(const struct broker *broker)
{
    return broker->url;
}

void broker_close(struct broker *broker)
{
    if (!broker)
        return;
    if (broker->keeper) {
        g_async_queue_push(broker->closing, broker);
        g_thread_join(broker->keeper);
        close(broker->lock_fd);
    }
    g_async_queue_unref(broker->settled);
    g_async_queue_unref(broker->closing);
    g_free(broker->url);
    g_free(broker->folder);
    g_free(broker->config_path);
    g_free(broker->log_path);
    g_free(broker);
}
