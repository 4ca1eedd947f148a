/* What moved between two instances: their inputs, and their tables. */
#include <math.h>

#include "reporting/inquiries/comparison.h"
#include "reporting/views.h"

enum { LISTED_DEFAULT = 100 };

struct diff {
    const struct inquiry *inquiry;
    struct instance sides[SIDES];
    const char *only_table; /* may be NULL */
    struct sc_span keys;
    struct comparison comparison;
    GPtrArray *common; /* the answer's objects for the tables that both sides have */
};

static struct db_value serial_of(const struct diff *diff, enum side side)
{
    return DB_INT(diff->sides[side].serial);
}

static bool find_side(struct diff *diff, enum side side, const char *id)
{
    struct request *request = diff->inquiry->request;
    struct instance *instance = &diff->sides[side];
    if (!instance_get(request->db, id, instance, &request->error))
        return false;
    if (!instance->results[0])
        return sc_fail(&request->error, SC_CODE_CONFLICT,
                       "%s: the instance %s is %s, and has no result tables", side_names[side], id,
                       sc_word(&sc_report_states, (int)instance->state));
    cJSON_AddItemToObject(request->answer, side_names[side], view_summary(request->db, instance));
    diff->comparison.as_of[side] = instance->as_of;
    return true;
}

/* Content counts, and not the name or the time of a file. */
static void add_inputs(const struct diff *diff, const char *member, enum side side, enum side other)
{
    struct request *request = diff->inquiry->request;
    g_auto(db_rows) row =
        db_query(request->db,
                 "SELECT json_group_array(json(input)) FROM (SELECT input FROM instance_inputs"
                 " WHERE instance = ? AND json_array(input ->> 'source', input ->> 'sha256') NOT IN"
                 " (SELECT json_array(input ->> 'source', input ->> 'sha256') FROM instance_inputs"
                 " WHERE instance = ?) ORDER BY step, position)",
                 serial_of(diff, side), serial_of(diff, other));
    sc_add_json(request->answer, member, db_next(&row) ? db_span(&row, 0) : SC_NO_SPAN);
}

static void add_tables(struct diff *diff)
{
    struct request *request = diff->inquiry->request;
    cJSON *tables = cJSON_AddArrayToObject(request->answer, "tables");
    g_auto(db_rows) rows =
        db_query(request->db,
                 "SELECT name, max(row_count) FILTER (WHERE instance = ?1),"
                 " max(row_count) FILTER (WHERE instance = ?2) FROM result_tables"
                 " WHERE instance IN (?1, ?2) AND lower(name) = lower(coalesce(?3, name))"
                 " GROUP BY lower(name) ORDER BY min(position), name",
                 serial_of(diff, FROM), serial_of(diff, TO), DB_TEXT(diff->only_table));
    while (db_next(&rows)) {
        cJSON *table = sc_add_object_item(tables);
        sc_add_text(table, "name", db_text(&rows, 0));
        sc_add_json(table, "rows_from", db_span(&rows, 1));
        sc_add_json(table, "rows_to", db_span(&rows, 2));
        if (db_text(&rows, 1) && db_text(&rows, 2))
            g_ptr_array_add(diff->common, table);
    }
}

static bool check_table(const struct diff *diff, const char *member, const char *name)
{
    struct request *request = diff->inquiry->request;
    return db_scalar(request->db,
                     "SELECT 1 FROM result_tables WHERE instance IN (?, ?) AND name = ?",
                     serial_of(diff, FROM), serial_of(diff, TO), DB_TEXT(name)) ||
           sc_fail(&request->error, SC_CODE_NOT_FOUND, "%s: neither instance has a table \"%.80s\"",
                   member, name ? name : "");
}

static bool check_names(const struct diff *diff)
{
    struct request *request = diff->inquiry->request;
    for (struct sc_json_walk key = sc_json_walk(diff->keys); sc_json_next(&key);) {
        if (sc_json_kind(key.value) != SC_JSON_ARRAY)
            return sc_fail(&request->error, SC_CODE_INVALID,
                           "keys: must have an array of columns' names for each table");
        if (!check_table(diff, "keys", sc_json_text(key.key, &request->arena)))
            return false;
    }
    return !diff->only_table || check_table(diff, "table", diff->only_table);
}

static bool survey(struct diff *diff, const char *from, const char *to)
{
    struct request *request = diff->inquiry->request;
    db_begin(request->db);
    bool found = find_side(diff, FROM, from) && find_side(diff, TO, to) && check_names(diff);
    if (found) {
        add_inputs(diff, "inputs_removed", FROM, TO);
        add_inputs(diff, "inputs_added", TO, FROM);
        add_tables(diff);
    }
    return db_commit(request->db, &request->error) && found;
}

static bool attach(const struct diff *diff, enum side side, struct sc_error *error)
{
    g_autofree char *path = artifact_fetch(diff->inquiry->reporting->store,
                                           diff->sides[side].results, diff->inquiry->wanted, error);
    return path && tables_attach(diff->comparison.db, path, side_names[side], error);
}

static bool compare_tables(struct diff *diff, struct sc_error *error)
{
    g_autoptr(sqlite3) db = diff->comparison.db = tables_create(":memory:", error);
    if (!db || !attach(diff, FROM, error) || !attach(diff, TO, error))
        return false;
    g_autoptr(sandbox_t) sandbox = diff->comparison.sandbox =
        sandbox_open(db, (struct bindings){0}, &inquiry_limits, diff->inquiry->wanted, error);
    if (!sandbox)
        return false;
    for (unsigned i = 0; i < diff->common->len; i++) {
        cJSON *table = diff->common->pdata[i];
        const char *name = cJSON_GetObjectItemCaseSensitive(table, "name")->valuestring;
        if (!compare_table(&diff->comparison, name, sc_json_member(diff->keys, name), table, error))
            return false;
    }
    return true;
}

static double read_tolerance(struct sc_reader *body)
{
    struct sc_span number = sc_read_value(body, "tolerance", SC_OPTIONAL, SC_JSON_NUMBER);
    double tolerance = number.text ? g_ascii_strtod(number.text, NULL) : 0;
    if (tolerance < 0 || !isfinite(tolerance))
        sc_reader_refuse(body, "tolerance", SC_CODE_INVALID, "must be 0 or more");
    return tolerance;
}

bool diff_results(const struct inquiry *inquiry)
{
    struct sc_reader *body = &inquiry->request->reader;
    g_autoptr(GPtrArray) common = g_ptr_array_new();
    struct diff diff = {.inquiry = inquiry, .common = common, .comparison.spool = inquiry->spool};
    const char *from = sc_read_text(body, "from", SC_REQUIRED, sc_id_fault);
    const char *to = sc_read_text(body, "to", SC_REQUIRED, sc_id_fault);
    diff.only_table = sc_read_text(body, "table", SC_OPTIONAL, sc_name_fault);
    struct sc_span keys = sc_read_value(body, "keys", SC_OPTIONAL, SC_JSON_OBJECT);
    diff.keys = keys.text ? keys : SC_LITERAL("{}");
    diff.comparison.tolerance = read_tolerance(body);
    diff.comparison.listed_max =
        sc_read_integer(body, "listed", 0, SPOOL_ITEMS_MAX, LISTED_DEFAULT);
    return sc_reader_finish(body) && survey(&diff, from, to) &&
           compare_tables(&diff, &inquiry->request->error);
}
