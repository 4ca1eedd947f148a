#include "reporting/sources/spelling.h"
#include "tests/support/doc.h"

/* "none", "bad", the value, or the two ways' values with ? for a way that does not fit. */
static const char *shown(struct reading reading, bool is_date)
{
    if (reading.none || reading.ways == NO_WAY)
        return reading.none ? "none" : "bad";
    const char *ways[WAY_COUNT] = {"?", "?"};
    for (int way = 0; way < WAY_COUNT; way++) {
        char date[11];
        if (!(reading.ways & 1U << way))
            continue;
        if (is_date)
            date_text(reading.values[way], date);
        ways[way] = is_date ? textf("%s", date) : textf("%.15g", reading.values[way]);
    }
    return strcmp(ways[0], ways[1]) == 0 ? ways[0] : textf("%s or %s", ways[0], ways[1]);
}

static void assert_read(const char *cell, bool is_date, const char *expected)
{
    const char *got = shown(is_date ? read_date(sc_span_of(cell), DATE_ORDER_UNSTATED)
                                    : read_number(sc_span_of(cell), DECIMAL_UNSTATED),
                            is_date);
    ck_assert_msg(strcmp(got, expected) == 0, "\"%s\" gave %s, not %s", cell, got, expected);
}

TEST(a_number_is_read_in_each_way_that_fits)
{
    const char *const cases[][2] = {
        {"007", "7"},
        {"-0", "0"},
        {"+12", "12"},
        {"1,234.50", "1234.5 or ?"},
        {"1.234,50", "? or 1234.5"},
        {"1\u202f234,50", "? or 1234.5"},
        {"1 234 567", "1234567"},
        {"12,34,567.5", "1234567.5 or ?"},
        {"1,234", "1234 or 1.234"},
        {"1.085", "1.085 or 1085"},
        {"0.857", "0.857 or ?"},
        {"1234,567", "? or 1234.567"},
        {"1.234.567", "? or 1234567"},
        {".5", "0.5 or ?"},
        {"-$1,000.25", "-1000.25 or ?"},
        {"$ (5.5)", "-5.5 or ?"},
        {"(12 %)", "-0.12"},
        {"1,5E+03", "? or 1500"},
        {"2e-3", "0.002"},
        {"1.234,- €", "? or 1234"},
        {"-12,–", "? or -12"},
        {"12,50 EUR", "? or 12.5"},
        {"CHF -1'234.50", "-1234.5 or ?"},
        {"$ -", "none"},
        {"n/A", "none"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_read(cases[i][0], false, cases[i][1]);
}

TEST(what_is_no_number_is_not_guessed_at)
{
    const char *const bad[] = {"1,23,4", "1.2.3", "12 34", "1,234 567.5", "--5",
                               "(-5)",   "(5",    "5k",    "ca. 5",       "NaN",
                               "inf",    "1e999", "1e",    "0x10",        "#DIV/0!",
                               "$",      ".",     "5%%",   "2026-03-31",  "31.03.2026",
                               "5\xff",  "12.-",  "5 MIO", "EUR",         "USD 5 EUR"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_read(bad[i], false, "bad");
}

TEST(any_decimal_gives_the_nearest_double)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 20000; i++) {
        char text[64];
        double value = g_rand_double_range(random, -1, 1) * (1 << g_rand_int_range(random, 0, 30));
        g_snprintf(text, sizeof text, i % 2 ? "%.*f" : "%.*e", g_rand_int_range(random, 0, 20),
                   value);
        struct reading reading = read_number(sc_span_of(text), DECIMAL_POINT);
        if (reading.ways != 1U << WAY_POINT || reading.values[0] != g_ascii_strtod(text, NULL))
            ck_abort_msg("%s gave %.17g", text, reading.values[0]);
    }
}

TEST(a_date_is_read_in_each_way_that_fits)
{
    const char *const cases[][2] = {
        {"2026/3/4", "2026-03-04"},
        {"03/04/2026", "2026-04-03 or 2026-03-04"},
        {"3/31/26", "? or 2026-03-31"},
        {"31-03-1999", "1999-03-31 or ?"},
        {"03.04.2026", "2026-04-03 or ?"},
        {"24.Feb.2022", "2022-02-24"},
        {"31MAR99", "1999-03-31"},
        {"1. März 2026", "2026-03-01"},
        {"Sept 2nd, 2026", "2026-09-02"},
        {"3/31/2026 6:30 PM", "? or 2026-03-31"},
        {"2024-02-29T23:30:00.5-05:00", "2024-02-29"},
        {"1er février 2026", "2026-02-01"},
        {"15-déc.-26", "2026-12-15"},
        {"3 juil. 2026", "2026-07-03"},
        {"mardi 31 mars 2026", "2026-03-31"},
        {"Tue, 31 Mar 2026", "2026-03-31"},
        {"3 jui 2026", "bad"},
        {"-", "none"},
        {"2026-02-29", "bad"},
        {"2026-03", "bad"},
        {"2026-03-31 or so", "bad"},
        {"2026-03-3100", "bad"},
        {"26-03-31", "bad"},
        {"46112", "bad"},
        {"13/13/2026", "bad"},
        {"Mar Apr 2026", "bad"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_read(cases[i][0], true, cases[i][1]);
    ck_assert_str_eq(shown(read_date(SC_LITERAL("26-03-31"), DATE_ORDER_YMD), true), "2026-03-31");
}

TEST_ROUNDS(the_manuals_spellings_mean_what_it_says, 2)
{
    const char *table = _i ? "dates" : "numbers";
    const char *const *written = doc_column("doc/sources.org", table, 0);
    const char *const *meant = doc_column("doc/sources.org", table, 1);
    ck_assert_ptr_nonnull(written[0]);
    for (size_t row = 0; written[row]; row++) {
        g_auto(GStrv) cells = g_strsplit(written[row], "; ", -1);
        for (char **cell = cells; *cell; cell++) {
            struct sc_span span = sc_span_of(*cell);
            g_auto(GStrv) ways = g_strsplit(shown(_i ? read_date(span, DATE_ORDER_UNSTATED)
                                                     : read_number(span, DECIMAL_UNSTATED),
                                                  _i),
                                            " or ", -1);
            ck_assert_msg(g_strv_contains((const char *const *)ways, meant[row]), "%s", *cell);
        }
    }
}
