/* tokens.h: SQL that SQLite has compiled, as a list of tokens without spaces and comments. */
#pragma once

#include <glib.h>

#include "proto/span.h"

enum token_kind {
    TOKEN_SIGN,    /* an operator or a mark of punctuation */
    TOKEN_KEYWORD, /* a word that is reserved, or that here leads to a value or ends a CASE */
    TOKEN_NAME,    /* any other word, such as DESC, or a name in quotes */
    TOKEN_NUMBER,
    TOKEN_CONSTANT, /* a string, a blob or a parameter */
};

struct token {
    enum token_kind kind;
    struct sc_span text;
    guint last; /* for ( and CASE, the place of what closes it; otherwise its own */
};

/* The first and the last are empty signs, so that every real token has two neighbours. They point
 * into `sql`. The caller owns the array. */
GArray *tokens_of(const char *sql);

/* Whether it is one of those words, which have spaces between them, in any letter case. */
bool token_is(const struct token *token, const char *words);

bool token_ends_value(const struct token *token);

/* Whether it is the bracket before a window's definition. */
bool token_opens_window(const struct token *token);
