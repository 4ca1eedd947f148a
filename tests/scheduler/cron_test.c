#include "proto/cron.h"
#include "tests/support/doc.h"

static struct sc_cron parsed(const char *text)
{
    struct sc_cron cron;
    struct sc_error error;
    ck_assert_msg(sc_cron_parse(text, &cron, &error), "%s: %s", text, error.message);
    return cron;
}

static void assert_same(const char *text, const char *plain)
{
    struct sc_cron a = parsed(text), b = parsed(plain);
    ck_assert_msg(a.seconds == b.seconds && a.minutes == b.minutes && a.hours == b.hours &&
                      a.days == b.days && a.months == b.months && a.weekdays == b.weekdays,
                  "%s is not %s", text, plain);
}

TEST(other_spellings_mean_the_same)
{
    static const char *const pairs[][2] = {
        {"30 18 * * MON-FRI", "0 30 18 * * 1,2,3,4,5"},
        {"  30\t18  * * mon-Fri\r\n", "30 18 * * 1-5"},
        {"05 09 01 01 *", "5 9 1 1 *"},
        {"0 0 * January,sept,DEC Tuesday,thur", "0 0 * 1,9,12 2,4"},
        {"0 0 * * 7", "0 0 * * 0"},
        {"0 0 * * 0-7", "0 0 * * *"},
        {"0 0 * * 5-7", "0 0 * * 0,5,6"},
        {"0 0 * * 7-2", "0 0 * * 0,1,2"},
        {"0 0 * * sat-sun", "0 0 * * 0,6"},
        {"0 0 * * fri-tue/2", "0 0 * * 5,0,2"},
        {"0 0 * * */2", "0 0 * * 0,2,4,6"},
        {"0 22-2 30-2 nov-feb *", "0 22,23,0,1,2 30,31,1,2 11,12,1,2 *"},
        {"*/20 5/15 1-9/4 */10 */5 *", "0,20,40 5,20,35,50 1,5,9 1,11,21,31 1,6,11 *"},
        {"*/60 */24 * * *", "0 0 * * *"},
        {"0 0 l,15 * *", "0 0 15,L * *"},
        {" @DAILY ", "0 0 * * *"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        assert_same(pairs[i][0], pairs[i][1]);
}

TEST(shorthands_mean_what_the_manual_says)
{
    const char *const *names = doc_column("doc/scheduler.org", "shorthands", 0);
    const char *const *meanings = doc_column("doc/scheduler.org", "shorthands", 1);
    struct sc_cron cron;
    struct sc_error error;
    ck_assert(!sc_cron_parse("@", &cron, &error));
    g_auto(GStrv) offered = g_strsplit(strstr(error.message, "is not"), "@", -1);
    ck_assert_int_eq(g_strv_length((char **)names), g_strv_length(offered) - 1);
    for (size_t i = 0; names[i]; i++) {
        assert_same(names[i], meanings[i]);
        assert_contains(error.message, names[i]);
    }
}

TEST(a_bad_cron_is_refused_with_its_cause)
{
    const char *const cases[][2] = {
        {"", "needs 5 fields"},
        {"* * * *", "and has 4"},
        {"0 0 0 * * * 2030", "and has 7"},
        {"60 * * * * *", "in the second \"60\": \"60\" is not one of 0 to 59"},
        {"60 * * * *", "in the minute"},
        {"0 9-24 * * *", "in the hour \"9-24\": \"24\" is not one of 0 to 23"},
        {"0 0 0 * *", "1 to 31, or L"},
        {"0 0 L-1 * *", "in the day of the month"},
        {"0 0 * 13 *", "JAN to DEC"},
        {"0 0 * ju *", "\"ju\" is not"},
        {"0 0 * * 8", "SUN to SAT"},
        {"0 0 * * mondays", "\"mondays\" is not"},
        {"0 0 * * 5L", "\"5L\" is not"},
        {"0 0 ? * MON", "\"?\" is not"},
        {"L 0 * * *", "in the minute"},
        {"1, * * * *", "\"\" is not"},
        {"-1 * * * *", "\"\" is not"},
        {"1-2-3 * * * *", "\"2-3\" is not"},
        {"4294967297 * * * *", "is not one of 0 to 59"},
        {"*/0 * * * *", "the step \"0\""},
        {"*/ * * * *", "the step \"\""},
        {"*/90 * * * *", "a step counts within its field"},
        {"@reboot", "is not @hourly"},
        {"@daily 5", "is not @hourly"},
        {"0 0 30 2 *", "can never fire: the month \"2\" has no day \"30\""},
        {"0 0 31 feb,apr,jun */2", "can never fire"},
        {textf("%01025d * * * *", 0), "longer than 1024 bytes"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct sc_cron cron;
        struct sc_error error;
        ck_assert_msg(!sc_cron_parse(cases[i][0], &cron, &error), "took %s", cases[i][0]);
        ck_assert_int_eq(error.code, SC_CODE_INVALID);
        assert_contains(error.message, cases[i][1]);
    }
}

TEST(whatever_is_accepted_has_a_match)
{
    static const char *const pieces[] = {"*", "*", "1", "2", "7", "29", "31", "L", "feb", "sun"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int accepted = 0;
    for (int round = 0; round < 20000; round++) {
        g_autoptr(GString) text = g_string_new("");
        for (int i = g_rand_int_range(random, 5, 9); i > 0; i--) {
            const char *piece = pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))];
            g_string_append_printf(text, "%s%c", piece, "         ,-/"[g_rand_int(random) % 12]);
        }
        struct sc_cron cron;
        struct sc_error error;
        if (sc_cron_parse(text->str, &cron, &error)) {
            int64_t match_s = sc_cron_first_match(&cron, 0);
            ck_assert_int_eq(sc_cron_first_match(&cron, match_s), match_s);
            accepted++;
        }
    }
    ck_assert_int_gt(accepted, 100);
}
