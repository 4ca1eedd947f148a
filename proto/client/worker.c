#include "proto/client/worker.h"

#include <limits.h>
#include <stdlib.h>

#include "proto/alerts.h"
#include "proto/client/message.h"
#include "proto/names.h"
#include "proto/schedules.h"
#include "proto/subjects.h"

#define QUEUE_GROUP "workers"

enum {
    SLOTS_DEFAULT = 16,
    SLOTS_MAX = 4096,
    HELD_MAX = 16384,
    HELD_BYTES_MAX = 64 * 1024 * 1024,
    /* Twice the engine's default window, which is the most that it sends again at once. */
    REMEMBERED_MAX = 2048,
    REMEMBERED_BYTES_MAX = 16 * 1024 * 1024,
};

static const struct sc_verdict busy = {.outcome = SC_OUTCOME_BUSY};

/* ---- The steps, under the lock ---- */

static const char *reply_of(const struct sc_step *step)
{
    return step->later_reply ? step->later_reply : natsMsg_GetReply(step->command);
}

static void leave_place(struct sc_step *step)
{
    struct sc_steps *place = step->place;
    TAILQ_REMOVE(&place->list, step, link);
    place->count--;
    place->bytes -= step->bytes;
}

static void enter_place(struct sc_step *step, struct sc_steps *place, size_t bytes)
{
    step->place = place;
    step->bytes = bytes;
    TAILQ_INSERT_TAIL(&place->list, step, link);
    place->count++;
    place->bytes += bytes;
}

static void forget(struct sc_worker *worker, struct sc_step *step)
{
    leave_place(step);
    sc_index_remove(&worker->steps, &step->entry);
    sc_message_free(step->command);
    sc_verdict_clear(&step->verdict);
    free(step->later_reply);
    free(step);
}

static void remember(struct sc_worker *worker, struct sc_step *step)
{
    sc_message_free(step->command);
    step->command = NULL;
    leave_place(step);
    struct sc_steps *remembered = &worker->remembered;
    enter_place(step, remembered,
                sc_span_of(step->verdict.result).length + sc_span_of(step->verdict.message).length);
    while (remembered->count > REMEMBERED_MAX || remembered->bytes > REMEMBERED_BYTES_MAX)
        forget(worker, TAILQ_FIRST(&remembered->list));
}

void sc_worker_give_back(struct sc_worker *worker, struct sc_step *step)
{
    sc_verdict_reply(worker->client, reply_of(step), &busy);
    forget(worker, step);
}

/* A failure is not held against an attempt that never ran, nor against a step whose handler was
 * told to give up. It is not remembered either: an operator's retry must run the handler. */
static void finish(struct sc_worker *worker, struct sc_step *step)
{
    if (!step->verdict.given)
        sc_step_fail(step, "the handler returned without an answer");
    if (step->verdict.outcome == SC_OUTCOME_FAILED &&
        (step->newest_attempt != step->attempt || !sc_step_wanted(step)))
        sc_step_busy(step);
    if (step->verdict.outcome == SC_OUTCOME_BUSY && !sc_step_wanted(step))
        sc_step_may_have_acted(step);

    const struct sc_verdict *verdict = &step->verdict;
    bool final = verdict->outcome != SC_OUTCOME_BUSY && !verdict->unusable;
    /* The engine takes a log only with the first answer that it hears, and a reply has none. */
    bool logged = verdict->outcome != SC_OUTCOME_BUSY && step->log.entries.length > 0;
    if (logged)
        sc_step_announce(step);
    sc_verdict_reply(worker->client, reply_of(step), verdict);
    if (final && step->lengthy && !logged)
        sc_step_announce(step);
    sc_buffer_release(&step->log.entries);
    if (final && verdict->outcome != SC_OUTCOME_FAILED)
        remember(worker, step);
    else
        forget(worker, step);
}

/* ---- The slots ---- */

static void *run_slot(void *context);

static bool add_thread(struct sc_worker *worker)
{
    if (worker->thread_count == worker->options.slots ||
        pthread_create(&worker->threads[worker->thread_count], NULL, run_slot, worker) != 0)
        return false;
    worker->thread_count++;
    return true;
}

/* One thread at a time is woken, and it wakes the next if work is left. So slow handlers soon fill
 * every slot, while a burst of quick ones does not pay for a wake-up each. */
static void summon(struct sc_worker *worker)
{
    if (worker->held.count == 0 || worker->summoned)
        return;
    if (worker->idle_count > 0)
        pthread_cond_signal(&worker->work_waits);
    worker->summoned = worker->idle_count > 0 || add_thread(worker);
}

static void run_step(struct sc_worker *worker, struct sc_step *step)
{
    leave_place(step);
    enter_place(step, &worker->running, 0);
    step->attempt = step->newest_attempt;
    summon(worker);
    pthread_mutex_unlock(&worker->lock);
    worker->handler(step, worker->context);
    pthread_mutex_lock(&worker->lock);
    finish(worker, step);
}

static void *run_slot(void *context)
{
    struct sc_worker *worker = context;
    pthread_mutex_lock(&worker->lock);
    for (;;) {
        worker->summoned = false;
        while (worker->held.count > 0)
            run_step(worker, TAILQ_FIRST(&worker->held.list));
        if (worker->stopping)
            break;
        worker->idle_count++;
        pthread_cond_wait(&worker->work_waits, &worker->lock);
        worker->idle_count--;
    }
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

/* ---- Commands ---- */

static int attempt_of(natsMsg *delivery)
{
    return (int)sc_header_number(delivery, SC_HEADER_ATTEMPT, INT_MAX, 1);
}

static void redirect(struct sc_step *step, natsMsg *delivery)
{
    int attempt = attempt_of(delivery);
    char *reply = attempt >= step->newest_attempt ? strdup(natsMsg_GetReply(delivery)) : NULL;
    if (!reply)
        return;
    free(step->later_reply);
    step->later_reply = reply;
    step->newest_attempt = attempt;
    sc_pulse_follow(step, delivery);
}

static bool has_room(const struct sc_worker *worker)
{
    const struct sc_steps *held = &worker->held;
    if (worker->options.busy_when_full)
        return held->count + worker->running.count < worker->options.slots;
    return held->count < HELD_MAX && held->bytes < HELD_BYTES_MAX;
}

/* Of a command that has an id. NULL if memory ran out. */
static struct sc_step *step_new(struct sc_worker *worker, const char *id, bool is_foreign,
                                natsMsg *command)
{
    SC_ARENA(arena);
    const char *instance_id = sc_foreign_header(command, SC_HEADER_INSTANCE_ID, &arena);
    size_t id_size = strlen(id) + 1, instance_id_size = sc_span_of(instance_id).length + 1;
    struct sc_step *step = malloc(sizeof *step + id_size + instance_id_size);
    if (!step)
        return NULL;
    *step = (struct sc_step){
        .entry.id = step->text,
        .worker = worker,
        .is_foreign = is_foreign,
        .command = command,
        .instance_id = step->text + id_size,
        .newest_attempt = attempt_of(command),
    };
    memcpy(step->text, id, id_size);
    memcpy(step->text + id_size, instance_id ? instance_id : "", instance_id_size);
    return step;
}

/* Takes the step, if it can. */
static bool hold(struct sc_worker *worker, struct sc_step *step)
{
    if (!step || worker->stopping || !has_room(worker) ||
        !sc_index_add(&worker->steps, &step->entry))
        return false;
    sc_pulse_follow(step, step->command);
    enter_place(step, &worker->held, sc_message_body(step->command).length);
    summon(worker);
    return true;
}

static const char *foreign_id_of(natsMsg *command, struct sc_arena *arena)
{
    const char *id = sc_foreign_header(command, SC_HEADER_FIRING_ID, arena);
    return id ? id : sc_foreign_header(command, SC_HEADER_NOTICE_ID, arena);
}

/* True if it has kept the command. */
static bool admit(struct sc_worker *worker, natsMsg *command)
{
    static char no_step_id[] =
        "this subject serves workflow steps, and the request has no usable " SC_HEADER_STEP_ID
        " header";
    const char *reply = natsMsg_GetReply(command);
    SC_ARENA(arena);
    const char *id = sc_foreign_header(command, SC_HEADER_STEP_ID, &arena);
    bool is_foreign = !id;
    if (is_foreign && worker->options.takes_firings_and_notices)
        id = foreign_id_of(command, &arena);
    if (!reply || sc_subject_fault(reply))
        return false;
    if (!id || sc_id_fault(id)) {
        struct sc_verdict refusal = {.outcome = SC_OUTCOME_FAILED, .message = no_step_id};
        sc_verdict_reply(worker->client, reply, &refusal);
        return false;
    }

    struct sc_step *step = step_new(worker, id, is_foreign, command);
    pthread_mutex_lock(&worker->lock);
    struct sc_step *known = sc_index_find(&worker->steps, id);
    bool kept = !known && hold(worker, step);
    if (known && known->place != &worker->remembered)
        redirect(known, command);
    else if (!kept)
        sc_verdict_reply(worker->client, reply, known ? &known->verdict : &busy);
    pthread_mutex_unlock(&worker->lock);
    if (!kept)
        free(step);
    return kept;
}

static void receive_command(natsConnection *nats, natsSubscription *subscription, natsMsg *command,
                            void *worker)
{
    (void)nats, (void)subscription;
    if (!admit(worker, command))
        sc_message_free(command);
}

/* ---- The worker ---- */

static struct sc_worker *worker_new(struct sc_client *client, sc_handler *handler, void *context,
                                    struct sc_serve_options options)
{
    struct sc_worker *worker = malloc(sizeof *worker + (size_t)options.slots * sizeof(pthread_t));
    if (!worker)
        return NULL;
    *worker = (struct sc_worker){
        .client = client,
        .handler = handler,
        .context = context,
        .options = options,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .work_waits = PTHREAD_COND_INITIALIZER,
        .held.list = TAILQ_HEAD_INITIALIZER(worker->held.list),
        .running.list = TAILQ_HEAD_INITIALIZER(worker->running.list),
        .remembered.list = TAILQ_HEAD_INITIALIZER(worker->remembered.list),
    };
    pthread_mutex_lock(&client->lock);
    LIST_INSERT_HEAD(&client->workers, worker, link);
    pthread_mutex_unlock(&client->lock);
    return worker;
}

enum sc_status sc_serve(struct sc_client *client, const char *subject, sc_handler *handler,
                        void *context, const struct sc_serve_options *options,
                        struct sc_worker **worker)
{
    if (worker)
        *worker = NULL;
    struct sc_serve_options chosen = options ? *options : (struct sc_serve_options){0};
    const char *fault = subject ? sc_command_subject_fault(subject) : "is required";
    if (fault)
        return sc_status_set(SC_INVALID, "subject: %s", fault);
    if (!handler)
        return sc_status_set(SC_INVALID, "handler: is required");
    if (chosen.slots < 0 || chosen.slots > SLOTS_MAX)
        return sc_status_set(SC_INVALID, "slots: must be from 0 to %d, not %d", SLOTS_MAX,
                             chosen.slots);
    if (chosen.slots == 0)
        chosen.slots = SLOTS_DEFAULT;

    struct sc_worker *made = worker_new(client, handler, context, chosen);
    if (!made || !add_thread(made) || !sc_pulse_start(made) ||
        !sc_listener_open(&made->commands, client, subject, QUEUE_GROUP, receive_command, made)) {
        sc_worker_stop(made);
        struct sc_error denial;
        if (!sc_permits(client->nats, subject, &denial))
            return sc_status_of(&denial);
        return sc_status_set(SC_UNAVAILABLE, "cannot serve %s: %s", subject,
                             natsConnection_IsClosed(client->nats)
                                 ? "the NATS server has closed the connection"
                                 : "out of memory or threads");
    }
    sc_client_flush(client);
    if (worker)
        *worker = made;
    return SC_OK;
}

void sc_worker_wind_down(struct sc_worker *worker)
{
    pthread_mutex_lock(&worker->lock);
    worker->stopping = true;
    while (worker->held.count > 0)
        sc_worker_give_back(worker, TAILQ_FIRST(&worker->held.list));
    pthread_cond_broadcast(&worker->work_waits);
    pthread_mutex_unlock(&worker->lock);
    sc_listener_close(&worker->commands, worker->client);
}

void sc_worker_stop(struct sc_worker *worker)
{
    if (!worker)
        return;
    struct sc_client *client = worker->client;
    sc_worker_wind_down(worker);
    for (int i = 0; i < worker->thread_count; i++)
        pthread_join(worker->threads[i], NULL);
    sc_pulse_stop(worker);
    sc_client_flush(client);
    while (worker->remembered.count > 0)
        forget(worker, TAILQ_FIRST(&worker->remembered.list));

    pthread_mutex_lock(&client->lock);
    LIST_REMOVE(worker, link);
    pthread_mutex_unlock(&client->lock);
    sc_index_release(&worker->steps);
    free(worker);
}
