#include "tools/introspection/worker_tallies.h"

#include "engine/analytics/histogram.h"
#include "engine/core/memory.h"
#include "reporting/artifacts/tables.h"
#include "reporting/sql/cells.h"

/* The first columns are a row's key, and the next its sums, both in the order of the fields. */
enum { KEY_COLUMNS = 5, SUM_COLUMNS = 4, DURATION_COLUMN = KEY_COLUMNS + SUM_COLUMNS };
static const char steps[] =
    "type, step, kind, subject, worker,"
    " 1, failure_reason NOT NULL, status = 'completed_with_warnings', max(attempts - 1, 0),"
    " duration_ns FROM steps_raw"
    " WHERE ended_at >= coalesce(?, '1970-01-01') AND ended_at < coalesce(?, '2261-01-01')";

struct worker_tally {
    const char *key[KEY_COLUMNS];
    int64_t sums[SUM_COLUMNS];
    struct histogram durations;
};

static void tally_free(void *memory)
{
    struct worker_tally *tally = memory;
    histogram_release(&tally->durations);
    g_free(tally);
}

static int compare_tallies(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    const struct worker_tally *a = left, *b = right;
    int order = 0;
    for (int i = 0; order == 0 && i < KEY_COLUMNS; i++)
        order = g_strcmp0(a->key[i], b->key[i]);
    return order;
}

static struct worker_tally *tally_of(GTree *tallies, sqlite3_stmt *step, struct sc_arena *arena)
{
    struct worker_tally wanted = {0};
    for (int i = 0; i < KEY_COLUMNS; i++)
        wanted.key[i] = (const char *)sqlite3_column_text(step, i);
    struct worker_tally *tally = g_tree_lookup(tallies, &wanted);
    if (tally)
        return tally;
    tally = g_new0(struct worker_tally, 1);
    for (int i = 0; i < KEY_COLUMNS; i++)
        tally->key[i] = wanted.key[i] ? sc_arena_copy(arena, sc_span_of(wanted.key[i])) : NULL;
    g_tree_insert(tallies, tally, tally);
    return tally;
}

static void count_step(struct worker_tally *tally, sqlite3_stmt *step)
{
    for (int i = 0; i < SUM_COLUMNS; i++)
        tally->sums[i] += sqlite3_column_int64(step, KEY_COLUMNS + i);
    if (sqlite3_column_type(step, DURATION_COLUMN) != SQLITE_NULL)
        histogram_add(&tally->durations, sqlite3_column_int64(step, DURATION_COLUMN), 1);
}

static struct db_value quantile(const struct worker_tally *tally, int thousandths)
{
    int64_t duration_ns = histogram_quantile(&tally->durations, thousandths);
    return duration_ns < 0 ? DB_NULL : DB_INT(duration_ns);
}

static gboolean add_row(void *key G_GNUC_UNUSED, void *value, void *context)
{
    struct scan *scan = context;
    const struct worker_tally *tally = value;
    SC_BUFFER(histogram);
    histogram_write_json(&tally->durations, &histogram);
    const char *const *names = tally->key;
    const int64_t *sums = tally->sums;
    scan_add(scan, DB_TEXT(names[0]), DB_TEXT(names[1]), DB_TEXT(names[2]), DB_TEXT(names[3]),
             DB_TEXT(names[4]), DB_INT(sums[0]), DB_INT(sums[1]), DB_INT(sums[2]), DB_INT(sums[3]),
             DB_NULL, DB_NULL, quantile(tally, 500), quantile(tally, 900), quantile(tally, 950),
             quantile(tally, 990), quantile(tally, 1000),
             DB_TEXT(sc_arena_copy(&scan->arena, buffer_whole(&histogram))));
    return false;
}

bool fill_with_worker_tallies(struct scan *scan)
{
    g_autoptr(sqlite3_stmt) select =
        tables_prepare(scan->reading->sql, &scan->reading->fault, "SELECT %s", steps);
    if (!select)
        return false;
    cell_bind(select, 1, DB_TEXT(scan->arguments[field_position(scan->relation, "since")]));
    cell_bind(select, 2, DB_TEXT(scan->arguments[field_position(scan->relation, "until")]));
    g_autoptr(GTree) tallies = g_tree_new_full(compare_tallies, NULL, NULL, tally_free);
    int status;
    while ((status = sqlite3_step(select)) == SQLITE_ROW)
        count_step(tally_of(tallies, select, &scan->arena), select);
    g_tree_foreach(tallies, add_row, scan);
    return status == SQLITE_DONE;
}
