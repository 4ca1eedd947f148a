#include "reporting/compute/compute.h"

#include <inttypes.h>

#include "proto/client/link.h"
#include "proto/times.h"
#include "reporting/artifacts/file.h"
#include "reporting/artifacts/tarball.h"
#include "reporting/compute/child.h"
#include "reporting/compute/command.h"
#include "reporting/compute/output.h"
#include "reporting/compute/package.h"
#include "reporting/compute/sql_app.h"

#define ROLE "compute"

struct compute {
    struct host *host;
    int slots;
    struct artifact_store *store;
    struct sc_client *client;
};

static bool furnish(struct compute *compute, struct scratch *work, struct sc_span text,
                    struct wanted wanted, struct sc_error *error)
{
    SC_ARENA(arena);
    struct compute_command command;
    if (!compute_command_read(text, &arena, &command, error))
        return false;
    g_autofree char *package = artifact_fetch(compute->store, command.package, error);
    if (!package || !tarball_unpack(package, PACKAGE_TOP, work, wanted, error))
        return sc_fail_within(error, "the package");
    g_auto(file_t) file = file_create(scratch_path(work, SQL_APP_COMMAND), error);
    return file >= 0 && file_write(file, text, error);
}

static bool run(struct compute *compute, struct sc_span command, struct wanted wanted,
                struct artifact *output, struct sc_error *error)
{
    static const char *const arguments[] = {"engine-server", SQL_APP_ARGUMENT, NULL};
    g_autoptr(scratch_t) work = artifact_scratch(compute->store, error);
    if (!work || !furnish(compute, work, command, wanted, error) ||
        !child_run("/proc/self/exe", arguments, scratch_path(work, ""), wanted, error))
        return false;
    struct tarball_entry results = {OUTPUT_RESULTS, scratch_path(work, OUTPUT_RESULTS)};
    return tarball_store(compute->store, &results, 1, wanted, output, error);
}

static void submit(struct sc_step *step, void *compute)
{
    /* Unanswered, the check only costs the work again, which leaves the same artifact. */
    bool done;
    if (sc_step_check(step, &done) == SC_OK && done)
        return;
    struct artifact output;
    struct sc_error error;
    if (run(compute, sc_span_of(sc_step_input(step)), wanted_by_step(step), &output, &error)) {
        g_autofree char *result =
            g_strdup_printf("{\"output\":\"%s\",\"bytes\":%" PRId64 "}", output.key, output.bytes);
        sc_step_complete(step, result);
    } else if (error.code == SC_CODE_UNAVAILABLE) {
        sc_step_fail(step, error.message);
    } else {
        sc_step_fail_for_good(step, error.message);
    }
}

struct compute *compute_open(struct host *host, const struct compute_settings *settings,
                             struct sc_error *error)
{
    struct artifact_store *store = artifact_store_open(host->data_dir, error);
    if (!store)
        return NULL;
    struct compute *compute = g_new(struct compute, 1);
    int slots = settings->slots > 0 ? settings->slots : (int)g_get_num_processors();
    *compute = (struct compute){host, slots, store, NULL};
    return compute;
}

/* For host_connect()'s word in the log, where this role runs alone. */
static bool await_broker(struct host *host, struct sc_error *error)
{
    natsOptions *options = sc_link_options(host->nats_url, ROLE, error);
    natsConnection *probe = options ? host_connect(host, ROLE, options, error) : NULL;
    bool reached = probe != NULL;
    natsConnection_Destroy(probe);
    natsOptions_Destroy(options);
    return reached;
}

bool compute_start(struct compute *compute, struct sc_error *error)
{
    if (!await_broker(compute->host, error))
        return false;
    enum sc_status status;
    while ((status = sc_connect(compute->host->nats_url, &compute->client)) == SC_UNAVAILABLE &&
           !host_wait(compute->host, 100 * SC_MILLISECOND))
        continue;
    struct sc_serve_options options = {.slots = compute->slots, .busy_when_full = true};
    if (status == SC_OK)
        status = sc_serve(compute->client, COMPUTE_SUBJECT_SUBMIT, submit, compute, &options, NULL);
    return status == SC_OK || sc_fail(error, SC_CODE_UNAVAILABLE, "%s", sc_last_error());
}

void compute_close(struct compute *compute)
{
    if (!compute)
        return;
    sc_close(compute->client);
    artifact_store_close(compute->store);
    g_free(compute);
}
