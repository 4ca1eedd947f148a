/* engine-server: runs the roles in one process, until a signal or a fault. */
#include <signal.h>

#include "engine/engine.h"
#include "engine/runtime/log.h"
#include "proto/times.h"
#include "reporting/compute/compute.h"
#include "reporting/compute/sql_app.h"
#include "reporting/reporting.h"
#include "scheduler/scheduler.h"

static sigset_t signals;

static void *await_signal(void *host)
{
    int number;
    sigwait(&signals, &number);
    host_halt(host, NULL);
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], SQL_APP_ARGUMENT) == 0)
        return sql_app_main();
    static struct host host;
    static struct reporting_settings reporting_settings;
    static const char *roles = "engine,reporting,scheduler,compute";
    struct engine_settings engine_settings = ENGINE_DEFAULTS;
    struct compute_settings compute_settings = {0};
    const GOptionEntry entries[] = {
        {"data", 0, 0, G_OPTION_ARG_FILENAME, &host.data_dir, "", ""},
        {"nats", 0, 0, G_OPTION_ARG_FILENAME, &host.nats_url, "", ""},
        {"sources", 0, 0, G_OPTION_ARG_FILENAME, &reporting_settings.sources_dir, "", ""},
        {"role", 0, 0, G_OPTION_ARG_FILENAME, &roles, "", ""},
        {"window", 0, 0, G_OPTION_ARG_INT, &engine_settings.window_commands, "", ""},
        {"window-mib", 0, 0, G_OPTION_ARG_INT, &engine_settings.window_mib, "", ""},
        {"slots", 0, 0, G_OPTION_ARG_INT, &compute_settings.slots, "", ""},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) options = g_option_context_new("");
    g_option_context_add_main_entries(options, entries, NULL);
    if (!g_option_context_parse(options, &argc, &argv, NULL) || !host.data_dir || !host.nats_url)
        return 2;
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    g_thread_unref(g_thread_new("signals", await_signal, &host));

    struct sc_error error;
    struct engine *engine = NULL;
    struct scheduler *scheduler = NULL;
    struct reporting *reporting = NULL;
    struct compute *compute = NULL;
    if ((!strstr(roles, "engine") || ((engine = engine_open(&host, &engine_settings, &error)) &&
                                      engine_start(engine, &error))) &&
        (!strstr(roles, "compute") || ((compute = compute_open(&host, &compute_settings, &error)) &&
                                       compute_start(compute, &error))) &&
        (!strstr(roles, "reporting") ||
         ((reporting = reporting_open(&host, &reporting_settings, &error)) &&
          reporting_start(reporting, &error))) &&
        (!strstr(roles, "scheduler") ||
         ((scheduler = scheduler_open(&host, &error)) && scheduler_start(scheduler, &error))))
        log_info("server", "ready");
    else
        host_halt(&host, &error);
    while (!host_wait(&host, SC_DAY))
        continue;
    scheduler_close(scheduler);
    reporting_close(reporting);
    compute_close(compute);
    engine_close(engine);
    nats_CloseAndWait(2000);
    if (host.fault.code == SC_CODE_NONE)
        return 0;
    log_error("server", "%s", host.fault.message);
    return 1;
}
