#include <time.h>

#include "scheduler/timetable.h"
#include "tests/support/json.h"
#include "tests/support/published.h"

static struct timetable parsed(const char *cron, const char *zone)
{
    struct timetable timetable;
    struct sc_error error;
    ck_assert_msg(timetable_parse(cron, zone, &timetable, &error), "%s: %s", cron, error.message);
    return timetable;
}

static int64_t instant(const char *text)
{
    int64_t instant_ns;
    ck_assert_msg(sc_instant_parse(text, &instant_ns), "%s is no instant", text);
    return instant_ns;
}

static void assert_next(const char *cron, const char *zone, const char *after, const char *next)
{
    struct timetable timetable = parsed(cron, zone);
    int64_t next_ns = timetable_next(&timetable, instant(after));
    ck_assert_msg(next_ns == instant(next), "\"%s\" in %s after %s gives %s, not %s", cron, zone,
                  after, sc_instant_text(next_ns).text, next);
}

/* Each instant leads to the one after it. */
static void assert_fires(const char *cron, const char *zone, const char *instants)
{
    g_auto(GStrv) list = g_strsplit(instants, " ", -1);
    for (char **at = list; at[1]; at++)
        assert_next(cron, zone, at[0], at[1]);
}

TEST(the_next_firing_is_strictly_later)
{
    assert_fires("*/20 * * * * *", NULL,
                 "2030-01-01T00:00:39.999Z 2030-01-01T00:00:40Z 2030-01-01T00:01:00Z");
    assert_fires("* * * * * *", NULL, "1969-12-31T23:59:58.5Z 1969-12-31T23:59:59Z");
}

TEST(two_stated_days_need_only_one_to_match)
{
    assert_fires("0 0 9 * mon", NULL,
                 "2030-01-01T00:00:00Z 2030-01-07T00:00:00Z 2030-01-09T00:00:00Z");
    assert_fires("0 0 31 2 mon", NULL, "2030-01-01T00:00:00Z 2030-02-04T00:00:00Z");
}

TEST(a_day_that_begins_with_a_star_needs_both_to_match)
{
    assert_fires("0 0 */10 * mon", NULL, "2030-01-01T00:00:00Z 2030-01-21T00:00:00Z");
    assert_fires("0 0 29 2 */7", NULL, "2088-03-01T00:00:00Z 2128-02-29T00:00:00Z");
}

TEST(the_last_day_follows_leap_years)
{
    assert_fires("0 0 L 2 *", NULL,
                 "2095-03-01T00:00:00Z 2096-02-29T00:00:00Z 2097-02-28T00:00:00Z");
    assert_fires("0 0 L 2 *", NULL, "2100-01-01T00:00:00Z 2100-02-28T00:00:00Z");
}

TEST(fixed_times_in_a_skipped_hour_fire_once_as_it_ends)
{
    assert_fires("10,50 1 * * *", "Europe/London",
                 "2030-03-31T00:59:59Z 2030-03-31T01:00:00Z 2030-04-01T00:10:00Z");
    assert_fires("30 1,2 * * *", "Europe/London",
                 "2030-03-30T12:00:00Z 2030-03-31T01:00:00Z 2030-03-31T01:30:00Z");
}

TEST(a_skipped_day_fires_as_it_ends)
{
    assert_fires("0 9 * * *", "Pacific/Apia",
                 "2011-12-29T19:00:00Z 2011-12-30T10:00:00Z 2011-12-30T19:00:00Z");
}

TEST(a_fixed_time_in_a_repeated_hour_fires_the_first_time)
{
    assert_fires("30 1 * * *", "Europe/London",
                 "2030-10-26T12:00:00Z 2030-10-27T00:30:00Z 2030-10-28T01:30:00Z");
    assert_fires("30 1 * * *", "Europe/London", "2030-10-27T01:10:00Z 2030-10-28T01:30:00Z");
}

TEST(a_wildcard_follows_elapsed_time)
{
    assert_fires("30 * * * *", "Europe/London",
                 "2030-10-27T00:00:00Z 2030-10-27T00:30:00Z 2030-10-27T01:30:00Z");
    assert_fires("*/30 1 * * *", "Europe/London", "2030-03-30T12:00:00Z 2030-04-01T00:00:00Z");
}

TEST(firings_end_with_the_instants)
{
    struct timetable timetable = parsed("0 12 1 1 *", "Pacific/Auckland");
    int64_t last_ns = timetable_next(&timetable, instant("2261-06-01T00:00:00Z"));
    ck_assert_int_eq(last_ns, instant("2261-12-31T23:00:00Z"));
    ck_assert_int_eq(timetable_next(&timetable, last_ns), TIMETABLE_NEVER);
}

TEST(the_latest_of_years_of_firings_is_found)
{
    struct timetable timetable = parsed("* * 9 * * mon-fri", "Asia/Tokyo");
    int64_t latest_ns = timetable_latest(&timetable, instant("2001-01-01T00:00:00Z"),
                                         instant("2030-01-06T12:00:00Z"));
    ck_assert_int_eq(latest_ns, instant("2030-01-04T00:59:59Z"));
}

/* ---- Against a walk, minute by minute, along libc's idea of the zone ---- */

static int64_t reading_at(time_t at)
{
    struct tm local;
    return at + localtime_r(&at, &local)->tm_gmtoff;
}

static bool shows_match(const struct sc_cron *cron, time_t reading)
{
    struct tm today, tomorrow;
    gmtime_r(&reading, &today);
    gmtime_r(&(time_t){reading + 86400}, &tomorrow);
    bool day = (cron->days >> today.tm_mday & 1) || (cron->days & 1 && tomorrow.tm_mday == 1);
    bool weekday = cron->weekdays >> today.tm_wday & 1;
    return (cron->minutes >> today.tm_min & cron->hours >> today.tm_hour & 1) &&
           (cron->either_day ? day || weekday : day && weekday);
}

/* Fixed times fire when the highest reading so far passes them. */
static bool walk_fires(const struct sc_cron *cron, time_t at, int64_t *highest)
{
    int64_t reading = reading_at(at);
    bool passed_match = false;
    while (*highest < reading)
        passed_match |= shows_match(cron, *highest += 60);
    return cron->fixed_time ? passed_match : shows_match(cron, reading);
}

#define PICK(random, ...)                                                                          \
    ((const char *[]){                                                                             \
        __VA_ARGS__})[g_rand_int(random) % G_N_ELEMENTS(((const char *[]){__VA_ARGS__}))]

static const char *random_cron(GRand *random)
{
    const char *minute = PICK(random, "0", "30", "0,30", "59", "10-50/20", "*/15", "*");
    const char *hour = PICK(random, "0", "1", "2", "3", "23", "1-3", "22-1", "*", "*/2");
    const char *day = PICK(random, "*", "*", "*", "*/2", "L", "1-7,25-31");
    return textf("%s %s %s * %s", minute, hour, day, PICK(random, "*", "*", "sun", "fri-sat"));
}

/* A midnight in UTC that is one to two days before the zone's next change. */
static time_t shortly_before_a_change(time_t at)
{
    int64_t offset = reading_at(at) - at;
    for (int days = 0; days < 366 && reading_at(at) - at == offset; days++)
        at += 86400;
    return at - 2 * 86400;
}

TEST_ROUNDS(firings_around_a_change_of_the_clocks_agree_with_a_walk, 4)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((unsigned)_i);
    int firings = 0;
    for (int round = 0; round < 60; round++) {
        const char *zone = PICK(random, "Europe/Dublin", "America/New_York", "America/Havana",
                                "America/Santiago", "America/Nuuk", "Australia/Lord_Howe",
                                "Antarctica/Troll", "Africa/Casablanca", "Pacific/Chatham");
        const char *cron = random_cron(random);
        struct timetable timetable = parsed(cron, zone);
        g_setenv("TZ", zone, true);
        tzset();
        time_t from = shortly_before_a_change(86400L * g_rand_int_range(random, 11000, 33000));
        int64_t highest = reading_at(from), first_ns = 0, last_ns = from * SC_SECOND;
        for (time_t at = from + 60; at < from + 4 * 86400; at += 60) {
            int64_t at_ns = at * SC_SECOND;
            bool fires = walk_fires(&timetable.cron, at, &highest);
            if (!fires && g_rand_int(random) % 100 != 0)
                continue;
            int64_t after_ns = g_rand_boolean(random) ? last_ns : at_ns - 1;
            int64_t next_ns = timetable_next(&timetable, after_ns);
            if (fires ? next_ns != at_ns : next_ns <= at_ns)
                ck_abort_msg("\"%s\" in %s after %s gives %s", cron, zone,
                             sc_instant_text(after_ns).text, sc_instant_text(next_ns).text);
            if (!fires && first_ns != 0)
                ck_assert_int_eq(timetable_latest(&timetable, first_ns, at_ns), last_ns);
            first_ns = fires && first_ns == 0 ? at_ns : first_ns;
            last_ns = fires ? at_ns : last_ns;
            firings += fires;
        }
    }
    ck_assert_int_gt(firings, 500);
}

TEST(counting_agrees_with_stepping_across_changes_of_the_clocks)
{
    static const char *const crons[] = {"*/7 * * * *", "15,45 0-3 * * *", "5-9,59 30 1,2 * * *",
                                        "0 */5 L * *", "30 2 * * SUN",    "*/20 59 * * * SAT,SUN"};
    static const char *const changes[][2] = {
        {"Europe/London", "2030-03-31T01:00:00Z"},
        {"America/New_York", "2030-11-03T06:00:00Z"},
        {"Australia/Lord_Howe", "2030-10-05T15:30:00Z"},
        {"Pacific/Apia", "2011-12-30T10:00:00Z"},
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (size_t round = 0; round < 10 * G_N_ELEMENTS(crons) * G_N_ELEMENTS(changes); round++) {
        const char *const *change = changes[round % G_N_ELEMENTS(changes)];
        const char *cron = crons[round / G_N_ELEMENTS(changes) % G_N_ELEMENTS(crons)];
        struct timetable timetable = parsed(cron, change[0]);
        int64_t first_ns = timetable_next(
            &timetable, instant(change[1]) - g_rand_int_range(random, 0, 100000) * SC_SECOND);
        int64_t until_ns = first_ns + g_rand_int_range(random, 0, 400000) * (SC_SECOND / 2);
        int64_t count = 0;
        for (int64_t at_ns = first_ns; at_ns <= until_ns; at_ns = timetable_next(&timetable, at_ns))
            count++;
        ck_assert_msg(timetable_count(&timetable, first_ns, until_ns) == count, "round %zu", round);
    }
}

TEST(a_day_without_a_midnight_begins_as_its_gap_ends)
{
    struct timetable timetable = parsed("@daily", "America/Sao_Paulo");
    int64_t noon_ns = instant("2018-11-04T14:00:00Z");
    ck_assert_int_eq(timetable_day_start(&timetable, noon_ns), instant("2018-11-04T03:00:00Z"));
    ck_assert_int_eq(timetable_day_end(&timetable, noon_ns), instant("2018-11-05T02:00:00Z") - 1);
}

/* ---- Against outside answers, where they are at hand ---- */

static void assert_case(const char *one)
{
    const char *cron = text_at(one, "/expr"), *zone = text_at(one, "/tz");
    const char *after = text_at(one, "/after");
    struct timetable timetable;
    struct sc_error error;
    ck_assert_int_eq(timetable_parse(cron, zone, &timetable, &error), count_at(one, "/next") > 0);
    for (int i = 0; i < count_at(one, "/next"); i++) {
        const char *next = text_at(one, textf("/next/%d", i));
        assert_next(cron, zone, after, next);
        after = next;
    }
}

TEST(outside_cases_pass_when_present)
{
    const char *path = published_path("cron-cases.json");
    if (!path)
        return;
    const char *cases = read_file(path);
    ck_assert_int_gt(count_at(cases, ""), 0);
    for (int i = 0; i < count_at(cases, ""); i++)
        assert_case(json_at(cases, textf("/%d", i)));
}
