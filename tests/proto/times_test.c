#include "proto/times.h"
#include "tests/support/suite.h"

static const struct {
    const char *text;
    int64_t ns;
} durations[] = {
    {"250ms", 250 * SC_MILLISECOND},
    {"90s", 90 * SC_SECOND},
    {"5m", 5 * SC_MINUTE},
    {"2h", 2 * SC_HOUR},
    {"7d", 7 * SC_DAY},
    {"3650d", SC_DURATION_MAX},
    {"0ms", 0},
};

TEST_ROUNDS(a_duration_reads_and_prints_as_written, G_N_ELEMENTS(durations))
{
    int64_t ns = -1;
    ck_assert(sc_duration_parse(durations[_i].text, &ns));
    ck_assert_int_eq(ns, durations[_i].ns);
    ck_assert_str_eq(textf("%s", sc_duration_text(ns).text), durations[_i].text);
}

TEST(what_is_no_duration_is_refused)
{
    const char *const bad[] = {"",    "s",  "5",    "-5s",   "1.5s",
                               "5 s", "5S", "soon", "3651d", "99999999999999999999999ms"};
    int64_t ns;
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        ck_assert_msg(!sc_duration_parse(bad[i], &ns), "took \"%s\"", bad[i]);
}

static const char *const instants[][2] = {
    {"2026-03-31T18:30:00Z", "2026-03-31T18:30:00Z"},
    {"2026-03-31t18:30:00.25z", "2026-03-31T18:30:00.250000Z"},
    {"2026-03-31 00:30:00+02:00", "2026-03-30T22:30:00Z"},
    {"2024-02-29T23:00:00-05:30", "2024-03-01T04:30:00Z"},
    {"1969-12-31T23:59:59.5Z", "1969-12-31T23:59:59.500000Z"},
    {"2026-01-01T00:00:00.1234567891234Z", "2026-01-01T00:00:00.123456Z"},
};

TEST_ROUNDS(an_instant_with_any_offset_prints_in_utc, G_N_ELEMENTS(instants))
{
    int64_t ns = 0;
    ck_assert(sc_instant_parse(instants[_i][0], &ns));
    ck_assert_str_eq(textf("%s", sc_instant_text(ns).text), instants[_i][1]);
}

TEST(what_is_no_instant_is_refused)
{
    const char *const bad[] = {"",
                               "2026-03-31",
                               "2026-03-31T18:30:00",
                               "2026-02-29T00:00:00Z",
                               "2026-03-31T24:00:00Z",
                               "2026-03-31T18:30:00.Z",
                               "2026-03-31T18:30:00Zx",
                               "9999-01-01T00:00:00Z"};
    int64_t ns;
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        ck_assert_msg(!sc_instant_parse(bad[i], &ns), "took \"%s\"", bad[i]);
}

TEST(a_date_must_exist)
{
    ck_assert(sc_date_valid("2024-02-29"));
    ck_assert(!sc_date_valid("2026-02-29"));
    ck_assert(!sc_date_valid("2026-00-10"));
    ck_assert(!sc_date_valid("2026-01-00"));
    ck_assert(!sc_date_valid("2026-1-10"));
    ck_assert(!sc_date_valid("2026-01-10/.."));
}

TEST(a_rate_is_a_count_in_a_unit_or_in_a_duration)
{
    int64_t ns;
    ck_assert(sc_rate_parse("50/s", &ns) && ns == 20 * SC_MILLISECOND);
    ck_assert(sc_rate_parse("600/m", &ns) && ns == 100 * SC_MILLISECOND);
    ck_assert(sc_rate_parse("2/30s", &ns) && ns == 15 * SC_SECOND);
    for (const char *const *bad =
             (const char *const[]){"", "50", "/s", "0/s", "5/", "5/0s", "1.5/s", "1000001/s", NULL};
         *bad; bad++)
        ck_assert_msg(!sc_rate_parse(*bad, &ns), "%s was taken", *bad);
}
