/* The rules are those of SQLite's "Requirements For The Tokenizer". */
#include "reporting/sql/tokens.h"

#include <sqlite3.h>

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

static struct token word_at(const char *at)
{
    static const char names[] =
        "action after before begin column current current_date current_time "
        "current_timestamp first key last no plan query release replace row temp trigger view";
    struct token word = token_between(TOKEN_NAME, at, past_word(at));
    if (sqlite3_keyword_check(at, (int)word.text.length) && !token_is(&word, names))
        word.kind = TOKEN_KEYWORD;
    return word;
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
        return word_at(at);
    bool is_pair = strncmp(at, "->", 2) == 0 || strncmp(at, "||", 2) == 0;
    return token_between(TOKEN_SIGN, at, at + 1 + is_pair + (strncmp(at, "->>", 3) == 0));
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
        } else if (open && token_is(&tokens[i], token_is(&tokens[open], "(") ? ")" : "end")) {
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
    pair_up(&g_array_index(tokens, struct token, 0), tokens->len);
    return tokens;
}
