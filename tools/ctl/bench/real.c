#include "proto/client/stepchain.h"
#include "proto/subjects.h"
#include "tools/ctl/bench/carriers.h"

enum { PATIENCE_MS = 15000 };

struct real {
    struct carrier carrier;
    const struct work *work;
    struct sc_client *client, *worker;
    struct sc_group *runs;
    struct sc_run *last;
};

static bool check(enum sc_status status, struct sc_error *error)
{
    return status == SC_OK || sc_fail(error, SC_CODE_UNAVAILABLE, "%s", sc_last_error());
}

static void serve_step(struct sc_step *step, void *context G_GNUC_UNUSED)
{
    SC_BUFFER(output);
    work_do(sc_span_of(sc_step_input(step)), &output);
    sc_step_complete(step, output.text);
}

static bool start(struct carrier *carrier, const char *id, const char *request, void *context,
                  struct sc_error *error)
{
    struct real *real = (struct real *)carrier;
    struct work_labels labels = work_labels(real->work, id);
    struct sc_start run = {.type = real->work->type,
                           .instance_id = id,
                           .request = request,
                           .labels = *labels.text ? labels.text : NULL};
    return check(sc_group_start(real->runs, &run, context, PATIENCE_MS), error);
}

static bool next(struct carrier *carrier, void **context, struct sc_span *result,
                 struct sc_error *error)
{
    struct real *real = (struct real *)carrier;
    sc_run_free(real->last);
    enum sc_status status = sc_group_next(real->runs, CARRIER_MOMENT_MS, context, &real->last);
    if (status != SC_OK)
        return status == SC_TIMED_OUT || check(status, error);
    *result = sc_span_of(sc_run_result(real->last));
    const char *cause = sc_run_error(real->last);
    return sc_run_completed(real->last) ||
           sc_fail(error, SC_CODE_INVALID, "a run of %s ended %s: %s", real->work->type,
                   sc_run_status(real->last), cause ? cause : "no cause is given");
}

static void close_real(struct carrier *carrier)
{
    struct real *real = (struct real *)carrier;
    sc_run_free(real->last);
    sc_group_close(real->runs);
    sc_close(real->client);
    sc_close(real->worker);
    g_free(real);
}

struct carrier *real_open(const struct broker *broker, const struct work *work,
                          struct sc_error *error)
{
    struct real *real = g_new(struct real, 1);
    *real = (struct real){.carrier = {start, next, close_real}, .work = work};
    SC_BUFFER(definition);
    work_write_definition(work, &definition);
    if (check(sc_connect_as(broker->url, &broker->access, &real->client), error) &&
        check(sc_connect_as(broker->url, &broker->access, &real->worker), error) &&
        check(sc_request(real->client, SC_SUBJECT_DEFINITIONS_PUT, definition.text, PATIENCE_MS,
                         NULL),
              error) &&
        check(sc_serve(real->worker, WORK_SUBJECT, serve_step, NULL, NULL, NULL), error) &&
        check(sc_group_open(real->client, &real->runs), error))
        return &real->carrier;
    close_real(&real->carrier);
    return NULL;
}
