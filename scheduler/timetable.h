/* timetable.h: the instants at which a cron fires in a time zone. It reads no clock.
 *
 * Where the zone's clocks change, a fixed time that is skipped fires once as the gap ends, and one
 * that is repeated fires only the first time. A cron with a wildcard hour or minute follows elapsed
 * time: it fires whenever the clocks show a match. */
#pragma once

#include <glib.h>

#include "proto/cron.h"
#include "proto/times.h"

#define TIMETABLE_NEVER INT64_MAX

/* Holds nothing that needs releasing. */
struct timetable {
    struct sc_cron cron;
    GTimeZone *zone;

    /* NULL for no holidays. Only the functions at the end of this file ask. */
    bool (*is_holiday)(void *context, const char *date);
    void *context;
};

/* `time_zone` is as for zone_find(). The message begins with "cron: " or "time_zone: ". */
SC_MUST_CHECK bool timetable_parse(const char *cron, const char *time_zone,
                                   struct timetable *timetable, struct sc_error *error);

/* The first firing strictly after that instant, always on a whole second. TIMETABLE_NEVER if there
 * is none before 2262, where instants end. */
int64_t timetable_next(const struct timetable *timetable, int64_t after_ns);

/* The last firing from `firing_ns`, which is one, up to and including `until_ns`. Its cost grows
 * with the logarithm of the time between them. */
int64_t timetable_latest(const struct timetable *timetable, int64_t firing_ns, int64_t until_ns);

/* How many firings there are from `firing_ns`, which is one, up to and including `until_ns`. Its
 * cost grows with the days between them. */
int64_t timetable_count(const struct timetable *timetable, int64_t firing_ns, int64_t until_ns);

/* The first and the last nanosecond of the date that the zone has at that instant. */
int64_t timetable_day_start(const struct timetable *timetable, int64_t instant_ns);
int64_t timetable_day_end(const struct timetable *timetable, int64_t instant_ns);

/* ---- With holidays ---- */

bool timetable_on_holiday(const struct timetable *timetable, int64_t instant_ns);

/* As timetable_next(), but on no holiday. */
int64_t timetable_next_working(const struct timetable *timetable, int64_t after_ns);

/* Of the firings from `firing_ns` to `until_ns` that are on no holiday, the first of the last
 * `count`; `firing_ns` if there are fewer. */
int64_t timetable_count_back(const struct timetable *timetable, int64_t firing_ns, int64_t until_ns,
                             int64_t count);
