/* The verbs that change a run's course. */
#include "proto/answer.h"
#include "proto/bounds.h"
#include "proto/subjects.h"
#include "tools/common/guess.h"
#include "tools/ctl/cells.h"
#include "tools/ctl/output.h"
#include "tools/ctl/runs/bulk.h"
#include "tools/ctl/runs/one_run.h"
#include "tools/ctl/verbs.h"
#include "tools/ctl/watch.h"

static bool conclude(struct ctl *ctl, struct sc_span answer, end_test *is_wanted,
                     struct sc_error *error)
{
    const char *id = ctl_operand(ctl, 0);
    if (wants_to_wait(ctl))
        return await_end(ctl, id, is_wanted, error);
    return say_outcome(ctl, answer, "%s is now %s", id, text_in(answer, "/status", &ctl->arena));
}

/* Sent once: a repeat would be refused for the first one's success, or resume a run twice. */
static struct sc_span order_once(struct ctl *ctl, const char *subject, cJSON *body,
                                 struct sc_error *error)
{
    struct sc_span answer = session_ask_once(ctl->session, subject, body, &ctl->arena, error);
    if (!answer.text && ctl->session->met_silence)
        sc_error_set(error, error->code,
                     "%s. It may have taken effect: see `engine-ctl history %s`", error->message,
                     shell_word(ctl_operand(ctl, 0), &ctl->arena));
    return answer;
}

static bool operate(struct ctl *ctl, const struct operation *operation, end_test *is_wanted,
                    struct sc_error *error)
{
    const char *id = ctl_operand(ctl, 0);
    if (!id && !has_filter(ctl))
        return misuse(ctl, error, "%s needs RUN, or a filter such as --type", ctl->verb->name);
    if (!id && wants_to_wait(ctl))
        return misuse(ctl, error,
                      "only one RUN can be waited for; `engine-ctl watch` follows many");
    if (!id)
        return operate_on_many(ctl, operation, error);
    if (has_filter(ctl) || ctl_flag(ctl, "dry-run"))
        return misuse(ctl, error,
                      "filters and --dry-run take the place of RUN; for a workflow's "
                      "runs, give --type TYPE");
    struct sc_span answer =
        order_once(ctl, operation->subject, body_with("instance_id", id), error);
    return answer.text && conclude(ctl, answer, is_wanted, error);
}

static bool is_cancelled(enum sc_run_status status)
{
    return status == SC_RUN_CANCELLED;
}

/* The queued go first: each run that ends would let one of them begin. */
static bool cancel(struct ctl *ctl, struct sc_error *error)
{
    const struct operation operation = {SC_SUBJECT_INSTANCES_CANCEL, "cancelled",
                                        LINES("queued", "in_progress", "compensating", "failed")};
    return operate(ctl, &operation, is_cancelled, error);
}

static bool retry(struct ctl *ctl, struct sc_error *error)
{
    const struct operation operation = {SC_SUBJECT_INSTANCES_RETRY, "retried",
                                        LINES("failed", "compensation_failed")};
    return operate(ctl, &operation, sc_run_succeeded, error);
}

static bool is_undone(enum sc_run_status status)
{
    return status == SC_RUN_COMPENSATED || status == SC_RUN_CANCELLED;
}

static bool resolve(struct ctl *ctl, struct sc_error *error)
{
    struct sc_span result = SC_JSON_NULL_TEXT;
    if (!ctl_flag(ctl, "note"))
        return misuse(ctl, error, "resolve needs --note TEXT, which the run's history keeps");
    if (!read_payload_operand(ctl, 2, "RESULT", &result, error))
        return false;
    cJSON *body = body_with("instance_id", ctl_operand(ctl, 0));
    sc_add_text(body, "step", ctl_operand(ctl, 1));
    if (ctl_flag(ctl, "item"))
        sc_add_integer(body, "index", flag_count(ctl, "item", 0));
    sc_add_json(body, "result", result);
    sc_add_text(body, "note", ctl_flag(ctl, "note"));
    struct sc_span answer = order_once(ctl, SC_SUBJECT_INSTANCES_RESOLVE, body, error);
    if (!answer.text)
        return false;
    enum sc_run_status status =
        sc_word_value(&sc_run_statuses, text_in(answer, "/status", &ctl->arena));
    bool was_an_undo = status == SC_RUN_COMPENSATING || is_undone(status);
    return conclude(ctl, answer, was_an_undo ? is_undone : sc_run_succeeded, error);
}

static bool fail_unawaited(struct ctl *ctl, const char *name, struct sc_error *error)
{
    struct sc_arena *arena = &ctl->arena;
    struct sc_span run = glance_at_run(ctl, ctl_operand(ctl, 0), arena, error);
    struct guess guess = {.typed = name};
    for (struct sc_json_walk step = sc_json_walk(array_in(run, "/steps")); sc_json_next(&step);)
        guess_offer(&guess, text_in(step.value, "/wait", arena));
    return sc_fail(error, SC_CODE_CONFLICT,
                   "no step of the run waits for a signal %s, so it has no effect%s", name,
                   guess.best ? sc_arena_printf(arena, "; did you mean %s?", guess.best) : "");
}

static bool send_signal(struct ctl *ctl, struct sc_error *error)
{
    const char *name = ctl_operand(ctl, 1);
    struct sc_span value = SC_JSON_NULL_TEXT;
    if (!read_payload_operand(ctl, 2, "VALUE", &value, error))
        return false;
    cJSON *body = body_with("instance_id", ctl_operand(ctl, 0));
    sc_add_text(body, "name", name);
    sc_add_json(body, "value", value);
    struct sc_span answer = ctl_ask(ctl, SC_SUBJECT_INSTANCES_SIGNAL, body, error);
    if (!answer.text)
        return false;
    if (!is_true_in(answer, "/awaited"))
        return fail_unawaited(ctl, name, error);
    if (is_true_in(answer, "/duplicate") && !ctl->json)
        remark("The run had the signal %s already, and keeps the first value.", name);
    if (!ctl->json && g_str_equal(text_in(answer, "/status", &ctl->arena), "failed"))
        remark("If the run had failed before, it keeps the signal for a retry.");
    return conclude(ctl, answer, sc_run_succeeded, error);
}

static const char *item_fault(const char *text)
{
    return g_ascii_string_to_signed(text, 10, 0, SC_ITEMS_MAX - 1, NULL, NULL)
               ? NULL
               : "must be an item's index, counted from 0";
}

#define MANY_EXPLAINED                                                                             \
    "In place of RUN, filters choose many: their number is shown, and you are asked first."

const struct verb repair_verbs[] = {
    {
        .name = "retry",
        .operands = "[RUN]",
        .summary = "resume failed runs at the step or undo that failed",
        .details = LINES(MANY_EXPLAINED, WHEN_EXPLAINED),
        .examples = LINES("engine-ctl retry order-1042 --wait",
                          "engine-ctl retry --type order --reason no_worker --since 18:00"),
        .flags = FLAGS(WAIT_FLAGS, BULK_FLAGS),
        .finder = "list",
        .run = retry,
    },
    {
        .name = "cancel",
        .operands = "[RUN]",
        .summary = "cancel open or failed runs, undoing their steps",
        .details = LINES(MANY_EXPLAINED, WHEN_EXPLAINED),
        .examples = LINES("engine-ctl cancel order-1042 --wait",
                          "engine-ctl cancel --label shop=york --status queued --dry-run"),
        .flags = FLAGS(WAIT_FLAGS, BULK_FLAGS),
        .finder = "list",
        .run = cancel,
    },
    {
        .name = "resolve",
        .operands = "RUN STEP [RESULT]",
        .summary = "record that an open or failed step, or an undo that gave up, has been done",
        .details = LINES(JSON_OPERAND_EXPLAINED("RESULT", "null"),
                         "Later steps get it as the step's result."),
        .examples = LINES(
            "engine-ctl resolve order-1042 charge '{\"ref\": \"p-7\"}' --note 'paid by phone'"),
        .flags = FLAGS({"note", "TEXT", NULL, "what was done, for the history; required"},
                       {"item", "N", item_fault, "only this item of a for_each, counted from 0"},
                       WAIT_FLAGS),
        .finder = "list",
        .run = resolve,
    },
    {
        .name = "signal",
        .operands = "RUN NAME [VALUE]",
        .summary = "send a signal that a run waits for, or will",
        .details =
            LINES(JSON_OPERAND_EXPLAINED("VALUE", "null"), "The first signal of a name counts."),
        .examples = LINES("engine-ctl signal order-1042 approval '{\"approved\": true}' --wait"),
        .flags = FLAGS(WAIT_FLAGS),
        .finder = "list",
        .run = send_signal,
    },
    {0},
};
