/* zone.h: time zones by their IANA names. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "proto/error.h"
#include "proto/times.h"

#define ZONE_DEFAULT "UTC"

/* Takes a name in any letter case, or NULL for the default; fails with `invalid` for anything else,
 * such as the paths, offsets and POSIX rules that GLib would take. The zone is read once, and is
 * borrowed for the life of the process. Any thread may call it. */
GTimeZone *zone_find(const char *name, struct sc_error *error);

/* How far the zone's clocks are ahead of UTC at that many seconds since 1970. */
int64_t zone_offset_s(GTimeZone *zone, int64_t instant_s);

/* The zone's date at that instant, as YYYY-MM-DD. */
struct sc_time_text zone_date_text(GTimeZone *zone, int64_t instant_ns);
