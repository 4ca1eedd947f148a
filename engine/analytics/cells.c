#include "engine/analytics/cells.h"

#include "engine/analytics/histogram.h"
#include "proto/times.h"

enum { CELLS_KEPT_MAX = 2048, DELETED_AT_ONCE = 500 };

struct cell {
    struct cell_key key; /* first, to be its key */
    int64_t count, retries;
    struct histogram durations;
    bool has_row, changed;
};

struct cells {
    struct db *db;
    GHashTable *kept; /* a set */
    GPtrArray *changed;
    GString *bytes;
};

static unsigned hash_key(const void *memory)
{
    const struct cell_key *key = memory;
    return (unsigned)((key->at_ns >> 30) * 7919 + key->series * 2 + key->tier);
}

static gboolean keys_equal(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct cell_key)) == 0;
}

static void cell_free(void *cell)
{
    histogram_release(&((struct cell *)cell)->durations);
    g_free(cell);
}

struct cells *cells_new(struct db *db)
{
    struct cells *cells = g_new(struct cells, 1);
    *cells = (struct cells){db, g_hash_table_new_full(hash_key, keys_equal, cell_free, NULL),
                            g_ptr_array_new(), g_string_new("")};
    return cells;
}

void cells_free(struct cells *cells)
{
    g_hash_table_destroy(cells->kept);
    g_ptr_array_unref(cells->changed);
    g_string_free(cells->bytes, true);
    g_free(cells);
}

#define KEY_VALUES(key)                                                                            \
    DB_INT((key).tier), DB_INT((key).family), DB_INT((key).at_ns / SC_MINUTE), DB_INT((key).series)
#define KEY_IS " WHERE tier = ?1 AND family = ?2 AND minute = ?3 AND series = ?4"

static struct cell *load_cell(struct db *db, struct cell_key key)
{
    struct cell *cell = g_new0(struct cell, 1);
    cell->key = key;
    g_auto(db_rows) row = db_query(
        db, "SELECT count, retries, duration_histogram FROM rollups" KEY_IS, KEY_VALUES(key));
    cell->has_row = db_next(&row);
    if (!cell->has_row)
        return cell;
    cell->count = db_int(&row, 0);
    cell->retries = db_int(&row, 1);
    /* A statistic is not worth stopping the runs for. Queries refuse the row, if it is still there.
     */
    if (!histogram_merge_stored(&cell->durations, db_span(&row, 2), 1))
        histogram_clear(&cell->durations);
    return cell;
}

void cells_add(struct cells *cells, struct cell_key key, const struct fact *fact, int sign)
{
    struct cell *cell = g_hash_table_lookup(cells->kept, &key);
    if (!cell) {
        cell = load_cell(cells->db, key);
        g_hash_table_add(cells->kept, cell);
    }
    if (!cell->changed)
        g_ptr_array_add(cells->changed, cell);
    cell->changed = true;
    cell->count += sign;
    cell->retries += sign * fact->retries;
    if (fact->duration_ns != NO_DURATION)
        histogram_add(&cell->durations, fact->duration_ns, sign);
}

static void write_cell(struct cells *cells, struct cell *cell)
{
    histogram_write(&cell->durations, cells->bytes);
    if (cell->count > 0)
        db_run(cells->db,
               cell->has_row
                   ? "UPDATE rollups SET count = ?5, retries = ?6, duration_histogram = ?7" KEY_IS
                   : "INSERT INTO rollups VALUES (?, ?, ?, ?, ?, ?, ?)",
               KEY_VALUES(cell->key), DB_INT(cell->count), DB_INT(cell->retries),
               DB_BLOB(cells->bytes->str, cells->bytes->len));
    else if (cell->has_row)
        db_run(cells->db, "DELETE FROM rollups" KEY_IS, KEY_VALUES(cell->key));
    cell->has_row = cell->count > 0;
    cell->changed = false;
}

void cells_write(struct cells *cells)
{
    for (unsigned i = 0; i < cells->changed->len; i++)
        write_cell(cells, cells->changed->pdata[i]);
    g_ptr_array_set_size(cells->changed, 0);
    if (g_hash_table_size(cells->kept) > CELLS_KEPT_MAX)
        g_hash_table_remove_all(cells->kept);
}

bool cells_delete_some(struct cells *cells, enum sc_tier tier, int64_t since_ns, int64_t until_ns)
{
    cells_write(cells);
    g_hash_table_remove_all(cells->kept);
    return db_run(
               cells->db,
               "DELETE FROM rollups WHERE (tier, family, minute, series) IN"
               " (SELECT tier, family, minute, series FROM rollups WHERE tier = ?"
               "  AND family IN (SELECT id FROM families) AND minute >= ? AND minute < ? LIMIT ?)",
               DB_INT(tier), DB_INT(since_ns / SC_MINUTE), DB_INT(until_ns / SC_MINUTE),
               DB_INT(DELETED_AT_ONCE)) > 0;
}
