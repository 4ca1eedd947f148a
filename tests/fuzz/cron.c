/* Cron expressions: one that is taken fires, and finding and counting agree. Input: one text. */
#include "proto/cron.h"

#include "proto/times.h"
#include "tests/fuzz/fuzz.h"

/* The 29th of February on one day of the week can be 40 years away. */
static const int64_t gap_max_s = 41 * 366 * (SC_DAY / SC_SECOND);

static bool has(uint64_t set, int value)
{
    return set >> value & 1;
}

static bool matches(const struct sc_cron *cron, int64_t reading_s)
{
    g_autoptr(GDateTime) at = g_date_time_new_from_unix_utc(reading_s);
    g_autoptr(GDateTime) next_day = g_date_time_add_days(at, 1);
    bool day = has(cron->days, g_date_time_get_day_of_month(at)) ||
               (has(cron->days, 0) && g_date_time_get_day_of_month(next_day) == 1);
    bool weekday = has(cron->weekdays, g_date_time_get_day_of_week(at) % 7);
    return has(cron->seconds, g_date_time_get_second(at)) &&
           has(cron->minutes, g_date_time_get_minute(at)) &&
           has(cron->hours, g_date_time_get_hour(at)) &&
           has(cron->months, g_date_time_get_month(at)) &&
           (cron->either_day ? day || weekday : day && weekday);
}

void fuzz(struct sc_span input)
{
    g_autofree char *text = text_of(input);
    struct sc_cron cron;
    struct sc_error error;
    if (!sc_cron_parse(text, &cron, &error)) {
        insist_explains(&error);
        return;
    }
    insist(cron.seconds >> 60 == 0 && cron.minutes >> 60 == 0 && cron.hours >> 24 == 0);
    insist(cron.days >> 32 == 0 && cron.months >> 13 == 0 && !has(cron.months, 0));

    int64_t from_s = g_str_hash(text); /* from 1970 to 2106 */
    for (int i = 0; i < 2; i++) {
        int64_t match_s = sc_cron_first_match(&cron, from_s);
        insist(match_s >= from_s && match_s - from_s <= gap_max_s);
        insist(matches(&cron, match_s) && (match_s == from_s || !matches(&cron, match_s - 1)));
        insist(sc_cron_count(&cron, from_s, match_s + 1) == 1);
        from_s = match_s + 1;
    }
}
