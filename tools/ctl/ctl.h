/* ctl.h: what a verb is, and what it is given.
 *
 * A verb is a row in its file's table and a function. The row drives the parser, the checks of
 * options and operands, the help and the suggestions, so the function begins with good input. */
#pragma once

#include <glib.h>

#include "proto/names.h"
#include "proto/vocabulary.h"
#include "tools/common/paging.h"
#include "tools/ctl/session.h"

struct ctl;

struct flag {
    const char *name;
    const char *value;    /* as the help calls it; NULL for a switch */
    sc_text_check *check; /* may be NULL */
    const char *help;
};

/* A value's name in the help, and the words that it can be. */
struct gloss {
    const char *value;
    const struct sc_vocabulary *words;
};

/* Lists that end in a zeroed item, written in place. */
#define FLAGS(...) ((const struct flag[]){__VA_ARGS__, {0}})
#define GLOSSARY(...) ((const struct gloss[]){__VA_ARGS__, {0}})
#define LINES(...) ((const char *const[]){__VA_ARGS__, NULL})

struct verb {
    const char *name;     /* one word, or a group's word and its own */
    const char *operands; /* "TYPE [REQUEST]" or "FILE...": also says how many; may be NULL */
    const char *summary;
    const char *const *details;   /* may be NULL */
    const struct gloss *glossary; /* may be NULL */
    const char *const *examples;
    const struct flag *flags; /* may be NULL */
    const char *finder;       /* the verb to look with, if something is `not_found`; may be NULL */
    bool (*run)(struct ctl *ctl, struct sc_error *error);
};

struct ctl {
    const struct verb *verb;
    GPtrArray *operands;
    GHashTable *flags; /* from a name to the array of its values */
    bool json;
    bool misused; /* the failure is the command line's, which has an exit status of its own */
    struct session *session;
    struct sc_arena arena; /* lasts as long as the program */
};

/* With no verb yet, for command_line.h to fill in. The caller releases it. */
struct ctl ctl_empty(void);
void ctl_release(struct ctl *ctl);

/* To the broker that its flags or the environment name. */
void ctl_open_session(struct ctl *ctl);

/* For `return misuse(ctl, error, format, ...)`. */
#define misuse(ctl, error, ...)                                                                    \
    ((ctl)->misused = true, sc_fail(error, SC_CODE_INVALID, __VA_ARGS__))

/* NULL past the last. */
const char *ctl_operand(const struct ctl *ctl, unsigned index);

/* The last value given, "" for a switch, or NULL. */
const char *ctl_flag(const struct ctl *ctl, const char *name);

/* Every value given, or NULL. */
const GPtrArray *ctl_flag_values(const struct ctl *ctl, const char *name);

/* session_ask(), with an answer that lasts. */
struct sc_span ctl_ask(struct ctl *ctl, const char *subject, cJSON *body, struct sc_error *error);

/* With the first operand as the body's `name`. */
struct sc_span ctl_ask_by_name(struct ctl *ctl, const char *subject, struct sc_error *error);

/* Fails with `not_found` by asking `get_subject` first, since the removal's own answer could be
 * that of a second try. */
struct sc_span ctl_remove_by_name(struct ctl *ctl, const char *get_subject,
                                  const char *remove_subject, struct sc_error *error);

/* session_ask(), for a library that does its own asking. The asker is the ctl. */
ask_function ctl_asker;

/* All of a list of the server's. Borrows the filter, which may be NULL. */
struct paging ctl_paging(struct ctl *ctl, const char *subject, const char *member,
                         const cJSON *filter);

/* Prints the answer for --json, and otherwise that line. False, in silence, for an absent answer.
 */
bool say_outcome(const struct ctl *ctl, struct sc_span answer, const char *format, ...)
    SC_PRINTF(3, 4);

/* `text` as one word for a shell, quoted only if it must be. */
const char *shell_word(const char *text, struct sc_arena *arena);
