#include "tools/ctl/verbs.h"

#include "tools/common/guess.h"

const struct topic topics[] = {
    {"Getting started", project_verbs},
    {"Workflows", definition_verbs},
    {"Authoring", authoring_verbs},
    {"Workers", worker_verbs},
    {"Runs", run_verbs},
    {"Repair", repair_verbs},
    {"Dispatch", dispatch_verbs},
    {"Reports", report_verbs},
    {"Results", result_verbs},
    {"Across instances", inquiry_verbs},
    {"Schedules", schedule_verbs},
    {"SQL", sql_verbs},
    {"Statistics", stats_verbs},
    {"Alerts", alert_verbs},
    {"The server", server_verbs},
    {"Speed", bench_verbs},
    {"Help", help_verbs},
    {0},
};

const struct flag common_flags[] = {
    {"data", "DIR", NULL, "use the private broker of the server on this data folder"},
    {"nats", "URL", NULL, "use this broker (default: $NATS_URL, or the private one)"},
    {"json", NULL, NULL, "print JSON, for scripts"},
    {"help", NULL, NULL, "explain the verb, with examples"},
    {0},
};

#define ACCESS_FLAG(member, option, variable, placeholder, is_file, help)                          \
    {option, placeholder, NULL, help " (default: $" variable ")"},

const struct flag access_flags[] = {SC_ACCESS_SETTINGS(ACCESS_FLAG){0}};

static GPtrArray *all_verbs(void)
{
    GPtrArray *verbs = g_ptr_array_new();
    for (const struct topic *topic = topics; topic->title; topic++) {
        for (const struct verb *verb = topic->verbs; verb->name; verb++)
            g_ptr_array_add(verbs, (void *)verb);
    }
    return verbs;
}

static const struct verb *first_verb(bool (*matches)(const struct verb *, const char *),
                                     const char *text)
{
    g_autoptr(GPtrArray) verbs = all_verbs();
    for (unsigned i = 0; i < verbs->len; i++) {
        if (matches(verbs->pdata[i], text))
            return verbs->pdata[i];
    }
    return NULL;
}

static bool has_name(const struct verb *verb, const char *name)
{
    return strcmp(verb->name, name) == 0;
}

static bool ends_in_word(const struct verb *verb, const char *word)
{
    const char *space = strchr(verb->name, ' ');
    return space && strcmp(space + 1, word) == 0;
}

bool verb_in_group(const struct verb *verb, const char *word)
{
    return g_str_has_prefix(verb->name, word) && verb->name[strlen(word)] == ' ';
}

const struct verb *verb_named(const char *name)
{
    return first_verb(has_name, name);
}

bool verb_group_exists(const char *word)
{
    return first_verb(verb_in_group, word) != NULL;
}

static const char *likely_verb(const char *typed, struct sc_arena *arena)
{
    const struct verb *without_group = first_verb(ends_in_word, typed);
    if (without_group)
        return without_group->name;
    struct guess guess = {.typed = typed};
    g_autoptr(GPtrArray) verbs = all_verbs();
    for (unsigned i = 0; i < verbs->len; i++) {
        const char *name = ((const struct verb *)verbs->pdata[i])->name;
        struct sc_span first_word = {name, strcspn(name, " ")};
        guess_offer(&guess, strchr(typed, ' ') ? name : sc_arena_copy(arena, first_word));
    }
    return guess.best;
}

bool verb_unknown(struct ctl *ctl, const char *typed, struct sc_error *error)
{
    const char *likely = likely_verb(typed, &ctl->arena);
    if (likely)
        return misuse(ctl, error, "\"%s\" is not a verb; did you mean \"%s\"?", typed, likely);
    return misuse(ctl, error, "\"%s\" is not a verb", typed);
}

const char *verb_usage(const struct verb *verb, struct sc_arena *arena)
{
    return sc_arena_printf(arena, "engine-ctl %s%s%s%s", verb->name, verb->operands ? " " : "",
                           verb->operands ? verb->operands : "", verb->flags ? " [OPTIONS]" : "");
}
