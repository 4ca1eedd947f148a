#include "engine/store/load.h"

#include "engine/core/memory.h"
#include "engine/store/ids.h"
#include "engine/store/places.h"

int64_t store_run_id(struct db *db, const char *instance_id)
{
    return ids_find(db, sc_span_of(instance_id));
}

int64_t store_known_run_id(struct db *db, const char *instance_id, struct sc_error *error)
{
    int64_t id = store_run_id(db, instance_id);
    if (id == 0)
        sc_error_set(error, SC_CODE_NOT_FOUND, "instance_id: there is no run \"%s\"", instance_id);
    return id;
}

bool store_run_has_start(struct db *db, int64_t id, const char *type, struct sc_span request,
                         struct sc_error *difference)
{
    g_auto(db_rows) row = db_query(
        db, "SELECT instance_id, type, request FROM runs JOIN starts ON run = id WHERE id = ?",
        DB_INT(id));
    if (!db_next(&row))
        return sc_fail(difference, SC_CODE_UNAVAILABLE, "cannot read the run");
    if (strcmp(db_text(&row, 1), type) != 0)
        return sc_fail(difference, SC_CODE_CONFLICT,
                       "instance_id: \"%s\" is taken by a run of another type, \"%s\"",
                       db_text(&row, 0), db_text(&row, 1));
    if (!sc_json_equal(db_span(&row, 2), request))
        return sc_fail(difference, SC_CODE_CONFLICT,
                       "instance_id: \"%s\" is taken by a run with another request",
                       db_text(&row, 0));
    return true;
}

/* SQL's NULL is the vocabulary's first value. */
static int word_in(const db_rows *row, int column, const struct sc_vocabulary *vocabulary)
{
    const char *word = db_text(row, column);
    int value = word ? sc_word_value(vocabulary, word) : 0;
    if (value < 0)
        db_fail(row->db, "\"%s\" is none of %s", word, sc_word_list(vocabulary).text);
    return MAX(value, 0);
}

enum sc_run_status store_run_status(struct db *db, int64_t id)
{
    g_auto(db_rows) row = db_query(db, "SELECT status FROM runs WHERE id = ?", DB_INT(id));
    if (db_next(&row))
        return (enum sc_run_status)word_in(&row, 0, &sc_run_statuses);
    db_fail(db, "run %" G_GINT64_FORMAT " is missing", id);
    return SC_RUN_CANCELLED;
}

const char *store_instance_id(struct db *db, int64_t id, struct sc_arena *arena)
{
    g_auto(db_rows) row = db_query(db, "SELECT instance_id FROM runs WHERE id = ?", DB_INT(id));
    return db_next(&row) ? sc_arena_copy(arena, db_span(&row, 0)) : NULL;
}

static int64_t due_in(const db_rows *row, int column)
{
    return db_text(row, column) ? db_int(row, column) : NEVER;
}

static enum task_state state_in(const db_rows *row, int column)
{
    return db_text(row, column) ? (enum task_state)word_in(row, column, &task_states)
                                : TASK_COMPLETED;
}

static void load_task(struct task *task, const db_rows *row)
{
    task->has_row = true;
    task->state = state_in(row, 1);
    task->attempts = (int)db_int(row, 2);
    task->failures = (int)db_int(row, 3);
    task->failures_forgiven = (int)db_int(row, 4);
    task->doubts = (int)db_int(row, 5);
    task->tainted = db_int(row, 6);
    task->succeeded_late = db_int(row, 7);
    task->deadline_at_ns = due_in(row, 8);
    task->wake_at_ns = due_in(row, 9);
    task->started_at_ns = db_int(row, 10);
    task->ended_at_ns = db_int(row, 11);
    task->child = db_int(row, 12);
    task->reason = (enum sc_reason)word_in(row, 13, &sc_reasons);
    task->message = g_strdup(db_text(row, 14));
    task->log = g_strdup(db_text(row, 15));
    task->found_no_worker = db_int(row, 16);
    task->worker = g_strdup(db_text(row, 17));
    task->result = span_copy(db_span(row, 18));
    if (task->child)
        task_set_child_status(task, store_run_status(row->db, task->child));
}

static void load_signals(struct db *db, struct run *run)
{
    bool waits = false;
    for (int i = 0; i < run->chain.length; i++)
        waits |= run->chain.steps[i]->kind == STEP_WAIT;
    if (!waits)
        return;
    g_auto(db_rows) rows =
        db_query(db, "SELECT name, value FROM signals WHERE run = ?", DB_INT(run->id));
    while (db_next(&rows))
        run_keep_signal(run, db_text(&rows, 0), db_span(&rows, 1));
}

static bool load_tasks(struct db *db, struct run *run)
{
    g_auto(db_rows) rows = db_query(db, "SELECT * FROM tasks WHERE id >= ? AND id < ? ORDER BY id",
                                    DB_INT(run->id), DB_INT(run->id + places_needed(&run->chain)));
    while (db_next(&rows)) {
        struct task *task = run_task(run, task_key_at(db_int(&rows, 0) - run->id));
        if (task)
            load_task(task, &rows);
        else
            db_fail(db, "run \"%s\" has a task that is not in its chain", run->instance_id);
    }
    run_loaded(run);
    return db_is_sound(db);
}

static struct run *load_origin(const db_rows *row, struct catalog *catalog)
{
    struct run_origin origin = {
        .definition = catalog_by_id(catalog, row->db, db_int(row, 0)),
        .instance_id = db_text(row, 1),
        .nonce = db_text(row, 2),
        .request = db_span(row, 3),
        .correlation_id = db_text(row, 4),
        .traceparent = db_text(row, 5),
        .started_at_ns = db_int(row, 6),
        .priority = (int)db_int(row, 13),
        .parent = db_int(row, 14),
        .parent_task = task_key_at(db_int(row, 15)),
        .labels = db_span(row, 17),
    };
    if (!origin.definition)
        return NULL;
    struct sc_error error;
    struct run *run = run_new(&origin, &error);
    if (!run)
        db_fail(row->db, "cannot read run \"%s\": %s", origin.instance_id, error.message);
    return run;
}

struct run *store_load_run(struct db *db, struct catalog *catalog, int64_t id)
{
    g_auto(db_rows) row = db_query(
        db,
        "SELECT definition, instance_id, nonce, request, correlation_id, traceparent, started_at,"
        " status, ended_at, cancelled, failure_reason, failed_step, error, priority, parent,"
        " parent_task, deadline_clock, labels"
        " FROM runs JOIN starts ON run = id WHERE id = ?",
        DB_INT(id));
    g_autoptr(run_t) run = db_next(&row) ? load_origin(&row, catalog) : NULL;
    if (!run)
        return NULL;
    run->id = id;
    run->status = (enum sc_run_status)word_in(&row, 7, &sc_run_statuses);
    run->ended_at_ns = db_int(&row, 8);
    run->cancelled = db_int(&row, 9);
    run->reason = (enum sc_reason)word_in(&row, 10, &sc_reasons);
    run->failed_step = g_strdup(db_text(&row, 11));
    run->message = g_strdup(db_text(&row, 12));
    run->deadline_at_ns = due_in(&row, 16);
    load_signals(db, run);
    if (!load_tasks(db, run))
        return NULL;
    run->stored = run_outline_of(run);
    return g_steal_pointer(&run);
}

GArray *store_active_run_ids(struct db *db)
{
    GArray *ids = g_array_new(false, false, sizeof(int64_t));
    g_auto(db_rows) rows =
        db_query(db,
                 "SELECT id FROM runs INDEXED BY runs_by_kind WHERE status IN (?, ?)"
                 " AND id NOT IN (SELECT run FROM parked) ORDER BY id",
                 DB_TEXT(sc_word(&sc_run_statuses, SC_RUN_IN_PROGRESS)),
                 DB_TEXT(sc_word(&sc_run_statuses, SC_RUN_COMPENSATING)));
    while (db_next(&rows)) {
        int64_t id = db_int(&rows, 0);
        g_array_append_val(ids, id);
    }
    return ids;
}

bool store_find_outcome(struct db *db, const struct step_id *id, struct sc_arena *arena,
                        struct stored_outcome *outcome)
{
    g_auto(db_rows) row = db_query(
        db,
        "SELECT state, succeeded_late, result, worker FROM runs, tasks"
        " WHERE runs.id = ? AND nonce = ? AND tasks.id = ? AND tasks.id < runs.id + id_count",
        DB_INT(id->run), DB_TEXT(id->nonce), DB_INT(id->run + task_place(id->key)));
    if (!db_next(&row))
        return false;
    outcome->state = state_in(&row, 0);
    outcome->succeeded_late = db_int(&row, 1);
    outcome->result = sc_span_of(sc_arena_copy(arena, db_span(&row, 2)));
    outcome->worker = db_text(&row, 3) ? sc_arena_copy(arena, db_span(&row, 3)) : NULL;
    return true;
}

int64_t store_queued_count(struct db *db)
{
    return db_scalar(db, "SELECT count(*) FROM runs WHERE status = 'queued'", DB_NO_VALUES);
}

bool store_first_queued(struct db *db, const char *type, const char *key, int64_t *id,
                        int64_t *definition)
{
    g_auto(db_rows) row =
        db_query(db,
                 "SELECT id, definition FROM runs INDEXED BY runs_in_queue WHERE status = 'queued'"
                 " AND type = ? AND concurrency_key = ? ORDER BY priority DESC, id LIMIT 1",
                 DB_TEXT(type), DB_TEXT(key));
    if (!db_next(&row))
        return false;
    *id = db_int(&row, 0);
    *definition = db_int(&row, 1);
    return true;
}

int64_t store_queued_ahead(struct db *db, const struct run *run, int64_t count_max)
{
    return db_scalar(db,
                     "SELECT count(*) FROM (SELECT id, priority FROM runs INDEXED BY runs_in_queue"
                     " WHERE status = 'queued' AND type = ?1 AND concurrency_key = ?2"
                     " ORDER BY priority DESC, id LIMIT ?5)"
                     " WHERE priority > ?3 OR (priority = ?3 AND id < ?4)",
                     DB_TEXT(run->definition->type), DB_TEXT(run->concurrency_key),
                     DB_INT(run->priority), DB_INT(run->id), DB_INT(count_max));
}
