#include "scheduler/views.h"

#include "engine/runtime/page.h"
#include "scheduler/firings.h"

#define SELECT_ENTRIES                                                                             \
    "SELECT number, scheduled_at, last_scheduled_at, count, as_of, state, reason, note,"           \
    " answered_at, answer, code, message FROM history WHERE job = ?"

/* How long before a calendar runs out its jobs begin to say so. */
static const int64_t notice_ns = 30 * SC_DAY;

static cJSON *entry_of(const struct job *job, const db_rows *row)
{
    bool fired = !g_str_equal(db_text(row, 5), "passed_over");
    struct firing_id id = firing_id(job->name, db_int(row, 1));
    cJSON *entry = cJSON_CreateObject();
    sc_add_text(entry, "id", fired ? id.text : NULL);
    sc_add_instant(entry, "scheduled_at", db_int(row, 1));
    sc_add_instant(entry, "last_scheduled_at", fired ? 0 : db_int(row, 2));
    sc_add_integer(entry, "count", db_int(row, 3));
    sc_add_text(entry, "as_of", db_text(row, 4));
    sc_add_text(entry, "state", db_text(row, 5));
    sc_add_text(entry, "reason", db_text(row, 6));
    sc_add_text(entry, "note", db_text(row, 7));
    sc_add_instant(entry, "answered_at", db_int(row, 8));
    sc_add_json(entry, "answer", db_span(row, 9));
    sc_add_text(entry, "code", db_text(row, 10));
    sc_add_text(entry, "message", db_text(row, 11));
    return entry;
}

static cJSON *last_firing_of(const struct job *job)
{
    g_auto(db_rows) row = db_query(job->db,
                                   SELECT_ENTRIES " AND state != 'passed_over' AND reason IS NOT"
                                                  " 'backfill' ORDER BY number DESC LIMIT 1",
                                   DB_TEXT(job->name));
    return db_next(&row) ? entry_of(job, &row) : cJSON_CreateNull();
}

/* 0 for none. */
static int64_t next_firing_of(const struct job *job)
{
    if (db_scalar(job->db, "SELECT due_at FROM jobs WHERE name = ?", DB_TEXT(job->name)) == 0 ||
        job->fault)
        return 0;
    int64_t next_ns = timetable_next_working(&job->timetable, job->settled_ns);
    return next_ns == TIMETABLE_NEVER ? 0 : next_ns;
}

static char *warning_of(const struct job *job, int64_t next_ns)
{
    if (job->fault)
        return g_strdup(job->fault);
    int64_t now_ns = sc_wall_clock_ns();
    if (job->settled_ns > now_ns + CLOCK_JUMP_MIN_NS)
        return g_strdup_printf(
            "the clock has gone back, and the job does not fire before %s; if it "
            "was wrong then, remove the job and add it again",
            sc_instant_text(job->settled_ns).text);
    char *doubt = job_doubt(job, MAX(next_ns, now_ns));
    return doubt ? doubt : job_doubt(job, MAX(next_ns, now_ns + notice_ns));
}

void views_add_job(cJSON *object, const struct job *job)
{
    int64_t next_ns = next_firing_of(job);
    g_autofree char *warning = warning_of(job, next_ns);
    sc_add_text(object, "name", job->name);
    schedule_add(object, &job->schedule);
    sc_add_text(object, "subject", job->subject);
    sc_add_instant(object, "paused_at", job->paused_ns);
    sc_add_instant(object, "next_at", next_ns);
    sc_add_integer(object, "unanswered",
                   history_unanswered(job, LANE_SCHEDULE) + history_unanswered(job, LANE_BACKFILL));
    sc_add_text(object, "warning", warning);
    cJSON_AddItemToObject(object, "last_firing", last_firing_of(job));
}

static cJSON *whole_job(const struct job *job)
{
    SC_ARENA(arena);
    cJSON *object = cJSON_CreateObject();
    views_add_job(object, job);
    sc_add_json(object, "body", job_body(job, &arena));
    return object;
}

bool views_get_job(void *context G_GNUC_UNUSED, struct request *request)
{
    const struct job *job = job_of_request(request);
    if (job)
        cJSON_AddItemToObject(request->answer, "job", whole_job(job));
    return job != NULL;
}

bool views_list_jobs(void *context G_GNUC_UNUSED, struct request *request)
{
    const char *prefix = sc_read_text(&request->reader, "prefix", SC_OPTIONAL, NULL);
    struct page page = page_open(request, "jobs");
    if (!sc_reader_finish(&request->reader))
        return false;
    prefix = prefix ? prefix : "";
    g_auto(db_rows) rows = db_query(
        request->db, "SELECT name FROM jobs WHERE name >= max(?1, ?2) AND name != ?2 ORDER BY name",
        DB_TEXT(prefix), DB_TEXT(page.cursor ? page.cursor : ""));
    while (db_next(&rows) && g_str_has_prefix(db_text(&rows, 0), prefix)) {
        SC_ARENA(arena);
        const struct job *job = job_find(request->db, db_text(&rows, 0), &arena);
        if (!job || !page_add(&page, whole_job(job), job->name))
            break;
    }
    return true;
}

bool views_list_history(void *context G_GNUC_UNUSED, struct request *request)
{
    struct page page = page_open(request, "history");
    const struct job *job = job_of_request(request);
    if (!job)
        return false;
    gint64 before = INT64_MAX;
    if (page.cursor && !g_ascii_string_to_signed(page.cursor, 10, 1, INT64_MAX, &before, NULL))
        return page_refuse_cursor(&page);
    g_auto(db_rows) rows =
        db_query(request->db, SELECT_ENTRIES " AND number < ? ORDER BY number DESC",
                 DB_TEXT(job->name), DB_INT(before));
    while (db_next(&rows)) {
        cJSON *entry = entry_of(job, &rows);
        if (!page_add(&page, entry, db_text(&rows, 0)))
            break;
    }
    return true;
}
