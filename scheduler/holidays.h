/* holidays.h: what a job's calendars say of a date. `calendars` is a JSON array of their names.
 * Each function gives text that the caller frees, or NULL. */
#pragma once

#include "engine/runtime/db.h"

/* "Christmas Day (uk)", if the date is a holiday. */
char *holiday_on(struct db *db, const char *calendars, const char *date);

/* The name of a calendar that is not stored. */
char *holidays_unknown_calendar(struct db *db, const char *calendars);

/* A warning, if a calendar cannot tell whether the date is a holiday: it is not stored, or the
 * date's year is outside those that it has dates in. */
char *holidays_doubt(struct db *db, const char *calendars, const char *date);
