#include "engine/query/query.h"

#include <time.h>
#include <unistd.h>

#include "engine/drive/controls.h"
#include "engine/runtime/disk.h"
#include "proto/bounds.h"
#include "proto/times.h"

static const char *catch_word(const struct engine *engine)
{
    if (!engine->clock.caught_up)
        return "catching_up";
    return engine->catch_is_on ? "on" : "off";
}

static void add_controls(cJSON *answer, const struct runner *runner)
{
    cJSON_AddBoolToObject(answer, "all_paused", controls_all_paused(runner));
    cJSON *paused = cJSON_AddArrayToObject(answer, "paused");
    g_auto(db_rows) types =
        db_query(runner->db, "SELECT type FROM paces WHERE paused ORDER BY type LIMIT ?",
                 DB_INT(SC_PAGE_MAX));
    while (db_next(&types))
        cJSON_AddItemToArray(paused, cJSON_CreateString(db_text(&types, 0)));

    cJSON *rates = cJSON_AddObjectToObject(answer, "rates");
    g_auto(db_rows) rows =
        db_query(runner->db, "SELECT subject, rate FROM rates ORDER BY subject LIMIT ?",
                 DB_INT(SC_PAGE_MAX));
    while (db_next(&rows))
        sc_add_text(rates, db_text(&rows, 0), db_text(&rows, 1));
}

/* The second number in the file is the resident pages. */
static int64_t memory_bytes(void)
{
    g_autofree char *text = NULL;
    const char *resident =
        g_file_get_contents("/proc/self/statm", &text, NULL, NULL) ? strchr(text, ' ') : NULL;
    return resident ? g_ascii_strtoll(resident, NULL, 10) * sysconf(_SC_PAGESIZE) : 0;
}

static int64_t database_bytes(struct db *db)
{
    return (db_scalar(db, "PRAGMA page_count", DB_NO_VALUES) -
            db_scalar(db, "PRAGMA freelist_count", DB_NO_VALUES)) *
           db_scalar(db, "PRAGMA page_size", DB_NO_VALUES);
}

static void add_usage(cJSON *answer, const struct engine *engine)
{
    int64_t free_bytes = disk_free_bytes(engine->host->data_dir);
    cJSON *usage = cJSON_AddObjectToObject(answer, "usage");
    sc_add_integer(usage, "cpu_ns", clock() * (SC_SECOND / CLOCKS_PER_SEC));
    sc_add_integer(usage, "memory_bytes", memory_bytes());
    sc_add_integer(usage, "database_bytes", database_bytes(engine->runner->db));
    sc_add_integer(usage, "free_bytes", MAX(free_bytes, 0));
}

bool get_status(void *context, struct request *request)
{
    const struct engine *engine = context;
    bool with_usage = sc_read_boolean(&request->reader, "usage", false);
    if (!sc_reader_finish(&request->reader))
        return false;
    if (with_usage)
        add_usage(request->answer, engine);
    sc_add_text(request->answer, "version", STEPCHAIN_VERSION);
    sc_add_instant(request->answer, "started_at", engine->started_at_ns);
    sc_add_integer(request->answer, "open_runs", engine->runner->active + engine->runner->queued);
    sc_add_integer(request->answer, "queued_runs", engine->runner->queued);
    sc_add_integer(request->answer, "retention_ns", engine->retention.age_ns);
    add_controls(request->answer, engine->runner);
    sc_add_text(request->answer, "catch", catch_word(engine));

    cJSON *subjects = cJSON_AddArrayToObject(request->answer, "subjects");
    g_autoptr(GArray) loads = dispatcher_loads(engine->runner->dispatcher);
    for (unsigned i = 0; i < MIN(loads->len, SC_PAGE_MAX); i++) {
        const struct subject_load *load = &g_array_index(loads, struct subject_load, i);
        cJSON *subject = sc_add_object_item(subjects);
        sc_add_text(subject, "subject", load->subject);
        sc_add_integer(subject, "unanswered", (int64_t)load->unanswered);
        sc_add_integer(subject, "waiting", (int64_t)load->waiting);
        sc_add_integer(subject, "no_worker", (int64_t)load->no_worker);
    }
    return true;
}

bool list_ends(void *context, struct request *request)
{
    const GPtrArray *tallies = ends_tallies(((struct engine *)context)->runner->ends);
    if (!sc_reader_finish(&request->reader))
        return false;
    cJSON *ends = cJSON_AddArrayToObject(request->answer, "ends");
    for (unsigned i = 0; i < tallies->len; i++) {
        const struct tally *tally = tallies->pdata[i];
        cJSON *end = sc_add_object_item(ends);
        sc_add_text(end, "type", tally->traits.of[SC_BY_TYPE]);
        sc_add_text(end, "status", tally->traits.of[SC_BY_STATUS]);
        sc_add_text(end, "failure_reason", tally->traits.of[SC_BY_REASON]);
        sc_add_integer(end, "count", tally->count);
    }
    return true;
}
