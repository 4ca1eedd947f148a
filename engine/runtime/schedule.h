/* schedule.h: when something is to run, as a job and a report's `schedule` both state it. */
#pragma once

#include <cjson/cJSON.h>

#include "proto/reader.h"

enum catch_up { CATCH_UP_LATEST, CATCH_UP_NONE, CATCH_UP_ALL };
extern const struct sc_vocabulary catch_ups;

enum { CATCH_UP_LIMIT_DEFAULT = 100, CATCH_UP_LIMIT_MAX = 1000, SCHEDULE_CALENDARS_MAX = 16 };

struct schedule {
    const char *cron, *time_zone;
    enum catch_up catch_up;
    int64_t catch_up_limit; /* 0 unless it catches up on all */
    const char *calendars;  /* a JSON array of names, with no space in it */
};

/* Reads and checks its members among the reader's, which the caller finishes, and fills in the
 * defaults. The reader's arena owns the text. */
struct schedule schedule_read(struct sc_reader *reader);

/* Two of those members alone. */
const char *schedule_read_zone(struct sc_reader *reader);
const char *schedule_read_calendars(struct sc_reader *reader);

/* Adds the members that schedule_read() takes. */
void schedule_add(cJSON *object, const struct schedule *schedule);
