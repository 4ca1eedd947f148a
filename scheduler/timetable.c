#include "scheduler/timetable.h"

#include <assert.h>

#include "engine/runtime/zone.h"

/* No zone changes its offset twice within a day, nor by more than one. */
enum { DAY_S = 24 * 60 * 60 };

static const int64_t end_of_instants_s = 9214646400; /* 2262-01-01 */

bool timetable_parse(const char *cron, const char *time_zone, struct timetable *timetable,
                     struct sc_error *error)
{
    *timetable = (struct timetable){0};
    if (!sc_cron_parse(cron, &timetable->cron, error))
        return sc_fail_within(error, "cron");
    timetable->zone = zone_find(time_zone, error);
    return timetable->zone || sc_fail_within(error, "time_zone");
}

/* The first second after `from_s` with another offset, or `until_s` if none comes sooner. GLib
 * tells the offset at an instant, but not when it changes. */
static int64_t next_change(GTimeZone *zone, int64_t from_s, int64_t until_s)
{
    int64_t offset_s = zone_offset_s(zone, from_s);
    int64_t same_s = from_s, other_s;
    while (other_s = MIN(same_s + DAY_S, until_s), zone_offset_s(zone, other_s) == offset_s) {
        if (other_s == until_s)
            return until_s;
        same_s = other_s;
    }
    while (other_s - same_s > 1) {
        int64_t middle_s = same_s + (other_s - same_s) / 2;
        *(zone_offset_s(zone, middle_s) == offset_s ? &same_s : &other_s) = middle_s;
    }
    return other_s;
}

/* The first reading that the zone's clocks had not reached before that second. It is behind them
 * as a gap ends, and ahead of them while they repeat themselves. */
static int64_t first_new_reading(GTimeZone *zone, int64_t at_s)
{
    int64_t change_s = next_change(zone, at_s - DAY_S, at_s);
    return MAX(change_s + zone_offset_s(zone, change_s - 1), at_s + zone_offset_s(zone, at_s - 1));
}

int64_t timetable_next(const struct timetable *timetable, int64_t after_ns)
{
    GTimeZone *zone = timetable->zone;
    int64_t from_s = after_ns / SC_SECOND + (after_ns % SC_SECOND >= 0);
    /* Each round looks at one stretch of time with a constant offset. */
    while (from_s < end_of_instants_s) {
        int64_t offset_s = zone_offset_s(zone, from_s);
        int64_t reading_s =
            timetable->cron.fixed_time ? first_new_reading(zone, from_s) : from_s + offset_s;
        int64_t match_s = sc_cron_first_match(&timetable->cron, reading_s) - offset_s;
        int64_t firing_s = MAX(match_s, from_s);
        from_s = next_change(zone, from_s, firing_s + 1);
        if (firing_s < MIN(from_s, end_of_instants_s))
            return firing_s * SC_SECOND;
    }
    return TIMETABLE_NEVER;
}

int64_t timetable_latest(const struct timetable *timetable, int64_t firing_ns, int64_t until_ns)
{
    assert(firing_ns <= until_ns);
    while (until_ns - firing_ns >= SC_SECOND) {
        int64_t middle_ns = firing_ns + (until_ns - firing_ns) / 2;
        int64_t later_ns = timetable_next(timetable, middle_ns);
        if (later_ns <= until_ns)
            firing_ns = later_ns;
        else
            until_ns = middle_ns;
    }
    return firing_ns;
}

int64_t timetable_count(const struct timetable *timetable, int64_t firing_ns, int64_t until_ns)
{
    int64_t count = 0, end_s = until_ns / SC_SECOND + (until_ns % SC_SECOND >= 0);
    /* Only the first firing at an offset can be one that a change of the clocks has moved. */
    while (firing_ns <= until_ns) {
        int64_t firing_s = firing_ns / SC_SECOND;
        int64_t offset_s = zone_offset_s(timetable->zone, firing_s);
        int64_t change_s = next_change(timetable->zone, firing_s, end_s);
        count += 1 + sc_cron_count(&timetable->cron, firing_s + 1 + offset_s, change_s + offset_s);
        firing_ns = timetable_next(timetable, (change_s - 1) * SC_SECOND);
    }
    return count;
}

/* A day may have no midnight, or two, and a fixed time settles both cases. */
static struct timetable midnights_in(GTimeZone *zone)
{
    return (struct timetable){
        .cron = {.seconds = 1,
                 .minutes = 1,
                 .hours = 1,
                 .months = UINT64_MAX,
                 .days = UINT64_MAX,
                 .weekdays = UINT64_MAX,
                 .fixed_time = true},
        .zone = zone,
    };
}

int64_t timetable_day_start(const struct timetable *timetable, int64_t instant_ns)
{
    struct timetable midnights = midnights_in(timetable->zone);
    return timetable_latest(&midnights, timetable_next(&midnights, instant_ns - 3 * SC_DAY),
                            instant_ns);
}

int64_t timetable_day_end(const struct timetable *timetable, int64_t instant_ns)
{
    struct timetable midnights = midnights_in(timetable->zone);
    return timetable_next(&midnights, instant_ns) - 1;
}

bool timetable_on_holiday(const struct timetable *timetable, int64_t instant_ns)
{
    return timetable->is_holiday &&
           timetable->is_holiday(timetable->context,
                                 zone_date_text(timetable->zone, instant_ns).text);
}

int64_t timetable_next_working(const struct timetable *timetable, int64_t after_ns)
{
    int64_t firing_ns = timetable_next(timetable, after_ns);
    while (firing_ns != TIMETABLE_NEVER && timetable_on_holiday(timetable, firing_ns))
        firing_ns = timetable_next(timetable, timetable_day_end(timetable, firing_ns));
    return firing_ns;
}

int64_t timetable_count_back(const struct timetable *timetable, int64_t firing_ns, int64_t until_ns,
                             int64_t count)
{
    assert(count > 0);
    while (firing_ns <= until_ns) {
        int64_t last_ns = timetable_latest(timetable, firing_ns, until_ns);
        if (timetable_on_holiday(timetable, last_ns))
            until_ns = timetable_day_start(timetable, last_ns) - 1;
        else if (--count > 0)
            until_ns = last_ns - 1;
        else
            return last_ns;
    }
    return firing_ns;
}
