/* The verbs that start, read and operate workflow runs. */
#include "proto/answer.h"
#include "proto/subjects.h"
#include "tools/ctl/listing.h"
#include "tools/ctl/output.h"
#include "tools/ctl/runs/run_view.h"
#include "tools/ctl/verbs.h"
#include "tools/ctl/watch.h"

#define JETSTREAM_STREAM_NAMES "$JS.API.STREAM.NAMES"

static void print_answered_run(const struct ctl *ctl, struct sc_span answer)
{
    if (ctl->json)
        print_json(answer);
    else
        print_run(sc_json_member(answer, "instance"));
}

static void tell_warnings(struct sc_span run, struct sc_arena *arena)
{
    for (struct sc_json_walk step = sc_json_walk(array_in(run, "/steps")); sc_json_next(&step);) {
        const char *warning = text_in(step.value, "/warning", arena);
        if (*warning)
            complain("warning from %s: %s", text_in(step.value, "/name", arena), warning);
    }
}

static bool is_cancelled(enum sc_run_status status)
{
    return status == SC_RUN_CANCELLED;
}

static bool await_end(struct ctl *ctl, const char *id, bool (*is_wanted)(enum sc_run_status),
                      struct sc_error *error)
{
    struct sc_arena *arena = &ctl->arena;
    struct sc_span answer = watch_run(ctl, id, error), run = sc_json_member(answer, "instance");
    if (!answer.text)
        return false;
    print_answered_run(ctl, answer);
    tell_warnings(run, arena);
    const char *word = text_in(run, "/status", arena);
    enum sc_run_status status = sc_word_value(&sc_run_statuses, word);
    if (is_wanted(status))
        return true;
    const char *advice = "";
    if (status == SC_RUN_FAILED || status == SC_RUN_COMPENSATION_FAILED)
        advice = sc_arena_printf(arena, "; once that is mended, `engine-ctl retry %s` resumes it",
                                 shell_word(id, arena));
    return sc_fail(error, SC_CODE_CONFLICT, "the run ended %s (%.500s)%s", word,
                   as_run_failure(run, arena), advice);
}

static bool read_request(struct ctl *ctl, struct sc_span *request, struct sc_error *error)
{
    const char *operand = ctl_operand(ctl, 1);
    *request = operand ? sc_span_of(operand) : SC_LITERAL("{}");
    if (!operand || sc_payload_validate(request, error))
        return true;
    if (!names_a_file(operand) && strpbrk(operand, "{[\""))
        return misuse(ctl, error, "REQUEST: %s", error->message);
    if (!names_a_file(operand))
        return misuse(ctl, error, "REQUEST: \"%.200s\" is neither JSON nor a file", operand);
    *request = read_json_file(operand, &ctl->arena, error);
    return request->text != NULL;
}

/* A start that no engine heard is not lost if a stream of the broker's has caught it. */
static bool fail_unanswered_start(struct ctl *ctl, const char *id, struct sc_error *error)
{
    struct sc_span streams = session_probe(ctl->session, JETSTREAM_STREAM_NAMES,
                                           "{\"subject\":\"" SC_SUBJECT_START "\"}", &ctl->arena);
    const char *word = shell_word(id, &ctl->arena);
    if (sc_json_count(array_in(streams, "/streams")) > 0)
        return sc_fail(error, error->code,
                       "%s. The broker has kept the start, so it will still run when the engine is "
                       "back; `engine-ctl show %s` will show it",
                       error->message, word);
    return sc_fail(error, error->code,
                   "%s. The start may still take effect; repeating it with --id %s is safe",
                   error->message, word);
}

static bool start(struct ctl *ctl, struct sc_error *error)
{
    struct sc_span request;
    if (!read_request(ctl, &request, error))
        return false;
    g_autofree char *fresh_id = g_uuid_string_random();
    const char *id = ctl_flag(ctl, "id") ? ctl_flag(ctl, "id") : fresh_id;
    cJSON *body = body_with("type", ctl_operand(ctl, 0));
    sc_add_text(body, "instance_id", id);
    sc_add_json(body, "request", request);
    sc_add_text(body, "correlation_id", ctl_flag(ctl, "correlation-id"));
    add_labels(ctl, body);

    struct sc_span answer = ctl_ask(ctl, SC_SUBJECT_START, body, error);
    if (!answer.text)
        return ctl->session->met_silence && fail_unanswered_start(ctl, id, error);
    if (id != fresh_id && is_true_in(answer, "/duplicate") && !ctl->json)
        remark("The run %s had been started already, and is not started again.", id);
    if (wants_to_wait(ctl))
        return await_end(ctl, id, sc_run_succeeded, error);
    if (ctl->json) {
        print_json(answer);
    } else {
        say("%s", id);
        hint("`engine-ctl show %s --wait` follows it.", shell_word(id, &ctl->arena));
    }
    return true;
}

static bool list(struct ctl *ctl, struct sc_error *error)
{
    static const struct listing listing = {SC_SUBJECT_INSTANCES_LIST, "instances", RECENT_ROWS,
                                           run_list_columns, "There are no such runs."};
    cJSON *filter = body_with("type", ctl_operand(ctl, 0));
    sc_add_text(filter, "status", ctl_flag(ctl, "status"));
    sc_add_text(filter, "failure_reason", ctl_flag(ctl, "reason"));
    sc_add_instant(filter, "since", flag_moment(ctl, "since", 0));
    sc_add_instant(filter, "until", flag_moment(ctl, "until", 0));
    add_labels(ctl, filter);
    return print_listing(ctl, &listing, filter, error);
}

static bool show(struct ctl *ctl, struct sc_error *error)
{
    const char *id = ctl_operand(ctl, 0);
    if (wants_to_wait(ctl))
        return await_end(ctl, id, sc_run_succeeded, error);
    struct sc_span answer =
        ctl_ask(ctl, SC_SUBJECT_INSTANCES_GET, body_with("instance_id", id), error);
    if (answer.text)
        print_answered_run(ctl, answer);
    return answer.text != NULL;
}

/* Sent once: a repeat would be refused for the first one's success, or resume a run twice. */
static bool operate(struct ctl *ctl, const char *subject, bool (*is_wanted)(enum sc_run_status),
                    struct sc_error *error)
{
    const char *id = ctl_operand(ctl, 0);
    struct sc_span answer =
        session_ask_once(ctl->session, subject, body_with("instance_id", id), &ctl->arena, error);
    if (!answer.text && ctl->session->met_silence)
        return sc_fail(error, error->code, "%s. It may have taken effect: see `engine-ctl show %s`",
                       error->message, shell_word(id, &ctl->arena));
    if (!answer.text)
        return false;
    if (wants_to_wait(ctl))
        return await_end(ctl, id, is_wanted, error);
    if (ctl->json)
        print_json(answer);
    else
        say("%s is now %s", id, text_in(answer, "/status", &ctl->arena));
    return true;
}

static bool cancel(struct ctl *ctl, struct sc_error *error)
{
    return operate(ctl, SC_SUBJECT_INSTANCES_CANCEL, is_cancelled, error);
}

static bool retry(struct ctl *ctl, struct sc_error *error)
{
    return operate(ctl, SC_SUBJECT_INSTANCES_RETRY, sc_run_succeeded, error);
}

static bool refused(struct ctl *ctl, struct sc_error *error)
{
    static const struct column columns[] = {
        {"WHEN", "/at", as_time, PLAIN},         {"SUBJECT", "/subject", as_text, PLAIN},
        {"RUN", "/instance_id", as_text, PLAIN}, {"CODE", "/code", as_text, PLAIN},
        {"CAUSE", "/message", as_text, PLAIN},   {0},
    };
    static const struct listing listing = {SC_SUBJECT_REFUSED_LIST, "refused", RECENT_ROWS, columns,
                                           "No message has been refused."};
    return print_listing(ctl, &listing, NULL, error);
}

static const char *status_fault(const char *text)
{
    return word_fault(&sc_run_statuses, text);
}

static const char *reason_fault(const char *text)
{
    return word_fault(&sc_reasons, text);
}

const struct verb run_verbs[] = {
    {
        .name = "start",
        .operands = "TYPE [REQUEST]",
        .summary = "start a run, and print its id",
        .details =
            LINES("REQUEST is JSON, a file that holds it, or - for standard input; by default {}.",
                  "With --wait the ended run is printed, and the exit status is 0 only if it",
                  "completed."),
        .examples = LINES("engine-ctl start order '{\"items\": [\"tea\"]}' --wait",
                          "engine-ctl start order request.json --id order-1042 --label shop=york"),
        .flags =
            FLAGS({"id", "ID", sc_id_fault, "the run's id, which makes a repeat harmless"},
                  {"label", "KEY=VALUE", label_fault, "a label to find the run by; may repeat"},
                  {"correlation-id", "ID", sc_id_fault, "passed on to every worker"}, WAIT_FLAGS),
        .finder = "definitions",
        .run = start,
    },
    {
        .name = "list",
        .operands = "[TYPE]",
        .summary = "list runs, newest first",
        .details = LINES(WHEN_EXPLAINED),
        .examples = LINES("engine-ctl list", "engine-ctl list order --status failed --since 12h"),
        .flags = FLAGS({"status", "STATUS", status_fault, "only runs with this status"},
                       {"reason", "REASON", reason_fault, "only runs that failed for this reason"},
                       {"label", "KEY=VALUE", label_fault, "only runs with this label; may repeat"},
                       {"since", "WHEN", moment_fault, "only runs started since then"},
                       {"until", "WHEN", moment_fault, "only runs started before then"},
                       PAGING_FLAGS(RECENT_ROWS)),
        .run = list,
    },
    {
        .name = "show",
        .operands = "RUN",
        .summary = "show a run: its steps, attempts, timing, warnings and errors",
        .details = LINES("--json has each step's result too."),
        .examples = LINES("engine-ctl show order-1042", "engine-ctl show order-1042 --wait"),
        .flags = FLAGS(WAIT_FLAGS),
        .finder = "list",
        .run = show,
    },
    {
        .name = "cancel",
        .operands = "RUN",
        .summary = "cancel an open or failed run, undoing its steps",
        .examples = LINES("engine-ctl cancel order-1042 --wait"),
        .flags = FLAGS(WAIT_FLAGS),
        .finder = "list",
        .run = cancel,
    },
    {
        .name = "retry",
        .operands = "RUN",
        .summary = "resume a failed run at the step or undo that failed",
        .examples = LINES("engine-ctl retry order-1042 --wait"),
        .flags = FLAGS(WAIT_FLAGS),
        .finder = "list",
        .run = retry,
    },
    {
        .name = "refused",
        .summary = "list the published messages that the engine refused, and why",
        .details = LINES("--json has each message's body too."),
        .examples = LINES("engine-ctl refused --limit 5"),
        .flags = FLAGS(PAGING_FLAGS(RECENT_ROWS)),
        .run = refused,
    },
    {0},
};
