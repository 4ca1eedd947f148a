#include "engine/runtime/request.h"

#include <assert.h>

#include "proto/client/message.h"
#include "proto/subjects.h"

static const char *const http_statuses[] = {
    [SC_CODE_INVALID] = "400",   [SC_CODE_NOT_FOUND] = "404",   [SC_CODE_CONFLICT] = "409",
    [SC_CODE_TOO_LARGE] = "413", [SC_CODE_UNAVAILABLE] = "503",
};

void request_open(struct request *request, natsMsg *message, struct db *db, size_t answer_bytes_max)
{
    request->message = message;
    request->db = db;
    request->arena = (struct sc_arena){0};
    request->answer = sc_answer_new();
    request->answer_bytes_max = answer_bytes_max;
    sc_reader_open(&request->reader, sc_message_body(message), &request->arena, &request->error);
}

void request_close(struct request *request)
{
    cJSON_Delete(request->answer);
    sc_arena_release(&request->arena);
}

size_t request_room(const struct request *request)
{
    g_autofree char *text = cJSON_PrintUnformatted(request->answer);
    return request->answer_bytes_max - MIN(strlen(text), request->answer_bytes_max);
}

static natsMsg *refusal(const char *subject, const struct sc_error *error)
{
    assert(error->code != SC_CODE_NONE);
    g_autofree char *text = sc_json_finish(sc_refusal_new(error));
    const char *headers[] = {SC_HEADER_SERVICE_ERROR, error->message, SC_HEADER_SERVICE_ERROR_CODE,
                             http_statuses[error->code], NULL};
    return sc_message_new(subject, NULL, sc_span_of(text), headers);
}

natsMsg *request_reply(struct request *request, bool accepted)
{
    const char *subject = sc_reply_subject(request->message);
    if (!subject)
        return NULL;
    if (!accepted)
        return refusal(subject, &request->error);
    g_autofree char *text = cJSON_PrintUnformatted(request->answer);
    struct sc_span body = sc_span_of(text);
    if (body.length <= request->answer_bytes_max)
        return sc_message_new(subject, NULL, body, NULL);
    sc_error_set(&request->error, SC_CODE_TOO_LARGE,
                 "the answer has %zu bytes, and the broker's max_payload is %zu; ask for less",
                 body.length, request->answer_bytes_max);
    return refusal(subject, &request->error);
}
