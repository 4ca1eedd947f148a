/* The real core, dispatcher and store, under workers that answer at random, late and twice, with
 * crashes and an operator's actions between any two events. Each seed replays exactly.
 *
 * A trial is one run of a random type p, whose steps may start children of a random type c. */
#include "engine/analytics/series.h"
#include "engine/drive/controls.h"
#include "engine/drive/runner.h"
#include "engine/store/save.h"
#include "proto/client/link.h"
#include "tests/engine/scenario.h"

extern const char engine_store_schema_sql[];

enum { SEEDS = 2000, WILD_EVENTS = 80, CALM_EVENTS_MAX = 5000, WINDOW = 2, CHILDREN_AT_ONCE = 2 };

struct delivery {
    struct step_id id;
    int attempt;
};

/* What the workers have seen of one run. */
struct witness {
    GHashTable *acted, *undone; /* by the text of the forward task's id */
    int last_undone;            /* its place in the chain */
};

struct trial {
    int seed;
    GRand *random;
    struct db *db;
    struct runner *runner;
    struct moment now;
    int64_t run_id;
    GArray *deliveries;
    GHashTable *witnesses; /* by the run's id */
    bool order_is_broken;  /* by an operator who repaired an undo */
};

/* Check's own assertions each write to a file, which would take most of the time. */
#define promise(trial, condition) keep_promise(trial, condition, #condition)
static void keep_promise(const struct trial *trial, bool kept, const char *promise)
{
    if (!kept)
        ck_abort_msg("seed %d: %s", trial->seed, promise);
}

static int below(struct trial *trial, int limit)
{
    return g_rand_int_range(trial->random, 0, limit);
}

/* ---- The workers ---- */

static void witness_free(void *memory)
{
    struct witness *witness = memory;
    g_hash_table_destroy(witness->acted);
    g_hash_table_destroy(witness->undone);
    g_free(witness);
}

static struct witness *witness_of(struct trial *trial, int64_t run_id)
{
    struct witness *witness = g_hash_table_lookup(trial->witnesses, &run_id);
    if (witness)
        return witness;
    witness = g_new(struct witness, 1);
    *witness =
        (struct witness){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), INT_MAX};
    g_hash_table_insert(trial->witnesses, g_memdup2(&run_id, sizeof run_id), witness);
    return witness;
}

static char *forward_id(struct step_id id)
{
    id.key.undo = false;
    return g_strdup(step_id_text(&id).text);
}

static void check_order(struct trial *trial, struct step_id id)
{
    const struct run *run = runner_held_run(trial->runner, id.run);
    struct witness *witness = witness_of(trial, id.run);
    promise(trial, !run->pace->paused);
    if (!id.key.undo) {
        promise(trial, run->status == SC_RUN_IN_PROGRESS);
        promise(trial, id.key.step == 0 || task_succeeded(run->steps[id.key.step - 1]));
        promise(trial, g_hash_table_size(witness->undone) == 0);
        return;
    }
    bool is_terminal = id.key.step == run->chain.length;
    int place = is_terminal ? -1 : 10 * id.key.step + id.key.item + 1;
    promise(trial, place <= witness->last_undone || trial->order_is_broken);
    promise(trial, run->open_children == 0 || trial->order_is_broken);
    witness->last_undone = place;
    g_hash_table_add(witness->undone, forward_id(id));
}

static void deliver(void *context, natsMsg *message)
{
    struct trial *trial = context;
    const char *id = sc_message_header(message, SC_HEADER_STEP_ID);
    if (id) {
        struct delivery delivery;
        promise(trial, step_id_parse(sc_span_of(id), &delivery.id));
        delivery.attempt =
            (int)g_ascii_strtoll(sc_message_header(message, SC_HEADER_ATTEMPT), NULL, 10);
        struct sc_span body = sc_message_body(message);
        struct sc_error error;
        promise(trial, sc_payload_validate(&body, &error));
        check_order(trial, delivery.id);
        g_array_append_val(trial->deliveries, delivery);
    }
    natsMsg_Destroy(message);
}

static void answer(struct trial *trial, unsigned index, enum answer_kind kind)
{
    struct delivery delivery = g_array_index(trial->deliveries, struct delivery, index);
    /* One delivery can be completed twice, but it is turned away once. */
    if (kind != ANSWER_COMPLETED || below(trial, 4) > 0)
        g_array_remove_index(trial->deliveries, index);
    struct task *task =
        run_find_task(runner_any_run(trial->runner, delivery.id.run), delivery.id.key);
    promise(trial, task != NULL);
    struct answer answer = {.kind = kind,
                            .attempt = delivery.attempt,
                            .message = "m",
                            .reason = SC_REASON_INVALID_ANSWER};
    bool acts = kind == ANSWER_UNUSABLE || answer_is_success(&answer);
    if (run_on_answer(task, &answer, &trial->runner->decision) && acts && !delivery.id.key.undo)
        g_hash_table_add(witness_of(trial, delivery.id.run)->acted, forward_id(delivery.id));
}

/* ---- The engine ---- */

static size_t max_payload(void *context G_GNUC_UNUSED)
{
    return 1 << 20;
}

static void boot(struct trial *trial)
{
    if (trial->runner)
        rollups_end_turn(trial->runner->rollups);
    runner_free(trial->runner);
    struct dispatcher_settings settings = {WINDOW, 1 << 20, "inbox", {deliver, max_payload, trial}};
    trial->runner = runner_new(trial->db, &settings, trial->now);
    dispatcher_release(trial->runner->dispatcher);
}

#define COMMAND "'subject':'do','deadline':'5s'," UNDO
#define UNDO "'compensation':{'subject':'undo','deadline':'5s','if_warned':true}"
#define CHILD "'workflow':'c','input':[1,2]," UNDO
enum { PARENTS_OWN_FORMS = 4 };
static const char *const forms[] = {
    COMMAND,
    COMMAND ",'retry':{'attempts':3}",
    COMMAND ",'heartbeat':'1s'",
    COMMAND ",'for_each':'$/request','parallel':3",
    COMMAND ",'for_each':'$/request','parallel':2,'tolerate':1",
    COMMAND ",'when':{'pointer':'$?/request/missing','equals':1}",
    "'subject':'do','input':'$/request/missing'",
    "'sleep':'2s'",
    "'wait':'go','deadline':'9s','otherwise':0",
    "'wait':'go','deadline':'9s'",
    "'fail':'no','when':{'pointer':'$/request/0','equals':1}",
    CHILD,
    CHILD ",'deadline':'3s'",
    CHILD ",'for_each':'$/request','parallel':3",
    CHILD ",'for_each':'$/request','deadline':'8s','tolerate':2",
};

static const struct definition *define_at_random(struct trial *trial, const char *type,
                                                 int form_count, const char *more)
{
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "{'type':'%s','steps':[", type);
    for (int i = below(trial, 4); i >= 0; i--)
        g_string_append_printf(text, "{'name':'s%d',%s}%s", i, forms[below(trial, form_count)],
                               i > 0 ? "," : "]");
    g_string_append(text, below(trial, 2) ? TERMINAL : "");
    g_string_append(text, below(trial, 3) ? "" : STOP);
    g_string_append_printf(text, "%s%s}", below(trial, 4) ? "" : ",'deadline':'12s'", more);
    struct sc_error error;
    struct definition *parsed =
        definition_parse(sc_span_of(g_strdelimit(text->str, "'", '"')), &error);
    keep_promise(trial, parsed, error.message);
    bool changed;
    catalog_put(trial->runner->catalog, trial->db, parsed, 1, &changed);
    definition_free(parsed);
    return catalog_find(trial->runner->catalog, trial->db, type, 0, &error);
}

static void start_run(struct trial *trial)
{
    g_autofree char *limit = g_strdup_printf(",'concurrency':{'limit':%d}", CHILDREN_AT_ONCE);
    define_at_random(trial, "c", G_N_ELEMENTS(forms) - PARENTS_OWN_FORMS, limit);
    struct run_origin origin = {
        .definition = define_at_random(trial, "p", G_N_ELEMENTS(forms), ""),
        .instance_id = "r",
        .request = SC_LITERAL("[1,2,3,4,5]"),
    };
    struct sc_error error;
    trial->run_id = runner_start(trial->runner, origin, &error)->id;
}

static void settle_and_check(struct trial *trial)
{
    runner_settle(trial->runner);
    struct sc_error error;
    if (!db_is_sound(trial->db))
        keep_promise(trial, db_commit(trial->db, &error), error.message);
    const struct runner *runner = trial->runner;
    int64_t children = runner->active - (runner_held_run(runner, trial->run_id) != NULL);
    promise(trial, runner->queued == 0 || children >= CHILDREN_AT_ONCE);
    promise(trial,
            db_scalar(trial->db,
                      "SELECT count(*) FROM runs WHERE type = 'c' AND status = 'in_progress'",
                      DB_NO_VALUES) <= CHILDREN_AT_ONCE);
}

/* False if no timer is set. */
static bool pass_time(struct trial *trial)
{
    struct moment due = dispatcher_next_due(trial->runner->dispatcher);
    int64_t wait_ns = MIN(due.clock_ns - trial->now.clock_ns, due.wall_ns - trial->now.wall_ns);
    if (due.clock_ns == NEVER && due.wall_ns == NEVER)
        return false;
    trial->now.clock_ns += MAX(wait_ns, 0);
    trial->now.wall_ns += MAX(wait_ns, 0);
    trial->runner->decision.now = trial->now;
    promise(trial, dispatcher_fire_one(trial->runner->dispatcher));
    return true;
}

/* ---- The operator ---- */

static GArray *all_run_ids(struct trial *trial)
{
    GArray *ids = g_array_new(false, false, sizeof(int64_t));
    g_auto(db_rows) rows = db_query(trial->db, "SELECT id FROM runs", DB_NO_VALUES);
    while (db_next(&rows))
        g_array_append_vals(ids, &(int64_t){db_int(&rows, 0)}, 1);
    return ids;
}

static void resolve_at_random(struct trial *trial, struct run *run)
{
    int step = below(trial, run->chain.length);
    struct resolution resolution = {run->chain.steps[step]->name, below(trial, 3) - 1,
                                    SC_JSON_NULL_TEXT, "note"};
    bool undoes = run->status == SC_RUN_COMPENSATING || run->status == SC_RUN_COMPENSATION_FAILED;
    struct sc_error conflict;
    if (!run_resolve(run, &resolution, &trial->runner->decision, &conflict) || !undoes)
        return;
    trial->order_is_broken = true;
    for (unsigned i = 0; i < run->tasks->len; i++) {
        const struct task *task = run->tasks->pdata[i];
        struct step_id id;
        promise(trial, step_id_parse(sc_span_of(task_id_text(task).text), &id));
        if (task->key.undo && task->key.step == step && task_succeeded(task))
            g_hash_table_add(witness_of(trial, run->id)->undone, forward_id(id));
    }
}

static void operate(struct trial *trial)
{
    g_autoptr(GArray) ids = all_run_ids(trial);
    int64_t id = g_array_index(ids, int64_t, below(trial, 2) ? 0 : below(trial, (int)ids->len));
    struct run *run = runner_any_run(trial->runner, id);
    struct decision *decision = &trial->runner->decision;
    struct sc_error conflict;
    int roll = below(trial, 20);
    if (roll < 2) {
        run_cancel(run, "why", decision, &conflict);
    } else if (roll < 9) {
        trial->order_is_broken |= run->status == SC_RUN_COMPENSATION_FAILED;
        run_retry(run, decision, &conflict);
    } else if (roll < 14) {
        resolve_at_random(trial, run);
    } else if (roll < 18) {
        controls_set_paused(trial->runner, run->definition->type, !run->pace->paused);
    } else if (!db_scalar(trial->db, "SELECT 1 FROM signals WHERE run = ?", DB_INT(id))) {
        store_insert_signal(trial->db, id, "go", SC_LITERAL("1"));
        run_on_signal(run, "go", SC_LITERAL("1"), decision);
    }
}

/* ---- A trial ---- */

static void wild_event(struct trial *trial)
{
    int roll = below(trial, 100);
    unsigned waiting = trial->deliveries->len;
    if (roll < 60 && waiting > 0)
        answer(trial, (unsigned)below(trial, (int)waiting),
               roll < 35 ? ANSWER_COMPLETED : (enum answer_kind)below(trial, ANSWER_UNUSABLE + 1));
    else if (roll < 77)
        pass_time(trial);
    else if (roll < 85)
        boot(trial);
    else
        operate(trial);
}

static void check_children_are_dealt_with(struct trial *trial, const struct run *run)
{
    for (unsigned i = 0; i < run->tasks->len; i++) {
        const struct task *task = run->tasks->pdata[i];
        promise(trial, !task->child || store_run_status(trial->db, task->child) != SC_RUN_FAILED);
    }
}

static enum sc_run_status check_end(struct trial *trial, int64_t id)
{
    g_autoptr(run_t) run = store_load_run(trial->db, trial->runner->catalog, id);
    const struct witness *witness = witness_of(trial, id);
    promise(trial, run && !sc_run_is_open(run->status));
    promise(trial, sc_run_succeeded(run->status) == (run->reason == SC_REASON_NONE));
    for (unsigned i = 0; i < run->tasks->len; i++)
        promise(trial, !task_is_open(run->tasks->pdata[i]));
    if (sc_run_succeeded(run->status) || run->status == SC_RUN_FAILED) {
        promise(trial, g_hash_table_size(witness->undone) == 0);
        return run->status;
    }
    check_children_are_dealt_with(trial, run);
    promise(trial, !run->definition->terminal_compensation || task_has_ended(run->terminal));
    g_autoptr(GList) acted = g_hash_table_get_keys(witness->acted);
    for (GList *link = acted; link; link = link->next)
        promise(trial, g_hash_table_contains(witness->undone, link->data));
    return run->status;
}

/* The hourly rollups of a family, against the rows that they sum up. */
static void check_rollups(struct trial *trial, int family, const char *rows)
{
    rollups_end_turn(trial->runner->rollups);
    g_autofree char *sql = g_strdup_printf(
        "SELECT count(*) FROM (SELECT 1 FROM (SELECT status, failure_reason, count, retries"
        "  FROM rollups JOIN series ON id = series WHERE tier = 2 AND rollups.family = ?"
        "  UNION ALL %s) GROUP BY status, failure_reason HAVING sum(count) OR sum(retries))",
        rows);
    promise(trial, db_scalar(trial->db, sql, DB_INT(family)) == 0 && db_is_sound(trial->db));
}

static void calm_down(struct trial *trial)
{
    controls_set_paused(trial->runner, NULL, false);
    settle_and_check(trial);
    for (int i = 0; i < CALM_EVENTS_MAX && trial->runner->active > 0; i++) {
        if (trial->deliveries->len > 0)
            answer(trial, 0, ANSWER_COMPLETED);
        else
            promise(trial, pass_time(trial));
        settle_and_check(trial);
    }
}

/* Counts the ends of the parent in `ends[0]`, and those of its children in `ends[1]`. */
static void try_seed(struct db *db, int seed, int ends[2][SC_RUN_CANCELLED + 1])
{
    g_autoptr(GRand) random = g_rand_new_with_seed((uint32_t)seed);
    g_autoptr(GArray) deliveries = g_array_new(false, false, sizeof(struct delivery));
    g_autoptr(GHashTable) witnesses =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, witness_free);
    struct trial trial = {seed, random, db, NULL, {0, 1}, 0, deliveries, witnesses, false};
    db_run(db, "SAVEPOINT trial", DB_NO_VALUES);
    boot(&trial);
    start_run(&trial);
    for (int i = below(&trial, WILD_EVENTS); i > 0; i--) {
        settle_and_check(&trial);
        wild_event(&trial);
    }
    settle_and_check(&trial);
    calm_down(&trial);
    g_autoptr(GArray) ids = all_run_ids(&trial);
    for (unsigned i = 0; i < ids->len; i++)
        ends[i > 0][check_end(&trial, g_array_index(ids, int64_t, i))]++;
    check_rollups(&trial, FAMILY_RUNS, "SELECT status, failure_reason, -1, -retries FROM runs");
    check_rollups(&trial, FAMILY_STEPS,
                  "SELECT replace(state, 'warned', 'completed_with_warnings'), failure_reason, -1,"
                  " -max(attempts - 1, 0) FROM tasks WHERE ended_at");
    runner_free(trial.runner);
    db_run(db, "ROLLBACK TO trial", DB_NO_VALUES);
    db_run(db, "RELEASE trial", DB_NO_VALUES);
}

TEST(every_run_ends_with_a_reason_and_undoes_what_acted_in_reverse)
{
    ck_assert_int_eq(nats_Open(-1), NATS_OK);
    struct sc_error error;
    struct db *db = db_open_writer(textf("%s/engine.db", scratch_folder()),
                                   ARGS(engine_store_schema_sql), &error);
    ck_assert_ptr_nonnull(freopen(textf("%s/log", scratch_folder()), "w", stderr));
    int ends[2][SC_RUN_CANCELLED + 1] = {0};
    db_begin(db);
    for (int seed = 0; seed < SEEDS; seed++)
        try_seed(db, seed, ends);
    ck_assert_msg(db_commit(db, &error), "%s", error.message);
    db_close(db);
    for (int status = SC_RUN_COMPLETED; status <= SC_RUN_CANCELLED; status++)
        ck_assert_msg(ends[0][status] > 0 && ends[1][status] > 0, "no parent or no child ended %s",
                      sc_word(&sc_run_statuses, status));
}
