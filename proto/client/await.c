/* Waiting for a run. The notice of its end is quick but can be lost, so the waiter also asks. */
#include <search.h>
#include <stdlib.h>

#include "proto/bounds.h"
#include "proto/client/client.h"
#include "proto/client/link.h"
#include "proto/json.h"
#include "proto/names.h"
#include "proto/subjects.h"
#include "proto/times.h"
#include "proto/vocabulary.h"

/* Each awaited run lengthens the pause, so together they ask at most 200 times a second. */
static const int64_t poll_pause_ns = SC_SECOND, poll_pause_per_run_ns = 5 * SC_MILLISECOND;

/* However short the wait, the engine has this long to say that the run has ended already. */
static const int64_t least_patience_ns = SC_SECOND;

struct sc_run {
    enum sc_run_status status;
    const char *result, *failure_reason, *error;
    struct sc_arena arena;
};

/* Shared by the threads that await one run, under the client's lock. */
struct watch {
    const char *instance_id;
    int waiters;
    pthread_cond_t noticed;
    natsMsg *notice; /* the latest */
    uint64_t notice_count;
    char text[];
};

static void receive_notice(natsConnection *nats, natsSubscription *subscription, natsMsg *notice,
                           void *context)
{
    (void)nats, (void)subscription;
    struct sc_client *client = context;
    SC_ARENA(arena);
    struct sc_error error;
    struct sc_span body = sc_message_body(notice);
    const char *instance_id = sc_json_validate(&body, SC_MESSAGE_DEPTH_MAX, &error)
                                  ? sc_json_text(sc_json_member(body, "instance_id"), &arena)
                                  : NULL;
    pthread_mutex_lock(&client->lock);
    struct watch *watch = instance_id ? sc_find_id(&client->watches, instance_id) : NULL;
    if (watch) {
        natsMsg *older = watch->notice;
        watch->notice = notice;
        notice = older;
        watch->notice_count++;
        pthread_cond_broadcast(&watch->noticed);
    }
    pthread_mutex_unlock(&client->lock);
    sc_message_free(notice);
}

static struct watch *watch_new(struct sc_client *client, const char *instance_id)
{
    size_t size = strlen(instance_id) + 1;
    struct watch *watch = malloc(sizeof *watch + size);
    if (watch) {
        *watch = (struct watch){.instance_id = watch->text, .noticed = PTHREAD_COND_INITIALIZER};
        memcpy(watch->text, instance_id, size);
    }
    if (watch && tsearch(watch, &client->watches, sc_compare_ids)) {
        client->watch_count++;
        return watch;
    }
    free(watch);
    sc_status_set(SC_UNAVAILABLE, "out of memory");
    return NULL;
}

static struct watch *watch_join(struct sc_client *client, const char *instance_id, uint64_t *seen)
{
    pthread_mutex_lock(&client->lock);
    struct watch *watch = sc_find_id(&client->watches, instance_id);
    if (!watch && (client->notices.subscription ||
                   sc_listener_open(&client->notices, client, SC_FINISHED_PREFIX "*", NULL,
                                    receive_notice, client)))
        watch = watch_new(client, instance_id);
    if (watch) {
        watch->waiters++;
        *seen = watch->notice_count;
    }
    pthread_mutex_unlock(&client->lock);
    return watch;
}

static void watch_leave(struct sc_client *client, struct watch *watch)
{
    pthread_mutex_lock(&client->lock);
    if (--watch->waiters == 0) {
        tdelete(watch, &client->watches, sc_compare_ids);
        client->watch_count--;
        sc_message_free(watch->notice);
        free(watch);
    }
    pthread_mutex_unlock(&client->lock);
}

/* An instance and a notice name their members alike. An unknown status reads as open. */
static void read_run(struct sc_run *run, struct sc_span object)
{
    sc_arena_release(&run->arena);
    int status = sc_word_value(&sc_run_statuses,
                               sc_json_text(sc_json_member(object, "status"), &run->arena));
    run->status = status < 0 ? SC_RUN_QUEUED : (enum sc_run_status)status;
    run->failure_reason = sc_json_text(sc_json_member(object, "failure_reason"), &run->arena);
    run->error = sc_json_text(sc_json_member(object, "error"), &run->arena);
    run->result = NULL;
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

static enum sc_status fetch_run(struct sc_client *client, const char *instance_id,
                                int64_t deadline_ns, struct sc_run *run)
{
    if (deadline_ns < sc_monotonic_ns() + least_patience_ns)
        deadline_ns = sc_monotonic_ns() + least_patience_ns;
    char *answer = NULL;
    enum sc_status status = sc_client_look_up(client, SC_SUBJECT_INSTANCES_GET, "instance_id",
                                              instance_id, deadline_ns, &answer);
    if (status != SC_OK)
        return status;
    struct sc_span instance = sc_json_member(sc_span_of(answer), "instance");
    read_run(run, instance);
    if (sc_run_completed(run) && !read_result(run, instance))
        status = fetch_result(client, instance, deadline_ns, run);
    free(answer);
    return status;
}

/* Waits for a notice or the next poll. True if a notice told all there is to know: that of a
 * failure lacks the error. */
static bool await_notice(struct sc_client *client, struct watch *watch, uint64_t *seen,
                         int64_t deadline_ns, struct sc_run *run)
{
    pthread_mutex_lock(&client->lock);
    int64_t until_ns = sc_least(deadline_ns, sc_monotonic_ns() + poll_pause_ns +
                                                 client->watch_count * poll_pause_per_run_ns);
    while (watch->notice_count == *seen && sc_monotonic_ns() < until_ns)
        sc_wait_until(&watch->noticed, &client->lock, until_ns);
    bool known = watch->notice_count != *seen;
    *seen = watch->notice_count;
    if (known) {
        struct sc_span notice = sc_message_body(watch->notice);
        struct sc_error error;
        known = sc_json_validate(&notice, SC_MESSAGE_DEPTH_MAX, &error);
        read_run(run, notice);
        known = known && sc_run_completed(run) && read_result(run, notice);
    }
    pthread_mutex_unlock(&client->lock);
    return known;
}

static enum sc_status await_run(struct sc_client *client, const char *instance_id,
                                int64_t deadline_ns, struct sc_run *run)
{
    uint64_t seen;
    struct watch *watch = watch_join(client, instance_id, &seen);
    if (!watch)
        return SC_UNAVAILABLE;
    enum sc_status status;
    do {
        status = fetch_run(client, instance_id, deadline_ns, run);
        if (status != SC_OK || !sc_run_is_open(run->status))
            break;
        if (sc_monotonic_ns() >= deadline_ns)
            status = sc_status_set(SC_TIMED_OUT, "run \"%s\" is still %s", instance_id,
                                   sc_run_status(run));
    } while (status == SC_OK && !await_notice(client, watch, &seen, deadline_ns, run));
    watch_leave(client, watch);
    return status;
}

enum sc_status sc_await(struct sc_client *client, const char *instance_id, int64_t timeout_ms,
                        struct sc_run **run)
{
    *run = NULL;
    const char *fault = instance_id ? sc_id_fault(instance_id) : "is required";
    if (fault)
        return sc_status_set(SC_INVALID, "instance_id: %s", fault);
    struct sc_run *made = calloc(1, sizeof *made);
    if (!made)
        return sc_status_set(SC_UNAVAILABLE, "out of memory");
    enum sc_status status = await_run(client, instance_id, sc_deadline_after(timeout_ms), made);
    if (status == SC_OK)
        *run = made;
    else
        sc_run_free(made);
    return status;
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
