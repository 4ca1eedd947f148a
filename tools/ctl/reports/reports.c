/* The verbs that define, run and read reports. */
#include "proto/reports.h"

#include <errno.h>
#include <unistd.h>

#include "proto/answer.h"
#include "tools/ctl/listing.h"
#include "tools/ctl/output.h"
#include "tools/ctl/reports/report_view.h"
#include "tools/ctl/reports/results.h"
#include "tools/ctl/verbs.h"
#include "tools/ctl/watch.h"
#include "tools/ctl/workflows/definitions.h"

#define INSTANCE_EXPLAINED                                                                         \
    "INSTANCE is an instance's id, or a report's name for its newest instance."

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

/* Comes first, so that a long report is not run for nothing. */
static bool prepare_out(const struct ctl *ctl, struct sc_error *error)
{
    const char *folder = ctl_flag(ctl, "out");
    return !folder || (g_mkdir_with_parents(folder, 0777) == 0 && access(folder, W_OK) == 0) ||
           sc_fail(error, SC_CODE_INVALID, "cannot write in %s: %s; give --out another folder",
                   folder, strerror(errno));
}

/* Tells the warnings, and fails unless the report has completed. */
static bool judge(struct ctl *ctl, struct sc_span report, struct sc_error *error)
{
    struct sc_arena *arena = &ctl->arena;
    for (struct sc_json_walk warning = sc_json_walk(array_in(report, "/warnings"));
         sc_json_next(&warning);)
        complain("warning from %s: %s", text_in(warning.value, "/step", arena),
                 text_in(warning.value, "/message", arena));
    const char *word = text_in(report, "/state", arena),
               *name = text_in(report, "/definition", arena);
    const char *id = shell_word(text_in(report, "/report_instance_id", arena), arena);
    enum sc_report_state state = sc_word_value(&sc_report_states, word);
    if (sc_report_is_open(state))
        return sc_fail(error, SC_CODE_CONFLICT, "the report %s is still %s; add --wait", name,
                       word);
    return sc_report_succeeded(state) ||
           sc_fail(error, SC_CODE_CONFLICT,
                   "the report %s ended %s (%.750s); `engine-ctl report show %s` has more", name,
                   word, as_report_failure(sc_json_member(report, "failure"), arena), id);
}

/* An array of all the report's tables, or of the one that is named. Absent on failure. */
static struct sc_span choose_tables(struct sc_span report, const char *name, struct sc_arena *arena,
                                    struct sc_error *error)
{
    struct sc_span tables = array_in(report, "/tables");
    if (!name)
        return tables;
    const char *others = "";
    for (struct sc_json_walk table = sc_json_walk(tables); sc_json_next(&table);) {
        const char *other = text_in(table.value, "/name", arena);
        if (strcmp(other, name) == 0)
            return sc_span_of(sc_arena_printf(arena, "[%.*s]", SC_SPAN_ARGS(table.value)));
        others = joined(others, ", ", other, arena);
    }
    sc_error_set(error, SC_CODE_INVALID, "the report has no table \"%s\"; it has %s", name,
                 *others ? others : "none");
    return SC_NO_SPAN;
}

static bool deliver(struct ctl *ctl, struct sc_span answer, const char *table_name,
                    struct sc_error *error)
{
    struct sc_span report = sc_json_member(answer, "instance");
    const char *folder = ctl_flag(ctl, "out");
    if (!judge(ctl, report, error)) {
        if (ctl->json)
            print_json(answer);
        return false;
    }
    struct sc_span tables = choose_tables(report, table_name, &ctl->arena, error);
    if (!tables.text)
        return false;
    if (!ctl->json)
        print_report_heading(report);
    if (!ctl->json && sc_json_count(tables) == 0)
        say("It loaded no tables; `engine-ctl report show` lists its artifacts.");
    if (!folder)
        return print_results(ctl, report, tables, error);
    bool written = write_results(ctl, report, tables, folder, error);
    if (written && ctl->json)
        print_json(answer);
    return written;
}

/* A stored report's name, after storing it if the operand is a file. NULL on failure. */
static const char *stored_name(struct ctl *ctl, const char *operand, struct sc_error *error)
{
    if (!names_a_file(operand) && !sc_name_fault(operand))
        return operand;
    struct sc_span answer = put_definition(ctl, SC_REPORT_SUBJECT_DEFINITIONS_PUT, operand, error);
    return answer.text ? text_in(answer, "/name", &ctl->arena) : NULL;
}

static bool run(struct ctl *ctl, struct sc_error *error)
{
    const char *name =
        prepare_out(ctl, error) ? stored_name(ctl, ctl_operand(ctl, 0), error) : NULL;
    if (!name)
        return false;
    g_autofree char *fresh_key = g_uuid_string_random();
    const char *key = ctl_flag(ctl, "key") ? ctl_flag(ctl, "key") : fresh_key;
    cJSON *body = body_with("definition", name);
    sc_add_text(body, "idempotency_key", key);
    sc_add_text(body, "as_of", ctl_flag(ctl, "as-of"));
    struct sc_span answer = ctl_ask(ctl, SC_REPORT_SUBJECT_TRIGGER, body, error);
    if (!answer.text)
        return ctl->session->met_silence &&
               sc_fail(error, error->code,
                       "%s. The report may still run; repeating this with --key %s is safe",
                       error->message, shell_word(key, &ctl->arena));

    const char *id = text_in(answer, "/report_instance_id", &ctl->arena);
    int state = sc_word_value(&sc_report_states, text_in(answer, "/state", &ctl->arena));
    bool turned_away = !sc_report_is_open(state) && !sc_report_succeeded(state);
    if (wants_to_wait(ctl) || ctl_flag(ctl, "out") || turned_away) {
        answer = watch_report(ctl, id, error);
        return answer.text && deliver(ctl, answer, NULL, error);
    }
    if (ctl->json) {
        print_json(answer);
    } else {
        say("%s", id);
        hint("`engine-ctl report get %s --wait` prints its results.", shell_word(id, &ctl->arena));
    }
    return true;
}

static bool list(struct ctl *ctl, struct sc_error *error)
{
    static const struct listing listing = {
        SC_REPORT_SUBJECT_INSTANCES_LIST, "instances", RECENT_ROWS, report_list_columns,
        "There are no such instances; `engine-ctl report definitions` lists what can be run."};
    cJSON *filter = body_with("definition", ctl_operand(ctl, 0));
    sc_add_text(filter, "state", ctl_flag(ctl, "state"));
    sc_add_text(filter, "as_of", ctl_flag(ctl, "as-of"));
    sc_add_instant(filter, "since", flag_moment(ctl, "since", 0));
    sc_add_instant(filter, "until", flag_moment(ctl, "until", 0));
    return print_listing(ctl, &listing, filter, error);
}

/* The id of that report's newest instance, or else the operand, as an id. NULL on failure. */
static const char *instance_id(struct ctl *ctl, const char *operand, struct sc_error *error)
{
    const char *as_of = ctl_flag(ctl, "as-of"), *newest = "";
    if (!sc_name_fault(operand)) {
        cJSON *filter = body_with("definition", operand);
        sc_add_text(filter, "as_of", as_of);
        sc_add_integer(filter, "limit", 1);
        struct sc_span page = ctl_ask(ctl, SC_REPORT_SUBJECT_INSTANCES_LIST, filter, error);
        if (!page.text)
            return NULL;
        newest = text_in(page, "/instances/0/report_instance_id", &ctl->arena);
    }
    if (*newest || !as_of)
        return *newest ? newest : operand;
    sc_error_set(error, SC_CODE_NOT_FOUND, "no report named \"%s\" has an instance as of %s",
                 operand, as_of);
    return NULL;
}

/* The answer of instances.get for the first operand; absent on failure. */
static struct sc_span find_instance(struct ctl *ctl, struct sc_error *error)
{
    const char *id = instance_id(ctl, ctl_operand(ctl, 0), error);
    if (!id)
        return SC_NO_SPAN;
    struct sc_span answer = wants_to_wait(ctl)
                                ? watch_report(ctl, id, error)
                                : ctl_ask(ctl, SC_REPORT_SUBJECT_INSTANCES_GET,
                                          body_with("report_instance_id", id), error);
    if (!answer.text && error->code == SC_CODE_NOT_FOUND)
        sc_error_set(error, error->code,
                     "\"%s\" is neither an instance's id nor a report that has been run", id);
    return answer;
}

static bool show(struct ctl *ctl, struct sc_error *error)
{
    struct sc_span answer = find_instance(ctl, error), report = sc_json_member(answer, "instance");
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
    return !wants_to_wait(ctl) || judge(ctl, report, error);
}

static bool get(struct ctl *ctl, struct sc_error *error)
{
    struct sc_span answer = find_instance(ctl, error);
    return answer.text && prepare_out(ctl, error) &&
           deliver(ctl, answer, ctl_operand(ctl, 1), error);
}

static const char *state_fault(const char *text)
{
    return word_fault(&sc_report_states, text);
}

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
        .name = "report run",
        .operands = "FILE|NAME",
        .summary = "run a report, after storing its definition if it is a file",
        .details = LINES(
            "Prints the instance's id, or with --wait its result tables. Then the exit status",
            "is 0 only if the report completed; its warnings go to standard error."),
        .examples = LINES("engine-ctl report run exposure.json --wait",
                          "engine-ctl report run exposure --as-of 2026-03-31 --wait --out results"),
        .flags =
            FLAGS({"as-of", "DATE", date_fault, "the day that it is about (default: today)"},
                  {"out", "DIR", NULL, "wait, and write each table to DIR/TABLE.csv"},
                  {"key", "KEY", sc_id_fault, "the trigger's key, which makes a repeat harmless"},
                  WAIT_FLAGS),
        .finder = "report definitions",
        .run = run,
    },
    {
        .name = "report list",
        .operands = "[NAME]",
        .summary = "list report instances, newest first",
        .details = LINES(WHEN_EXPLAINED),
        .examples = LINES("engine-ctl report list exposure --state failed --since 7d"),
        .flags = FLAGS({"state", "STATE", state_fault, "only instances in this state"},
                       {"as-of", "DATE", date_fault, "only instances about this day"},
                       {"since", "WHEN", moment_fault, "only instances triggered since then"},
                       {"until", "WHEN", moment_fault, "only instances triggered before then"},
                       PAGING_FLAGS(RECENT_ROWS)),
        .run = list,
    },
    {
        .name = "report show",
        .operands = "INSTANCE",
        .summary = "show a report instance: its steps, warnings, tables and artifacts",
        .details = LINES(INSTANCE_EXPLAINED),
        .examples = LINES("engine-ctl report show exposure"),
        .flags =
            FLAGS({"as-of", "DATE", date_fault, "the newest instance about this day"}, WAIT_FLAGS),
        .finder = "report list",
        .run = show,
    },
    {
        .name = "report get",
        .operands = "INSTANCE [TABLE]",
        .summary = "print a report's result tables, or write them as CSV",
        .details = LINES(INSTANCE_EXPLAINED),
        .examples = LINES("engine-ctl report get exposure by_currency",
                          "engine-ctl report get exposure --as-of 2026-03-31 --out results"),
        .flags = FLAGS({"as-of", "DATE", date_fault, "the newest instance about this day"},
                       {"out", "DIR", NULL, "write each table to DIR/TABLE.csv"}, WAIT_FLAGS),
        .finder = "report list",
        .run = get,
    },
    {0},
};
