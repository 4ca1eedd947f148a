#include "scheduler/holidays.h"

#define YEAR_OF(end) "(SELECT substr(" end "(date), 1, 4) FROM holidays WHERE calendar = value)"

static char *first_text(db_rows rows)
{
    char *text = db_next(&rows) ? g_strdup(db_text(&rows, 0)) : NULL;
    db_rows_close(&rows);
    return text;
}

char *holiday_on(struct db *db, const char *calendars, const char *date)
{
    return first_text(db_query(db,
                               "SELECT ifnull(name, 'a holiday') || ' (' || calendar || ')'"
                               " FROM json_each(?) CROSS JOIN holidays"
                               " WHERE calendar = value AND date = ?",
                               DB_TEXT(calendars), DB_TEXT(date)));
}

char *holidays_unknown_calendar(struct db *db, const char *calendars)
{
    return first_text(db_query(db,
                               "SELECT value FROM json_each(?) WHERE NOT EXISTS"
                               " (SELECT 1 FROM holidays WHERE calendar = value)",
                               DB_TEXT(calendars)));
}

char *holidays_doubt(struct db *db, const char *calendars, const char *date)
{
    g_autofree char *unknown = holidays_unknown_calendar(db, calendars);
    if (unknown)
        return g_strdup_printf("no calendar is named %s, so the job fires on its holidays; store "
                               "it with `engine-ctl calendar put`",
                               unknown);
    g_auto(db_rows) row =
        db_query(db,
                 "SELECT value FROM json_each(?) WHERE substr(?, 1, 4) NOT BETWEEN " YEAR_OF(
                     "min") " AND " YEAR_OF("max"),
                 DB_TEXT(calendars), DB_TEXT(date));
    if (!db_next(&row))
        return NULL;
    return g_strdup_printf("the calendar %s has no dates for %.4s, so the job fires on that year's "
                           "holidays; add them with `engine-ctl calendar put`",
                           db_text(&row, 0), date);
}
