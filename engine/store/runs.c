#include "engine/store/runs.h"

#include "engine/core/memory.h"
#include "proto/bounds.h"

/* ---- Where a task's row is ----
 *
 * Within a run's range of ids come first its steps and then each step's items, each followed by its
 * undo. So one integer finds a task, a run's tasks lie together, and reading them in order meets
 * every task after the one that it depends on. */

enum { FIRST_ITEM_PLACE = SC_STEPS_MAX + 1 };

static int64_t task_row(int64_t run_id, struct task_key key)
{
    int64_t place = key.step;
    if (key.item != NO_ITEM)
        place = FIRST_ITEM_PLACE + (int64_t)key.step * SC_ITEMS_MAX + key.item;
    return run_id + 2 * place + key.undo;
}

static struct task_key task_key_of_row(int64_t run_id, int64_t row)
{
    int64_t place = (row - run_id) / 2, item_place = place - FIRST_ITEM_PLACE;
    bool undo = (row - run_id) % 2;
    if (item_place < 0)
        return (struct task_key){(int)place, NO_ITEM, undo};
    return (struct task_key){(int)(item_place / SC_ITEMS_MAX), (int)(item_place % SC_ITEMS_MAX),
                             undo};
}

static int64_t ids_needed(const struct chain *chain)
{
    struct task_key last = {chain->length, NO_ITEM, true};
    for (int i = 0; i < chain->length; i++) {
        if (chain->steps[i]->for_each)
            last = (struct task_key){i, SC_ITEMS_MAX - 1, true};
    }
    return task_row(0, last) + 1;
}

/* ---- Writing ---- */

static void insert_labels(struct db *db, const struct run *run, struct sc_span labels)
{
    SC_ARENA(arena);
    for (struct sc_json_walk walk = sc_json_walk(labels); sc_json_next(&walk);)
        db_run(db, "INSERT OR IGNORE INTO labels VALUES (?, ?, ?, ?)",
               DB_TEXT(sc_json_text(walk.key, &arena)), DB_TEXT(sc_json_text(walk.value, &arena)),
               DB_INT(run->started_at_ns), DB_INT(run->id));
}

void store_insert_run(struct db *db, struct run *run, struct sc_span labels)
{
    int64_t next_id =
        db_scalar(db, "SELECT id + id_count FROM runs ORDER BY id DESC LIMIT 1", DB_NO_VALUES);
    run->id = MAX(next_id, 1);
    db_run(
        db,
        "INSERT INTO runs (id, id_count, instance_id, type, definition, nonce, status, started_at)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        DB_INT(run->id), DB_INT(ids_needed(&run->chain)), DB_TEXT(run->instance_id),
        DB_TEXT(run->definition->type), DB_INT(run->definition->id), DB_TEXT(run->nonce),
        DB_TEXT(sc_word(&sc_run_statuses, (int)run->status)), DB_INT(run->started_at_ns));
    db_run(db, "INSERT INTO starts VALUES (?, ?, ?, ?, ?)", DB_INT(run->id), DB_SPAN(labels),
           DB_TEXT(run->correlation_id), DB_TEXT(run->traceparent), DB_SPAN(run->request));
    if (labels.text)
        insert_labels(db, run, labels);
}

static struct db_value due_or_null(const struct task *task, int64_t due_ns)
{
    return task_is_open(task) && due_ns != NEVER ? DB_INT(due_ns) : DB_NULL;
}

static void save_task(struct db *db, const struct task *task)
{
    db_run(db, "REPLACE INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
           DB_INT(task_row(task->run->id, task->key)),
           DB_TEXT(sc_word(&task_states, (int)task->state)), DB_INT(task->attempts),
           DB_INT(task->failures), DB_INT(task->failures_forgiven), DB_INT(task->doubts),
           DB_INT(task->tainted), DB_INT(task->succeeded_late),
           due_or_null(task, task->deadline_at_ns), due_or_null(task, task->wake_at_ns),
           DB_INT(task->started_at_ns), DB_INT(task->ended_at_ns),
           DB_TEXT(sc_word(&sc_reasons, (int)task->reason)), DB_TEXT(task->message),
           DB_TEXT(task->log), DB_SPAN(task->result));
}

static void save_run(struct db *db, const struct run *run)
{
    db_run(db,
           "UPDATE runs SET status = ?, ended_at = nullif(?, 0), cancelled = ?, failure_reason = ?,"
           " failed_step = ?, error = ? WHERE id = ?",
           DB_TEXT(sc_word(&sc_run_statuses, (int)run->status)), DB_INT(run->ended_at_ns),
           DB_INT(run->cancelled), DB_TEXT(sc_word(&sc_reasons, (int)run->reason)),
           DB_TEXT(run->failed_step), DB_TEXT(run->message), DB_INT(run->id));
}

static void save_note(struct db *db, const struct note *note, int64_t now_ns)
{
    const struct task *task = note->task;
    db_run(db,
           "INSERT INTO history (run, at, event, step, item, undo, message)"
           " VALUES (?, ?, ?, ?, nullif(?, -1), ?, ?)",
           DB_INT(note->run->id), DB_INT(now_ns),
           DB_TEXT(sc_word(&happenings, (int)note->happening)),
           DB_TEXT(task ? task_name(task) : NULL), DB_INT(task ? task->key.item : NO_ITEM),
           DB_INT(task && task->key.undo), DB_TEXT(note->message));
}

void store_save(struct db *db, const struct decision *decision)
{
    for (unsigned i = 0; i < decision->unsaved_tasks->len; i++)
        save_task(db, decision->unsaved_tasks->pdata[i]);
    for (unsigned i = 0; i < decision->unsaved_runs->len; i++)
        save_run(db, decision->unsaved_runs->pdata[i]);
    for (unsigned i = 0; i < decision->notes->len; i++)
        save_note(db, &g_array_index(decision->notes, struct note, i), decision->now.wall_ns);
}

/* ---- Reading ---- */

int64_t store_run_id(struct db *db, const char *instance_id)
{
    return db_scalar(db, "SELECT id FROM runs WHERE instance_id = ?", DB_TEXT(instance_id));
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

static int64_t due_in(const db_rows *row, int column)
{
    return db_text(row, column) ? db_int(row, column) : NEVER;
}

static void load_task(struct task *task, const db_rows *row)
{
    task->has_row = true;
    task->state = (enum task_state)word_in(row, 1, &task_states);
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
    task->reason = (enum sc_reason)word_in(row, 12, &sc_reasons);
    task->message = g_strdup(db_text(row, 13));
    task->log = g_strdup(db_text(row, 14));
    task->result = span_copy(db_span(row, 15));
}

static bool load_tasks(struct db *db, struct run *run)
{
    g_auto(db_rows) rows = db_query(db, "SELECT * FROM tasks WHERE id >= ? AND id < ? ORDER BY id",
                                    DB_INT(run->id), DB_INT(run->id + ids_needed(&run->chain)));
    while (db_next(&rows)) {
        struct task *task = run_task(run, task_key_of_row(run->id, db_int(&rows, 0)));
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
        " status, ended_at, cancelled, failure_reason, failed_step, error"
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
    return load_tasks(db, run) ? g_steal_pointer(&run) : NULL;
}

GArray *store_open_run_ids(struct db *db)
{
    GArray *ids = g_array_new(false, false, sizeof(int64_t));
    g_auto(db_rows) rows = db_query(
        db, "SELECT id FROM runs INDEXED BY runs_by_status WHERE status IN (?, ?) ORDER BY id",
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
        "SELECT state, succeeded_late, result FROM runs, tasks"
        " WHERE runs.id = ? AND nonce = ? AND tasks.id = ? AND tasks.id < runs.id + id_count",
        DB_INT(id->run), DB_TEXT(id->nonce), DB_INT(task_row(id->run, id->key)));
    if (!db_next(&row))
        return false;
    outcome->state = (enum task_state)word_in(&row, 0, &task_states);
    outcome->succeeded_late = db_int(&row, 1);
    outcome->result = sc_span_of(sc_arena_copy(arena, db_span(&row, 2)));
    return true;
}
