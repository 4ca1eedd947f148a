#include "tools/dashboard/site.h"

#include "proto/answer.h"
#include "proto/subjects.h"
#include "tools/common/ask.h"

enum { ANSWER_TIMEOUT_MS = 5000 };

static void explain(natsStatus status, const char *subject, struct sc_error *error)
{
    if (status == NATS_MAX_PAYLOAD)
        sc_error_set(error, SC_CODE_TOO_LARGE, "the request is past the broker's max_payload");
    else if (status == NATS_NO_RESPONDERS)
        sc_error_set(error, SC_CODE_UNAVAILABLE, "nothing answers on %s; its role is not running",
                     subject);
    else if (status == NATS_TIMEOUT)
        sc_error_set(error, SC_CODE_UNAVAILABLE, "no answer came on %s in time", subject);
    else
        sc_error_set(error, SC_CODE_UNAVAILABLE, "the NATS server is away");
}

struct sc_span site_ask(struct site *site, const char *subject, struct sc_span body,
                        struct sc_arena *arena, struct sc_error *error)
{
    struct sc_span answer;
    natsStatus status = ask_once(connection_nats(site->connection), &site->inbox_prefix,
                                 (struct sc_question){subject, body, NULL}, ANSWER_TIMEOUT_MS,
                                 arena, &answer, error);
    if (status != NATS_OK && status != NATS_NOT_PERMITTED)
        explain(status, subject, error);
    return status == NATS_OK && sc_answer_check(&answer, error) ? answer : SC_NO_SPAN;
}

/* It needs no secret, so it tells nothing of what is stored. */
bool serve_health(struct site *site, struct exchange *exchange, struct sc_error *error)
{
    SC_ARENA(arena);
    if (!site_ask(site, SC_SUBJECT_STATUS, SC_LITERAL("{}"), &arena, error).text)
        return false;
    http_respond(exchange, 200, "application/json", SC_LITERAL("{\"success\":true}"));
    return true;
}
