/* Arithmetic on text is refused, and its guards change nothing else. */
#include <glob.h>

#include "tests/reporting/sql/helpers.h"

#define ON_TEXT                                                                                    \
    "with log(a, d, n, whole, key) as (select '1,234.50', '2026-03-31', '5.0', '5', '1 000') "     \
    "select %s from log t"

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
        "whole || ',000' || '' + 0",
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

TEST(text_never_divides_as_an_integer)
{
    static const char *const calculations[] = {
        "whole / 2",
        "7 / whole",
        "-whole",
        "7 / -whole",
        "(whole + 2) / 2",
        "max(whole) / 2",
        "coalesce(whole, 0) / 2",
        "sum(whole * 3) / count(*)",
        "replace(key, ' ', '') / 3",
        "(' ' || whole || ' ') / 2",
        "(select x / 2 from (select whole * 3 as x))",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(calculations); i++) {
        ck_assert_msg(!run(textf(ON_TEXT, calculations[i])), "%s", calculations[i]);
        assert_contains(error.message, "it would count as an integer");
    }
    ck_assert_str_eq(run(textf(ON_TEXT, "sum(whole) / 2, avg(whole) / 2, abs(whole) / 2, n / 2")),
                     "2.5|2.5|2.5|2.5");
}

static const char *compare(const char *comparison)
{
    return run_within(&sandbox_limits, ALWAYS_WANTED, "{\"five\":5,\"code\":\"05\"}",
                      textf(ON_TEXT, comparison));
}

TEST(text_is_compared_with_a_number_as_the_number_that_it_spells)
{
    static const char *const truths[] = {
        "whole < 10",
        "whole<=5",
        "10 > t.whole",
        "not whole >= 10",
        "whole between -1 and 10",
        "whole not between 6 and 40",
        "whole = 5",
        "5 == n",
        "not whole <> :five",
        "not :five != whole",
        "whole < :five * 2",
        "whole in (4, :five)",
        "not whole not in (5)",
        "case whole when 4 then 0 when 5 then 1 end",
        "strftime('%m', d) = 3",
        "(select max(whole)) < 10",
        ":code = 5",
        "'A1' <> 1",
        /* With text it stays text. */
        "whole <> :code",
        "whole > '10'",
        "whole in (4, '5')",
        "whole = 5 || ''",
        "'' || 5 = whole",
        "case whole when 4 then 0 when '5' then 1 end",
        "d <= :as_of",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(truths); i++)
        ck_assert_msg(g_strcmp0(compare(truths[i]), "1") == 0, "%s", truths[i]);
    static const char *const faults[] = {"a > 1000", "a = 1234.5",     ":five < key",
                                         "'A' > 1",  "d = 2026-03-31", "d in (20260331)"};
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++)
        assert_refused(compare(faults[i]), SC_CODE_INVALID, "cannot compare the text");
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
        "cast(n as integer) / 2",
        "cast(n as real) / 2 + n",
        "1 / 2 * n",
        "(whole || '.0') / 2",
        "(strftime('%m', d) + 2) / 3",
        "(strftime('%s', d) - strftime('%s', :as_of)) / 3600",
        "abs(n) / 2",
        "-n || 'x'",
        "~n || '.0' + 1",
        "1 - n || whole",
        "+a",
        "a || 1e+2",
        "replace(a, ',', '') * 2",
        "cast(replace(a, ',', '') as real)",
        "cast('10Y' as integer)",
        "cast(d as integer) + 1",
        "cast(a as text)",
        "length(a)*(n)",
        "count(*) * 2",
        "count(*) > 1",
        "length(a) << 2 >= -1",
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
        "case length(n) when 3 then(n)*2 end",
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
            sandbox_prepare_as_written(sandbox, keep(arithmetic_guard(sql, NULL)), &error);
        ck_assert_str_eq(outcome_of(guarded), outcome_of(plain));
    }
}

/* They stop at their first table, which is not here. */
TEST(the_examples_keep_their_syntax_under_the_guards)
{
    glob_t files;
    ck_assert_int_eq(glob(source_path("reporting/examples/sql/*/*.sql"), 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        ck_assert(!run(keep(arithmetic_guard(read_file(files.gl_pathv[i]), NULL))));
        assert_contains(error.message, "no such table");
    }
    globfree(&files);
}
