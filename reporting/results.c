#include "reporting/results.h"

#include <inttypes.h>

#include "engine/runtime/page.h"
#include "reporting/artifacts/tables.h"
#include "reporting/results_noted.h"

bool results_recorded(struct db *db, const struct instance *instance)
{
    return db_scalar(db, "SELECT 1 FROM finished_steps WHERE instance = ? AND artifact_name = ?",
                     DB_INT(instance->serial), DB_TEXT(OUTPUT_ARTIFACT));
}

struct results *results_open(const struct reporting *reporting, const struct instance *instance,
                             struct wanted wanted, struct sc_error *error)
{
    if (instance->results[0])
        return results_open_key(reporting->store, instance->results, wanted, error);
    g_autoptr(sqlite3) db = tables_create(":memory:", error);
    return db && results_copy_noted(reporting, instance, db, error)
               ? results_of(g_steal_pointer(&db), "main", error)
               : NULL;
}

/* ---- Pages ---- */

static bool add_rows(struct page *page, struct results *results, const struct result_table *table)
{
    int64_t taken = 0;
    if (page->cursor &&
        !g_ascii_string_to_signed(page->cursor, 10, 0, table->row_count, &taken, NULL))
        return page_refuse_cursor(page);
    results_seek(results, taken);
    SC_BUFFER(row);
    for (bool fits = true; fits && results_next_row(results); sc_buffer_clear(&row)) {
        results_add_row(results, &row);
        g_autofree char *cursor = g_strdup_printf("%" PRId64, ++taken);
        fits = page_add(page, cJSON_CreateRaw(row.text), cursor);
    }
    return results_finish(results, &page->request->error);
}

bool results_get(void *context, struct request *request)
{
    const char *id = sc_read_text(&request->reader, "report_instance_id", SC_REQUIRED, sc_id_fault);
    const char *name = sc_read_text(&request->reader, "table", SC_REQUIRED, sc_name_fault);
    struct page page =
        page_open_up_to(request, "rows", SC_REPORT_PAGE_ROWS_MAX, SC_REPORT_PAGE_ROWS_MAX);
    struct instance instance;
    if (!sc_reader_finish(&request->reader) ||
        !instance_get(request->db, id, &instance, &request->error))
        return false;
    if (!db_scalar(request->db, "SELECT 1 FROM result_tables WHERE instance = ?",
                   DB_INT(instance.serial)))
        return sc_fail(&request->error, SC_CODE_NOT_FOUND,
                       "table: the instance is %s, and has no result tables",
                       sc_word(&sc_report_states, (int)instance.state));
    const struct reporting *reporting = context;
    g_autoptr(results_t) results =
        results_open(reporting, &instance, wanted_by_host(reporting->host), &request->error);
    const struct result_table *table =
        results ? results_table(results, name, &request->error) : NULL;
    if (!table)
        return sc_fail_within(&request->error, "table");
    cJSON_AddItemToObject(request->answer, "columns",
                          cJSON_CreateStringArray(table->columns, (int)table->column_count));
    page.room -= MIN(request->answer_bytes_max - request_room(request), page.room);
    return add_rows(&page, results, table);
}
