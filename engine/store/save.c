#include "engine/store/save.h"

#include "engine/store/ids.h"
#include "engine/store/places.h"

static struct db_value unless(bool is_null, int64_t integer)
{
    return is_null ? DB_NULL : DB_INT(integer);
}

static void insert_labels(struct db *db, const struct run *run)
{
    SC_ARENA(arena);
    for (struct sc_json_walk walk = sc_json_walk(run->labels); sc_json_next(&walk);)
        db_run(db, "INSERT INTO labels VALUES (?, ?, ?, ?)",
               DB_TEXT(sc_json_text(walk.key, &arena)), DB_TEXT(sc_json_text(walk.value, &arena)),
               DB_INT(run->started_at_ns), DB_INT(run->id));
}

void store_insert_run(struct db *db, struct run *run)
{
    int64_t next_id =
        db_scalar(db, "SELECT id + id_count FROM runs ORDER BY id DESC LIMIT 1", DB_NO_VALUES);
    run->id = MAX(next_id, 1);
    db_run(db,
           "INSERT INTO runs (id, id_count, instance_id, type, definition, nonce, priority,"
           " concurrency_key, parent, parent_task, status, started_at)"
           " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
           DB_INT(run->id), DB_INT(places_needed(&run->chain)), DB_TEXT(run->instance_id),
           DB_TEXT(run->definition->type), DB_INT(run->definition->id), DB_TEXT(run->nonce),
           DB_INT(run->priority), DB_TEXT(run->concurrency_key), unless(!run->parent, run->parent),
           unless(!run->parent, task_place(run->parent_task)),
           DB_TEXT(sc_word(&sc_run_statuses, (int)run->status)), DB_INT(run->started_at_ns));
    db_run(db, "INSERT INTO starts VALUES (?, ?, ?, ?, ?)", DB_INT(run->id), DB_SPAN(run->labels),
           DB_TEXT(run->correlation_id), DB_TEXT(run->traceparent), DB_SPAN(run->request));
    ids_add(db, sc_span_of(run->instance_id), run->id);
    if (run->labels.text)
        insert_labels(db, run);
    run->stored = run_outline_of(run);
}

/* A child is finished only when its parent has gone, which may yet be retried and ask about it. */
void store_save_run(struct db *db, struct run *run, struct moment now)
{
    run->stored = run_outline_of(run);
    db_run(db,
           "UPDATE runs SET status = ?, ended_at = ?, deadline_clock = ?,"
           " finished_clock = iif(parent IS NULL, ?, NULL), cancelled = ?, failure_reason = ?,"
           " failed_step = ?, error = ?, retries = ? WHERE id = ?",
           DB_TEXT(sc_word(&sc_run_statuses, (int)run->status)),
           unless(run->ended_at_ns == 0, run->ended_at_ns),
           unless(run->deadline_at_ns == NEVER, run->deadline_at_ns),
           unless(!sc_run_is_finished(run->status), now.clock_ns), DB_INT(run->cancelled),
           DB_TEXT(sc_word(&sc_reasons, (int)run->reason)), DB_TEXT(run->failed_step),
           DB_TEXT(run->message), DB_INT(run->stored.retries), DB_INT(run->id));
}

static void save_task(struct db *db, const struct task *task)
{
    bool open = task_is_open(task);
    const char *state =
        task->state == TASK_COMPLETED ? NULL : sc_word(&task_states, (int)task->state);
    db_run(db,
           "REPLACE INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
           DB_INT(task->run->id + task_place(task->key)), DB_TEXT(state), DB_INT(task->attempts),
           DB_INT(task->failures), DB_INT(task->failures_forgiven), DB_INT(task->doubts),
           DB_INT(task->tainted), DB_INT(task->succeeded_late),
           unless(!open || task->deadline_at_ns == NEVER, task->deadline_at_ns),
           unless(!open || task->wake_at_ns == NEVER, task->wake_at_ns),
           DB_INT(task->started_at_ns), DB_INT(task->ended_at_ns),
           unless(!task->child, task->child), DB_TEXT(sc_word(&sc_reasons, (int)task->reason)),
           DB_TEXT(task->message), DB_TEXT(task->log), DB_INT(task->found_no_worker),
           DB_TEXT(task->worker), DB_SPAN(task->result));
}

static void save_note(struct db *db, const struct note *note)
{
    db_run(db,
           "INSERT INTO history (run, task, at, event, message, worker) VALUES (?, ?, ?, ?, ?, ?)",
           DB_INT(note->run), unless(note->key.step < 0, task_place(note->key)),
           DB_INT(note->at_ns), DB_TEXT(sc_word(&sc_events, (int)note->event)),
           DB_TEXT(note->message), DB_TEXT(note->worker));
}

void store_save_tasks(struct db *db, struct decision *decision)
{
    for (unsigned i = 0; i < decision->unsaved_tasks->len; i++)
        save_task(db, decision->unsaved_tasks->pdata[i]);
    for (unsigned i = 0; i < decision->notes->len; i++)
        save_note(db, &g_array_index(decision->notes, struct note, i));
    decision_tasks_saved(decision);
}

void store_insert_signal(struct db *db, int64_t run_id, const char *name, struct sc_span value)
{
    db_run(db, "INSERT INTO signals VALUES (?, ?, ?)", DB_INT(run_id), DB_TEXT(name),
           DB_SPAN(value));
}

/* ---- Retention ---- */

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
