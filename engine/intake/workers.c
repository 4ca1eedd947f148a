/* What workers say: replies, answers by event, heartbeats and the idempotency check. */
#include "engine/intake/intake.h"

#include "engine/runtime/page.h"
#include "proto/client/message.h"
#include "proto/subjects.h"

static const enum answer_kind kind_of_outcome[] = {
    [SC_OUTCOME_COMPLETED] = ANSWER_COMPLETED, [SC_OUTCOME_COMPLETED_WITH_WARNINGS] = ANSWER_WARNED,
    [SC_OUTCOME_FAILED] = ANSWER_FAILED,       [SC_OUTCOME_ACCEPTED] = ANSWER_ACCEPTED,
    [SC_OUTCOME_BUSY] = ANSWER_BUSY,
};

static struct task *task_in(const struct run *run, const struct step_id *id)
{
    return run && strcmp(run->nonce, id->nonce) == 0 ? run_find_task(run, id->key) : NULL;
}

/* False if the id names no task that has had its turn. *task is NULL unless its run is active. */
static bool look_up(struct runner *runner, struct sc_span id_text, struct sc_arena *arena,
                    struct step_id *id, struct task **task, struct stored_outcome *outcome)
{
    *task = NULL;
    if (!step_id_parse(id_text, id))
        return false;
    const struct run *run = runner_held_run(runner, id->run);
    if (!run)
        return store_find_outcome(runner->db, id, arena, outcome);
    *task = task_in(run, id);
    if (*task)
        *outcome = (struct stored_outcome){(*task)->state, (*task)->succeeded_late, (*task)->result,
                                           (*task)->worker};
    return *task != NULL;
}

/* ---- Answers ---- */

static void give_to_stored_task(struct runner *runner, const struct step_id *id,
                                const struct stored_outcome *outcome, const struct answer *answer)
{
    /* Only a first late success changes a task, and so is worth loading its run. */
    bool has_failed = outcome->state == TASK_FAILED || outcome->state == TASK_PENDING;
    if (answer_is_success(answer) && has_failed && !outcome->succeeded_late) {
        struct task *task = task_in(runner_any_run(runner, id->run), id);
        if (task)
            run_on_answer(task, answer, &runner->decision);
    } else if (answer_is_news(answer, outcome->worker)) {
        decide_note(&runner->decision, id->run, id->key, SC_EVENT_LATE_ANSWER,
                    answer_describe(answer))
            ->worker = g_strdup(answer->worker);
    }
}

static enum verdict give_answer(struct engine *engine, struct sc_span id_text,
                                const struct answer *answer, bool is_copy, struct sc_error *error)
{
    struct runner *runner = engine->runner;
    SC_ARENA(arena);
    struct step_id id;
    struct task *task;
    struct stored_outcome outcome;
    if (!look_up(runner, id_text, &arena, &id, &task, &outcome)) {
        sc_error_set(error, SC_CODE_NOT_FOUND, "step_id: no command was sent with the id \"%.*s\"",
                     SC_SPAN_ARGS(id_text));
        return VERDICT_REFUSED;
    }
    if (task_is_open(task) && !task_awaits_worker(task)) {
        sc_error_set(
            error, SC_CODE_INVALID,
            "step_id: that step has sent no command of its own; an operator can resolve it");
        return VERDICT_REFUSED;
    }
    /* After a crash, the copy of the very answer that completed it. */
    if (is_copy && (outcome.state == TASK_COMPLETED || outcome.state == TASK_WARNED))
        return VERDICT_TAKEN;
    if (task && task_counts_answer(task, answer))
        roster_hear(engine->roster, task, answer, runner->decision.now.wall_ns);
    bool taken = task && run_on_answer(task, answer, &runner->decision);
    if (!task)
        give_to_stored_task(runner, &id, &outcome, answer);
    runner_settle(runner);
    return taken ? VERDICT_TAKEN : VERDICT_IGNORED;
}

/* `fault` holds the answer's message. */
static void make_unusable(struct answer *answer, const struct sc_error *fault)
{
    answer->kind = ANSWER_UNUSABLE;
    answer->reason =
        fault->code == SC_CODE_TOO_LARGE ? SC_REASON_PAYLOAD_TOO_LARGE : SC_REASON_INVALID_ANSWER;
    answer->message = fault->message;
}

/* What a reply and an event both say in headers. An answer is not refused for the name on it. */
static struct answer answer_signed(natsMsg *message, struct sc_arena *arena)
{
    const char *name = sc_foreign_header(message, SC_HEADER_WORKER, arena);
    return (struct answer){
        .worker = name && !sc_id_fault(name) ? name : NULL,
        .may_have_acted = sc_foreign_header(message, SC_HEADER_EFFECT, arena) != NULL,
    };
}

static bool read_reply(natsMsg *reply, struct sc_arena *arena, struct answer *answer,
                       struct sc_error *fault)
{
    const char *service_error = sc_foreign_header(reply, SC_HEADER_SERVICE_ERROR, arena);
    const char *word = sc_foreign_header(reply, SC_HEADER_OUTCOME, arena);
    int outcome = word ? sc_word_value(&sc_outcomes, word) : SC_OUTCOME_COMPLETED;
    if (service_error)
        outcome = SC_OUTCOME_FAILED;
    if (outcome < 0)
        return sc_fail(fault, SC_CODE_INVALID, "the reply's %s is \"%.80s\", and must be %s",
                       SC_HEADER_OUTCOME, word, sc_word_list(&sc_outcomes).text);

    const char *message = sc_foreign_header(reply, SC_HEADER_MESSAGE, arena);
    answer->kind = kind_of_outcome[outcome];
    answer->message = message && *message ? message : service_error;
    answer->never_retry =
        g_strcmp0(sc_foreign_header(reply, SC_HEADER_RETRY, arena), SC_RETRY_NEVER) == 0;
    if (!answer_is_success(answer) || sc_message_body(reply).length == 0)
        return true;
    answer->result = sc_message_body(reply);
    return sc_payload_validate(&answer->result, fault) || sc_fail_within(fault, "the reply's body");
}

void take_reply(void *context, natsMsg *reply)
{
    struct engine *engine = context;
    const char *id_text = natsMsg_GetSubject(reply) + strlen(engine->inbox) + 1;
    struct sc_span id = {id_text, strcspn(id_text, ".")};
    struct sc_error fault, unknown_step;
    SC_ARENA(arena);
    struct answer answer = answer_signed(reply, &arena);
    answer.attempt = (int)g_ascii_strtoll(id.text + id.length + 1, NULL, 10);
    if (sc_is_no_responders(reply))
        answer.kind = ANSWER_NO_RESPONDER;
    else if (!read_reply(reply, &arena, &answer, &fault))
        make_unusable(&answer, &fault);
    give_answer(engine, id, &answer, false, &unknown_step);
}

static struct sc_span read_log(struct sc_reader *parent)
{
    struct sc_span log = sc_read_value(parent, "log", SC_OPTIONAL, SC_JSON_ARRAY);
    if (!log.text)
        return log;
    struct sc_json_walk walk = sc_json_walk(log);
    for (size_t i = 0; sc_reader_ok(parent) && sc_json_next(&walk); i++) {
        struct sc_reader entry;
        sc_reader_enter(&entry, parent, walk.value, "log[%zu]", i);
        sc_read_value(&entry, "level", SC_REQUIRED, SC_JSON_STRING);
        sc_read_value(&entry, "message", SC_REQUIRED, SC_JSON_STRING);
        sc_read_payload(&entry, "context");
        sc_reader_finish(&entry);
    }
    return log;
}

static const char *retry_fault(const char *text)
{
    return strcmp(text, SC_RETRY_NEVER) == 0 ? NULL
                                             : "must be \"" SC_RETRY_NEVER "\" if it is given";
}

/* An answer is not refused for a NUL in its message, which then stays as it was written. */
static const char *read_message(struct sc_reader *reader)
{
    struct sc_span message = sc_read_value(reader, "message", SC_OPTIONAL, SC_JSON_STRING);
    const char *text = sc_json_text(message, reader->arena);
    return text || !message.text ? text : sc_arena_copy(reader->arena, message);
}

static const char *read_event(struct sc_reader *reader, struct answer *answer)
{
    const char *step_id = sc_read_text(reader, "step_id", SC_REQUIRED, sc_id_fault);
    answer->kind = kind_of_outcome[sc_read_word(reader, "outcome", SC_REQUIRED, &sc_outcomes, 0)];
    answer->result = sc_read_any(reader, "result");
    answer->message = read_message(reader);
    answer->attempt = (int)sc_read_integer(reader, "attempt", 1, INT32_MAX, 0);
    answer->never_retry = sc_read_text(reader, "retry", SC_OPTIONAL, retry_fault) != NULL;
    answer->log = read_log(reader);
    if (sc_reader_finish(reader) && answer->kind == ANSWER_FAILED && answer->attempt == 0)
        sc_reader_refuse(reader, "attempt", SC_CODE_INVALID,
                         "is required with the outcome failed: it is the command's %s",
                         SC_HEADER_ATTEMPT);
    return sc_reader_ok(reader) ? step_id : NULL;
}

enum verdict judge_step_event(struct engine *engine, struct request *request, bool is_copy)
{
    struct answer answer = answer_signed(request->message, &request->arena);
    const char *step_id = read_event(&request->reader, &answer);
    if (!step_id)
        return VERDICT_REFUSED;
    struct sc_error fault;
    if (!answer_is_success(&answer) || !answer.result.text ||
        sc_payload_validate(&answer.result, &fault))
        return give_answer(engine, sc_span_of(step_id), &answer, is_copy, &request->error);

    /* The worker has finished, and may not be listening: the step must not wait for its deadline.
     */
    sc_error_prefix(&fault, "result");
    make_unusable(&answer, &fault);
    give_answer(engine, sc_span_of(step_id), &answer, is_copy, &request->error);
    request->error = fault;
    return VERDICT_REFUSED;
}

/* ---- Questions ---- */

/* An id that names nothing is no error: it is not wanted, and has no result. */
static bool answer_wanted(struct runner *runner, struct request *request, struct task **task,
                          struct stored_outcome *outcome)
{
    const char *id_text = sc_read_text(&request->reader, "step_id", SC_REQUIRED, sc_id_fault);
    if (!sc_reader_finish(&request->reader))
        return false;
    struct step_id id;
    if (!look_up(runner, sc_span_of(id_text), &request->arena, &id, task, outcome))
        outcome->state = TASK_PENDING;
    cJSON_AddBoolToObject(request->answer, "wanted", task_awaits_worker(*task));
    return true;
}

bool take_heartbeat(void *context, struct request *request)
{
    struct runner *runner = ((struct engine *)context)->runner;
    struct task *task;
    struct stored_outcome outcome;
    if (!answer_wanted(runner, request, &task, &outcome))
        return false;
    if (task_awaits_worker(task))
        task_on_heartbeat(task, &runner->decision);
    runner_settle(runner);
    return true;
}

bool take_result_check(void *context, struct request *request)
{
    struct task *task;
    struct stored_outcome outcome;
    if (!answer_wanted(((struct engine *)context)->runner, request, &task, &outcome))
        return false;
    bool warned = outcome.state == TASK_WARNED, found = warned || outcome.state == TASK_COMPLETED;
    cJSON_AddBoolToObject(request->answer, "found", found);
    if (!found)
        return true;
    sc_add_text(
        request->answer, "outcome",
        sc_word(&sc_outcomes, warned ? SC_OUTCOME_COMPLETED_WITH_WARNINGS : SC_OUTCOME_COMPLETED));
    size_t room = request_room(request);
    add_payload_within(request->answer, "result", outcome.result, &room);
    return true;
}
