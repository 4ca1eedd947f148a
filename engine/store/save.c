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
