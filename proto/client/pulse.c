/* One thread sends a worker's heartbeats and waits for none of their answers: each comes back on a
 * subject that spells the step id. */
#include <stdio.h>
#include <stdlib.h>

#include "proto/answer.h"
#include "proto/bounds.h"
#include "proto/buffer.h"
#include "proto/client/link.h"
#include "proto/client/message.h"
#include "proto/client/worker.h"
#include "proto/json.h"
#include "proto/subjects.h"
#include "proto/times.h"

/* However much silence the engine allows, a handler learns within a second of a cancel. */
enum { BEATS_PER_SILENCE = 4, SILENCE_MS_MAX = 1000 * BEATS_PER_SILENCE };

/* A step id is opaque, so it goes into a subject as two letters from 'a' to 'p' for each byte. */
static void add_token(struct sc_buffer *subject, const char *id)
{
    for (const unsigned char *at = (const unsigned char *)id; *at; at++) {
        char letters[] = {(char)('a' + (*at >> 4)), (char)('a' + (*at & 15))};
        sc_buffer_add(subject, (struct sc_span){letters, sizeof letters});
    }
}

static void read_token(const char *token, char id[static SC_ID_BYTES_MAX + 1])
{
    size_t length = 0;
    for (; token[0] && token[1] && length < SC_ID_BYTES_MAX; token += 2)
        id[length++] = (char)((token[0] - 'a') * 16 + (token[1] - 'a'));
    id[length] = '\0';
}

static void receive_answer(natsConnection *nats, natsSubscription *subscription, natsMsg *answer,
                           void *context)
{
    (void)nats, (void)subscription;
    struct sc_worker *worker = context;
    struct sc_span body = sc_message_body(answer);
    struct sc_error error;
    if (sc_answer_check(&body, &error) && sc_says_unwanted(body)) {
        char id[SC_ID_BYTES_MAX + 1];
        read_token(strrchr(natsMsg_GetSubject(answer), '.') + 1, id);
        pthread_mutex_lock(&worker->lock);
        struct sc_step *step = sc_index_find(&worker->steps, id);
        if (step && step->place == &worker->held)
            sc_worker_give_back(worker, step);
        else if (step)
            step->unwanted = true;
        pthread_mutex_unlock(&worker->lock);
    }
    sc_message_free(answer);
}

static void send_heartbeat(struct sc_worker *worker, const struct sc_step *step)
{
    SC_BUFFER(reply);
    sc_buffer_printf(&reply, "%s.", worker->pulse.inbox.text);
    add_token(&reply, step->entry.id);
    SC_BUFFER(body);
    sc_write_lookup(&body, "step_id", step->entry.id);
    if (!reply.failed && !body.failed)
        sc_client_send(worker->client, sc_message_new(SC_SUBJECT_HEARTBEAT, reply.text,
                                                      sc_buffer_span(&body), NULL));
}

/* A step that is nearly due beats now, so that many steps cost a few passes and not one each. */
static void beat(struct sc_worker *worker, struct sc_steps *steps)
{
    int64_t now_ns = sc_monotonic_ns();
    bool audible = sc_link_is_up(worker->client->nats);
    for (struct sc_step *step = TAILQ_FIRST(&steps->list); step; step = TAILQ_NEXT(step, link)) {
        if (step->beat_due_ns - now_ns <= step->beat_every_ns / 4) {
            if (audible && !step->is_foreign)
                send_heartbeat(worker, step);
            step->beat_due_ns = now_ns + step->beat_every_ns;
            step->lengthy = steps == &worker->running;
        }
        worker->pulse.due_ns = sc_least(worker->pulse.due_ns, step->beat_due_ns);
    }
}

static void *keep_beating(void *context)
{
    struct sc_worker *worker = context;
    struct sc_pulse *pulse = &worker->pulse;
    pthread_mutex_lock(&worker->lock);
    while (pulse->beating) {
        if (sc_monotonic_ns() >= pulse->due_ns) {
            pulse->due_ns = SC_FOR_EVER;
            beat(worker, &worker->running);
            beat(worker, &worker->held);
        }
        sc_wait_until(&pulse->changed, &worker->lock, pulse->due_ns);
    }
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

void sc_pulse_follow(struct sc_step *step, natsMsg *delivery)
{
    int64_t silence_ms =
        sc_header_number(delivery, SC_HEADER_HEARTBEAT_MS, SILENCE_MS_MAX, SILENCE_MS_MAX);
    step->beat_every_ns = silence_ms * SC_MILLISECOND / BEATS_PER_SILENCE;
    int64_t due_ns = sc_monotonic_ns() + step->beat_every_ns;
    step->beat_due_ns = step->beat_due_ns ? sc_least(step->beat_due_ns, due_ns) : due_ns;
    struct sc_pulse *pulse = &step->worker->pulse;
    if (due_ns < pulse->due_ns) {
        pulse->due_ns = due_ns;
        pthread_cond_signal(&pulse->changed);
    }
}

bool sc_pulse_start(struct sc_worker *worker)
{
    struct sc_pulse *pulse = &worker->pulse;
    *pulse = (struct sc_pulse){.changed = PTHREAD_COND_INITIALIZER, .due_ns = SC_FOR_EVER};
    pulse->inbox = sc_inbox_new(&worker->client->inbox_prefix);
    char answers[SC_SUBJECT_BYTES_MAX + 1];
    snprintf(answers, sizeof answers, "%s.*", pulse->inbox.text);
    if (!sc_listener_open(&pulse->answers, worker->client, answers, NULL, receive_answer, worker))
        return false;
    pthread_mutex_lock(&worker->lock);
    bool started = pthread_create(&pulse->thread, NULL, keep_beating, worker) == 0;
    pulse->beating = started;
    pthread_mutex_unlock(&worker->lock);
    return started;
}

void sc_pulse_stop(struct sc_worker *worker)
{
    struct sc_pulse *pulse = &worker->pulse;
    if (pulse->beating) {
        pthread_mutex_lock(&worker->lock);
        pulse->beating = false;
        pthread_cond_signal(&pulse->changed);
        pthread_mutex_unlock(&worker->lock);
        pthread_join(pulse->thread, NULL);
    }
    sc_listener_close(&pulse->answers, worker->client);
}
