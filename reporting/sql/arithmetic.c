#include "reporting/sql/arithmetic.h"

#include "proto/json.h"
#include "proto/times.h"
#include "reporting/sql/tokens.h"

/* A column without an alias is named by its SQL, from which these can be taken out again. */
#define OPERAND "guarded operand"
#define TERM "guarded term"
#define ORDERED "guarded ordered"
#define EQUATED "guarded equated"
#define CAST "guarded cast"
#define ODD_CAST "guarded odd cast"
#define OPENING(function) "[" function "]("
#define CLOSING "/*guarded*/)"

#define OPERATORS "+ - * / %"
#define ORDERINGS "< <= > >="
#define EQUALITIES "= == <> !="
#define BIND_TIGHTER "|| -> ->>"
#define OF_NUMBERS                                                                                 \
    "abs round sign ceil ceiling floor trunc sqrt exp ln log log2 log10 pow power mod"

/* ---- While a query runs ---- */

static bool begins_with_date(const char *text)
{
    g_autofree char *day = g_strndup(text, strlen("2026-03-31"));
    return sc_date_valid(day);
}

static void refuse(sqlite3_context *call, const char *text, const char *advice)
{
    if (!advice)
        advice = begins_with_date(text) ? "julianday() makes a number of a date"
                                        : "declare its column as a number";
    g_autofree char *message =
        g_strdup_printf("cannot calculate with the text \"%.60s\"; %s", text, advice);
    sqlite3_result_error(call, message, -1);
}

static void guard_operand(sqlite3_context *call, int count G_GNUC_UNUSED, sqlite3_value **values)
{
    /* A copy, since to ask converts it. */
    bool is_text = sqlite3_value_type(values[0]) == SQLITE_TEXT;
    sqlite3_value *copy = is_text ? sqlite3_value_dup(values[0]) : NULL;
    if (is_text && !copy)
        sqlite3_result_error_nomem(call);
    else if (is_text && sqlite3_value_numeric_type(copy) == SQLITE_TEXT)
        refuse(call, (const char *)sqlite3_value_text(copy), sqlite3_user_data(call));
    else
        sqlite3_result_value(call, values[0]);
    sqlite3_value_free(copy);
}

static bool is_integer(const char *text)
{
    char *end;
    (void)g_ascii_strtoll(text, &end, 10);
    return end > text && end[strspn(end, " \t\n\f\r")] == '\0';
}

/* A column of numbers holds reals, but to SQLite the text 5 is an integer, half of which is 2.
 * What is worked out from it is one too, and may be divided in any later query. */
static void guard_term(sqlite3_context *call, int count, sqlite3_value **values)
{
    bool is_text = sqlite3_value_type(values[0]) == SQLITE_TEXT;
    const char *text = is_text ? (const char *)sqlite3_value_text(values[0]) : NULL;
    if (text && is_integer(text))
        refuse(call, text,
               "it would count as an integer, which divides without a fraction, so declare its "
               "column as a number, or cast it as real or integer");
    else
        guard_operand(call, count, values);
}

/* Such as 1,234.50 USD, 1 234, $12, (100) or 7.5%. */
static bool is_dressed_number(const char *text)
{
    bool has_digit = false, has_ornament = strchr(text, '.') != strrchr(text, '.');
    for (const char *at = text; *at && !(has_digit && g_ascii_isalpha(*at)); at++) {
        if (*at == ':')
            return false;
        has_ornament |= strchr(",'$(%", *at) || (unsigned char)*at >= 0x80 ||
                        (*at == ' ' && has_digit && g_ascii_isdigit(at[1]));
        has_digit |= g_ascii_isdigit(*at);
    }
    return has_digit && has_ornament;
}

/* To cast 10Y is to ask for its 10, but nobody wants the 1 of 1,234.50. */
static void guard_cast(sqlite3_context *call, int count G_GNUC_UNUSED, sqlite3_value **values)
{
    bool is_text = sqlite3_value_type(values[0]) == SQLITE_TEXT;
    const char *text = is_text ? (const char *)sqlite3_value_text(values[0]) : NULL;
    if (text && is_dressed_number(text))
        refuse(call, text, NULL);
    else
        sqlite3_result_value(call, values[0]);
}

/* To SQLite '900' is more than 1000, and '12' is not 12 unless it comes straight from a column of
 * text. So text is compared as the number that it spells. */
static void compare_as_number(sqlite3_context *call, sqlite3_value *value, bool is_ordered)
{
    if (sqlite3_value_type(value) != SQLITE_TEXT) {
        sqlite3_result_value(call, value);
        return;
    }
    sqlite3_value *copy = sqlite3_value_dup(value);
    const char *text = copy && sqlite3_value_numeric_type(copy) == SQLITE_TEXT
                           ? (const char *)sqlite3_value_text(copy)
                           : NULL;
    if (!copy) {
        sqlite3_result_error_nomem(call);
    } else if (text && (is_ordered || is_dressed_number(text) || begins_with_date(text))) {
        const char *advice =
            begins_with_date(text)
                ? "write a date in single quotes, like '2026-03-31'"
                : "declare its column as a number, or put the number in single quotes";
        g_autofree char *message =
            g_strdup_printf("cannot compare the text \"%.60s\" with a number; %s", text, advice);
        sqlite3_result_error(call, message, -1);
    } else {
        sqlite3_result_value(call, copy);
    }
    sqlite3_value_free(copy);
}

static void guard_ordered(sqlite3_context *call, int count G_GNUC_UNUSED, sqlite3_value **values)
{
    compare_as_number(call, values[0], true);
}

static void guard_equated(sqlite3_context *call, int count G_GNUC_UNUSED, sqlite3_value **values)
{
    compare_as_number(call, values[0], false);
}

bool arithmetic_install(sqlite3 *db, struct sc_error *error)
{
    enum { KIND = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS };
    static char advice[] = "SQLite has no such type, and would cast it to a number: use date(), "
                           "or cast it as text";
    return (!sqlite3_create_function(db, OPERAND, 1, KIND, NULL, guard_operand, NULL, NULL) &&
            !sqlite3_create_function(db, TERM, 1, KIND, NULL, guard_term, NULL, NULL) &&
            !sqlite3_create_function(db, ORDERED, 1, KIND, NULL, guard_ordered, NULL, NULL) &&
            !sqlite3_create_function(db, EQUATED, 1, KIND, NULL, guard_equated, NULL, NULL) &&
            !sqlite3_create_function(db, ODD_CAST, 1, KIND, advice, guard_operand, NULL, NULL) &&
            !sqlite3_create_function(db, CAST, 1, KIND, NULL, guard_cast, NULL, NULL)) ||
           tables_fail(db, error);
}

/* ---- Finding the operands ---- */

/* What goes around one token. */
struct marks {
    const char *argument, *operand; /* the guards that open here, in this order */
    int closings;
    bool bounds_frame; /* of a window, where SQLite allows no function */
};

struct guarding {
    const struct token *tokens;
    struct marks *marks;
    struct sc_span parameters;
};

/* A column, or a call with its filter and window. */
static guint past_name(const struct token *tokens, guint at)
{
    while (token_is(&tokens[at + 1], ".") && tokens[at + 2].kind != TOKEN_SIGN)
        at += 2;
    if (!token_is(&tokens[++at], "("))
        return at;
    at = tokens[at].last + 1;
    while (token_is(&tokens[at], "filter over") &&
           (tokens[at + 1].kind == TOKEN_NAME || token_is(&tokens[at + 1], "(")))
        at = tokens[at + 1].last + 1;
    return at;
}

/* Each gives the place after what begins there, which is that place if nothing does. */
static guint past_primary(const struct token *tokens, guint at)
{
    if (tokens[at].kind == TOKEN_NAME)
        return past_name(tokens, at);
    return tokens[at].kind > TOKEN_NAME || tokens[at].last > at ? tokens[at].last + 1 : at;
}

static guint past_operand(const struct token *tokens, guint begin)
{
    guint end = past_primary(tokens, begin);
    while (end > begin && token_is(&tokens[end], BIND_TIGHTER)) {
        guint next = past_primary(tokens, end + 1);
        if (next == end + 1)
            return begin;
        end = next;
    }
    return end;
}

/* Such as (a + b), whose own operands are guarded. Each guard within another deepens the stack of
 * SQLite's parser, which has room for 100 entries. */
static bool is_calculation(const struct token *tokens, guint begin, guint end)
{
    if (!token_is(&tokens[begin], "(") || tokens[begin].last + 1 != end ||
        token_is(&tokens[begin + 1], "select with values"))
        return false;
    for (guint at = begin + 1; at < end; at = tokens[at].last + 1) {
        if (token_is(&tokens[at], OPERATORS) && token_ends_value(&tokens[at - 1]))
            return true;
    }
    return false;
}

static bool may_be_text(const struct guarding *guarding, guint begin, guint end)
{
    if (guarding->marks[begin].bounds_frame || is_calculation(guarding->tokens, begin, end))
        return false;
    for (guint i = begin; i < end; i++) {
        enum token_kind kind = guarding->tokens[i].kind;
        if (kind == TOKEN_NAME || kind == TOKEN_CONSTANT)
            return true;
    }
    return false;
}

static void mark_frame(const struct guarding *guarding, guint open)
{
    const struct token *tokens = guarding->tokens;
    if (!token_opens_window(&tokens[open]))
        return;
    guint at = open + 1, close = tokens[open].last;
    while (at < close &&
           !(tokens[at].kind == TOKEN_KEYWORD && token_is(&tokens[at], "rows range groups")))
        at = tokens[at].last + 1;
    for (; at < close; at++)
        guarding->marks[at].bounds_frame = true;
}

/* A literal or a parameter. No other kind of operand is known to be one before the query runs. */
static bool is_number(const struct guarding *guarding, guint at)
{
    const struct token *token = &guarding->tokens[at];
    bool is_parameter = token->kind == TOKEN_CONSTANT && token->text.text[0] == ':';
    if (!(is_parameter || token->kind == TOKEN_NUMBER) || token_is(token - 1, BIND_TIGHTER) ||
        token_is(token + 1, BIND_TIGHTER))
        return false;
    if (!is_parameter)
        return true;
    g_autofree char *name = g_strndup(token->text.text + 1, token->text.length - 1);
    struct sc_span value = sc_json_member(guarding->parameters, name);
    return value.text && sc_json_kind(value) == SC_JSON_NUMBER;
}

static bool precedes_number(const struct guarding *guarding, guint at)
{
    return is_number(guarding, at + 1 + token_is(&guarding->tokens[at + 1], "+ -"));
}

/* Whether the brackets or the CASE at `open` have one after each of those words. */
static bool lists_numbers(const struct guarding *guarding, guint open, const char *words)
{
    const struct token *tokens = guarding->tokens;
    for (guint at = open + 1; at < tokens[open].last; at = tokens[at].last + 1) {
        if (token_is(&tokens[at], words) && !precedes_number(guarding, at))
            return false;
    }
    return true;
}

/* NULL unless the operand is compared with numbers. */
static const char *guard_for_comparison(const struct guarding *guarding, guint begin, guint end)
{
    const struct token *tokens = guarding->tokens, *before = &tokens[begin - 1];
    if (is_number(guarding, begin))
        return NULL;
    if (token_is(before, ORDERINGS " " EQUALITIES)) {
        if (!is_number(guarding, begin - 2))
            return NULL;
        return token_is(before, ORDERINGS) ? OPENING(ORDERED) : OPENING(EQUATED);
    }
    guint next = end + token_is(&tokens[end], "not");
    if (token_is(&tokens[next], ORDERINGS " between"))
        return precedes_number(guarding, next) ? OPENING(ORDERED) : NULL;
    bool is_equated =
        (token_is(&tokens[next], EQUALITIES) && precedes_number(guarding, next)) ||
        (token_is(&tokens[next], "in") && token_is(&tokens[next + 1], "(") &&
         precedes_number(guarding, next + 1) && lists_numbers(guarding, next + 1, ",")) ||
        (token_is(before, "case") && lists_numbers(guarding, begin - 1, "when"));
    return is_equated ? OPENING(EQUATED) : NULL;
}

static void mark_operand(const struct guarding *guarding, guint begin)
{
    const struct token *tokens = guarding->tokens, *before = &tokens[begin - 1];
    if (token_ends_value(before) ||
        token_is(before, ". " BIND_TIGHTER " in exists filter over collate"))
        return;
    /* A sign with nothing to its left binds tightest of all, and as a plus leaves text alone. */
    bool has_sign = token_is(before, OPERATORS " ~") && !token_ends_value(before - 1);
    bool follows_operator = token_is(before, has_sign ? "-" : OPERATORS);
    guint end = has_sign ? past_primary(tokens, begin) : past_operand(tokens, begin);
    if (!may_be_text(guarding, begin, end))
        return;
    struct marks *marks = &guarding->marks[begin];
    if (!token_is(&tokens[end], OPERATORS) && !follows_operator)
        marks->operand = guard_for_comparison(guarding, begin, end);
    else if (token_is(&tokens[begin], "strftime")) /* whose months make whole quarters */
        marks->operand = OPENING(OPERAND);
    else
        marks->operand = OPENING(TERM);
    guarding->marks[end - 1].closings += marks->operand != NULL;
}

/* SQLite goes by parts of a type's name, and takes one that it does not know, such as DATE, for a
 * type of numbers. NULL for text and blobs. */
static const char *guard_for_type(const struct token *first, const struct token *past)
{
    g_autofree char *type =
        g_strndup(first->text.text, (gsize)(past->text.text - first->text.text));
    if (g_regex_match_simple("int|real|floa|doub|num|dec", type, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return OPENING(CAST);
    return g_regex_match_simple("char|clob|text|blob", type, G_REGEX_CASELESS | G_REGEX_RAW, 0)
               ? NULL
               : OPENING(ODD_CAST);
}

/* Those of a function of numbers, and what is cast to a number. */
static void mark_arguments(const struct guarding *guarding, guint call)
{
    const struct token *tokens = guarding->tokens;
    bool is_cast = token_is(&tokens[call], "cast");
    if (!token_is(&tokens[call + 1], "(") || !(is_cast || token_is(&tokens[call], OF_NUMBERS)))
        return;
    guint begin = call + 2, close = tokens[call + 1].last;
    if (token_is(&tokens[close + 1], "as") && token_is(&tokens[close + 2], "( materialized not"))
        return; /* the columns of a WITH */
    for (guint at = begin; at <= close; at = tokens[at].last + 1) {
        if (!token_is(&tokens[at], is_cast ? "as" : ", )"))
            continue;
        const char *guard =
            is_cast ? guard_for_type(&tokens[at + 1], &tokens[close]) : OPENING(OPERAND);
        if (guard && may_be_text(guarding, begin, at)) {
            guarding->marks[begin].argument = guard;
            guarding->marks[at - 1].closings++;
        }
        begin = at + 1;
    }
}

static char *write_out(const struct guarding *guarding, guint count)
{
    GString *sql = g_string_new("");
    const char *copied = guarding->tokens[0].text.text;
    for (guint i = 1; i < count; i++) {
        struct sc_span text = guarding->tokens[i].text;
        const struct marks *marks = &guarding->marks[i];
        g_string_append_len(sql, copied, text.text - copied);
        g_string_append(sql, marks->argument ? marks->argument : "");
        g_string_append(sql, marks->operand ? marks->operand : "");
        g_string_append_len(sql, text.text, (gssize)text.length);
        for (int closing = 0; closing < marks->closings; closing++)
            g_string_append(sql, CLOSING);
        copied = text.text + text.length;
    }
    return g_string_free(sql, false);
}

char *arithmetic_guard(const char *sql, const char *parameters)
{
    g_autoptr(GArray) tokens = tokens_of(sql);
    g_autofree struct marks *marks = g_new0(struct marks, tokens->len);
    struct guarding guarding = {&g_array_index(tokens, struct token, 0), marks,
                                sc_span_of(parameters ? parameters : "{}")};
    for (guint i = 1; i < tokens->len; i++)
        mark_frame(&guarding, i);
    for (guint i = 1; i + 1 < tokens->len; i++) {
        mark_operand(&guarding, i);
        mark_arguments(&guarding, i);
    }
    return write_out(&guarding, tokens->len);
}

char *arithmetic_column_name(sqlite3_stmt *select, int column)
{
    static const char *const marks[] = {OPENING(OPERAND), OPENING(TERM), OPENING(ORDERED),
                                        OPENING(EQUATED), OPENING(CAST), OPENING(ODD_CAST),
                                        CLOSING};
    g_autoptr(GString) name = g_string_new(sqlite3_column_name(select, column));
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        g_string_replace(name, marks[i], "", 0);
    return g_utf8_make_valid(name->str, -1);
}
