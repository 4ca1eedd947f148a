/* What can come next on a command line. The shells' scripts only ask here, so completion follows
 * from the verbs' rows as the help does. */
#include "tools/ctl/completion.h"

#include "proto/alerts.h"
#include "proto/bounds.h"
#include "proto/json.h"
#include "proto/reports.h"
#include "proto/schedules.h"
#include "proto/subjects.h"
#include "tools/ctl/cells.h"
#include "tools/ctl/command_line.h"
#include "tools/ctl/output.h"
#include "tools/ctl/verbs.h"

/* The values that a server knows, by what the help calls them. */
static const struct stored {
    const char *value;
    const char *group; /* the verbs for which it means this; NULL for all */
    const char *subject, *rows, *name;
} stored[] = {
    {"TYPE", NULL, SC_SUBJECT_DEFINITIONS_LIST, "/definitions", "/type"},
    {"RUN", NULL, SC_SUBJECT_INSTANCES_LIST, "/instances", "/instance_id"},
    {"INSTANCE", NULL, SC_REPORT_SUBJECT_DEFINITIONS_LIST, "/definitions", "/name"},
    {"NAME", "report", SC_REPORT_SUBJECT_DEFINITIONS_LIST, "/definitions", "/name"},
    {"JOB", NULL, SC_SUBJECT_JOBS_LIST, "/jobs", "/name"},
    {"NAME", "calendar", SC_SUBJECT_CALENDARS_LIST, "/calendars", "/name"},
    {"RULE", NULL, SC_ALERT_SUBJECT_RULES_LIST, "/rules", "/name"},
    {0},
};

/* The values that a shell knows. */
static const struct local {
    const char *value, *kind;
} locals[] = {
    {"DIR", "folders"},    {"FILE", "files"},  {"REQUEST", "files"},
    {"RESULT", "files"},   {"VALUE", "files"}, {"PROGRAM", "commands"},
    {"ARGUMENT", "files"}, {"QUERY", "files"}, {0},
};

static const struct gloss common_glossary[] = {
    {"STATUS", &sc_run_statuses},
    {"REASON", &sc_reasons},
    {"STATE", &sc_report_states},
    {0},
};

static void offer(const char *word, const char *meaning)
{
    g_autofree char *shown = printable(word);
    print_prepared(shown);
    print_prepared("\t");
    say("%s", meaning);
}

static void offer_verbs(const char *group, struct sc_arena *arena)
{
    g_autoptr(GHashTable) groups = g_hash_table_new(g_str_hash, g_str_equal);
    for (const struct topic *topic = topics; topic->title; topic++) {
        for (const struct verb *verb = topic->verbs; verb->name; verb++) {
            if (group && !verb_in_group(verb, group))
                continue;
            const char *rest = verb->name + (group ? strlen(group) + 1 : 0);
            char *word = sc_arena_copy(arena, (struct sc_span){rest, strcspn(rest, " ")});
            if (strcmp(word, rest) == 0)
                offer(word, verb->summary);
            else if (g_hash_table_add(groups, word))
                offer(word, "a group of verbs");
        }
    }
}

static void offer_flags(const struct flag *flags, struct sc_arena *arena)
{
    for (; flags && flags->name; flags++)
        offer(sc_arena_printf(arena, "--%s", flags->name), flags->help);
}

/* One try, in silence: someone is waiting at a prompt. */
static void offer_stored(struct ctl *typed, const struct stored *names)
{
    ctl_open_session(typed);
    struct session *session = typed->session;
    struct sc_error ignored;
    if (broker_reach(&session->broker, &ignored)) {
        const char *body = sc_arena_printf(&typed->arena, "{\"limit\":%d}", SC_PAGE_MAX);
        struct sc_span answer = session_probe(session, names->subject, body, &typed->arena);
        for (struct sc_json_walk rows = sc_json_walk(array_in(answer, names->rows));
             sc_json_next(&rows);)
            offer(text_in(rows.value, names->name, &typed->arena), "");
    }
    g_clear_pointer(&typed->session, session_free);
}

static void offer_glossed(const struct gloss *glossary, const char *value)
{
    for (; glossary && glossary->value; glossary++) {
        for (int i = 0; strcmp(glossary->value, value) == 0 && i < glossary->words->count; i++) {
            if (glossary->words->words[i])
                offer(glossary->words->words[i], "");
        }
    }
}

/* `value` is what the help calls it, or the very word if that is in lower case. */
static void offer_values(struct ctl *typed, const char *value)
{
    if (g_ascii_islower(*value))
        offer(value, "");
    for (const struct local *local = locals; local->value; local++) {
        if (strcmp(local->value, value) == 0)
            offer("", local->kind);
    }
    for (const struct stored *names = stored; names->value; names++) {
        if (strcmp(names->value, value) == 0 &&
            (!names->group || (typed->verb && verb_in_group(typed->verb, names->group))))
            offer_stored(typed, names);
    }
    offer_glossed(common_glossary, value);
}

/* The help of a flag that takes one of a few words names them, and its check tells them from the
 * rest of the sentence. */
static void offer_choices(const struct flag *flag)
{
    if (!flag->check || !flag->check("anything"))
        return;
    g_auto(GStrv) words = g_strsplit_set(flag->help, " ,;:()", -1);
    for (char **word = words; *word; word++) {
        bool comes_again = g_strv_contains((const char *const *)word + 1, *word);
        if (g_ascii_islower(**word) && !comes_again && !flag->check(*word))
            offer(*word, "");
    }
}

static void offer_operands(struct ctl *typed)
{
    g_auto(GStrv) operands =
        g_strsplit(typed->verb->operands ? typed->verb->operands : "", " ", -1);
    unsigned count = g_strv_length(operands);
    if (typed->operands->len >= count && !(count > 0 && strstr(operands[count - 1], "...")))
        return;
    g_auto(GStrv) values =
        g_strsplit_set(operands[MIN(typed->operands->len, count - 1)], "[|].", -1);
    for (char **value = values; *value; value++)
        offer_values(typed, *value);
}

static void offer_next(struct ctl *typed, struct line_state line, const char *begun)
{
    if (line.awaiting) {
        offer_values(typed, line.awaiting->value);
        offer_choices(line.awaiting);
    } else if (*begun == '-' && !line.options_ended) {
        offer_flags(typed->verb ? typed->verb->flags : NULL, &typed->arena);
        offer_flags(common_flags, &typed->arena);
        /* Nine more would bury the verb's own, so these wait for a first letter. */
        if (strlen(begun) > strlen("--") && !strchr(begun, '='))
            offer_flags(access_flags, &typed->arena);
    } else if (typed->verb) {
        offer_operands(typed);
    } else {
        offer_verbs(line.name, &typed->arena);
    }
}

/* What follows `help` is completed as if it stood alone. */
static struct line_state take_words(struct ctl *typed, const GPtrArray *words)
{
    struct line_state line = command_line_parse_unfinished(typed, words);
    if (typed->verb != verb_named("help") || line.awaiting)
        return line;
    g_autoptr(GPtrArray) topic = g_ptr_array_copy(typed->operands, NULL, NULL);
    return command_line_parse_unfinished(typed, topic);
}

bool complete(struct ctl *ctl, struct sc_error *error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) words = g_ptr_array_copy(ctl->operands, NULL, NULL);
    const char *begun = g_ptr_array_steal_index(words, words->len - 1);
    struct ctl typed = ctl_empty();
    struct line_state line = take_words(&typed, words);
    /* Of --NAME=VALUE, the first part has been typed. */
    if (!line.awaiting && !line.options_ended && g_str_has_prefix(begun, "--") &&
        strchr(begun, '=')) {
        g_ptr_array_add(words,
                        sc_arena_copy(&ctl->arena, (struct sc_span){begun, strcspn(begun, "=")}));
        line = take_words(&typed, words);
    }
    offer_next(&typed, line, begun);
    ctl_release(&typed);
    return true;
}
