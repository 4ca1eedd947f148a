#include "reporting/render/wording.h"

#include <glib.h>
#include <inttypes.h>

#include "proto/months.h"
#include "proto/times.h"
#include "reporting/render/digits.h"

static char *spell_word(const char *word)
{
    static const char *const capitals[] = {
        "atm",  "aud",  "brl",  "cad", "chf", "cny", "cs01", "cusip", "cva", "czk", "dkk",
        "dv01", "ecb",  "eod",  "es",  "eur", "fx",  "gbp",  "hkd",   "huf", "id",  "inr",
        "ir",   "isin", "jpy",  "krw", "mtd", "mxn", "nav",  "nok",   "npv", "nzd", "ore",
        "pln",  "pv",   "pv01", "sek", "sgd", "utc", "usd",  "xva",   "ytd", "zar", NULL};
    static const char *const mixed[][2] = {{"pnl", "P&L"}, {"var", "VaR"}, {"mtm", "MtM"}};
    for (size_t i = 0; i < G_N_ELEMENTS(mixed); i++) {
        if (strcmp(word, mixed[i][0]) == 0)
            return g_strdup(mixed[i][1]);
    }
    return g_strv_contains(capitals, word) ? g_ascii_strup(word, -1) : g_strdup(word);
}

const char *name_in_words(const char *name, struct sc_arena *arena)
{
    if (!g_ascii_islower(*name) || name[strspn(name, G_CSET_a_2_z G_CSET_DIGITS "_-")] != '\0')
        return name;
    g_auto(GStrv) words = g_strsplit(name, "_", -1);
    for (char **word = words; *word; word++) {
        g_autofree char *as_named = *word;
        *word = spell_word(as_named);
    }
    g_autofree char *text = g_strjoinv(" ", words);
    *text = g_ascii_toupper(*text);
    return sc_arena_copy(arena, sc_span_of(text));
}

bool name_suggests_label(const char *name)
{
    static const char *const words[] = {
        "account",   "book",  "code",   "cusip",   "date", "id",     "identifier", "key",
        "line",      "month", "no",     "nr",      "num",  "number", "period",     "ref",
        "reference", "sedol", "ticket", "version", "year", "yr",     "zip",        NULL};
    const char *end = name + strlen(name), *last = end;
    while (last > name && g_ascii_isalpha(last[-1]) &&
           !(g_ascii_isupper(*last) && g_ascii_islower(last[-1])))
        last--;
    g_autofree char *word = g_ascii_strdown(last, -1);
    return g_strv_contains(words, word) || g_ascii_strncasecmp(name, "id_", strlen("id_")) == 0;
}

static int field_of(const char *date, const char *before)
{
    return (int)g_ascii_strtoll(date + strlen(before), NULL, 10);
}

const char *date_in_words(const char *date, struct sc_arena *arena)
{
    if (!sc_date_valid(date))
        return date;
    return sc_arena_printf(arena, "%d %s %d", field_of(date, "YYYY-MM-"),
                           sc_month_name(field_of(date, "YYYY-")), field_of(date, ""));
}

uint32_t day_number(const char *date)
{
    GDate day;
    g_date_clear(&day, 1);
    g_date_set_dmy(&day, (GDateDay)field_of(date, "YYYY-MM-"), (GDateMonth)field_of(date, "YYYY-"),
                   (GDateYear)field_of(date, ""));
    return g_date_get_julian(&day);
}

const char *count_in_words(int64_t count, const char *noun, struct sc_arena *arena)
{
    struct digits digits = digits_rounded(sc_arena_printf(arena, "%" PRId64, count),
                                          (struct digits_style){.thousands = true});
    if (!noun)
        return sc_arena_copy(arena, sc_span_of(digits.text));
    return sc_arena_printf(arena, "%s %s%s", digits.text, noun, count == 1 ? "" : "s");
}
