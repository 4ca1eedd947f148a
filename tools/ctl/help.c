/* The help, all of which comes from the verbs' rows. */
#include "tools/ctl/completion.h"
#include "tools/ctl/output.h"
#include "tools/ctl/verbs.h"

/* However long a name is, two spaces follow it: the man page is made by splitting there. */
enum { NAME_WIDTH = 19 };

static void print_flags(const char *title, const struct flag *flags)
{
    if (!flags)
        return;
    say_nothing();
    say("%s:", title);
    for (; flags->name; flags++) {
        g_autofree char *spelling = g_strjoin(" ", flags->name, flags->value, NULL);
        say("  --%-*s  %s", NAME_WIDTH - 2, spelling, flags->help);
    }
}

/* `group` may be NULL, for all verbs. */
static void print_verbs(const char *group)
{
    say("Usage: engine-ctl %s%sVERB [ARGUMENTS] [OPTIONS]", group ? group : "", group ? " " : "");
    for (const struct topic *topic = topics; topic->title; topic++) {
        if (group && !verb_in_group(topic->verbs, group))
            continue;
        say_nothing();
        say("%s:", topic->title);
        for (const struct verb *verb = topic->verbs; verb->name; verb++)
            say("  %-*s  %s", NAME_WIDTH, verb->name, verb->summary);
    }
    print_flags("Options of every verb, before or after it", common_flags);
    print_flags("For a broker of your own", group ? NULL : access_flags);
    say_nothing();
    say("`engine-ctl help VERB` explains a verb, with examples.");
}

static void print_verb(const struct verb *verb, struct sc_arena *arena)
{
    say("Usage: %s", verb_usage(verb, arena));
    say_nothing();
    say("%c%s.", g_ascii_toupper(verb->summary[0]), verb->summary + 1);
    if (verb->details)
        say_nothing();
    for (const char *const *line = verb->details; line && *line; line++)
        say("%s", *line);
    for (const struct gloss *gloss = verb->glossary; gloss && gloss->value; gloss++)
        say("%s is %s.", gloss->value, sc_word_list(gloss->words).text);
    print_flags("Options", verb->flags);
    print_flags("Options of every verb", common_flags);
    say_nothing();
    say("Examples:");
    for (const char *const *example = verb->examples; *example; example++)
        say("  %s", *example);
}

static bool help(struct ctl *ctl, struct sc_error *error)
{
    g_autofree char *name = g_strjoin(" ", ctl_operand(ctl, 0), ctl_operand(ctl, 1), NULL);
    const struct verb *verb = verb_named(name);
    if (verb)
        print_verb(verb, &ctl->arena);
    else if (!*name || verb_group_exists(name))
        print_verbs(*name ? name : NULL);
    else
        return verb_unknown(ctl, name, error);
    if (ctl->misused)
        complain("a verb is needed; choose one of those above");
    return true;
}

static bool version(struct ctl *ctl, struct sc_error *error G_GNUC_UNUSED)
{
    return say_outcome(ctl, SC_LITERAL("{\"version\":\"" STEPCHAIN_VERSION "\"}"),
                       "engine-ctl " STEPCHAIN_VERSION);
}

const struct verb help_verbs[] = {
    {
        .name = "help",
        .operands = "[VERB...]",
        .summary = "list the verbs, or explain one",
        .examples = LINES("engine-ctl help report run"),
        .run = help,
    },
    {
        .name = "complete",
        .operands = "WORD...",
        .summary = "list what a command line's last word can be, for a shell's completion",
        .details =
            LINES("Each line is a word, a tab, and what it means. A line with no word asks the",
                  "shell for files, folders or commands. The shell picks those that match."),
        .examples = LINES("engine-ctl complete -- list --status ''"),
        .run = complete,
    },
    {
        .name = "version",
        .summary = "print this program's version",
        .examples = LINES("engine-ctl version"),
        .run = version,
    },
    {0},
};
