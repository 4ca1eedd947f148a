#include "reporting/failures.h"

#include "proto/reports.h"

/* With max() in a query, SQLite takes its bare columns from that row. */
static void add_groups(cJSON *groups, struct db *db, const char *reason, int64_t since_ns,
                       int64_t until_ns)
{
    g_auto(db_rows) rows =
        db_query(db,
                 "SELECT definition, state, count(*), id, as_of, failure_message, max(ended_at)"
                 " FROM instances INDEXED BY instances_by_failure"
                 " WHERE failure_reason = ? AND ended_at >= ? AND ended_at < ?"
                 " GROUP BY definition, state ORDER BY count(*) DESC, definition",
                 DB_TEXT(reason), DB_INT(since_ns), DB_INT(until_ns));
    while (db_next(&rows)) {
        cJSON *group = sc_add_object_item(groups);
        sc_add_text(group, "definition", db_text(&rows, 0));
        sc_add_text(group, "reason", reason);
        sc_add_text(group, "state", db_text(&rows, 1));
        sc_add_integer(group, "count", db_int(&rows, 2));
        cJSON *latest = cJSON_AddObjectToObject(group, "latest");
        sc_add_text(latest, "report_instance_id", db_text(&rows, 3));
        sc_add_text(latest, "as_of", db_text(&rows, 4));
        sc_add_text(latest, "message", db_text(&rows, 5));
        sc_add_instant(latest, "ended_at", db_int(&rows, 6));
    }
}

bool failures_count(void *context G_GNUC_UNUSED, struct request *request)
{
    int64_t since_ns = sc_read_instant(&request->reader, "since", INT64_MIN);
    int64_t until_ns = sc_read_instant(&request->reader, "until", INT64_MAX);
    if (!sc_reader_finish(&request->reader))
        return false;
    cJSON *groups = cJSON_AddArrayToObject(request->answer, "failures");
    for (int reason = 0; reason < sc_report_reasons.count; reason++)
        add_groups(groups, request->db, sc_word(&sc_report_reasons, reason), since_ns, until_ns);
    return true;
}
