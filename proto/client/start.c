/* What a caller sends to a run: its start, and signals. */
#include "proto/client/start.h"

#include <stdio.h>
#include <stdlib.h>

#include "proto/json.h"
#include "proto/names.h"
#include "proto/subjects.h"

/* Unchecked, a payload could close the object and add members of its own. */
static bool add_payload(struct sc_buffer *body, const char *name, const char *json,
                        struct sc_error *error)
{
    struct sc_span payload = sc_span_of(json);
    if (!json)
        return true;
    if (!sc_payload_validate(&payload, error))
        return sc_fail_within(error, "%s", name);
    sc_buffer_printf(body, ",\"%s\":", name);
    sc_buffer_add(body, payload);
    return true;
}

static bool check_text(const char *name, const char *text, sc_text_check *check,
                       struct sc_error *error)
{
    const char *fault = text ? check(text) : NULL;
    return !fault || sc_fail(error, SC_CODE_INVALID, "%s: %s", name, fault);
}

static bool close_body(struct sc_buffer *body, struct sc_error *error)
{
    sc_buffer_add_text(body, "}");
    return !body->failed || sc_fail(error, SC_CODE_UNAVAILABLE, "out of memory");
}

static bool write_start(struct sc_buffer *body, const struct sc_start *start,
                        struct sc_error *error)
{
    if (!check_text("type", start->type ? start->type : "", sc_name_fault, error) ||
        !check_text("instance_id", start->instance_id ? start->instance_id : "", sc_id_fault,
                    error) ||
        !check_text("correlation_id", start->correlation_id, sc_id_fault, error) ||
        !check_text("traceparent", start->traceparent, sc_id_fault, error) ||
        !check_text("owner", start->owner, sc_name_fault, error))
        return false;
    sc_buffer_printf(body, "{\"type\":\"%s\",\"instance_id\":", start->type);
    sc_buffer_add_string(body, start->instance_id);
    if (start->correlation_id) {
        sc_buffer_add_text(body, ",\"correlation_id\":");
        sc_buffer_add_string(body, start->correlation_id);
    }
    if (start->priority != 0)
        sc_buffer_printf(body, ",\"priority\":%d", start->priority);
    return add_payload(body, "request", start->request, error) &&
           add_payload(body, "labels", start->labels, error) && close_body(body, error);
}

bool sc_start_message_write(struct sc_start_message *message, const struct sc_start *start,
                            struct sc_error *error)
{
    if (!write_start(&message->body, start, error))
        return false;
    snprintf(message->owner, sizeof message->owner, "%s", start->owner ? start->owner : "");
    snprintf(message->traceparent, sizeof message->traceparent, "%s",
             start->traceparent ? start->traceparent : "");
    const char *const headers[] = {SC_HEADER_OWNER, start->owner ? message->owner : NULL,
                                   SC_HEADER_TRACEPARENT,
                                   start->traceparent ? message->traceparent : NULL, NULL};
    memcpy(message->headers, headers, sizeof headers);
    message->question =
        (struct sc_question){SC_SUBJECT_START, sc_buffer_span(&message->body), message->headers};
    return true;
}

void sc_start_message_release(struct sc_start_message *message)
{
    sc_buffer_release(&message->body);
}

enum sc_status sc_start(struct sc_client *client, const struct sc_start *start, int64_t timeout_ms,
                        bool *duplicate)
{
    struct sc_start_message message __attribute__((cleanup(sc_start_message_release))) = {0};
    struct sc_error error;
    if (!sc_start_message_write(&message, start, &error))
        return sc_status_of(&error);
    char *answer = NULL;
    enum sc_status status =
        sc_client_insist(client, &message.question, sc_deadline_after(timeout_ms), &answer);
    if (status == SC_OK && duplicate)
        *duplicate = sc_member_is_true(sc_span_of(answer), "duplicate");
    free(answer);
    return status;
}

static bool write_signal(struct sc_buffer *body, const char *instance_id, const char *name,
                         const char *value, struct sc_error *error)
{
    if (!check_text("instance_id", instance_id ? instance_id : "", sc_id_fault, error) ||
        !check_text("name", name ? name : "", sc_name_fault, error))
        return false;
    sc_buffer_printf(body, "{\"name\":\"%s\",\"instance_id\":", name);
    sc_buffer_add_string(body, instance_id);
    return add_payload(body, "value", value, error) && close_body(body, error);
}

enum sc_status sc_signal(struct sc_client *client, const char *instance_id, const char *name,
                         const char *value, int64_t timeout_ms)
{
    SC_BUFFER(body);
    struct sc_error error;
    if (!write_signal(&body, instance_id, name, value, &error))
        return sc_status_of(&error);
    struct sc_question question = {SC_SUBJECT_INSTANCES_SIGNAL, sc_buffer_span(&body), NULL};
    char *answer = NULL;
    enum sc_status status =
        sc_client_insist(client, &question, sc_deadline_after(timeout_ms), &answer);
    free(answer);
    return status;
}
