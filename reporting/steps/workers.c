#include "reporting/steps/workers.h"

#include "reporting/artifacts/build.h"
#include "reporting/steps/step.h"

static const struct kind {
    const char *name;
    step_function *function;
} kinds[] = {
    {"gather_trades", gather_trades},
    {"gather_market_data", gather_market_data},
    {"assemble_bundle", assemble_bundle},
    {"prepare_ore_package", prepare_ore_package},
    {"resolve_prepared_input", resolve_prepared_input},
    {"collect_compute_results", collect_compute_results},
    {"ignore_compute_results", ignore_compute_results},
    {"finalise", finalise},
};

struct step_workers {
    struct sc_client *client;
    struct worker {
        struct reporting *reporting;
        const struct kind *kind;
    } each[G_N_ELEMENTS(kinds)];
};

static void handle(struct sc_step *command, void *context)
{
    const struct worker *worker = context;
    step_serve(worker->reporting, worker->kind->name, worker->kind->function, command);
}

struct step_workers *step_workers_start(struct reporting *reporting, struct sc_error *error)
{
    build_id(); /* its first look */
    struct sc_client *client = host_connect_client(reporting->host, REPORTING, error);
    if (!client)
        return NULL;
    struct step_workers *workers = g_new0(struct step_workers, 1);
    workers->client = client;
    enum sc_status status = SC_OK;
    for (size_t i = 0; status == SC_OK && i < G_N_ELEMENTS(kinds); i++) {
        g_autofree char *subject = g_strconcat(SC_REPORT_STEP_PREFIX, kinds[i].name, NULL);
        workers->each[i] = (struct worker){reporting, &kinds[i]};
        status = sc_serve(workers->client, subject, handle, &workers->each[i], NULL, NULL);
    }
    if (status == SC_OK)
        return workers;
    sc_error_set(error, SC_CODE_UNAVAILABLE, "cannot serve the steps of reports: %s",
                 sc_last_error());
    step_workers_stop(workers);
    return NULL;
}

void step_workers_stop(struct step_workers *workers)
{
    if (!workers)
        return;
    sc_close(workers->client);
    g_free(workers);
}
