/* instances.list: its request, and its rows. */
#include "engine/query/query.h"

#include <inttypes.h>

#include "engine/members.h"
#include "engine/query/filter.h"
#include "engine/runtime/page.h"

/* Queries share one thread, so this is how long any of them waits for a list. */
enum { LOOKUPS_PER_PAGE = 2048 };

static const char *const order_words[] = {[false] = "started_at", [true] = "ended_at"};
static const struct sc_vocabulary orders = SC_VOCABULARY(order_words);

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
           g_ascii_string_to_signed(parts[0], 10, INT64_MIN, INT64_MAX, &filter->after.at_ns,
                                    NULL) &&
           g_ascii_string_to_signed(parts[1], 10, 0, INT64_MAX, &filter->after.id, NULL);
}

static void read_label_filter(struct sc_reader *reader, struct filter *filter)
{
    struct sc_span labels = read_labels(reader);
    filter->label_count = 0;
    if (!labels.text || !sc_reader_ok(reader))
        return;
    for (struct sc_json_walk walk = sc_json_walk(labels); sc_json_next(&walk);)
        filter->labels[filter->label_count++] = (struct label){
            sc_json_text(walk.key, reader->arena), sc_json_text(walk.value, reader->arena)};
}

static bool read_filter(const struct page *page, struct filter *filter)
{
    struct sc_reader *reader = &page->request->reader;
    filter->type = sc_read_text(reader, "type", SC_OPTIONAL, sc_name_fault);
    filter->status = read_known_word(reader, "status", &sc_run_statuses);
    filter->reason = read_known_word(reader, "failure_reason", &sc_reasons);
    filter->failed_step = sc_read_text(reader, "failed_step", SC_OPTIONAL, sc_name_fault);
    read_label_filter(reader, filter);
    filter->by_end = sc_read_word(reader, "by", SC_OPTIONAL, &orders, false);
    filter->since_ns = sc_read_instant(reader, "since", INT64_MIN);
    filter->after = (struct standing){sc_read_instant(reader, "until", INT64_MAX), 0};
    return sc_reader_finish(reader) &&
           (!page->cursor || read_cursor(page->cursor, filter) || page_refuse_cursor(page));
}

static cJSON *describe(struct db *db, int64_t id)
{
    g_auto(db_rows) row = db_query(
        db,
        "SELECT instance_id, runs.type, version, status, failure_reason, failed_step, error, "
        "labels,"
        " (SELECT instance_id FROM runs AS above WHERE above.id = runs.parent), started_at, "
        "ended_at"
        " FROM runs JOIN starts ON run = runs.id JOIN definitions ON definitions.id = definition"
        " WHERE runs.id = ?",
        DB_INT(id));
    cJSON *run = cJSON_CreateObject();
    if (!db_next(&row)) {
        db_fail(db, "a run lacks its start or its definition");
        return run;
    }
    sc_add_text(run, "instance_id", db_text(&row, 0));
    sc_add_text(run, "type", db_text(&row, 1));
    sc_add_integer(run, "version", db_int(&row, 2));
    sc_add_text(run, "status", db_text(&row, 3));
    sc_add_text(run, "failure_reason", db_text(&row, 4));
    sc_add_text(run, "failed_step", db_text(&row, 5));
    sc_add_text(run, "error", db_text(&row, 6));
    sc_add_json(run, "labels", db_text(&row, 7) ? db_span(&row, 7) : SC_LITERAL("{}"));
    sc_add_text(run, "parent", db_text(&row, 8));
    add_times(run, db_int(&row, 9), db_int(&row, 10));
    return run;
}

bool list_instances(void *context G_GNUC_UNUSED, struct request *request)
{
    struct page page = page_open(request, "instances");
    struct filter filter;
    if (!read_filter(&page, &filter))
        return false;
    g_autoptr(search_t) search = search_new(request->db, &filter, LOOKUPS_PER_PAGE);
    struct standing run;
    for (enum search_outcome outcome; (outcome = search_next(search, &run)) != SEARCH_ENDED;) {
        g_autofree char *cursor = g_strdup_printf("%" PRId64 ":%" PRId64, run.at_ns, run.id);
        if (outcome == SEARCH_PAUSED)
            page_end_at(&page, cursor);
        if (outcome == SEARCH_PAUSED || !page_add(&page, describe(request->db, run.id), cursor))
            break;
    }
    return true;
}
