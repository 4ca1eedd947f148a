/* instances.list: each page walks one index backwards from its cursor. */
#include "engine/query/query.h"

#include <inttypes.h>

#include "engine/intake/intake.h"
#include "engine/runtime/page.h"

struct filter {
    const char *type, *status, *reason;
    struct sc_span labels;
    bool by_end;
    int64_t since_ns;
    int64_t before_ns, before_id; /* the place in the order at which the page begins */
};

static const char *const order_words[] = {[false] = "started_at", [true] = "ended_at"};
static const struct sc_vocabulary orders = SC_VOCABULARY(order_words);

void add_times(cJSON *object, int64_t started_at_ns, int64_t ended_at_ns)
{
    sc_add_instant(object, "started_at", started_at_ns);
    sc_add_instant(object, "ended_at", ended_at_ns);
    if (started_at_ns != 0 && ended_at_ns != 0)
        sc_add_integer(object, "duration_ns", MAX(ended_at_ns - started_at_ns, 0));
    else
        cJSON_AddNullToObject(object, "duration_ns");
}

static const char *read_known_word(struct sc_reader *reader, const char *name,
                                   const struct sc_vocabulary *vocabulary)
{
    int value = sc_read_word(reader, name, SC_OPTIONAL, vocabulary, -1);
    return value < 0 ? NULL : sc_word(vocabulary, value);
}

static bool read_cursor(const char *cursor, struct filter *filter)
{
    g_auto(GStrv) parts = g_strsplit(cursor, ":", 2);
    return g_strv_length(parts) == 2 &&
           g_ascii_string_to_signed(parts[0], 10, INT64_MIN, INT64_MAX, &filter->before_ns, NULL) &&
           g_ascii_string_to_signed(parts[1], 10, 0, INT64_MAX, &filter->before_id, NULL);
}

static bool read_filter(const struct page *page, struct filter *filter)
{
    struct sc_reader *reader = &page->request->reader;
    filter->type = sc_read_text(reader, "type", SC_OPTIONAL, sc_name_fault);
    filter->status = read_known_word(reader, "status", &sc_run_statuses);
    filter->reason = read_known_word(reader, "failure_reason", &sc_reasons);
    filter->labels = read_labels(reader);
    filter->by_end = sc_read_word(reader, "by", SC_OPTIONAL, &orders, false);
    filter->since_ns = sc_read_instant(reader, "since", INT64_MIN);
    filter->before_ns = sc_read_instant(reader, "until", INT64_MAX);
    filter->before_id = 0;
    return sc_reader_finish(reader) &&
           (!page->cursor || read_cursor(page->cursor, filter) || page_refuse_cursor(page));
}

/* The rows to walk, as `place`: by the filter that is likely to leave the fewest. */
static const char *walk_for(const struct filter *filter, bool has_label)
{
    bool has_succeeded = filter->status && g_str_has_prefix(filter->status, "completed");
    if (has_label)
        return filter->by_end ? "ended_at AS at, run FROM labels CROSS JOIN runs ON id = run WHERE "
                                "name = ?8 AND value = ?9"
                              : "started_at AS at, run FROM labels WHERE name = ?8 AND value = ?9";
    if (filter->by_end && filter->reason)
        return "ended_at AS at, id AS run FROM runs WHERE failure_reason = ?3";
    if (filter->by_end && filter->status && !has_succeeded)
        return "ended_at AS at, id AS run FROM runs WHERE status = ?2 AND failure_reason IS NOT "
               "NULL";
    if (filter->by_end)
        return "ended_at AS at, id AS run FROM runs";
    if (filter->reason)
        return "started_at AS at, id AS run FROM runs WHERE failure_reason = ?3";
    if (filter->status && !(filter->type && has_succeeded))
        return "started_at AS at, id AS run FROM runs WHERE status = ?2";
    if (filter->type)
        return "started_at AS at, id AS run FROM runs WHERE type = ?1";
    return "started_at AS at, id AS run FROM runs";
}

static const char list_sql[] =
    "SELECT runs.started_at, runs.id, instance_id, runs.type, version, status, failure_reason,"
    " failed_step, error, labels, ended_at,"
    " (SELECT instance_id FROM runs AS above WHERE above.id = runs.parent), place.at"
    " FROM (SELECT %s) AS place CROSS JOIN runs ON runs.id = place.run"
    " CROSS JOIN starts ON starts.run = runs.id"
    " CROSS JOIN definitions ON definitions.id = definition"
    " WHERE place.at >= ?5 AND (place.at, place.run) < (?6, ?7)"
    " AND (?1 IS NULL OR runs.type = ?1) AND (?2 IS NULL OR status = ?2)"
    " AND (?3 IS NULL OR failure_reason = ?3)"
    " AND (coalesce(?8, ?9) IS NULL OR NOT EXISTS (SELECT 1 FROM json_each(?4) AS wanted"
    "  WHERE NOT EXISTS (SELECT 1 FROM labels WHERE name = wanted.key AND value = wanted.value"
    "   AND started_at = runs.started_at AND run = runs.id)))"
    " ORDER BY place.at DESC, place.run DESC";

static cJSON *describe(const db_rows *row)
{
    cJSON *run = cJSON_CreateObject();
    sc_add_text(run, "instance_id", db_text(row, 2));
    sc_add_text(run, "type", db_text(row, 3));
    sc_add_integer(run, "version", db_int(row, 4));
    sc_add_text(run, "status", db_text(row, 5));
    sc_add_text(run, "failure_reason", db_text(row, 6));
    sc_add_text(run, "failed_step", db_text(row, 7));
    sc_add_text(run, "error", db_text(row, 8));
    sc_add_json(run, "labels", db_text(row, 9) ? db_span(row, 9) : SC_LITERAL("{}"));
    sc_add_text(run, "parent", db_text(row, 11));
    add_times(run, db_int(row, 0), db_int(row, 10));
    return run;
}

bool list_instances(void *context G_GNUC_UNUSED, struct request *request)
{
    struct page page = page_open(request, "instances");
    struct filter filter;
    if (!read_filter(&page, &filter))
        return false;
    struct sc_json_walk label = sc_json_walk(filter.labels.text ? filter.labels : SC_LITERAL("{}"));
    g_autofree char *sql = g_strdup_printf(list_sql, walk_for(&filter, sc_json_next(&label)));
    g_auto(db_rows) rows = db_query(
        request->db, sql, DB_TEXT(filter.type), DB_TEXT(filter.status), DB_TEXT(filter.reason),
        DB_SPAN(filter.labels), DB_INT(filter.since_ns), DB_INT(filter.before_ns),
        DB_INT(filter.before_id), DB_TEXT(sc_json_text(label.key, &request->arena)),
        DB_TEXT(sc_json_text(label.value, &request->arena)));
    while (db_next(&rows)) {
        g_autofree char *cursor =
            g_strdup_printf("%" PRId64 ":%" PRId64, db_int(&rows, 12), db_int(&rows, 1));
        if (!page_add(&page, describe(&rows), cursor))
            break;
    }
    return true;
}
