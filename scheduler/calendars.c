#include "scheduler/calendars.h"

#include <inttypes.h>

#include "engine/runtime/page.h"
#include "proto/schedules.h"
#include "scheduler/firings.h"

/* A name has nothing that JSON would escape. */
#define JOBS_THAT_NAME_IT " FROM jobs WHERE instr(calendars, '\"' || ? || '\"')"

struct holiday {
    const char *date, *name;
};

static int64_t jobs_that_name(struct db *db, const char *calendar)
{
    return db_scalar(db, "SELECT count(*)" JOBS_THAT_NAME_IT, DB_TEXT(calendar));
}

static cJSON *describe(cJSON *object, struct db *db, const char *calendar, int64_t jobs)
{
    g_auto(db_rows) row =
        db_query(db, "SELECT count(*), min(date), max(date) FROM holidays WHERE calendar = ?",
                 DB_TEXT(calendar));
    if (db_next(&row)) {
        sc_add_text(object, "name", calendar);
        sc_add_integer(object, "dates", db_int(&row, 0));
        sc_add_text(object, "first", db_text(&row, 1));
        sc_add_text(object, "last", db_text(&row, 2));
        sc_add_integer(object, "jobs", jobs);
    }
    return object;
}

static bool read_holidays(struct sc_reader *parent, struct sc_span list, GArray *holidays)
{
    size_t count = sc_json_count(list);
    if (count == 0 || count > SC_CALENDAR_DATES_MAX)
        return sc_reader_refuse(parent, "holidays", count ? SC_CODE_TOO_LARGE : SC_CODE_INVALID,
                                "must have 1 to %d dates, and has %zu", SC_CALENDAR_DATES_MAX,
                                count);
    for (struct sc_json_walk walk = sc_json_walk(list); sc_json_next(&walk);) {
        struct sc_reader reader;
        sc_reader_enter(&reader, parent, walk.value, "holidays[%u]", holidays->len);
        struct holiday holiday;
        holiday.date = sc_read_text(&reader, "date", SC_REQUIRED, sc_date_fault);
        holiday.name = sc_read_text(&reader, "name", SC_OPTIONAL, sc_id_fault);
        if (!sc_reader_finish(&reader))
            return false;
        g_array_append_val(holidays, holiday);
    }
    return true;
}

static bool forget(struct db *db, const char *calendar)
{
    return db_run(db, "DELETE FROM holidays WHERE calendar = ?", DB_TEXT(calendar)) > 0;
}

bool calendars_put(void *context, struct request *request)
{
    struct sc_reader *reader = &request->reader;
    const char *name = sc_read_text(reader, "name", SC_REQUIRED, sc_name_fault);
    struct sc_span list = sc_read_value(reader, "holidays", SC_REQUIRED, SC_JSON_ARRAY);
    g_autoptr(GArray) holidays = g_array_new(false, false, sizeof(struct holiday));
    if (!sc_reader_finish(reader) || !read_holidays(reader, list, holidays))
        return false;
    /* What a job owes by now is judged by the old dates. */
    int64_t now_ns = sc_wall_clock_ns();
    firings_settle_each(context,
                        db_query(request->db,
                                 "SELECT name" JOBS_THAT_NAME_IT " AND ifnull(due_at, 0) <= ?",
                                 DB_TEXT(name), DB_INT(now_ns)),
                        now_ns);
    forget(request->db, name);
    for (unsigned i = 0; i < holidays->len; i++) {
        struct holiday holiday = g_array_index(holidays, struct holiday, i);
        db_run(request->db, "INSERT OR IGNORE INTO holidays VALUES (?, ?, ?)", DB_TEXT(name),
               DB_TEXT(holiday.date), DB_TEXT(holiday.name));
    }
    describe(request->answer, request->db, name, jobs_that_name(request->db, name));
    return true;
}

static bool exists(struct db *db, const char *calendar)
{
    return db_scalar(db, "SELECT 1 FROM holidays WHERE calendar = ?", DB_TEXT(calendar)) != 0;
}

bool calendars_remove(void *context G_GNUC_UNUSED, struct request *request)
{
    const char *name = sc_read_text(&request->reader, "name", SC_REQUIRED, sc_name_fault);
    if (!sc_reader_finish(&request->reader))
        return false;
    g_auto(db_rows) users =
        db_query(request->db, "SELECT count(*), min(name)" JOBS_THAT_NAME_IT, DB_TEXT(name));
    if (exists(request->db, name) && db_next(&users) && db_int(&users, 0) > 0)
        return sc_fail(&request->error, SC_CODE_CONFLICT,
                       "the calendar %s is in use by \"%s\" (jobs that name it: %" PRId64
                       "); take it out of their schedules first",
                       name, db_text(&users, 1), db_int(&users, 0));
    cJSON_AddBoolToObject(request->answer, "removed", forget(request->db, name));
    return true;
}

bool calendars_get(void *context G_GNUC_UNUSED, struct request *request)
{
    const char *name = sc_read_text(&request->reader, "name", SC_REQUIRED, sc_name_fault);
    struct page page = page_open(request, "holidays");
    if (!sc_reader_finish(&request->reader))
        return false;
    if (!exists(request->db, name))
        return sc_fail(&request->error, SC_CODE_NOT_FOUND, "no calendar is named \"%s\"", name);
    g_auto(db_rows) rows =
        db_query(request->db,
                 "SELECT date, name FROM holidays WHERE calendar = ? AND date > ? ORDER BY date",
                 DB_TEXT(name), DB_TEXT(page.cursor ? page.cursor : ""));
    while (db_next(&rows)) {
        cJSON *holiday = cJSON_CreateObject();
        sc_add_text(holiday, "date", db_text(&rows, 0));
        sc_add_text(holiday, "name", db_text(&rows, 1));
        if (!page_add(&page, holiday, db_text(&rows, 0)))
            break;
    }
    return true;
}

bool calendars_list(void *context G_GNUC_UNUSED, struct request *request)
{
    struct page page = page_open(request, "calendars");
    if (!sc_reader_finish(&request->reader))
        return false;
    /* The jobs are read once, and not once for each calendar. */
    g_auto(db_rows) rows = db_query(
        request->db,
        "WITH uses AS MATERIALIZED (SELECT calendars, count(*) AS jobs FROM jobs GROUP BY 1)"
        " SELECT calendar, (SELECT sum(jobs) FROM uses"
        " WHERE instr(calendars, '\"' || calendar || '\"'))"
        " FROM (SELECT DISTINCT calendar FROM holidays WHERE calendar > ?) ORDER BY calendar",
        DB_TEXT(page.cursor ? page.cursor : ""));
    while (db_next(&rows)) {
        const char *name = db_text(&rows, 0);
        cJSON *calendar = describe(cJSON_CreateObject(), request->db, name, db_int(&rows, 1));
        if (!page_add(&page, calendar, name))
            break;
    }
    return true;
}
