/* times.h: durations, instants and dates as text. In memory, a duration is nanoseconds and an
 * instant is nanoseconds since 1970 in UTC. */
#pragma once

#include <stdint.h>

#include "proto/error.h"

#define SC_MILLISECOND INT64_C(1000000)
#define SC_SECOND (1000 * SC_MILLISECOND)
#define SC_MINUTE (60 * SC_SECOND)
#define SC_HOUR (60 * SC_MINUTE)
#define SC_DAY (24 * SC_HOUR)
#define SC_DURATION_MAX (3650 * SC_DAY)

/* Returned by value, so that `sc_instant_text(now).text` serves as an argument. */
struct sc_time_text {
    char text[40];
};

/* A whole number and one unit: 250ms, 30s, 5m, 2h, 7d. At most SC_DURATION_MAX. */
SC_MUST_CHECK bool sc_duration_parse(const char *text, int64_t *duration_ns);

/* In the largest unit that is exact, after dropping what is less than a millisecond. */
struct sc_time_text sc_duration_text(int64_t duration_ns);

/* For people, in two units at most: 250ms, 4.2s, 3m 20s, 2d 5h. */
struct sc_time_text sc_duration_rough(int64_t duration_ns);

/* COUNT/UNIT or COUNT/DURATION, such as 50/s or 1/30s, as the time from one to the next. */
SC_MUST_CHECK bool sc_rate_parse(const char *text, int64_t *interval_ns);

/* RFC 3339 with any offset, in the years 1678 to 2261, which is what nanoseconds can count. */
SC_MUST_CHECK bool sc_instant_parse(const char *text, int64_t *instant_ns);

/* RFC 3339 in UTC: to the microsecond, or with no fraction for a whole second. */
struct sc_time_text sc_instant_text(int64_t instant_ns);

/* YYYY-MM-DD, and a day that exists. */
bool sc_date_valid(const char *text);

/* The same, as a check of names.h. */
const char *sc_date_fault(const char *text);

int64_t sc_wall_clock_ns(void);
int64_t sc_monotonic_ns(void);
