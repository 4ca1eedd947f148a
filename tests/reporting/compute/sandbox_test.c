/* Users' SQL: its aggregates, parameters and limits. */
#include <glob.h>
#include <math.h>

#include "reporting/sql/sandbox.h"
#include "reporting/sql/values.h"
#include "tests/reporting/compute/helpers.h"
#include "tests/support/doc.h"

#define DECLARED                                                                                   \
    "{'parameters':{'shift':{'type':'number','default':5},'book':{'type':'text'},"                 \
    "'since':{'type':'date','default':'2026-01-02','description':'The first day'}}}"

static struct sc_error error;

/* Rows with a space between them and cells with a bar; NULL after a fault. */
static const char *run_within(const struct sandbox_limits *limits, struct wanted wanted,
                              const char *parameters, const char *sql)
{
    g_autoptr(sqlite3) db = tables_create(":memory:", &error);
    g_autoptr(sandbox_t) sandbox =
        sandbox_open(db, (struct bindings){"2026-03-31", parameters}, limits, wanted, &error);
    g_autoptr(sqlite3_stmt) select = sandbox_prepare(sandbox, sql, &error);
    g_autoptr(GString) text = g_string_new("");
    while (select && sandbox_next(sandbox, select, &error)) {
        for (int i = 0; i < sqlite3_column_count(select); i++) {
            g_string_append(text, i ? "|" : text->len ? " " : "");
            if (sqlite3_column_type(select, i) == SQLITE_FLOAT)
                g_string_append_printf(text, "%.14g", sqlite3_column_double(select, i));
            else if (sqlite3_column_type(select, i) == SQLITE_NULL)
                g_string_append(text, "NULL");
            else
                g_string_append(text, (const char *)sqlite3_column_text(select, i));
        }
    }
    return error.code == SC_CODE_NONE ? textf("%s", text->str) : NULL;
}

static const char *run(const char *sql)
{
    return run_within(&sandbox_limits, ALWAYS_WANTED, NULL, sql);
}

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

TEST(a_sandbox_stops_at_its_limits_and_when_it_is_not_wanted)
{
    const char *endless = ENDLESS "select median(i) from n";
    assert_refused(
        run_within(&(struct sandbox_limits){SC_HOUR, 1 << 20}, ALWAYS_WANTED, NULL, endless),
        SC_CODE_TOO_LARGE, "limit of 1 MiB of memory");
    assert_refused(
        run_within(&(struct sandbox_limits){SC_MILLISECOND, 1 << 30}, ALWAYS_WANTED, NULL, endless),
        SC_CODE_TOO_LARGE, "limit of 1ms");
    int askings = 3;
    assert_refused(run_within(&sandbox_limits, wanted_for(&askings), NULL, endless),
                   SC_CODE_UNAVAILABLE, "no longer wanted");
}

/* SQLite looks for an interruption only between rows. */
TEST(one_wide_row_stays_within_the_limit_of_memory)
{
    g_autoptr(GString) sql = g_string_new("select 0");
    for (int i = 0; i < 60; i++)
        g_string_append_printf(sql, ", hex(zeroblob(%d))", 1000000 + i);
    sqlite3_memory_highwater(true);
    assert_refused(
        run_within(&(struct sandbox_limits){SC_HOUR, 10 << 20}, ALWAYS_WANTED, NULL, sql->str),
        SC_CODE_TOO_LARGE, "limit of 10 MiB of memory");
    ck_assert_int_lt(sqlite3_memory_highwater(false), 11 << 20);
}

TEST(memory_that_was_given_back_does_not_count)
{
    ck_assert_str_eq(run_within(&(struct sandbox_limits){SC_HOUR, 10 << 20}, ALWAYS_WANTED, NULL,
                                ENDLESS "select sum(length(hex(zeroblob(1000000 + i - i))))"
                                        " from (select i from n limit 30)"),
                     "60000000");
}

/* ---- Parameters ---- */

static bool declare(const char *definition, struct sc_arena *arena, struct parameters *declared)
{
    struct sc_reader reader;
    sc_reader_open(&reader, sc_span_of(json("%s", definition)), arena, &error);
    *declared = parameters_read(&reader);
    return sc_reader_finish(&reader);
}

static const char *complete(const char *given)
{
    SC_ARENA(arena);
    struct parameters declared;
    assert_went(declare(DECLARED, &arena, &declared));
    const char *object = parameters_complete(
        &declared, sc_span_of(given ? json("%s", given) : NULL), &arena, &error);
    return object ? textf("%s", object) : NULL;
}

TEST(defaults_complete_the_given_values_in_their_declared_types)
{
    assert_json(complete("{'book':'FX'}"), "", "{'shift':5,'book':'FX','since':'2026-01-02'}");
    assert_json(complete("{'book':12,'shift':'-0.25','since':null}"), "",
                "{'shift':-0.25,'book':'12','since':'2026-01-02'}");
}

static const char *const wrong_values[][2] = {
    {NULL, "parameters.book: is required"},
    {"{'bok':'FX'}", "bok"},
    {"{'book':'FX','shift':'1,5'}", "parameters.shift: must be a number such as 0.99, not \"1,5\""},
    {"{'book':'FX','shift':1e999}", "must be a number"},
    {"{'book':'FX','since':'2026-02-30'}", "parameters.since: must be a date"},
    {"{'book':['FX']}", "parameters.book: must be text"},
    {"[]", "must be an object"},
};

TEST_ROUNDS(a_wrong_value_is_refused_by_name, G_N_ELEMENTS(wrong_values))
{
    assert_refused(complete(wrong_values[_i][0]), SC_CODE_INVALID, wrong_values[_i][1]);
}

static const char *const wrong_declarations[][2] = {
    {"'as_of':{'type':'date'}", "must not declare as_of"},
    {"'a-b':{'type':'text'}", "must have names of a letter"},
    {"'a':{}", "parameters.a.type"},
    {"'a':{'type':'number','default':'many'}", "parameters.a.default: must be a number"},
    {"'a':{'type':'text'},'a':{'type':'text'}", "twice"},
};

TEST_ROUNDS(a_wrong_declaration_is_refused, G_N_ELEMENTS(wrong_declarations))
{
    SC_ARENA(arena);
    struct parameters declared;
    assert_refused(
        declare(textf("{'parameters':{%s}}", wrong_declarations[_i][0]), &arena, &declared),
        SC_CODE_INVALID, wrong_declarations[_i][1]);
}

TEST(a_value_is_bound_and_never_becomes_sql_or_an_integer)
{
    const char *values = "{\"shift\":2,\"book\":\"x' or '1\"}";
    ck_assert_str_eq(run_within(&sandbox_limits, ALWAYS_WANTED, values,
                                ENDLESS "select :shift / 100, :book, :as_of from n limit :shift"),
                     "0.02|x' or '1|2026-03-31 0.02|x' or '1|2026-03-31");
}

static const char *const checked[][2] = {
    {"select nonesuch(a), :shift from absent where day = :as_of; -- fine", NULL},
    {"with w as (select :book) select * from w join absent using (a) union values (1)", NULL},
    {"select a,\nfrom t", "line 2: near \"from\": syntax error"},
    {"select * from t where", "incomplete input"},
    {"select * from (select :shfit from t)", "unknown parameter :shfit"},
    {"select ?", "unknown parameter ?"},
    {"select 1; select 2", "more than one statement"},
    {"delete from t", "a query is a SELECT"},
    {"pragma page_size", "a query is a SELECT"},
    {"-- nothing", "a query is a SELECT"},
};

TEST_ROUNDS(sql_is_checked_before_there_are_tables, G_N_ELEMENTS(checked))
{
    SC_ARENA(arena);
    struct parameters declared;
    assert_went(declare(DECLARED, &arena, &declared));
    if (checked[_i][1])
        assert_refused(sandbox_check(checked[_i][0], &declared, &error), SC_CODE_INVALID,
                       checked[_i][1]);
    else
        assert_went(sandbox_check(checked[_i][0], &declared, &error));
}

/* ---- Arithmetic on text ---- */

#define ON_TEXT                                                                                    \
    "with log(a, d, n, key) as (select '1,234.50', '2026-03-31', '5', '1 000') select %s from "    \
    "log t"

TEST(no_way_of_calculating_misreads_text)
{
    static const char *const calculations[] = {
        "a * 2",
        "2*a",
        "a+1",
        "1 + t.a",
        "-a",
        "1 - -\"a\"",
        "n / [a]",
        "7 % key",
        "(a) * 2",
        "coalesce(a, 0) * 2",
        "2 * trim(a)",
        "max(a) filter (where 1) over () * 2",
        "case when n then a end * 2",
        "(select a) /* ( */ * -- '\n 2",
        "n || ',000' || '' + 0",
        "json_array(a) ->> 0 * 2",
        "abs(a)",
        "round(a, 1)",
        "pow(2, a)",
        "'1,234.50' * 2",
        "sum(cast(a as real))",
        "cast(key as integer)",
        "cast('(100)' as numeric)",
        "(select b * 2 from (select a as b))",
        "(select 1 where a * 2 > 0)",
        "'' + 1",
        "cast(a || ' USD' as real)",
        "cast('USD ' || a as smallint)",
        "(select after - before from (select a as after, a as before))",
        "(select a) * (n + 1)",
        "(select x from (select a * 2 x, n following))",
        "(select x from (select n rows, a * 2 x))",
        "n not like a * 2",
        "(select 1 limit 1 offset '1,234.50' * 0)",
        "(select sum(n) over (rows 1 preceding) + '1,234.50' * 2)",
        "n*(n+n*(n+n*(n+n*(n+n*(n+n*(n+n*(n+n*(n+n*(n+n*(n+n*(n+n*(n+n*(n+a)))))))))))))",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(calculations); i++) {
        const char *sql = textf(ON_TEXT, calculations[i]);
        ck_assert_msg(!run(sql), "%s", sql);
        ck_assert_msg(strstr(error.message, "declare its column as a number"), "%s: %s", sql,
                      error.message);
    }
    ck_assert(!run(textf(ON_TEXT, ":as_of - d")));
    assert_contains(error.message, "\"2026-03-31\"; julianday() makes a number of a date");
}

TEST(a_column_named_by_any_keyword_is_guarded_like_another)
{
    static const char *const calculations[] = {
        "# * 2",
        "2 * #",
        "-#",
        "t.# + 1",
        "abs(#)",
        "cast(# as real)",
        "not # - 1",
        "case when 1 then # end * 2",
        "case when 1 then 2 * # else # end",
        "sum(1) over (order by # * 2 rows 1 preceding)",
        "1 like # * 2",
    };
    g_autoptr(sqlite3) db = tables_create(":memory:", &error);
    int tried = 0;
    for (int k = 0; k < sqlite3_keyword_count(); k++) {
        const char *word;
        int length;
        sqlite3_keyword_name(k, &word, &length);
        const char *name = textf("%.*s", length, word);
        const char *table = textf("from (select '1,234.50' as [%s]) t", name);
        g_autoptr(sqlite3_stmt) bare = tables_prepare(db, &error, "select %s %s", name, table);
        if (!bare || sqlite3_step(bare) != SQLITE_ROW ||
            g_strcmp0((const char *)sqlite3_column_text(bare, 0), "1,234.50") != 0)
            continue;
        for (size_t i = 0; i < G_N_ELEMENTS(calculations); i++) {
            g_autoptr(GString) sql = g_string_new(textf("select %s %s", calculations[i], table));
            g_string_replace(sql, "#", name, 0);
            if (sqlite3_exec(db, sql->str, NULL, NULL, NULL) != SQLITE_OK)
                continue;
            ck_assert_msg(!run(sql->str), "%s", sql->str);
            ck_assert_msg(strstr(error.message, "declare its column as a number"), "%s: %s",
                          sql->str, error.message);
            tried++;
        }
    }
    ck_assert_int_gt(tried, 800);
}

TEST(a_cast_to_a_type_that_sqlite_lacks_makes_no_number_of_text)
{
    assert_refused(run(textf(ON_TEXT, "cast(d as date)")), SC_CODE_INVALID, "has no such type");
    assert_refused(run("select cast('A1' as string)"), SC_CODE_INVALID, "has no such type");
    ck_assert_str_eq(run(textf(ON_TEXT, "cast(d as varchar(10)), cast(n as boolean)")),
                     "2026-03-31|5");
}

TEST(no_arithmetic_runs_unchecked)
{
    assert_refused(run("select \"n * 2\" from (select n * 2 from (select '1,5' as n))"),
                   SC_CODE_INVALID, "its arithmetic cannot be checked");
}

static const char *outcome_of(sqlite3_stmt *select)
{
    ck_assert_msg(select && sqlite3_step(select) == SQLITE_ROW, "%s", error.message);
    return textf("%s is %d %s", keep(arithmetic_column_name(select, 0)),
                 sqlite3_column_type(select, 0), sqlite3_column_text(select, 0));
}

TEST(the_guards_change_neither_the_value_nor_the_name_of_anything_else)
{
    static const char *const expressions[] = {
        "n * 2",
        "n/2",
        "abs(n) / 2",
        "-n || 'x'",
        "~n || 1 + 1",
        "1 - n || n",
        "+a",
        "a || 1e+2",
        "replace(a, ',', '') * 2",
        "cast(replace(a, ',', '') as real)",
        "cast('10Y' as integer)",
        "cast(d as integer) + 1",
        "cast(a as text)",
        "length(a)*(n)",
        "count(*) * 2",
        "t.*",
        "julianday(d) - julianday(:as_of)",
        "'it''s a * 2'",
        "a in (n, 1) + 1",
        "null * n",
        "case when a glob '[0-9]' then a * 2 else -n end",
        "exists (select a) + n",
        "x'31' + .5",
        "sum(n) over (rows (:shift - 1) * 2 preceding) - 1",
        "sum(n) over (rows cast(:shift as integer) - 1 preceding)",
        "sum(n) over (rows between :shift + 1 preceding and cast(:shift as int) following)",
        "cast(d || ' 12:00' as integer)",
        "n collate nocase * 2",
        "case n when 5 then(n)*2 end",
        "(select distinct -n limit 2 - 1)",
        "(select n limit 1 offset (:shift) - 1)",
        "(select n order by (1) * :shift desc nulls last)",
        "sum(n) over (partition by (n) * 2 order by n desc range (:shift) * 2 preceding)",
        "(select sum(:shift) over w * 2 window w as (groups (:shift) * 2 preceding))",
        "(select 2 * abs(n) over from (select 1))",
        "like(a, a) * 2",
        "n not like (n) * 1",
        "case when n then n isnull end * n",
    };
    g_autoptr(sqlite3) db = tables_create(":memory:", &error);
    g_autoptr(sandbox_t) sandbox =
        sandbox_open(db, (struct bindings){"2026-03-31", "{\"shift\":1}"}, &sandbox_limits,
                     ALWAYS_WANTED, &error);
    for (size_t i = 0; i < G_N_ELEMENTS(expressions); i++) {
        const char *sql = textf(ON_TEXT, expressions[i]);
        g_autoptr(sqlite3_stmt) plain = sandbox_prepare_as_written(sandbox, sql, &error);
        g_autoptr(sqlite3_stmt) guarded =
            sandbox_prepare_as_written(sandbox, keep(arithmetic_guard(sql)), &error);
        ck_assert_str_eq(outcome_of(guarded), outcome_of(plain));
    }
}

/* They stop at their first table, which is not here. */
TEST(the_examples_keep_their_syntax_under_the_guards)
{
    glob_t files;
    ck_assert_int_eq(glob(source_path("reporting/examples/sql/*/*.sql"), 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        ck_assert(!run(keep(arithmetic_guard(read_file(files.gl_pathv[i])))));
        assert_contains(error.message, "no such table");
    }
    globfree(&files);
}

TEST(a_real_is_spelled_as_printf_spells_its_shortest_form)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 100000; i++) {
        double digits = floor(g_rand_double_range(random, -1, 1) * pow(10, 1 + i % 17));
        double real = nextafter(digits / pow(10, i % 21), i % 5 ? digits / pow(10, i % 21) : 0);
        char expected[32] = "0";
        for (int count = 15; strtod(expected, NULL) != real; count++)
            g_snprintf(expected, sizeof expected, "%.*g", count, real);
        if (!g_str_equal(real_text(real).text, expected))
            ck_abort_msg("%s is spelled %s", expected, real_text(real).text);
    }
}
