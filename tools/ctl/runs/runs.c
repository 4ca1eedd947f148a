/* The verbs that start and read workflow runs. */
#include "proto/answer.h"
#include "proto/bounds.h"
#include "proto/subjects.h"
#include "tools/ctl/input.h"
#include "tools/ctl/listing.h"
#include "tools/ctl/output.h"
#include "tools/ctl/runs/feed.h"
#include "tools/ctl/runs/filter.h"
#include "tools/ctl/runs/history.h"
#include "tools/ctl/runs/one_run.h"
#include "tools/ctl/runs/run_view.h"
#include "tools/ctl/verbs.h"
#include "tools/ctl/watch.h"

#define JETSTREAM_STREAM_NAMES "$JS.API.STREAM.NAMES"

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
    struct sc_span request = SC_LITERAL("{}");
    if (!read_payload_operand(ctl, 1, "REQUEST", &request, error))
        return false;
    g_autofree char *fresh_id = g_uuid_string_random();
    const char *id = ctl_flag(ctl, "id") ? ctl_flag(ctl, "id") : fresh_id;
    cJSON *body = body_with("type", ctl_operand(ctl, 0));
    sc_add_text(body, "instance_id", id);
    sc_add_json(body, "request", request);
    sc_add_text(body, "correlation_id", ctl_flag(ctl, "correlation-id"));
    if (ctl_flag(ctl, "priority"))
        sc_add_integer(body, "priority", flag_count(ctl, "priority", 0));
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
    cJSON *filter = read_filter(ctl, ctl_operand(ctl, 0), error);
    if (!filter || !print_listing(ctl, &listing, filter, error))
        return false;
    if (!ctl->json && (ctl_flag(ctl, "status") || ctl_flag(ctl, "reason")))
        hint("`engine-ctl why RUN` says what a run waits for, or what can be done about it.");
    return true;
}

static bool show(struct ctl *ctl, struct sc_error *error)
{
    const char *id = ctl_operand(ctl, 0);
    if (wants_to_wait(ctl))
        return await_end(ctl, id, sc_run_succeeded, error);
    struct sc_span answer =
        ctl_ask(ctl, SC_SUBJECT_INSTANCES_GET, body_with("instance_id", id), error);
    if (!answer.text)
        return false;
    print_answered_run(ctl, answer);
    const char *status = text_in(answer, "/instance/status", &ctl->arena);
    if (!ctl->json && !sc_run_succeeded(sc_word_value(&sc_run_statuses, status)))
        hint("`engine-ctl why %s` explains this.", shell_word(id, &ctl->arena));
    return true;
}

static bool why(struct ctl *ctl, struct sc_error *error)
{
    struct sc_span answer = ctl_ask(ctl, SC_SUBJECT_INSTANCES_WHY,
                                    body_with("instance_id", ctl_operand(ctl, 0)), error);
    return say_outcome(ctl, answer, "%s", text_in(answer, "/why", &ctl->arena));
}

static bool watch(struct ctl *ctl, struct sc_error *error)
{
    const char *operand = ctl_operand(ctl, 0), *type = operand ? operand : ctl_flag(ctl, "type");
    if (operand && ctl_flag(ctl, "type"))
        return misuse(ctl, error, "give either RUN, TYPE or --type");
    if (operand && glance_at_run(ctl, operand, &ctl->arena, error).text)
        return follow_history(ctl, error);
    if (operand && (error->code != SC_CODE_NOT_FOUND || sc_name_fault(operand)))
        return false;
    if (!type || ctl_ask(ctl, SC_SUBJECT_DEFINITIONS_GET, body_with("type", type), error).text)
        return follow_feed(ctl, type, error);
    if (operand && error->code == SC_CODE_NOT_FOUND)
        sc_error_set(error, error->code, "\"%s\" is neither a run nor a workflow", operand);
    return false;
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

static const char *priority_fault(const char *text)
{
    return range_fault(text, -SC_PRIORITY_MAX, SC_PRIORITY_MAX);
}

const struct verb run_verbs[] = {
    {
        .name = "start",
        .operands = "TYPE [REQUEST]",
        .summary = "start a run, and print its id",
        .details =
            LINES(JSON_OPERAND_EXPLAINED("REQUEST", "{}"),
                  "With --wait the ended run is printed, and the exit status is 0 only if it",
                  "completed."),
        .examples = LINES("engine-ctl start order '{\"items\": [\"tea\"]}' --wait",
                          "engine-ctl start order request.json --id order-1042 --label shop=york"),
        .flags = FLAGS(
            {"id", "ID", sc_id_fault, "the run's id, which makes a repeat harmless"},
            {"label", "KEY=VALUE", label_fault, "a label to find the run by; may repeat"},
            {"priority", "N", priority_fault, "higher goes first where runs wait (default 0)"},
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
        .flags = FLAGS(FILTER_FLAGS, PAGING_FLAGS(RECENT_ROWS)),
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
        .name = "why",
        .operands = "RUN",
        .summary = "say what a run waits for, or why it failed and what can be done",
        .examples = LINES("engine-ctl why order-1042"),
        .finder = "list",
        .run = why,
    },
    {
        .name = "history",
        .operands = "RUN",
        .summary = "list a run's dispatches, answers and operators' actions, oldest first",
        .examples = LINES("engine-ctl history order-1042"),
        .finder = "list",
        .run = print_history,
    },
    {
        .name = "watch",
        .operands = "[RUN|TYPE]",
        .summary = "follow a run's history to its end, or runs as they start and end",
        .details = LINES("For a RUN, the exit status is 0 only if it completed.",
                         "--json prints an object for each event."),
        .examples = LINES("engine-ctl watch order-1042", "engine-ctl watch order"),
        .flags = FLAGS({"type", "TYPE", sc_name_fault, "a workflow, even if a run has that id"},
                       {"timeout", "DURATION", duration_fault, "stop after this long"}),
        .finder = "list",
        .run = watch,
    },
    {
        .name = "refused",
        .summary = "list the starts and answers that the engine refused, and why",
        .details = LINES("--json has each message's body too."),
        .examples = LINES("engine-ctl refused --limit 5"),
        .flags = FLAGS(PAGING_FLAGS(RECENT_ROWS)),
        .run = refused,
    },
    {0},
};
