/* The aggregates that users' SQL is given. */
#include "tests/reporting/sql/helpers.h"
#include "tests/support/doc.h"

static const char *run_on(const char *values, const char *columns)
{
    return run(textf("select %s from (select key k, value x from json_each('[%s]')) order by k",
                     columns, values));
}

#define SPREADS "var_samp(x), var_pop(x), stddev_samp(x), stddev_pop(x)"
#define PAIRED "covar_samp(x, k), covar_pop(x, k), corr(x, k)"

static const char *const measured[][3] = {
    {"2,4,4,4,null,5,5,7,9", SPREADS, "4.5714285714286|4|2.1380899352994|2"},
    {"1,3", "variance(x), stddev(x)", "2|1.4142135623731"},
    {"7,null", SPREADS ", median(x)", "NULL|0|NULL|0|7"},
    {"null", SPREADS ", median(x), corr(x, x)", "NULL|NULL|NULL|NULL|NULL|NULL"},
    {"", "stddev(x), percentile_disc(x, 0.5)", "NULL|NULL"},
    {"0.1,0.1,0.1", "stddev(x), corr(x, k)", "0|NULL"},
    {"1000000000000004,1000000000000007,1000000000000013,1000000000000016", "var_samp(x)", "30"},
    {"9,6,null,0", PAIRED, "-7|-4.6666666666667|-1"},
    {"1,3,2", PAIRED, "0.5|0.33333333333333|0.5"},
    {"5", PAIRED, "NULL|0|NULL"},
    {"40,10,null,30,20",
     "median(x), percentile_cont(x, 0.1), percentile_cont(x, 0), "
     "percentile_cont(x, 1)",
     "25|13|10|40"},
    {"40,10,30,20",
     "percentile_disc(x, 0), percentile_disc(x, 0.25), percentile_disc(x, 0.26), "
     "percentile_disc(x, 1)",
     "10|10|20|40"},
    {"1e20,1,3,3,null,null", "var_pop(x) over (order by k rows 1 preceding)",
     "0 2.5e+39 1 0 0 NULL"},
};

TEST_ROUNDS(an_aggregate_gives_its_textbook_value, G_N_ELEMENTS(measured))
{
    const char *rows = run_on(measured[_i][0], measured[_i][1]);
    assert_went(rows);
    ck_assert_str_eq(rows, measured[_i][2]);
}

TEST(each_aggregate_of_the_manual_is_a_window_function_that_refuses_text)
{
    for (const char *const *call = doc_column("doc/compute.org", "aggregates", 0); *call; call++) {
        assert_went(run(textf("select %s over () from (select 1 x, 2 y)", *call)));
        assert_refused(run(textf("select %s from (select 'a' x, 2 y)", *call)), SC_CODE_INVALID,
                       "the text \"a\"");
    }
}

TEST(a_fraction_that_doubles_cannot_hold_picks_the_row_that_it_means)
{
    ck_assert_str_eq(run(ENDLESS "select percentile_disc(i, 1 - 0.99), percentile_disc(i, 0.07) "
                                 "from (select i from n limit 500)"),
                     "5|35");
}

static const char *const frames[] = {
    "rows 7 preceding",
    "rows between 100 preceding and 3 following",
    "rows unbounded preceding",
    "rows between current row and unbounded following",
    "rows between 2 following and 5 following",
};

/* The reference sees each frame as a JSON array, and works on it with SQLite's own functions. */
TEST_ROUNDS(a_window_agrees_with_its_frame_worked_out_alone, G_N_ELEMENTS(frames))
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autoptr(GString) values = g_string_new("null");
    for (int i = 0; i < 150; i++) {
        int value = g_rand_int_range(random, -20, 20);
        g_string_append(values, value % 7 == 0 ? ",null" : textf(",%d", value));
    }
    const char *wrong = run(textf(
        "with framed as (select var_pop(value) over w v, percentile_disc(value, 0.25) over w p,"
        "  count(value) over w n, json_group_array(value) over w frame from json_each('[%s]')"
        "  window w as (order by key %s))"
        "select count(*), sum(coalesce(abs(v - (select avg(value * value) - avg(value) * avg(value)"
        "  from json_each(frame))) > 1e-9, (v is null) != (n = 0))),"
        "  sum(p is not (select min(value) from (select value, cume_dist() over (order by value) c"
        "  from json_each(frame) where value is not null) where c >= 0.25)) from framed",
        values->str, frames[_i]));
    assert_went(wrong);
    ck_assert_str_eq(wrong, "151|0|0");
}

static const char *const unmeasurable[][3] = {
    {"1,\"1.234,50\"", "stddev(x)", "cannot compute with the text \"1.234,50\""},
    {"\"n/a\"", "median(x)", "cannot take a percentile of the text \"n/a\""},
    {"1,2", "percentile_cont(x, 99)", "from 0 to 1"},
    {"1,2", "percentile_disc(x, null)", "from 0 to 1"},
    {"1,2", "percentile_cont(x, k)", "the same in all the rows"},
    {"1e200,-1e200", "var_pop(x)", "too large to square"},
};

TEST_ROUNDS(an_aggregate_refuses_what_has_no_answer, G_N_ELEMENTS(unmeasurable))
{
    assert_refused(run_on(unmeasurable[_i][0], unmeasurable[_i][1]), SC_CODE_INVALID,
                   unmeasurable[_i][2]);
}
