/* The verbs for someone who is writing a definition: `check` and `graph`. */
#include "proto/answer.h"
#include "proto/subjects.h"
#include "reporting/definition.h"
#include "tools/alerts/rule.h"
#include "tools/ctl/cells.h"
#include "tools/ctl/input.h"
#include "tools/ctl/output.h"
#include "tools/ctl/verbs.h"
#include "tools/ctl/workflows/diagram.h"
#include "tools/ctl/workflows/fault.h"

enum file_kind { A_WORKFLOW, A_REPORT, AN_ALERT_RULE };

static bool has_any(struct sc_span json, const char *const *members)
{
    while (*members && !sc_json_member(json, *members).text)
        members++;
    return *members != NULL;
}

/* By several members each, since the fault may be that one of them is missing. */
static enum file_kind kind_of(struct sc_span json)
{
    if (has_any(json, LINES("type", "steps")))
        return A_WORKFLOW;
    if (has_any(json, LINES("notify", "signal", "metric")))
        return AN_ALERT_RULE;
    return has_any(json, LINES("name", "app")) ? A_REPORT : A_WORKFLOW;
}

/* ---- check ---- */

/* Each gives words such as "the workflow order", or NULL for a fault. */
static const char *validate_report(struct sc_span json, struct sc_arena *arena,
                                   struct sc_error *error)
{
    struct report_definition report;
    if (json.length > SC_REPORT_DEFINITION_BYTES_MAX) {
        sc_error_set(error, SC_CODE_TOO_LARGE, "the definition has %zu bytes, and the limit is %d",
                     json.length, SC_REPORT_DEFINITION_BYTES_MAX);
        return NULL;
    }
    bool valid = report_definition_parse(sc_arena_copy(arena, json), arena, &report, error) &&
                 sc_payload_validate(&json, error);
    return valid ? sc_arena_printf(arena, "the report %s", report.name) : NULL;
}

static const char *validate(struct sc_span json, struct sc_arena *arena, struct sc_error *error)
{
    struct rule rule;
    if (kind_of(json) == AN_ALERT_RULE)
        return rule_parse(json, arena, &rule, error)
                   ? sc_arena_printf(arena, "the alert rule %s", rule.name)
                   : NULL;
    if (kind_of(json) == A_REPORT)
        return validate_report(json, arena, error);
    struct definition *workflow = definition_parse(json, error);
    const char *what = workflow ? sc_arena_printf(arena, "the workflow %s", workflow->type) : NULL;
    definition_free(workflow);
    return what;
}

/* `fault` is NULL for none, and has no line if the file could not be read. */
static void print_verdict_as_json(const char *path, const struct fault *fault,
                                  struct sc_arena *arena)
{
    cJSON *verdict = body_with("file", path);
    cJSON_AddBoolToObject(verdict, "success", !fault);
    if (fault)
        sc_add_text(verdict, "message", fault->message);
    if (fault && fault->line > 0) {
        sc_add_integer(verdict, "line", (int64_t)fault->line);
        sc_add_integer(verdict, "column", (int64_t)fault->column);
    }
    print_json(json_of(verdict, arena));
}

static void print_fault(const char *path, const struct fault *fault)
{
    if (fault->line == 0) {
        complain("%s", fault->message);
        return;
    }
    remark("%s:%zu:%zu: %s", path, fault->line, fault->column, fault->message);
    remark("%7zu | %s", fault->line, fault->excerpt);
    remark("%7s | %s", "", fault->marker);
}

static bool check_file(const char *path, bool as_json)
{
    SC_ARENA(arena);
    struct sc_error error;
    struct sc_span text = read_text_file(path, &arena, &error), json = text;
    bool is_json = text.text && check_json(&json, &error);
    const char *what = is_json ? validate(json, &arena, &error) : NULL;
    struct fault fault = {.message = error.message};
    if (text.text && !what)
        fault = fault_locate(text, is_json ? json : SC_NO_SPAN, error.message, &arena);

    if (as_json)
        print_verdict_as_json(path, what ? NULL : &fault, &arena);
    else if (what)
        say("%s: %s is valid", path, what);
    else
        print_fault(path, &fault);
    return what != NULL;
}

static bool check(struct ctl *ctl, struct sc_error *error)
{
    unsigned faulty = 0;
    for (unsigned i = 0; ctl_operand(ctl, i); i++)
        faulty += !check_file(ctl_operand(ctl, i), ctl->json);
    return faulty == 0 || sc_fail(error, SC_CODE_INVALID, "files with a fault: %u of %u", faulty,
                                  ctl->operands->len);
}

/* ---- graph ---- */

static const char *const format_words[] = {"text", "dot", "mermaid"};
static const struct sc_vocabulary formats = SC_VOCABULARY(format_words);
static void (*const drawers[])(const struct box *, GString *) = {diagram_as_text, diagram_as_dot,
                                                                 diagram_as_mermaid};

static const char *format_fault(const char *text)
{
    return word_fault(&formats, text);
}

/* A version of 0 is the newest. */
static struct sc_span stored_definition(struct ctl *ctl, const char *type, int64_t version,
                                        struct sc_error *error)
{
    cJSON *body = body_with("type", type);
    if (version > 0)
        sc_add_integer(body, "version", version);
    struct sc_span answer = ctl_ask(ctl, SC_SUBJECT_DEFINITIONS_GET, body, error);
    return sc_json_member(answer, "definition");
}

/* Sets *run if the operand names one. */
static struct sc_span find_definition(struct ctl *ctl, struct sc_span *run, struct sc_error *error)
{
    const char *name = ctl_operand(ctl, 0);
    int64_t version = flag_count(ctl, "version", 0);
    if (version > 0)
        return stored_definition(ctl, name, version, error);
    if (names_a_file(name) || g_str_has_suffix(name, ".json"))
        return read_json_file(name, &ctl->arena, error);
    struct sc_span answer =
        ctl_ask(ctl, SC_SUBJECT_INSTANCES_GET, body_with("instance_id", name), error);
    if (answer.text) {
        *run = sc_json_member(answer, "instance");
        return stored_definition(ctl, text_in(*run, "/type", &ctl->arena),
                                 sc_json_integer_at(*run, "/version"), error);
    }
    struct sc_span definition = SC_NO_SPAN;
    if (error->code == SC_CODE_NOT_FOUND && !sc_name_fault(name))
        definition = stored_definition(ctl, name, 0, error);
    if (!definition.text && error->code == SC_CODE_NOT_FOUND)
        sc_error_set(error, error->code, "no file, run or workflow is called \"%.200s\"", name);
    return definition;
}

static bool graph(struct ctl *ctl, struct sc_error *error)
{
    struct sc_span run = SC_NO_SPAN, json = find_definition(ctl, &run, error);
    if (!json.text)
        return false;
    if (kind_of(json) == A_REPORT)
        return sc_fail(error, SC_CODE_INVALID,
                       "%s is a report; `engine-ctl graph report_execution` draws how all are run",
                       ctl_operand(ctl, 0));
    if (kind_of(json) == AN_ALERT_RULE)
        return sc_fail(error, SC_CODE_INVALID, "%s is an alert rule, which has no steps to draw",
                       ctl_operand(ctl, 0));
    struct definition *definition = definition_parse(json, error);
    struct box *start = definition ? diagram_new(definition, run, error) : NULL;
    definition_free(definition);
    if (!start)
        return sc_fail_within(error, "%s", ctl_operand(ctl, 0));

    const char *format = ctl_flag(ctl, "format");
    g_autoptr(GString) drawing = g_string_new(NULL);
    drawers[format ? sc_word_value(&formats, format) : 0](start, drawing);
    box_free(start);
    if (ctl->json)
        print_json(json_of(body_with("graph", drawing->str), &ctl->arena));
    else
        print_prepared(drawing->str);
    return true;
}

const struct verb authoring_verbs[] = {
    {
        .name = "check",
        .operands = "FILE...",
        .summary = "validate workflows, reports and alert rules, with no server",
        .details = LINES("Each file's first fault is shown with its line and column."),
        .examples = LINES("engine-ctl check order.json exposure.json"),
        .run = check,
    },
    {
        .name = "graph",
        .operands = "FILE|RUN|TYPE",
        .summary = "draw a workflow, or a run with each step's status",
        .details = LINES("A name is tried as a file, then as a run, then as a stored workflow."),
        .examples = LINES("engine-ctl graph order.json",
                          "engine-ctl graph order-1042 --format dot > order.dot",
                          "engine-ctl graph order --version 2 --format mermaid"),
        .flags = FLAGS({"format", "FORMAT", format_fault, "text (the default), dot or mermaid"},
                       {"version", "N", count_fault, "this version of a stored TYPE"}),
        .finder = "definitions",
        .run = graph,
    },
    {0},
};
