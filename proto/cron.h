/* cron.h: cron expressions, and the readings of a clock that they match. Nothing here knows of time
 * zones: see scheduler/timetable.h. doc/scheduler.org states the syntax. */
#pragma once

#include <stdint.h>

#include "proto/error.h"

enum { SC_CRON_BYTES_MAX = 1024 };

/* In each set, bit N stands for the value N. */
struct sc_cron {
    uint64_t seconds, minutes, hours, months;
    uint64_t days;     /* bit 0 is the last day of the month */
    uint64_t weekdays; /* from Sunday */
    bool either_day;   /* a date needs only one of `days` and `weekdays` */
    bool fixed_time;   /* neither the hour nor the minute is a wildcard */
};

/* Fails with `invalid`, also for a cron that can never fire. */
SC_MUST_CHECK bool sc_cron_parse(const char *text, struct sc_cron *cron, struct sc_error *error);

/* The first reading at or after `reading_s` that matches. A reading is a date and a time of day,
 * counted in seconds since 1970 as if they were in UTC. */
int64_t sc_cron_first_match(const struct sc_cron *cron, int64_t reading_s);

/* How many readings match from `from_s` up to `end_s`, which is left out. Its cost grows with the
 * days between them. */
int64_t sc_cron_count(const struct sc_cron *cron, int64_t from_s, int64_t end_s);
