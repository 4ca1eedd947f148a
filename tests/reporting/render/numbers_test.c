/* How numbers are spelled, by default and as declared, and where an axis has its ticks. */
#include <math.h>

#include "reporting/render/axis.h"
#include "reporting/render/wording.h"
#include "tests/reporting/render/sample.h"
#include "tests/support/doc.h"

/* What the page shows for a column of those values, which is not its table's first. */
static const char *shown(const char *name, const char *values, const char *look)
{
    g_auto(GStrv) each = g_strsplit(values, " ", -1);
    g_autofree char *rows = g_strjoinv("],[null,", each);
    g_autoptr(xmlDoc) page =
        page_of((struct sample){textf("'first','%s'", name), textf("[null,%s]", rows),
                                .look = textf("'columns':{'%s':%s}", name, look)});
    return g_strdelimit((char *)found(page, "//td[2]"), "|", ' ');
}

TEST(the_manuals_examples_read_as_it_says)
{
    const char *const *names = doc_column("doc/results.org", "readings", 0),
                      *const *looks = doc_column("doc/results.org", "readings", 1),
                      *const *values = doc_column("doc/results.org", "readings", 2),
                      *const *texts = doc_column("doc/results.org", "readings", 3);
    ck_assert_ptr_nonnull(names[0]);
    for (int i = 0; names[i]; i++)
        ck_assert_str_eq(shown(names[i], values[i], textf("{%s}", looks[i])), texts[i]);
}

static const char *const readings[][4] = {
    {"TradeId", "{}", "100234 7", "100234 7"},
    {"paid", "{}", "100234 7", "100,234 7"},
    {"account_value", "{}", "100234 7", "100,234 7"},
    {"year", "{'thousands':true}", "2026", "2,026"},
    {"v", "{}", "1234.5 3", "1,234.50 3.00"},
    {"v", "{}", "0.30000000000000004 0.7", "0.3 0.7"},
    {"v", "{}", "1000000.25 2.3283064365386963e-10", "1,000,000.25 0.00"},
    {"v", "{}", "1000000.25 0.00001", "1,000,000.25 0.00001"},
    {"v", "{}", "1000000.25 -0.0000004", "1,000,000.25 ≈0"},
    {"v", "{}", "1.5e-15 -2.25e-17", "1.5e-15 -2.25e-17"},
    {"v", "{}", "1.5e+300 -1", "1.5e+300 -1"},
    {"v", "{}", "9007199254740993 -1", "9,007,199,254,740,993 -1"},
    {"v", "{'decimals':2}", "2.675 -0.004 999.995 0.005 0.0004", "2.68 0.00 1,000.00 0.01 0.00"},
    {"v", "{'decimals':0}", "0.5 2.5 -2.5 0", "1 3 -3 0"},
    {"v", "{'format':'percent'}", "0.000012 0.000034", "0.0012% 0.0034%"},
    {"v", "{'total':true}", "0.1 0.2 -0.3 null", "0.1 0.2 -0.3 – 0.0"},
    {"v", "{'total':true}", "9007199254740993 2", "9,007,199,254,740,993 2 9,007,199,254,740,995"},
    {"v", "{'total':true}", "1 \"n/a\"", "1 n/a no total: has text"},
    {"v", "{'total':true}", "1e308 1e308", "1e+308 1e+308 no total: too large"},
};

TEST_ROUNDS(a_column_reads_as_its_values_and_its_look_ask, G_N_ELEMENTS(readings))
{
    ck_assert_str_eq(shown(readings[_i][0], readings[_i][2], readings[_i][1]), readings[_i][3]);
}

TEST(a_leading_column_of_whole_numbers_of_one_length_is_taken_for_ids)
{
    g_autoptr(xmlDoc) page =
        page_of((struct sample){"'deal','size'", .rows = "[40017,40017],[51200,51200]"});
    ck_assert_str_eq(found(page, "//td"), "40017|40,017|51200|51,200");
}

static double any_double(GRand *random, int exponent_max)
{
    return g_rand_double_range(random, -1, 1) *
           pow(10, g_rand_int_range(random, -exponent_max, exponent_max));
}

TEST(exact_digits_read_back_as_the_same_double_and_rounded_ones_lie_within_half_a_unit)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int round = 0; round < 5000; round++) {
        double value = any_double(random, 30);
        struct digits number = digits_of(value, 17);
        ck_assert_msg(g_ascii_strtod(digits_exact(number.text).text, NULL) == value, "%a", value);
        struct digits_style style = {g_rand_int_range(random, -9, 3),
                                     g_rand_int_range(random, 0, 13), false};
        double wanted = value * pow(10, style.shift);
        double off = fabs(g_ascii_strtod(digits_rounded(number.text, style).text, NULL) - wanted);
        ck_assert_msg(off <= 0.5 * pow(10, -style.decimals) + 1e-14 * fabs(wanted), "%a", value);
    }
}

static const char *labels_of(struct axis axis)
{
    const char *labels = "";
    for (size_t i = 0; i < axis.tick_count; i++)
        labels = textf("%s%s%s", labels, i > 0 ? "|" : "", axis.ticks[i].label.text);
    return labels;
}

static const char *date_labels(const char *first, const char *last)
{
    return labels_of(axis_of_days((struct extent){day_number(first), day_number(last)}));
}

TEST(ticks_are_round_and_short)
{
    const struct style plain = {.digits.thousands = true}, whole = {.is_whole = true};
    const struct style percent = {.notation = NOTATION_PERCENT, .digits.shift = 2};
    ck_assert_str_eq(labels_of(axis_around((struct extent){-1.2e6, 1.3e6}, 6, &plain)),
                     "-1.5m|-1.0m|-0.5m|0|0.5m|1.0m|1.5m");
    ck_assert_str_eq(labels_of(axis_around((struct extent){0.1, 0.3}, 2, &plain)), "0.1|0.2|0.3");
    ck_assert_str_eq(labels_of(axis_around((struct extent){0, 2}, 6, &whole)), "0|1|2");
    ck_assert_str_eq(labels_of(axis_around((struct extent){0.0312, 0.0449}, 4, &percent)),
                     "3.0%|3.5%|4.0%|4.5%");
    ck_assert_str_eq(date_labels("2026-03-04", "2026-03-31"), "9 Mar|16 Mar|23 Mar|30 Mar");
    ck_assert_str_eq(date_labels("2025-11-20", "2026-04-13"),
                     "Dec 2025|Jan 2026|Feb 2026|Mar 2026|Apr 2026");
    ck_assert_str_eq(date_labels("1999-01-04", "2026-04-13"), "2000|2005|2010|2015|2020|2025");
}

TEST(an_axis_covers_any_extent_with_ticks_that_differ)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    const struct style style = {.digits.thousands = true};
    for (int round = 0; round < 3000; round++) {
        struct extent extent = extent_empty();
        double value = any_double(random, round % 2 ? 12 : 299);
        extent_add(&extent, value);
        extent_add(&extent, value + any_double(random, 12));
        struct axis axis = axis_around(extent, 6, &style);
        ck_assert_msg(axis_percent(&axis, extent.least) > -0.01 &&
                          axis_percent(&axis, extent.greatest) < 100.01 && axis.tick_count >= 2,
                      "from %a to %a", extent.least, extent.greatest);
        for (size_t i = 1; i < axis.tick_count; i++)
            ck_assert_str_ne(axis.ticks[i - 1].label.text, axis.ticks[i].label.text);
    }
}
