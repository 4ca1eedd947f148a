#include "reporting/results.h"

#include "engine/runtime/page.h"

enum { SWEEP_ROWS_MAX = 8192 };

bool results_recorded(struct db *db, const struct instance *instance)
{
    return db_scalar(db, "SELECT 1 FROM finished_steps WHERE instance = ? AND artifact_name = ?",
                     DB_INT(instance->serial), DB_TEXT(OUTPUT_ARTIFACT));
}

/* ---- Loads that were given up ---- */

void results_sweep_soon(struct reporting *reporting)
{
    service_set_timer(reporting->service, &reporting->sweep, sc_monotonic_ns());
}

void results_sweep(void *context)
{
    struct reporting *reporting = context;
    int64_t instance = db_scalar(reporting->db,
                                 "SELECT instance FROM partial_loads CROSS JOIN instances"
                                 " ON serial = instance WHERE ended_at NOT NULL",
                                 DB_NO_VALUES);
    if (instance == 0)
        return;
    int64_t deleted = db_run(reporting->db,
                             "DELETE FROM result_rows WHERE (instance, table_position, position) IN"
                             " (SELECT instance, table_position, position FROM result_rows"
                             " WHERE instance = ? LIMIT ?)",
                             DB_INT(instance), DB_INT(SWEEP_ROWS_MAX));
    if (deleted < SWEEP_ROWS_MAX)
        db_run(reporting->db, "DELETE FROM partial_loads WHERE instance = ?", DB_INT(instance));
    results_sweep_soon(reporting);
}

/* ---- Reading ---- */

static bool refuse_table(struct request *request, const struct instance *instance, const char *name)
{
    g_auto(db_rows) row = db_query(
        request->db, "SELECT group_concat(name, ', ') FROM result_tables WHERE instance = ?",
        DB_INT(instance->serial));
    const char *names = db_next(&row) ? db_text(&row, 0) : NULL;
    if (names)
        return sc_fail(&request->error, SC_CODE_NOT_FOUND,
                       "table: the instance has no table \"%s\", only %s", name, names);
    return sc_fail(&request->error, SC_CODE_NOT_FOUND,
                   "table: the instance is %s, and has no result tables",
                   sc_word(&sc_report_states, (int)instance->state));
}

static bool add_rows(struct page *page, const struct instance *instance, int64_t table_position,
                     int64_t row_count)
{
    int64_t after = -1;
    if (page->cursor && !g_ascii_string_to_signed(page->cursor, 10, 0, row_count, &after, NULL))
        return page_refuse_cursor(page);
    g_auto(db_rows) rows = db_query(
        page->request->db,
        "SELECT cells, position FROM result_rows WHERE instance = ? AND table_position = ?"
        " AND position > ? AND position < ? ORDER BY position",
        DB_INT(instance->serial), DB_INT(table_position), DB_INT(after), DB_INT(row_count));
    while (db_next(&rows) && page_add(page, cJSON_CreateRaw(db_text(&rows, 0)), db_text(&rows, 1)))
        continue;
    return true;
}

bool results_get(void *context G_GNUC_UNUSED, struct request *request)
{
    const char *id = sc_read_text(&request->reader, "report_instance_id", SC_REQUIRED, sc_id_fault);
    const char *name = sc_read_text(&request->reader, "table", SC_REQUIRED, sc_name_fault);
    struct page page =
        page_open_up_to(request, "rows", SC_REPORT_PAGE_ROWS_MAX, SC_REPORT_PAGE_ROWS_MAX);
    struct instance instance;
    if (!sc_reader_finish(&request->reader) ||
        !instance_get(request->db, id, &instance, &request->error))
        return false;
    g_auto(db_rows) table = db_query(
        request->db,
        "SELECT position, row_count, columns FROM result_tables WHERE instance = ? AND name = ?",
        DB_INT(instance.serial), DB_TEXT(name));
    if (!db_next(&table))
        return refuse_table(request, &instance, name);
    struct sc_span columns = db_span(&table, 2);
    sc_add_json(request->answer, "columns", columns);
    page.room -= MIN(columns.length, page.room);
    return add_rows(&page, &instance, db_int(&table, 0), db_int(&table, 1));
}
