/* engine-server: runs the roles in one process, until a signal or a fault. A full or failing disk
 * is no such fault: the roles are closed, and opened again from what is stored once it can be
 * written. */
#include <signal.h>
#include <stdatomic.h>

#include "engine/runtime/disk.h"
#include "engine/runtime/log.h"
#include "proto/client/link.h"
#include "proto/client/servers.h"
#include "proto/times.h"
#include "reporting/compute/sql_app.h"
#include "tools/common/places.h"
#include "tools/server/broker.h"
#include "tools/server/roles.h"
#include "tools/server/stand_in.h"

enum { EXIT_USAGE = 2 };

/* A disk that fails again soon after each start is tried less and less often. */
static const int64_t first_pause_ns = SC_SECOND / 4, longest_pause_ns = 16 * SC_SECOND;

static const int64_t signal_look_ns = 100 * SC_MILLISECOND;

/* Static, as the thread that waits for a signal may outlast main(). */
static struct host host;
static sigset_t stop_signals;
static atomic_bool is_asked_to_stop, drains_first;

/* A drain comes before the halt, which would stop the other roles' work and hide a later fault. */
static void *await_signal(void *unused G_GNUC_UNUSED)
{
    int number = 0;
    sigwait(&stop_signals, &number);
    log_info("server", "stopping on SIG%s", sigabbrev_np(number));
    is_asked_to_stop = true;
    if (drains_first)
        sigwait(&stop_signals, &number);
    host_halt(&host, NULL);
    return NULL;
}

/* Before there is any other thread, so that all of them inherit the mask. */
static void halt_on_signal(void)
{
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGINT);
    sigaddset(&stop_signals, SIGTERM);
    /* A limit on the size of files is a full disk like any other. */
    sigset_t blocked = stop_signals;
    sigaddset(&blocked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    g_thread_unref(g_thread_new("signals", await_signal, NULL));
}

struct server {
    const struct options *options;
    struct roles roles;
    struct broker *broker;
};

static bool find_broker(struct server *server, struct sc_error *error)
{
    if (server->options->nats_url) {
        broker_withdraw(host.data_dir);
    } else if (!server->broker && (server->broker = broker_open(&host, error))) {
        host.nats_url = broker_url(server->broker);
    }
    return host.nats_url != NULL;
}

static void await_disk(struct server *server, const struct sc_error *cause, int64_t pause_ns)
{
    log_error("server", "%s; suspended until the disk can be written and has %d MiB free",
              cause->message, DISK_FLOOR_MIB);
    broker_follow_disk(server->broker, true);
    struct sc_error error;
    struct stand_in *stand_in = NULL;
    /* A private broker may not start on this disk; then there is nobody to answer. */
    if (find_broker(server, &error) && !(stand_in = stand_in_open(&host, server->options, &error)))
        host_halt(&host, &error);
    while (!host_wait(&host, pause_ns) && disk_is_full(host.data_dir, DISK_FLOOR_MIB))
        pause_ns = first_pause_ns;
    broker_follow_disk(server->broker, false);
    stand_in_close(stand_in);
}

static void await_halt(struct server *server)
{
    drains_first = server->roles.compute && server->options->compute.drain_ns > 0;
    while (!host_wait(&host, drains_first ? signal_look_ns : SC_DAY) && !is_asked_to_stop)
        continue;
    compute_drain(server->roles.compute, wanted_by_host(&host));
    drains_first = false;
    if (is_asked_to_stop)
        host_halt(&host, NULL);
}

/* The roles take their files first, so a second server on the folder gets no further than that. */
static void run_roles(struct server *server)
{
    struct sc_error error;
    if (!check_not_restoring(host.data_dir, &error)) {
        host_halt(&host, &error);
    } else if (disk_is_full(host.data_dir, DISK_FLOOR_MIB)) {
        sc_error_set(&error, SC_CODE_UNAVAILABLE, "the disk of %s is full", host.data_dir);
        host_suspend(&host, &error);
    } else if (!roles_open(&server->roles, &host, server->options, &error)) {
        (error.code == SC_CODE_UNAVAILABLE ? host_suspend : host_halt)(&host, &error);
    } else if (!find_broker(server, &error) || !roles_start(&server->roles, &error)) {
        (disk_is_full(host.data_dir, DISK_FLOOR_MIB) ? host_suspend : host_halt)(&host, &error);
    } else if (!host_wait(&host, 0)) {
        log_info("server", "ready: %s on %s", server->options->role_names,
                 sc_public_url(host.nats_url).text);
    }
    await_halt(server);
    roles_close(&server->roles);
}

static void run_through_disk_faults(struct server *server)
{
    for (int64_t pause_ns = first_pause_ns; !host_wait(&host, 0);
         pause_ns = MIN(2 * pause_ns, longest_pause_ns)) {
        int64_t began_ns = sc_monotonic_ns();
        run_roles(server);
        if (sc_monotonic_ns() - began_ns > longest_pause_ns)
            pause_ns = first_pause_ns;
        struct sc_error cause;
        if (host_resume(&host, &cause))
            await_disk(server, &cause, pause_ns);
    }
}

static int serve(const struct options *options)
{
    log_info("server", "Stepchain " STEPCHAIN_VERSION " starts, with its data in %s",
             options->data_dir);
    if (options->runs[ROLE_REPORTING])
        log_info("server", "reports read their files from %s", options->reporting.sources_dir);
    host.data_dir = options->data_dir;
    host.nats_url = options->nats_url;
    host.access = options->access;
    struct server server = {.options = options};
    run_through_disk_faults(&server);
    host_forget_missed(&host);
    broker_close(server.broker);
    sc_link_shut_down();

    if (host.fault.code != SC_CODE_NONE) {
        log_error("server", "%s", host.fault.message);
        return EXIT_FAILURE;
    }
    log_info("server", "stopped");
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], SQL_APP_ARGUMENT) == 0)
        return sql_app_main();
    halt_on_signal();

    struct options options;
    enum options_result parsed = options_parse(&options, argc, argv);
    int status = parsed == OPTIONS_WRONG ? EXIT_USAGE : EXIT_SUCCESS;
    if (parsed == OPTIONS_RUN)
        status = serve(&options);
    options_release(&options);
    return status;
}
