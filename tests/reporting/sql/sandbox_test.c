/* The limits of time and memory on users' SQL. */
#include "tests/reporting/sql/helpers.h"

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
