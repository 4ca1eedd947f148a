#include "engine/store/purge.h"

#include "engine/store/ids.h"
#include "proto/json.h"
#include "proto/vocabulary.h"

static void release_children(struct db *db, int64_t id, int64_t finished_ns)
{
    db_run(db,
           "UPDATE runs SET parent = NULL, parent_task = NULL,"
           " finished_clock = iif(ended_at IS NULL OR status IN (?, ?), NULL, ?) WHERE parent = ?",
           DB_TEXT(sc_word(&sc_run_statuses, SC_RUN_FAILED)),
           DB_TEXT(sc_word(&sc_run_statuses, SC_RUN_COMPENSATION_FAILED)), DB_INT(finished_ns),
           DB_INT(id));
}

static void delete_labels(struct db *db, int64_t id, int64_t started_at_ns)
{
    SC_ARENA(arena);
    g_auto(db_rows) row = db_query(db, "SELECT labels FROM starts WHERE run = ?", DB_INT(id));
    if (!db_next(&row) || !db_text(&row, 0))
        return;
    for (struct sc_json_walk walk = sc_json_walk(db_span(&row, 0)); sc_json_next(&walk);)
        db_run(db, "DELETE FROM labels WHERE name = ? AND value = ? AND started_at = ? AND run = ?",
               DB_TEXT(sc_json_text(walk.key, &arena)), DB_TEXT(sc_json_text(walk.value, &arena)),
               DB_INT(started_at_ns), DB_INT(id));
}

/* Returns how many rows that was; 0 if no run is old enough. */
static int64_t purge_oldest(struct db *db, int64_t finished_before_ns, int64_t *last_end_ns)
{
    g_auto(db_rows) row =
        db_query(db,
                 "SELECT id, id_count, started_at, finished_clock, ended_at, instance_id FROM runs"
                 " WHERE finished_clock < ? ORDER BY finished_clock LIMIT 1",
                 DB_INT(finished_before_ns));
    if (!db_next(&row))
        return 0;
    int64_t id = db_int(&row, 0), id_count = db_int(&row, 1);
    int64_t started_at_ns = db_int(&row, 2), finished_ns = db_int(&row, 3);
    *last_end_ns = MAX(*last_end_ns, db_int(&row, 4));
    ids_remove(db, db_span(&row, 5), id);
    db_rows_close(&row);
    release_children(db, id, finished_ns);
    delete_labels(db, id, started_at_ns);
    return db_run(db, "DELETE FROM tasks WHERE id >= ? AND id < ?", DB_INT(id),
                  DB_INT(id + id_count)) +
           db_run(db, "DELETE FROM history WHERE run = ?", DB_INT(id)) +
           db_run(db, "DELETE FROM signals WHERE run = ?", DB_INT(id)) +
           db_run(db, "DELETE FROM starts WHERE run = ?", DB_INT(id)) +
           db_run(db, "DELETE FROM runs WHERE id = ?", DB_INT(id));
}

bool store_purge(struct db *db, int64_t finished_before_ns, int64_t rows, int64_t *last_end_ns)
{
    for (int64_t deleted; rows > 0; rows -= deleted) {
        deleted = purge_oldest(db, finished_before_ns, last_end_ns);
        if (deleted == 0)
            return false;
    }
    return true;
}
