/* The rules are those of SQLite's "Requirements For The Tokenizer". */
#include "reporting/sql/tokens.h"

/* The words of a SELECT that are never names. SQLite takes any other keyword for a name wherever
 * it makes no sense as a keyword. */
#define RESERVED                                                                                   \
    "all and as between case collate distinct else escape except exists from group having in "     \
    "intersect is isnull join limit not notnull null on or order select then union using values "  \
    "when where"

bool token_is(const struct token *token, const char *words)
{
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (length == token->text.length &&
            g_ascii_strncasecmp(words, token->text.text, length) == 0)
            return true;
    }
    return false;
}

bool token_ends_value(const struct token *token)
{
    return token->kind >= TOKEN_NAME || token_is(token, ") end null isnull notnull");
}

bool token_opens_window(const struct token *token)
{
    return token_is(token, "(") && token_is(token - 1, "over as") &&
           !token_is(token + 1, "select with values");
}

static const char *past(const char *at, const char *ending)
{
    const char *found = strstr(at, ending);
    return found ? found + strlen(ending) : at + strlen(at);
}

static const char *past_blanks(const char *at)
{
    for (;;) {
        if (g_ascii_isspace(*at))
            at++;
        else if (strncmp(at, "\xef\xbb\xbf", 3) == 0)
            at += 3;
        else if (strncmp(at, "--", 2) == 0)
            at = past(at, "\n");
        else if (strncmp(at, "/*", 2) == 0)
            at = past(at + 2, "*/");
        else
            return at;
    }
}

static const char *past_word(const char *at)
{
    while (g_ascii_isalnum(*at) || *at == '_' || *at == '$' || (unsigned char)*at >= 0x80)
        at++;
    return at;
}

static const char *past_quotes(const char *at)
{
    const char quote[] = {*at, '\0'};
    while (*at == *quote)
        at = past(at + 1, quote);
    return at;
}

static const char *past_number(const char *at)
{
    char *end;
    (void)g_ascii_strtod(at, &end);
    return past_word(end);
}

static struct token token_between(enum token_kind kind, const char *begin, const char *end)
{
    return (struct token){kind, {begin, (size_t)(end - begin)}, 0};
}

static struct token token_at(const char *at)
{
    bool is_blob = g_ascii_tolower(*at) == 'x' && at[1] == '\'';
    if (*at == '\'' || is_blob)
        return token_between(TOKEN_CONSTANT, at, past_quotes(at + is_blob));
    if (*at == '"' || *at == '`' || *at == '[')
        return token_between(TOKEN_NAME, at, *at == '[' ? past(at, "]") : past_quotes(at));
    if (strchr(":@$?", *at))
        return token_between(TOKEN_CONSTANT, at, past_word(at + 1));
    if (g_ascii_isdigit(at[*at == '.']))
        return token_between(TOKEN_NUMBER, at, past_number(at));
    if (past_word(at) > at)
        return token_between(TOKEN_NAME, at, past_word(at));
    struct token pair = token_between(TOKEN_SIGN, at, at + 1 + (at[1] != '\0'));
    bool is_pair = token_is(&pair, "-> || << >> <= >= == <> !=");
    return token_between(TOKEN_SIGN, at, at + 1 + is_pair + (strncmp(at, "->>", 3) == 0));
}

/* The words before it have their kinds already. */
static bool is_keyword(const struct token *word)
{
    const struct token *before = word - 1;
    if (token_is(word, "by"))
        return token_is(before, "order group partition");
    if (token_is(word, "like glob regexp match"))
        return token_ends_value(token_is(before, "not") ? before - 1 : before);
    if (token_is(word, "rows range groups"))
        return token_ends_value(before) || token_opens_window(before);
    if (token_is(word, "end filter offset over"))
        return token_ends_value(before);
    return token_is(word, RESERVED);
}

static void find_keywords(struct token *tokens, guint count)
{
    for (guint i = 1; i < count; i++) {
        if (tokens[i].kind == TOKEN_NAME && is_keyword(&tokens[i]))
            tokens[i].kind = TOKEN_KEYWORD;
    }
}

/* Until it is closed, an opening token's `last` holds the one that it lies within. */
static void pair_up(struct token *tokens, guint count)
{
    guint open = 0;
    for (guint i = 1; i < count; i++) {
        tokens[i].last = i;
        if (token_is(&tokens[i], "( case")) {
            tokens[i].last = open;
            open = i;
        } else if (open && tokens[i].kind != TOKEN_NAME &&
                   token_is(&tokens[i], token_is(&tokens[open], "(") ? ")" : "end")) {
            guint outer = tokens[open].last;
            tokens[open].last = i;
            open = outer;
        }
    }
    for (guint outer; open; open = outer) {
        outer = tokens[open].last;
        tokens[open].last = open;
    }
}

GArray *tokens_of(const char *sql)
{
    GArray *tokens = g_array_new(false, false, sizeof(struct token));
    struct token token = token_between(TOKEN_SIGN, sql, sql);
    g_array_append_val(tokens, token);
    do {
        const char *at = past_blanks(token.text.text + token.text.length);
        token = *at ? token_at(at) : token_between(TOKEN_SIGN, at, at);
        g_array_append_val(tokens, token);
    } while (token.text.length > 0);
    find_keywords(&g_array_index(tokens, struct token, 0), tokens->len);
    pair_up(&g_array_index(tokens, struct token, 0), tokens->len);
    return tokens;
}
