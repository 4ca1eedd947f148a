#include "reporting/compute/compute.h"

#include <stdatomic.h>

#include "engine/runtime/log.h"
#include "proto/answer.h"
#include "reporting/artifacts/build.h"
#include "reporting/artifacts/chance.h"
#include "reporting/artifacts/tarball.h"
#include "reporting/compute/output.h"
#include "reporting/compute/package.h"
#include "reporting/compute/router.h"

enum { DRAIN_NAP_US = 20000 };

struct compute {
    struct host *host;
    struct artifact_store *store;
    struct sc_client *client;
    struct router *router;

    int slots;
    int64_t drain_ns;
    atomic_int running;
    atomic_bool draining;
    struct served {
        struct compute *compute;
        struct app app;
    } apps[APPS_MAX + 2];            /* with sql, up to one with no name */
    const char *names[APPS_MAX + 2]; /* of those, up to a NULL */
};

struct app *compute_settings_add(struct compute_settings *settings, const char *name,
                                 struct sc_error *error)
{
    if (sc_name_fault(name)) {
        sc_error_set(error, SC_CODE_INVALID, "an app's name %s", sc_name_fault(name));
        return NULL;
    }
    if (settings->app_count == APPS_MAX) {
        sc_error_set(error, SC_CODE_TOO_LARGE, "a node has at most %d apps", APPS_MAX);
        return NULL;
    }
    settings->apps[settings->app_count] = (struct app){.name = name};
    return &settings->apps[settings->app_count++];
}

static cJSON *result_of(const struct artifact *output)
{
    cJSON *result = cJSON_CreateObject();
    sc_add_text(result, "output", output->key);
    sc_add_integer(result, "bytes", output->bytes);
    return result;
}

static bool takes_offer(const struct served *served, const struct compute_command *command,
                        struct build_id build, struct wanted wanted, struct artifact *output)
{
    return g_strcmp0(command->earlier_build, build.text) == 0 &&
           package_examine(served->compute->store, command->earlier_output, wanted, output,
                           &(struct sc_error){0});
}

static bool unpack(struct artifact_store *store, const char *package, struct scratch *work,
                   struct wanted wanted, struct sc_error *error)
{
    if (package_unpack(store, package, work, wanted, error))
        return true;
    if (error->code == SC_CODE_NOT_FOUND)
        sc_error_set(error, error->code,
                     "%s; does the node on %s have reporting's data folder, or its s3-bucket?",
                     error->message, g_get_host_name());
    return false;
}

static bool compute_output(const struct served *served, const struct compute_command *command,
                           struct wanted wanted, struct artifact *output, struct sc_error *error)
{
    struct artifact_store *store = served->compute->store;
    g_autoptr(scratch_t) work = artifact_scratch(store, error);
    return work && unpack(store, command->package, work, wanted, error) &&
           app_run(&served->app, command, work, wanted, error) &&
           tarball_store_folder(store, work, OUTPUT_TOP, wanted, output, error);
}

/* The step's result, or NULL. */
static cJSON *run(const struct served *served, struct sc_span text, struct wanted wanted,
                  struct sc_error *error)
{
    SC_ARENA(arena);
    struct compute_command command;
    if (!compute_command_read(text, &arena, &command, error))
        return NULL;
    struct build_id build = build_id();
    unsigned chances = chance_count();
    struct artifact output;
    bool is_reused = takes_offer(served, &command, build, wanted, &output);
    if (!is_reused && !compute_output(served, &command, wanted, &output, error))
        return NULL;
    cJSON *result = result_of(&output);
    if (chance_count() == chances)
        sc_add_text(result, "build", build.text);
    if (is_reused)
        cJSON_AddTrueToObject(result, "reused");
    return result;
}

static void answer(const struct served *served, struct sc_step *step)
{
    /* Unanswered, the check only costs the work again, which leaves the same artifact. */
    bool done;
    if (sc_step_check(step, &done) == SC_OK && done)
        return;
    struct sc_error error;
    cJSON *result = run(served, sc_span_of(sc_step_input(step)), wanted_by_step(step), &error);
    if (result) {
        g_autofree char *text = sc_json_finish(result);
        sc_step_complete(step, text);
    } else if (host_wait(served->compute->host, 0) ||
               artifact_store_is_full(served->compute->store)) {
        /* Whatever the code: an app that finds no room fails in a way of its own. */
        sc_step_busy(step);
    } else if (error.code == SC_CODE_UNAVAILABLE) {
        sc_step_fail(step, error.message);
    } else {
        sc_step_fail_for_good(step, error.message);
    }
}

/* The library keeps an app to its own slots, and this keeps them all to the node's. */
static void submit(struct sc_step *step, void *context)
{
    const struct served *served = context;
    struct compute *compute = served->compute;
    if (atomic_fetch_add(&compute->running, 1) < compute->slots && !compute->draining)
        answer(served, step);
    else
        sc_step_busy(step);
    atomic_fetch_sub(&compute->running, 1);
}

static void add_app(struct compute *compute, struct app app)
{
    size_t i = 0;
    while (compute->names[i] && !g_str_equal(compute->names[i], app.name))
        i++;
    app.slots = app.slots > 0 ? MIN(app.slots, compute->slots) : compute->slots;
    compute->apps[i] = (struct served){compute, app};
    compute->names[i] = app.name;
}

struct compute *compute_open(struct host *host, const struct compute_settings *settings,
                             struct sc_error *error)
{
    for (size_t i = 0; i < settings->app_count; i++) {
        if (!app_check(&settings->apps[i], error))
            return NULL;
    }
    struct artifact_store *store =
        artifact_store_open(host->data_dir, settings->s3, "compute", error);
    if (!store)
        return NULL;
    build_id(); /* its first look */
    struct compute *compute = g_new0(struct compute, 1);
    compute->host = host;
    compute->store = store;
    compute->drain_ns = settings->drain_ns;
    compute->slots = settings->slots > 0 ? settings->slots : (int)g_get_num_processors();
    add_app(compute, (struct app){.name = SQL_APP});
    for (size_t i = 0; i < settings->app_count; i++)
        add_app(compute, settings->apps[i]);
    return compute;
}

bool compute_start(struct compute *compute, struct sc_error *error)
{
    if (!artifact_store_check(compute->store, error))
        return false;
    compute->client = host_connect_client(compute->host, "compute", error);
    if (!compute->client)
        return false;
    for (struct served *served = compute->apps; served->app.name; served++) {
        g_autofree char *subject = g_strconcat(COMPUTE_APP_PREFIX, served->app.name, NULL);
        struct sc_serve_options options = {.slots = served->app.slots, .busy_when_full = true};
        if (sc_serve(compute->client, subject, submit, served, &options, NULL) != SC_OK)
            return sc_fail(error, SC_CODE_UNAVAILABLE, "%s", sc_last_error());
    }
    compute->router = router_open(compute->host, compute->names, compute->slots, error);
    return compute->router != NULL;
}

/* It stays subscribed, answering `busy`, so that a command that is sent again finds its unit. */
void compute_drain(struct compute *compute, struct wanted wanted)
{
    if (!compute || compute->drain_ns == 0 || !still_wanted(wanted, &(struct sc_error){0}))
        return;
    compute->draining = true;
    log_info("compute", "draining for up to %s; another signal stops its %d workunits at once",
             sc_duration_text(compute->drain_ns).text, compute->running);
    int64_t end_ns = sc_monotonic_ns() + compute->drain_ns;
    while (compute->running > 0 && sc_monotonic_ns() < end_ns &&
           still_wanted(wanted, &(struct sc_error){0}))
        g_usleep(DRAIN_NAP_US);
}

void compute_close(struct compute *compute)
{
    if (!compute)
        return;
    router_close(compute->router);
    sc_close(compute->client);
    artifact_store_close(compute->store);
    g_free(compute);
}
