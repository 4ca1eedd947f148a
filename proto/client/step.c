/* A step as its handler sees it, and the handler's verdict on the wire. */
#include <stdlib.h>

#include "proto/bounds.h"
#include "proto/buffer.h"
#include "proto/client/message.h"
#include "proto/client/worker.h"
#include "proto/json.h"
#include "proto/subjects.h"
#include "proto/utf8.h"

enum { CHECK_TIMEOUT_MS = 2000 };

const char *sc_step_input(const struct sc_step *step)
{
    struct sc_span body = sc_message_body(step->command);
    return body.length > 0 ? body.text : "null";
}

const char *sc_step_id(const struct sc_step *step)
{
    return step->entry.id;
}

const char *sc_step_instance_id(const struct sc_step *step)
{
    return step->instance_id;
}

int sc_step_attempt(const struct sc_step *step)
{
    return step->attempt;
}

/* The first call has libnats parse the headers in place, which most handlers never pay for. */
const char *sc_step_header(const struct sc_step *step, const char *name)
{
    pthread_mutex_lock(&step->worker->lock);
    const char *value = sc_message_header(step->command, name);
    pthread_mutex_unlock(&step->worker->lock);
    return value;
}

void sc_step_log(struct sc_step *step, const char *level, const char *message)
{
    sc_log_add(&step->log, level ? level : "info", message ? message : "");
}

bool sc_step_wanted(const struct sc_step *step)
{
    return !step->unwanted && !step->worker->stopping;
}

enum sc_status sc_step_check(struct sc_step *step, bool *done)
{
    *done = false;
    if (step->is_foreign)
        return SC_OK;
    SC_BUFFER(body);
    sc_write_lookup(&body, "step_id", step->entry.id);
    struct sc_question question = {SC_SUBJECT_GET_RESULT, sc_buffer_span(&body), NULL};
    char *text = NULL;
    enum sc_status status =
        sc_client_ask(step->worker->client, &question, sc_deadline_after(CHECK_TIMEOUT_MS), &text);
    if (status != SC_OK)
        return status;
    struct sc_span answer = sc_span_of(text);
    *done = sc_member_is_true(answer, "found");
    if (*done || sc_says_unwanted(answer))
        step->unwanted = true;
    free(text);
    return SC_OK;
}

/* ---- Giving a verdict ---- */

void sc_verdict_clear(struct sc_verdict *verdict)
{
    free(verdict->result);
    free(verdict->message);
    *verdict = (struct sc_verdict){0};
}

/* One line of UTF-8 that fits a header: a space for each run of spaces and control characters, and
 * none at the ends. NULL if nothing is left. */
static char *header_text(const char *message)
{
    struct sc_buffer line = {0};
    bool gap = false;
    for (struct sc_span rest = sc_span_of(message); rest.length > 0;) {
        uint32_t code_point = '?';
        size_t length = sc_utf8_decode(rest, &code_point);
        struct sc_span character = length ? (struct sc_span){rest.text, length} : SC_LITERAL("?");
        rest = (struct sc_span){rest.text + character.length, rest.length - character.length};
        if (code_point == ' ' || sc_is_control(code_point)) {
            gap = line.length > 0;
            continue;
        }
        if (line.length + gap + character.length > SC_MESSAGE_BYTES_MAX)
            break;
        sc_buffer_add_text(&line, gap ? " " : "");
        sc_buffer_add(&line, character);
        gap = false;
    }
    return line.text;
}

static void give(struct sc_step *step, enum sc_outcome outcome, const char *result,
                 const char *message)
{
    struct sc_verdict verdict = {.outcome = outcome,
                                 .message = header_text(message),
                                 .given = true,
                                 .may_have_acted = step->verdict.may_have_acted};
    if (result && *result) {
        struct sc_span payload = sc_span_of(result);
        struct sc_error error;
        verdict.unusable = !sc_payload_validate(&payload, &error);
        verdict.result = strdup(result);
        if (!verdict.result)
            verdict.outcome = SC_OUTCOME_BUSY;
    }
    sc_verdict_clear(&step->verdict);
    step->verdict = verdict;
}

void sc_step_complete(struct sc_step *step, const char *result)
{
    give(step, SC_OUTCOME_COMPLETED, result, NULL);
}

void sc_step_warn(struct sc_step *step, const char *result, const char *message)
{
    give(step, SC_OUTCOME_COMPLETED_WITH_WARNINGS, result, message);
}

void sc_step_fail(struct sc_step *step, const char *message)
{
    give(step, SC_OUTCOME_FAILED, NULL, message);
}

void sc_step_fail_for_good(struct sc_step *step, const char *message)
{
    sc_step_fail(step, message);
    step->verdict.never_retry = true;
}

void sc_step_busy(struct sc_step *step)
{
    give(step, SC_OUTCOME_BUSY, NULL, NULL);
}

void sc_step_may_have_acted(struct sc_step *step)
{
    step->verdict.may_have_acted = true;
}

/* ---- Sending it ---- */

/* The headers that a reply and an event both have. */
#define SIGNATURE(client, verdict)                                                                 \
    SC_HEADER_WORKER, (client)->name, SC_HEADER_EFFECT,                                            \
        (verdict)->may_have_acted ? SC_EFFECT_POSSIBLE : NULL

static natsStatus send_reply(struct sc_client *client, const char *reply,
                             const struct sc_verdict *verdict)
{
    bool plain = verdict->outcome == SC_OUTCOME_COMPLETED;
    const char *const headers[] = {
        SC_HEADER_OUTCOME,
        plain ? NULL : sc_word(&sc_outcomes, (int)verdict->outcome),
        SC_HEADER_MESSAGE,
        verdict->message,
        SC_HEADER_RETRY,
        verdict->never_retry ? SC_RETRY_NEVER : NULL,
        SIGNATURE(client, verdict),
        NULL,
    };
    struct sc_span body = sc_span_of(verdict->result);
    if (body.length > (size_t)natsConnection_GetMaxPayload(client->nats))
        return NATS_MAX_PAYLOAD;
    return sc_client_send(client, sc_message_new(reply, NULL, body, headers));
}

/* Only the engine can give the reason `payload_too_large`, and only for a result that reaches it.
 * So one that the broker will not carry is replaced by a number that is just past the limit. */
static natsStatus send_stand_in(struct sc_client *client, const char *reply)
{
    struct sc_verdict stand_in = {.result = calloc(SC_PAYLOAD_BYTES_MAX + 2, 1)};
    if (!stand_in.result)
        return NATS_NO_MEMORY;
    memset(stand_in.result, '9', SC_PAYLOAD_BYTES_MAX + 1);
    natsStatus status = send_reply(client, reply, &stand_in);
    sc_verdict_clear(&stand_in);
    return status;
}

void sc_verdict_reply(struct sc_client *client, const char *reply, const struct sc_verdict *verdict)
{
    static char too_large[] = "the step's answer is past the broker's max_payload";
    static const struct sc_verdict failure = {
        .outcome = SC_OUTCOME_FAILED, .message = too_large, .never_retry = true};
    if (send_reply(client, reply, verdict) == NATS_MAX_PAYLOAD &&
        send_stand_in(client, reply) == NATS_MAX_PAYLOAD)
        send_reply(client, reply, &failure);
}

void sc_step_announce(const struct sc_step *step)
{
    if (step->is_foreign)
        return;
    /* An unusable result cannot be part of an event, so there the log goes ahead alone. */
    static const struct sc_verdict to_follow = {.outcome = SC_OUTCOME_ACCEPTED};
    const struct sc_verdict *verdict = step->verdict.unusable ? &to_follow : &step->verdict;
    SC_BUFFER(event);
    sc_buffer_printf(&event, "{\"outcome\":\"%s\",\"attempt\":%d,\"step_id\":",
                     sc_word(&sc_outcomes, (int)verdict->outcome), step->attempt);
    sc_buffer_add_string(&event, step->entry.id);
    if (verdict->result)
        sc_buffer_printf(&event, ",\"result\":%s", verdict->result);
    if (verdict->message) {
        sc_buffer_add_text(&event, ",\"message\":");
        sc_buffer_add_string(&event, verdict->message);
    }
    sc_log_write(&step->log, &event);
    sc_buffer_add_text(&event, verdict->never_retry ? ",\"retry\":\"" SC_RETRY_NEVER "\"}" : "}");
    struct sc_client *client = step->worker->client;
    const char *const headers[] = {SIGNATURE(client, verdict), NULL};
    if (!event.failed)
        sc_client_send(client, sc_message_new(SC_SUBJECT_STEP_COMPLETED, NULL,
                                              sc_buffer_span(&event), headers));
}
