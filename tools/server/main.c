/* engine-server: runs the roles in one process, until a signal or a fault. */
#include <signal.h>

#include "engine/runtime/log.h"
#include "proto/client/link.h"
#include "proto/times.h"
#include "reporting/compute/sql_app.h"
#include "tools/common/places.h"
#include "tools/server/broker.h"
#include "tools/server/roles.h"

enum { EXIT_USAGE = 2, NATS_CLOSE_TIMEOUT_MS = 2000 };

/* Static, as the thread that waits for a signal may outlast main(). */
static struct host host;
static sigset_t stop_signals;

static void *await_signal(void *unused G_GNUC_UNUSED)
{
    int number = 0;
    sigwait(&stop_signals, &number);
    log_info("server", "stopping on SIG%s", sigabbrev_np(number));
    host_halt(&host, NULL);
    return NULL;
}

/* Before there is any other thread, so that all of them inherit the mask. */
static void halt_on_signal(void)
{
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGINT);
    sigaddset(&stop_signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stop_signals, NULL);
    g_thread_unref(g_thread_new("signals", await_signal, NULL));
}

/* The roles take their files first, so a second server on the folder gets no further than that. */
static bool start(const struct options *options, struct roles *roles, struct broker **broker,
                  struct sc_error *error)
{
    log_info("server", "Stepchain " STEPCHAIN_VERSION " starts, with its data in %s",
             options->data_dir);
    if (options->runs[ROLE_REPORTING])
        log_info("server", "reports read their files from %s", options->reporting.sources_dir);

    host.data_dir = options->data_dir;
    if (!check_not_restoring(options->data_dir, error) || !roles_open(roles, &host, options, error))
        return false;
    if (options->nats_url) {
        broker_withdraw(options->data_dir);
    } else {
        *broker = broker_open(&host, error);
        if (!*broker)
            return false;
    }
    host.nats_url = *broker ? broker_url(*broker) : options->nats_url;
    if (!roles_start(roles, error))
        return false;
    log_info("server", "ready: %s on %s", options->role_names, sc_public_url(host.nats_url).text);
    return true;
}

static int serve(const struct options *options)
{
    struct roles roles = {0};
    struct broker *broker = NULL;
    struct sc_error error;
    if (!start(options, &roles, &broker, &error))
        host_halt(&host, &error);
    while (!host_wait(&host, SC_DAY))
        continue;
    roles_close(&roles);
    broker_close(broker);
    nats_CloseAndWait(NATS_CLOSE_TIMEOUT_MS);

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
