/* The verbs that define, run and read reports. */
#include "proto/reports.h"

#include "proto/answer.h"
#include "tools/ctl/listing.h"
#include "tools/ctl/output.h"
#include "tools/ctl/reports/find.h"
#include "tools/ctl/reports/get.h"
#include "tools/ctl/reports/report_view.h"
#include "tools/ctl/verbs.h"
#include "tools/ctl/watch.h"
#include "tools/ctl/workflows/definitions.h"

static bool define(struct ctl *ctl, struct sc_error *error)
{
    return define_each(ctl, SC_REPORT_SUBJECT_DEFINITIONS_PUT, "/name", error);
}

static bool definitions(struct ctl *ctl, struct sc_error *error)
{
    static const struct column columns[] = {
        {"REPORT", "/name", as_text, PLAIN},
        {"VERSION", "/version", as_text, RIGHT},
        {"STORED", "/stored_at", as_time, PLAIN},
        {"POLICY", "/concurrency_policy", as_text, PLAIN},
        {"CRON", "/schedule/cron", as_text, PLAIN},
        {"ZONE", "/schedule/time_zone", as_text, PLAIN},
        {0},
    };
    static const struct listing listing = {
        SC_REPORT_SUBJECT_DEFINITIONS_LIST, "definitions", STORED_ROWS, columns,
        "No report is defined; `engine-ctl report define FILE` stores one."};
    return print_definitions(ctl, &listing, SC_REPORT_SUBJECT_DEFINITIONS_GET, "name", error);
}

static bool remove_definition(struct ctl *ctl, struct sc_error *error)
{
    const char *name = ctl_operand(ctl, 0);
    struct sc_span answer = ctl_ask_by_name(ctl, SC_REPORT_SUBJECT_DEFINITIONS_REMOVE, error);
    return say_outcome(ctl, answer, "%s is removed; its instances stay", name);
}

/* A stored report's name, after storing it if the operand is a file. NULL on failure. */
static const char *stored_name(struct ctl *ctl, const char *operand, struct sc_error *error)
{
    if (!names_a_file(operand) && !sc_name_fault(operand))
        return operand;
    struct sc_span answer = put_definition(ctl, SC_REPORT_SUBJECT_DEFINITIONS_PUT, operand, error);
    return answer.text ? text_in(answer, "/name", &ctl->arena) : NULL;
}

/* Takes the body of a request that makes an instance. */
static bool launch(struct ctl *ctl, const char *subject, cJSON *body, struct sc_error *error)
{
    g_autofree char *fresh_key = g_uuid_string_random();
    const char *key = ctl_flag(ctl, "key") ? ctl_flag(ctl, "key") : fresh_key;
    sc_add_text(body, "idempotency_key", key);
    struct sc_span answer = ctl_ask(ctl, subject, body, error);
    if (!answer.text)
        return ctl->session->met_silence &&
               sc_fail(error, error->code,
                       "%s. The report may still run; repeating this with --key %s is safe",
                       error->message, shell_word(key, &ctl->arena));

    const char *id = text_in(answer, "/report_instance_id", &ctl->arena);
    int state = sc_word_value(&sc_report_states, text_in(answer, "/state", &ctl->arena));
    bool turned_away = !sc_report_is_open(state) && !sc_report_succeeded(state);
    if (wants_to_wait(ctl) || wants_results(ctl) || turned_away) {
        answer = watch_report(ctl, id, error);
        return answer.text && give_results(ctl, answer, NULL, error);
    }
    if (ctl->json) {
        print_json(answer);
    } else {
        say("%s", id);
        hint("`engine-ctl report get %s --wait` prints its results.", shell_word(id, &ctl->arena));
    }
    return true;
}

static bool run(struct ctl *ctl, struct sc_error *error)
{
    const char *name =
        prepare_out(ctl, error) ? stored_name(ctl, ctl_operand(ctl, 0), error) : NULL;
    if (!name)
        return false;
    cJSON *body = body_with("definition", name);
    sc_add_text(body, "as_of", ctl_flag(ctl, "as-of"));
    add_pairs(ctl, "set", body, "parameters");
    return launch(ctl, SC_REPORT_SUBJECT_TRIGGER, body, error);
}

static bool rerun(struct ctl *ctl, struct sc_error *error)
{
    const char *id = prepare_out(ctl, error)
                         ? instance_meant(ctl, ctl_operand(ctl, 0), CURRENT_INSTANCE, error)
                         : NULL;
    if (!id)
        return false;
    cJSON *body = body_with("report_instance_id", id);
    cJSON_AddBoolToObject(body, "same_inputs", ctl_flag(ctl, "same-inputs") != NULL);
    cJSON_AddBoolToObject(body, "same_version", ctl_flag(ctl, "same-version") != NULL);
    return launch(ctl, SC_REPORT_SUBJECT_RERUN, body, error);
}

static bool cancel(struct ctl *ctl, struct sc_error *error)
{
    const char *id = instance_meant(ctl, ctl_operand(ctl, 0), ONLY_OPEN_INSTANCE, error);
    if (!id)
        return false;
    struct sc_span answer =
        ctl_ask(ctl, SC_REPORT_SUBJECT_CANCEL, body_with("report_instance_id", id), error);
    return say_outcome(ctl, answer, "Cancelled %s", id);
}

static bool list(struct ctl *ctl, struct sc_error *error)
{
    static const struct listing listing = {
        SC_REPORT_SUBJECT_INSTANCES_LIST, "instances", RECENT_ROWS, report_list_columns,
        "There are no such instances; `engine-ctl report definitions` lists what can be run."};
    cJSON *filter = body_with("definition", ctl_operand(ctl, 0));
    sc_add_text(filter, "state", ctl_flag(ctl, "state"));
    sc_add_text(filter, "as_of", ctl_flag(ctl, "as-of"));
    cJSON_AddBoolToObject(filter, "current", ctl_flag(ctl, "current") != NULL);
    sc_add_instant(filter, "since", flag_moment(ctl, "since", 0));
    sc_add_instant(filter, "until", flag_moment(ctl, "until", 0));
    return print_listing(ctl, &listing, filter, error);
}

static bool show(struct ctl *ctl, struct sc_error *error)
{
    struct sc_span answer = find_instance(ctl, NEWEST_INSTANCE, error),
                   report = sc_json_member(answer, "instance");
    if (!answer.text)
        return false;
    if (ctl->json) {
        print_json(answer);
    } else {
        /* The instance is the record: it is shown even if the engine is away, or has no run. */
        const char *run_id = text_in(report, "/instance_id", &ctl->arena);
        bool has_run = *run_id && session_finds(ctl->session, &roles[ROLE_ENGINE]);
        print_report(report, has_run ? glance_at_run(ctl, run_id, &ctl->arena, error) : SC_NO_SPAN);
    }
    return !wants_to_wait(ctl) || judge_report(ctl, report, error);
}

static const char *state_fault(const char *text)
{
    return word_fault(&sc_report_states, text);
}

#define LAUNCH_FLAGS                                                                               \
    OUT_FLAGS, {"key", "KEY", sc_id_fault, "the trigger's key, which makes a repeat harmless"},    \
        WAIT_FLAGS

const struct verb report_verbs[] = {
    {
        .name = "report define",
        .operands = "FILE...",
        .summary = "store report definitions, with their schedules",
        .examples = LINES("engine-ctl report define exposure.json"),
        .run = define,
    },
    {
        .name = "report definitions",
        .operands = "[NAME]",
        .summary = "list the stored reports, or print one's definition",
        .examples = LINES("engine-ctl report definitions",
                          "engine-ctl report definitions exposure > exposure.json"),
        .flags = FLAGS(DEFINITIONS_FLAGS),
        .finder = "report definitions",
        .run = definitions,
    },
    {
        .name = "report remove",
        .operands = "NAME",
        .summary = "remove a report's definition and its schedule, but not its instances",
        .examples = LINES("engine-ctl report remove exposure"),
        .finder = "report definitions",
        .run = remove_definition,
    },
    {
        .name = "report run",
        .operands = "FILE|NAME",
        .summary = "run a report, after storing its definition if it is a file",
        .details = LINES(
            "Prints the instance's id, or with --wait its result tables. Then the exit status",
            "is 0 only if the report completed; its warnings go to standard error."),
        .examples = LINES("engine-ctl report run exposure.json --wait",
                          "engine-ctl report run exposure --as-of 2026-03-31 --wait --out results"),
        .flags = FLAGS(
            {"as-of", "DATE", sc_date_fault, "the day that it is about (default: today)"},
            {"set", "NAME=VALUE", parameter_fault, "give a parameter (repeatable)"}, LAUNCH_FLAGS),
        .finder = "report definitions",
        .run = run,
    },
    {
        .name = "report rerun",
        .operands = "INSTANCE",
        .summary = "run an instance again, as a new one that supersedes it",
        .details =
            LINES(INSTANCE_EXPLAINED,
                  "The new instance has the old one's date and parameters. By default it reads the",
                  "files as they are now, and uses the newest version of the definition."),
        .examples = LINES("engine-ctl report rerun exposure@2026-03-31 --wait"),
        .flags =
            FLAGS({"same-inputs", NULL, NULL, "compute on what the old instance read"},
                  {"same-version", NULL, NULL, "use the old instance's definition"}, LAUNCH_FLAGS),
        .finder = "report list",
        .run = rerun,
    },
    {
        .name = "report cancel",
        .operands = "INSTANCE",
        .summary = "cancel an instance that is queued, pending or running",
        .details = LINES("INSTANCE is an id, or NAME or NAME@DATE if just one such is open."),
        .examples = LINES("engine-ctl report cancel exposure@2026-03-31"),
        .finder = "report list",
        .run = cancel,
    },
    {
        .name = "report list",
        .operands = "[NAME]",
        .summary = "list report instances, newest first",
        .details = LINES(WHEN_EXPLAINED),
        .examples = LINES("engine-ctl report list exposure --state failed --since 7d"),
        .flags = FLAGS({"state", "STATE", state_fault, "only instances in this state"},
                       {"as-of", "DATE", sc_date_fault, "only instances about this day"},
                       {"current", NULL, NULL, "only the instance that counts for each date"},
                       {"since", "WHEN", moment_fault, "only instances triggered since then"},
                       {"until", "WHEN", moment_fault, "only instances triggered before then"},
                       PAGING_FLAGS(RECENT_ROWS)),
        .run = list,
    },
    {
        .name = "report show",
        .operands = "INSTANCE",
        .summary = "show a report instance: its inputs, steps, warnings and tables",
        .details = LINES("INSTANCE is an id, NAME for a report's newest instance, or NAME@DATE."),
        .examples = LINES("engine-ctl report show exposure"),
        .flags = FLAGS({"as-of", "DATE", sc_date_fault, "the newest instance about this day"},
                       WAIT_FLAGS),
        .finder = "report list",
        .run = show,
    },
    {0},
};
