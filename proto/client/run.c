#include "proto/client/run.h"

#include <stdlib.h>

#include "proto/json.h"
#include "proto/subjects.h"
#include "proto/vocabulary.h"

struct sc_run {
    enum sc_run_status status;
    const char *result, *failure_reason, *error;
    struct sc_arena arena;
};

/* An instance and a notice name their members alike. An unknown status reads as open. */
static void read_run(struct sc_run *run, struct sc_span object)
{
    int status = sc_word_value(&sc_run_statuses,
                               sc_json_text(sc_json_member(object, "status"), &run->arena));
    run->status = status < 0 ? SC_RUN_QUEUED : (enum sc_run_status)status;
    run->failure_reason = sc_json_text(sc_json_member(object, "failure_reason"), &run->arena);
    run->error = sc_json_text(sc_json_member(object, "error"), &run->arena);
}

/* False if the result was left out. */
static bool read_result(struct sc_run *run, struct sc_span object)
{
    struct sc_span result = sc_json_member(object, "result");
    run->result = result.text ? sc_arena_copy(&run->arena, result) : NULL;
    return run->result != NULL;
}

static const char *last_step_id(struct sc_span instance, struct sc_arena *arena)
{
    struct sc_span steps = sc_json_member(instance, "steps"), last = SC_NO_SPAN;
    if (!steps.text || sc_json_kind(steps) != SC_JSON_ARRAY)
        return NULL;
    for (struct sc_json_walk walk = sc_json_walk(steps); sc_json_next(&walk);) {
        if (!sc_span_equal(sc_json_member(walk.value, "status"), SC_LITERAL("\"skipped\"")))
            last = sc_json_member(walk.value, "step_id");
    }
    return sc_json_text(last, arena);
}

/* The outline of a long chain can crowd out a result that fits in a message by itself. */
static enum sc_status fetch_result(struct sc_client *client, struct sc_span instance,
                                   int64_t deadline_ns, struct sc_run *run)
{
    SC_ARENA(arena);
    char *answer = NULL;
    enum sc_status status = sc_client_look_up(client, SC_SUBJECT_GET_RESULT, "step_id",
                                              last_step_id(instance, &arena), deadline_ns, &answer);
    if (status != SC_TIMED_OUT && (status != SC_OK || !read_result(run, sc_span_of(answer))))
        status = sc_status_set(SC_TOO_LARGE, "the run has completed, but its result is past the "
                                             "broker's max_payload");
    free(answer);
    return status;
}

enum sc_status sc_run_fetch(struct sc_client *client, const char *instance_id, int64_t deadline_ns,
                            struct sc_run **run)
{
    char *answer = NULL;
    enum sc_status status = sc_client_look_up(client, SC_SUBJECT_INSTANCES_GET, "instance_id",
                                              instance_id, deadline_ns, &answer);
    *run = status == SC_OK ? calloc(1, sizeof **run) : NULL;
    if (*run) {
        struct sc_span instance = sc_json_member(sc_span_of(answer), "instance");
        read_run(*run, instance);
        if (sc_run_completed(*run) && !read_result(*run, instance))
            status = fetch_result(client, instance, deadline_ns, *run);
    } else if (status == SC_OK) {
        status = sc_status_set(SC_UNAVAILABLE, "out of memory");
    }
    free(answer);
    if (status != SC_OK) {
        sc_run_free(*run);
        *run = NULL;
    }
    return status;
}

struct sc_run *sc_run_from_notice(struct sc_span notice)
{
    struct sc_run *run = calloc(1, sizeof *run);
    if (!run)
        return NULL;
    read_run(run, notice);
    if (sc_run_completed(run) && read_result(run, notice))
        return run;
    sc_run_free(run);
    return NULL;
}

bool sc_run_has_ended(const struct sc_run *run)
{
    return !sc_run_is_open(run->status);
}

bool sc_run_completed(const struct sc_run *run)
{
    return sc_run_succeeded(run->status);
}

const char *sc_run_status(const struct sc_run *run)
{
    return sc_word(&sc_run_statuses, (int)run->status);
}

const char *sc_run_result(const struct sc_run *run)
{
    return run->result;
}

const char *sc_run_failure_reason(const struct sc_run *run)
{
    return run->failure_reason;
}

const char *sc_run_error(const struct sc_run *run)
{
    return run->error;
}

void sc_run_free(struct sc_run *run)
{
    if (run)
        sc_arena_release(&run->arena);
    free(run);
}
