#include "tools/ctl/workflows/definitions.h"

#include "proto/answer.h"
#include "proto/schedules.h"
#include "proto/subjects.h"
#include "tools/ctl/output.h"
#include "tools/ctl/verbs.h"

static const char *advice_on_kind(const char *subject, struct sc_span definition)
{
    bool has_steps = sc_json_member(definition, "steps").text != NULL;
    if (!g_str_has_prefix(subject, SC_WORKFLOW_PREFIX))
        return has_steps ? " (a workflow is stored with `engine-ctl define`)" : "";
    return !has_steps && sc_json_member(definition, "app").text
               ? " (a report is stored with `engine-ctl report define`)"
               : "";
}

/* False too if the role does not say. */
static bool is_missing(struct ctl *ctl, const char *subject, const char *member, const char *name)
{
    struct sc_span body = json_of(body_with(member, name), &ctl->arena);
    struct sc_span answer = session_probe(ctl->session, subject, body.text, &ctl->arena);
    struct sc_error refusal;
    return answer.text && !sc_answer_check(&answer, &refusal) && refusal.code == SC_CODE_NOT_FOUND;
}

/* A report's job is kept all the same, and would fire on the holidays. */
static void warn_of_unknown_calendars(struct ctl *ctl, const char *path, struct sc_span definition)
{
    for (struct sc_json_walk walk = sc_json_walk(array_in(definition, "/schedule/calendars"));
         sc_json_next(&walk);) {
        const char *name = sc_json_text(walk.value, &ctl->arena);
        if (is_missing(ctl, SC_SUBJECT_CALENDARS_GET, "name", name))
            complain("warning: %s: there is no calendar %s, so the report fires on its holidays "
                     "until `engine-ctl calendar put %s FILE`",
                     path, name, name);
    }
}

static void warn_if_unknown(struct ctl *ctl, const char *type)
{
    if (type && is_missing(ctl, SC_SUBJECT_DEFINITIONS_GET, "type", type))
        complain("warning: there is no workflow %s, so that filter matches nothing; "
                 "`engine-ctl definitions` lists them",
                 type);
}

void warn_of_unknown_types(struct ctl *ctl, struct sc_span question)
{
    warn_if_unknown(ctl, sc_json_text(sc_json_member(question, "type"), &ctl->arena));
    for (struct sc_json_walk type = sc_json_walk(array_in(question, "/type")); sc_json_next(&type);)
        warn_if_unknown(ctl, sc_json_text(type.value, &ctl->arena));
}

struct sc_span put_definition(struct ctl *ctl, const char *subject, const char *path,
                              struct sc_error *error)
{
    struct sc_span definition = read_json_file(path, &ctl->arena, error);
    if (!definition.text)
        return SC_NO_SPAN;
    struct sc_span answer = ctl_ask(ctl, subject, cJSON_CreateRaw(definition.text), error);
    if (!answer.text && error->code != SC_CODE_UNAVAILABLE)
        sc_error_set(error, error->code, "%s: %s%s", path, error->message,
                     advice_on_kind(subject, definition));
    if (!answer.text)
        return SC_NO_SPAN;
    warn_of_unknown_calendars(ctl, path, definition);
    warn_of_unknown_types(ctl, sc_json_member(definition, "query")); /* an alert rule's */
    return answer;
}

bool define_each(struct ctl *ctl, const char *subject, const char *name, struct sc_error *error)
{
    for (unsigned i = 0; ctl_operand(ctl, i); i++) {
        struct sc_span answer = put_definition(ctl, subject, ctl_operand(ctl, i), error);
        bool unchanged = sc_span_equal(sc_json_member(answer, "changed"), SC_LITERAL("false"));
        if (!say_outcome(ctl, answer, "%s is %sat version %s", text_in(answer, name, &ctl->arena),
                         unchanged ? "unchanged, " : "", text_in(answer, "/version", &ctl->arena)))
            return false;
    }
    return true;
}

static bool print_definition(struct ctl *ctl, const char *subject, cJSON *body,
                             struct sc_error *error)
{
    if (ctl_flag(ctl, "version"))
        sc_add_integer(body, "version", flag_count(ctl, "version", 0));
    struct sc_span answer = ctl_ask(ctl, subject, body, error);
    if (!answer.text)
        return false;
    if (ctl->json) {
        print_json(answer);
        return true;
    }
    g_autofree char *text = json_layout(sc_json_member(answer, "definition"), JSON_INDENTED);
    print_prepared(text);
    say_nothing();
    return true;
}

bool print_definitions(struct ctl *ctl, const struct listing *listing, const char *get_subject,
                       const char *member, struct sc_error *error)
{
    const char *name = ctl_operand(ctl, 0);
    if (name)
        return print_definition(ctl, get_subject, body_with(member, name), error);
    if (ctl_flag(ctl, "version"))
        return misuse(ctl, error, "--version needs the %s of a definition", member);
    return print_listing(ctl, listing, NULL, error);
}

static bool define(struct ctl *ctl, struct sc_error *error)
{
    return define_each(ctl, SC_SUBJECT_DEFINITIONS_PUT, "/type", error);
}

static bool definitions(struct ctl *ctl, struct sc_error *error)
{
    static const struct column columns[] = {
        {"TYPE", "/type", as_text, PLAIN},   {"VERSION", "/version", as_text, RIGHT},
        {"STEPS", "/steps", as_text, RIGHT}, {"STORED", "/created_at", as_time, PLAIN},
        {"OWNER", "/owner", as_text, PLAIN}, {0},
    };
    static const struct listing listing = {
        SC_SUBJECT_DEFINITIONS_LIST, "definitions", STORED_ROWS, columns,
        "No workflow is defined; `engine-ctl define FILE` stores one."};
    return print_definitions(ctl, &listing, SC_SUBJECT_DEFINITIONS_GET, "type", error);
}

const struct verb definition_verbs[] = {
    {
        .name = "define",
        .operands = "FILE...",
        .summary = "store workflow definitions",
        .details = LINES("A changed definition becomes a new version; runs keep the one that they",
                         "started with. A FILE of - is standard input."),
        .examples = LINES("engine-ctl define order.json"),
        .run = define,
    },
    {
        .name = "definitions",
        .operands = "[TYPE]",
        .summary = "list the workflows, or print one's definition",
        .examples = LINES("engine-ctl definitions", "engine-ctl definitions order --version 2"),
        .flags = FLAGS(DEFINITIONS_FLAGS),
        .finder = "definitions",
        .run = definitions,
    },
    {0},
};
