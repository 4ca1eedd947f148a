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
#include "tools/ctl/output.h"
#include "tools/ctl/verbs.h"

/* The words before the one that is being typed. */
struct typed {
    const char *name; /* the verb's words so far, or NULL */
    const struct verb *verb;
    const struct flag *awaiting; /* the flag whose value comes next */
    unsigned operand_count;
    bool options_ended;
    const char *nats_url, *data_dir;
    struct sc_arena *arena;
};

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

/* ---- What has been typed ---- */

static const struct flag *flag_among(const struct flag *flags, const char *name)
{
    for (; flags && flags->name; flags++) {
        if (strcmp(flags->name, name) == 0)
            return flags;
    }
    return NULL;
}

static void take_value(struct typed *typed, const char *value)
{
    if (strcmp(typed->awaiting->name, "nats") == 0)
        typed->nats_url = value;
    else if (strcmp(typed->awaiting->name, "data") == 0)
        typed->data_dir = value;
    typed->awaiting = NULL;
}

static bool is_flag(const struct typed *typed, const char *word)
{
    return !typed->awaiting && !typed->options_ended && g_str_has_prefix(word, "--");
}

/* Of --NAME or --NAME=VALUE, the first part. */
static void take_flag(struct typed *typed, const char *word)
{
    g_autofree char *name = g_strndup(word + 2, strcspn(word + 2, "="));
    const struct flag *flag = flag_among(common_flags, name);
    if (!flag)
        flag = flag_among(access_flags, name);
    if (!flag && typed->verb)
        flag = flag_among(typed->verb->flags, name);
    typed->awaiting = flag && flag->value ? flag : NULL;
    typed->options_ended = !*name;
}

static void take_word(struct typed *typed, const char *word)
{
    if (is_flag(typed, word)) {
        take_flag(typed, word);
        if (typed->awaiting && strchr(word, '='))
            take_value(typed, strchr(word, '=') + 1);
    } else if (typed->awaiting) {
        take_value(typed, word);
    } else if (typed->verb) {
        typed->operand_count++;
    } else if (typed->name || strcmp(word, "help") != 0) {
        /* What follows `help` is completed as if it stood alone. */
        typed->name = joined(typed->name ? typed->name : "", " ", word, typed->arena);
        typed->verb = verb_named(typed->name);
    }
}

/* ---- What can follow ---- */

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
static void offer_stored(const struct typed *typed, const struct stored *names)
{
    struct session *session = session_new(typed->nats_url, typed->data_dir);
    if (!session->broker.data_dir)
        sc_access_fill_from_environment(&session->broker.access);
    struct sc_error ignored;
    if (broker_reach(&session->broker, &ignored)) {
        const char *body = sc_arena_printf(typed->arena, "{\"limit\":%d}", SC_PAGE_MAX);
        struct sc_span answer = session_probe(session, names->subject, body, typed->arena);
        for (struct sc_json_walk rows = sc_json_walk(array_in(answer, names->rows));
             sc_json_next(&rows);)
            offer(text_in(rows.value, names->name, typed->arena), "");
    }
    session_free(session);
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
static void offer_values(const struct typed *typed, const char *value)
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

static void offer_operands(const struct typed *typed)
{
    g_auto(GStrv) operands =
        g_strsplit(typed->verb->operands ? typed->verb->operands : "", " ", -1);
    unsigned count = g_strv_length(operands);
    if (typed->operand_count >= count && !(count > 0 && strstr(operands[count - 1], "...")))
        return;
    g_auto(GStrv) values =
        g_strsplit_set(operands[MIN(typed->operand_count, count - 1)], "[|].", -1);
    for (char **value = values; *value; value++)
        offer_values(typed, *value);
}

static void offer_next(struct typed *typed, const char *begun)
{
    if (is_flag(typed, begun) && strchr(begun, '='))
        take_flag(typed, begun);
    if (typed->awaiting) {
        offer_values(typed, typed->awaiting->value);
        offer_choices(typed->awaiting);
    } else if (*begun == '-' && !typed->options_ended) {
        offer_flags(typed->verb ? typed->verb->flags : NULL, typed->arena);
        offer_flags(common_flags, typed->arena);
        /* Nine more would bury the verb's own, so these wait for a first letter. */
        if (strlen(begun) > strlen("--") && !strchr(begun, '='))
            offer_flags(access_flags, typed->arena);
    } else if (typed->verb) {
        offer_operands(typed);
    } else {
        offer_verbs(typed->name, typed->arena);
    }
}

bool complete(struct ctl *ctl, struct sc_error *error G_GNUC_UNUSED)
{
    struct typed typed = {.arena = &ctl->arena};
    unsigned last = ctl->operands->len - 1;
    for (unsigned i = 0; i < last; i++)
        take_word(&typed, ctl_operand(ctl, i));
    offer_next(&typed, ctl_operand(ctl, last));
    return true;
}
