#include "tools/ctl/command_line.h"

#include <getopt.h>

#include "tools/common/guess.h"
#include "tools/ctl/verbs.h"

/* What getopt_long() returns for an operand, and what it is told to return for the first flag. */
enum { OPERAND = 1, FIRST_FLAG = 256 };

struct parser {
    struct ctl *ctl;
    int argc;
    char **argv;
    bool overlooks_faults;
    struct line_state state;
    GPtrArray *flags;
    GArray *options; /* the same flags, for getopt_long() */
};

static void allow(struct parser *parser, const struct flag *flags)
{
    for (; flags && flags->name; flags++) {
        struct option option = {flags->name, flags->value ? required_argument : no_argument, NULL,
                                FIRST_FLAG + (int)parser->flags->len};
        g_array_append_val(parser->options, option);
        g_ptr_array_add(parser->flags, (void *)flags);
    }
}

static void remember(struct ctl *ctl, const char *name, const char *value)
{
    if (!ctl_flag_values(ctl, name))
        g_hash_table_insert(ctl->flags, (void *)name, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(ctl->flags, name), (void *)value);
}

static bool take_word(struct parser *parser, const char *word, struct sc_error *error)
{
    struct ctl *ctl = parser->ctl;
    if (ctl->verb) {
        g_ptr_array_add(ctl->operands, (void *)word);
        return true;
    }
    const char *name = parser->state.name;
    name = parser->state.name = name ? sc_arena_printf(&ctl->arena, "%s %s", name, word) : word;
    ctl->verb = verb_named(name);
    if (ctl->verb)
        allow(parser, ctl->verb->flags);
    return ctl->verb || verb_group_exists(name) || verb_unknown(ctl, name, error);
}

/* Of a flag that takes KEY=VALUE: which of the two values would count is anyone's guess. */
static bool repeats_a_key(const struct ctl *ctl, const struct flag *flag, const char *pair)
{
    const GPtrArray *earlier = ctl_flag_values(ctl, flag->name);
    for (unsigned i = 0; earlier && strchr(flag->value, '=') && i < earlier->len; i++) {
        if (strncmp(earlier->pdata[i], pair, strcspn(pair, "=") + 1) == 0)
            return true;
    }
    return false;
}

/* An empty value is what a script gives for a variable that it forgot to set. */
static bool take_flag(struct ctl *ctl, const struct flag *flag, const char *value,
                      struct sc_error *error)
{
    if (flag->value && (!value || !*value))
        return misuse(ctl, error, "--%s needs a value: --%s %s", flag->name, flag->name,
                      flag->value);
    const char *fault = flag->check ? flag->check(value) : NULL;
    if (fault)
        return misuse(ctl, error, "--%s \"%.200s\": %s", flag->name, value, fault);
    if (flag->value && repeats_a_key(ctl, flag, value))
        return misuse(ctl, error, "--%s gives \"%.*s\" twice, and it can have only one value",
                      flag->name, (int)MIN(strcspn(value, "="), 200), value);
    remember(ctl, flag->name, flag->value ? value : "");
    return true;
}

/* Leaves out any "=VALUE", which may be a secret. */
static bool refuse_unknown_flag(const struct parser *parser, const char *argument,
                                struct sc_error *error)
{
    struct ctl *ctl = parser->ctl;
    const char *typed =
        sc_arena_copy(&ctl->arena, (struct sc_span){argument, strcspn(argument, "=")});
    struct guess guess = {.typed = typed + strspn(typed, "-")};
    for (unsigned i = 0; i < parser->flags->len; i++)
        guess_offer(&guess, ((const struct flag *)parser->flags->pdata[i])->name);
    if (guess.best)
        return misuse(ctl, error, "there is no option %s; did you mean --%s?", typed, guess.best);
    if (!ctl->verb)
        return misuse(ctl, error, "there is no option %s before a verb; a verb's own follow it",
                      typed);
    return misuse(ctl, error, "%s has no option %s", ctl->verb->name, typed);
}

static bool take_argument(struct parser *parser, int found, const char *argument,
                          struct sc_error *error)
{
    if (found == OPERAND)
        return take_word(parser, optarg, error);
    if (found == 'h') {
        remember(parser->ctl, "help", "");
        return true;
    }
    if (found >= FIRST_FLAG)
        return take_flag(parser->ctl, parser->flags->pdata[found - FIRST_FLAG], optarg, error);
    if (optopt < FIRST_FLAG)
        return refuse_unknown_flag(parser, argument, error);
    const struct flag *flag = parser->flags->pdata[optopt - FIRST_FLAG];
    if (!flag->value)
        return misuse(parser->ctl, error, "--%s takes no value", flag->name);
    parser->state.awaiting = flag;
    return take_flag(parser->ctl, flag, NULL, error);
}

/* What follows "--". */
static bool take_last_words(struct parser *parser, struct sc_error *error)
{
    parser->state.options_ended = true;
    for (int i = optind; i < parser->argc; i++) {
        if (!take_word(parser, parser->argv[i], error) && !parser->overlooks_faults)
            return false;
    }
    return true;
}

/* The leading '-' keeps the arguments in order, so that a verb's flags are known once it is met. */
static bool take_arguments(struct parser *parser, struct sc_error *error)
{
    optind = 0; /* which makes getopt_long() forget any earlier line, and begin at 1 */
    for (const char *argument; (argument = parser->argv[MAX(optind, 1)]);) {
        int found = getopt_long(parser->argc, parser->argv, "-:h",
                                &g_array_index(parser->options, struct option, 0), NULL);
        if (found == -1)
            return take_last_words(parser, error);
        if (!take_argument(parser, found, argument, error) && !parser->overlooks_faults)
            return false;
    }
    return true;
}

static bool take_line(struct parser *parser, struct sc_error *error)
{
    g_autoptr(GPtrArray) flags = parser->flags = g_ptr_array_new();
    g_autoptr(GArray) options = parser->options = g_array_new(true, true, sizeof(struct option));
    allow(parser, common_flags);
    allow(parser, access_flags);
    return take_arguments(parser, error);
}

static bool count_operands(struct ctl *ctl, struct sc_error *error)
{
    const struct verb *verb = ctl->verb;
    g_auto(GStrv) names = g_strsplit(verb->operands ? verb->operands : "", " ", -1);
    unsigned given = ctl->operands->len, named = g_strv_length(names);
    if (given < named && names[given][0] != '[')
        return misuse(ctl, error, "%s needs %s", verb->name, names[given]);
    if (given > named && !(named > 0 && strstr(names[named - 1], "...")))
        return misuse(ctl, error, "\"%.200s\" is one argument too many%s", ctl_operand(ctl, named),
                      named > 0 ? "; put quotes around text that has spaces" : "");
    return true;
}

static void turn_into(struct ctl *ctl, const char *verb, const char *operand)
{
    ctl->verb = verb_named(verb);
    g_ptr_array_set_size(ctl->operands, 0);
    if (operand)
        g_ptr_array_add(ctl->operands, (void *)operand);
}

bool command_line_parse(struct ctl *ctl, int argc, char **argv, struct sc_error *error)
{
    struct parser parser = {.ctl = ctl, .argc = argc, .argv = argv};
    if (argc == 2 && strcmp(argv[1], "--version") == 0)
        turn_into(ctl, "version", NULL);
    else if (!take_line(&parser, error))
        return false;
    ctl->json = ctl_flag(ctl, "json") != NULL;

    if (ctl_flag(ctl, "help")) {
        turn_into(ctl, "help", parser.state.name);
    } else if (!ctl->verb) {
        turn_into(ctl, "help", parser.state.name);
        ctl->misused = true;
    }
    return count_operands(ctl, error);
}

struct line_state command_line_parse_unfinished(struct ctl *ctl, const GPtrArray *words)
{
    g_autofree char **argv = g_new0(char *, words->len + 2);
    argv[0] = (char *)"engine-ctl";
    for (unsigned i = 0; i < words->len; i++)
        argv[i + 1] = words->pdata[i];
    struct parser parser = {
        .ctl = ctl, .argc = (int)words->len + 1, .argv = argv, .overlooks_faults = true};
    ctl->verb = NULL;
    g_ptr_array_set_size(ctl->operands, 0);
    take_line(&parser, &(struct sc_error){0});
    return parser.state;
}
