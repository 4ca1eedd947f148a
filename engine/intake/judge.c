/* Judges each start and each answer by event once, whichever of its two arrivals comes. */
#include "engine/intake/intake.h"

#include "engine/intake/ledger.h"
#include "engine/runtime/log.h"
#include "engine/store/refusals.h"
#include "proto/client/message.h"
#include "proto/subjects.h"

/* Whoever asked is told. A plain publisher is not, so a person should hear of it. */
static void log_refusal(const struct request *request)
{
    log_warning("engine", "refused a message on %s: %s (engine-ctl refused lists them all)",
                natsMsg_GetSubject(request->message), request->error.message);
}

static enum verdict judge(struct engine *engine, struct request *request, bool is_copy)
{
    const char *subject = natsMsg_GetSubject(request->message);
    enum verdict verdict = strcmp(subject, SC_SUBJECT_START) == 0
                               ? judge_start(engine, request, is_copy)
                               : judge_step_event(engine, request, is_copy);
    if (verdict != VERDICT_REFUSED)
        return verdict;
    store_refusal(request->db, subject, sc_message_body(request->message), &request->error,
                  engine->runner->decision.now.wall_ns);
    if (is_copy || !natsMsg_GetReply(request->message))
        log_refusal(request);
    return verdict;
}

bool take_caught_message(void *context, struct request *request)
{
    struct engine *engine = context;
    enum verdict verdict = judge(engine, request, false);
    ledger_await_copy(engine->ledger, request->message, verdict != VERDICT_TAKEN,
                      engine->clock.read_at_ns);
    return verdict != VERDICT_REFUSED;
}

void take_missed(void *context, struct db *db)
{
    struct engine *engine = context;
    for (const GList *link = engine->host->missed.head; link; link = link->next) {
        struct request request;
        request_open(&request, link->data, db, 0);
        /* Whoever asked was refused, so its copy must not take effect either. */
        if (natsMsg_GetReply(request.message))
            ledger_await_copy(engine->ledger, request.message, true, engine->clock.read_at_ns);
        else
            take_caught_message(engine, &request);
        request_close(&request);
    }
}

void take_copy(struct engine *engine, natsMsg *copy)
{
    if (ledger_strike(engine->ledger, copy))
        return;
    struct request request;
    request_open(&request, copy, engine->runner->db, 0);
    judge(engine, &request, true);
    request_close(&request);
}
