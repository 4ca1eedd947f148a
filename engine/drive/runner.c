#include "engine/drive/runner.h"

#include "engine/drive/children.h"
#include "engine/drive/controls.h"
#include "engine/drive/gates.h"
#include "engine/drive/notice.h"
#include "engine/drive/parking.h"
#include "engine/store/save.h"
#include "proto/random.h"

/* A queue of runs that each end at once is worked through in this much memory. */
enum { VISITORS_MAX = 64 };

static bool is_active(enum sc_run_status status)
{
    return sc_run_is_open(status) && status != SC_RUN_QUEUED;
}

/* With its flight, and what the allocator adds. */
static size_t bytes_of_task(const struct task *task)
{
    return sizeof *task + 256 + task->result.length;
}

static void hold(struct runner *runner, struct run *run)
{
    run->pace = dispatcher_pace(runner->dispatcher, run->definition->type);
    g_hash_table_insert(runner->runs, &run->id, run);
    size_t bytes = 1024 + run->request.length + run->labels.length + 16 * (size_t)run->chain.length;
    for (unsigned i = 0; i < run->tasks->len; i++)
        bytes += bytes_of_task(run->tasks->pdata[i]);
    parking_touch(runner->parking, run, bytes);
}

static void let_go(struct runner *runner, struct run *run)
{
    parking_forget(runner->parking, run);
    g_hash_table_remove(runner->runs, &run->id);
}

static struct run *run_in_memory(const struct runner *runner, int64_t id)
{
    return g_hash_table_lookup(runner->runs, &id);
}

/* Counts the run in as it is stored, or with a `sign` of -1 out. */
static void count(struct runner *runner, const struct run *run, int sign)
{
    int active = sign * is_active(run->stored.status);
    runner->active += active;
    runner->queued += sign * (run->stored.status == SC_RUN_QUEUED);
    gates_count(runner->gates, run, active);
    if (sign > 0 && active == 0)
        g_array_append_val(runner->visitors, run->id);
}

struct run *runner_any_run(struct runner *runner, int64_t id)
{
    struct run *run = run_in_memory(runner, id);
    if (run)
        return run;
    run = store_load_run(runner->db, runner->catalog, id);
    if (!run)
        return NULL;
    hold(runner, run);
    if (is_active(run->status))
        parking_take_out(runner->parking, run);
    else
        g_array_append_val(runner->visitors, id);
    return run;
}

struct run *runner_held_run(struct runner *runner, int64_t id)
{
    struct run *run = run_in_memory(runner, id);
    return !run && parking_has(runner->parking, id) ? runner_any_run(runner, id) : run;
}

/* ---- Settling ---- */

static void follow_run(struct runner *runner, struct run *run)
{
    count(runner, run, -1);
    rollups_count_run(runner->rollups, run, -1);
    store_save_run(runner->db, run, runner->decision.now);
    count(runner, run, 1);
    rollups_count_run(runner->rollups, run, 1);
    if (!sc_run_is_open(run->status)) {
        announce_end(&runner->port, run);
        ends_count(runner->ends, run);
        runner->rows_of_ended += run->tasks->len + 2;
    }
    children_tell_parent(runner, run);
}

static void follow_tasks(struct runner *runner)
{
    struct decision *decision = &runner->decision;
    for (unsigned i = 0; i < decision->endings->len; i++) {
        const struct task_ending *ending = &g_array_index(decision->endings, struct task_ending, i);
        rollups_count_task(runner->rollups, &ending->task, ending->sign);
    }
    for (unsigned i = 0; i < decision->unsaved_tasks->len; i++) {
        struct task *task = decision->unsaved_tasks->pdata[i];
        /* A task is counted when it opens and when it ends, which is near enough. */
        bool has_grown = task_has_ended(task) || task->attempts == 0;
        parking_touch(runner->parking, task->run, has_grown ? bytes_of_task(task) : 0);
    }
    store_save_tasks(runner->db, decision);
}

/* Each part can give the ones before it more to do. */
static bool work_out_one(struct runner *runner)
{
    struct decision *decision = &runner->decision;
    dispatcher_settle(runner->dispatcher);
    struct order order;
    if (decision_take_order(decision, &order)) {
        children_carry_out(runner, order);
        return true;
    }
    follow_tasks(runner);
    struct run *run = decision_take_unsaved_run(decision);
    if (run)
        follow_run(runner, run);
    return run != NULL;
}

static void let_visitors_go(struct runner *runner)
{
    for (unsigned i = 0; i < runner->visitors->len; i++) {
        struct run *run = run_in_memory(runner, g_array_index(runner->visitors, int64_t, i));
        if (run && !is_active(run->status))
            let_go(runner, run);
    }
    g_array_set_size(runner->visitors, 0);
}

static bool admit_one(struct runner *runner)
{
    if (runner->visitors->len > VISITORS_MAX)
        let_visitors_go(runner);
    int64_t id = gates_next(runner->gates, runner->catalog);
    struct run *run = id != 0 ? runner_any_run(runner, id) : NULL;
    if (run)
        run_admit(run, &runner->decision);
    return run != NULL;
}

static bool bring_back(struct runner *runner, int64_t id)
{
    return id != 0 && runner_any_run(runner, id) && db_is_sound(runner->db);
}

void runner_settle(struct runner *runner)
{
    while (work_out_one(runner) || admit_one(runner) ||
           bring_back(runner, parking_wanted_run(runner->parking)))
        continue;
    let_visitors_go(runner);
    controls_save_rates(runner);
}

struct moment runner_next_due(const struct runner *runner)
{
    if (dispatcher_is_held(runner->dispatcher))
        return (struct moment){NEVER, NEVER};
    struct moment held = dispatcher_next_due(runner->dispatcher),
                  parked = parking_next_due(runner->parking);
    return (struct moment){MIN(held.clock_ns, parked.clock_ns), MIN(held.wall_ns, parked.wall_ns)};
}

bool runner_fire_one(struct runner *runner)
{
    if (dispatcher_is_held(runner->dispatcher))
        return false;
    if (!dispatcher_fire_one(runner->dispatcher) &&
        !bring_back(runner, parking_due_run(runner->parking)))
        return false;
    runner_settle(runner);
    return true;
}

void runner_begin_turn(struct runner *runner, struct moment now)
{
    runner->decision.now = now;
    runner->children_in_turn = 0;
}

void runner_end_turn(struct runner *runner)
{
    dispatcher_record_unsent(runner->dispatcher);
    runner_settle(runner);
    for (struct run *run; (run = parking_park_one(runner->parking, runner->budget_bytes));)
        let_go(runner, run);
    rollups_end_turn(runner->rollups);
}

/* ---- Starting ---- */

struct run *runner_start(struct runner *runner, struct run_origin origin, struct sc_error *error)
{
    char nonce[NONCE_DIGITS + 1];
    sc_random_hex(nonce, sizeof nonce);
    origin.nonce = nonce;
    origin.started_at_ns = runner->decision.now.wall_ns;
    g_autoptr(run_t) run = run_new(&origin, error);
    if (!run)
        return NULL;
    store_insert_run(runner->db, run);
    if (!db_is_sound(runner->db)) {
        sc_error_set(error, SC_CODE_UNAVAILABLE, "cannot store the run");
        return NULL;
    }
    hold(runner, run);
    count(runner, run, 1);
    rollups_count_run(runner->rollups, run, 1);
    if (is_active(run->status))
        run_admit(run, &runner->decision);
    return g_steal_pointer(&run);
}

/* All are loaded and counted before any goes on, which may touch its children or its gate. */
static void recover(struct runner *runner)
{
    runner->queued = store_queued_count(runner->db);
    g_autoptr(GArray) ids = store_active_run_ids(runner->db);
    for (unsigned i = 0; i < ids->len; i++) {
        struct run *run =
            store_load_run(runner->db, runner->catalog, g_array_index(ids, int64_t, i));
        if (!run)
            return;
        hold(runner, run);
        count(runner, run, 1);
    }
    for (unsigned i = 0; i < ids->len; i++)
        run_recover(run_in_memory(runner, g_array_index(ids, int64_t, i)), &runner->decision);
    runner_settle(runner);
}

struct runner *runner_new(struct db *db, const struct dispatcher_settings *settings,
                          struct moment now)
{
    struct runner *runner = g_new(struct runner, 1);
    *runner = (struct runner){
        .db = db,
        .catalog = catalog_new(),
        .port = settings->port,
        .runs = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)run_free),
        .visitors = g_array_new(false, false, sizeof(int64_t)),
        .gates = gates_new(db),
        .budget_bytes = SIZE_MAX,
    };
    decision_init(&runner->decision);
    runner->decision.now = now;
    runner->dispatcher = dispatcher_new(settings, &runner->decision);
    runner->rollups = rollups_new(db, runner->catalog);
    runner->ends = ends_new(db);
    controls_load(runner);
    runner->parking = parking_load(runner);
    recover(runner);
    return runner;
}

void runner_free(struct runner *runner)
{
    if (!runner)
        return;
    dispatcher_free(runner->dispatcher);
    g_hash_table_destroy(runner->runs);
    g_array_unref(runner->visitors);
    gates_free(runner->gates);
    parking_free(runner->parking);
    rollups_free(runner->rollups);
    ends_free(runner->ends);
    decision_release(&runner->decision);
    catalog_free(runner->catalog);
    g_free(runner);
}
