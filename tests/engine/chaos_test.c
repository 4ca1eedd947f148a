/* The real core, dispatcher and store, under workers that answer at random, late and twice, with
 * crashes, cancels and retries between any two events. Each seed replays exactly. */
#include "engine/drive/runner.h"
#include "proto/client/link.h"
#include "tests/engine/scenario.h"

extern const char engine_store_schema_sql[];

enum { SEEDS = 1500, WILD_EVENTS = 60, CALM_EVENTS_MAX = 3000, WINDOW = 2 };

struct delivery {
    struct step_id id;
    int attempt;
};

struct trial {
    int seed;
    GRand *random;
    struct db *db;
    struct runner *runner;
    struct moment now;
    int64_t run_id;
    GArray *deliveries;
    GHashTable *acted, *undone; /* by the text of the forward task's id */
    int last_undone;            /* its place in the chain */
    bool was_retried;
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

static char *forward_id(struct step_id id)
{
    id.key.undo = false;
    return g_strdup(step_id_text(&id).text);
}

static void check_order(struct trial *trial, const struct run *run, struct step_id id)
{
    if (!id.key.undo) {
        promise(trial, run->status == SC_RUN_IN_PROGRESS);
        promise(trial, id.key.step == 0 || task_succeeded(run->steps[id.key.step - 1]));
        promise(trial, g_hash_table_size(trial->undone) == 0);
        return;
    }
    bool is_terminal = id.key.step == run->chain.length;
    int place = is_terminal ? -1 : 10 * id.key.step + id.key.item + 1;
    promise(trial, place <= trial->last_undone || trial->was_retried);
    trial->last_undone = place;
    g_hash_table_add(trial->undone, forward_id(id));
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
        check_order(trial, runner_held_run(trial->runner, trial->run_id), delivery.id);
        g_array_append_val(trial->deliveries, delivery);
    }
    natsMsg_Destroy(message);
}

static size_t max_payload(void *context G_GNUC_UNUSED)
{
    return 1 << 20;
}

static void boot(struct trial *trial)
{
    runner_free(trial->runner);
    struct dispatcher_settings settings = {WINDOW, 1 << 20, "inbox", {deliver, max_payload, trial}};
    trial->runner = runner_new(trial->db, &settings, trial->now);
    dispatcher_release(trial->runner->dispatcher);
}

static char *random_definition(struct trial *trial)
{
    const char *const forms[] = {"",
                                 ",'retry':{'attempts':3}",
                                 ",'heartbeat':'1s'",
                                 ",'for_each':'$/request','parallel':3",
                                 ",'for_each':'$/request','parallel':2,'tolerate':1",
                                 ",'input':'$/request/missing'"};
    GString *text = g_string_new("{'type':'t','steps':[");
    for (int i = below(trial, 4); i >= 0; i--)
        g_string_append_printf(text,
                               "{'name':'s%d','subject':'do','deadline':'5s','compensation':"
                               "{'subject':'undo','deadline':'5s','if_warned':true}%s}%s",
                               i, forms[below(trial, 21) / 4], i > 0 ? "," : "]");
    g_string_append_printf(text, "%s%s}", below(trial, 2) ? TERMINAL : "",
                           below(trial, 3) ? "" : STOP);
    return g_strdelimit(g_string_free(text, false), "'", '"');
}

static void start_run(struct trial *trial)
{
    struct sc_error error;
    g_autofree char *text = random_definition(trial);
    struct definition *parsed = definition_parse(sc_span_of(text), &error);
    bool changed;
    catalog_put(trial->runner->catalog, trial->db, parsed, 1, &changed);
    definition_free(parsed);
    g_autofree char *nonce = g_strdup_printf("%032d", trial->seed);
    struct run_origin origin = {
        .definition = catalog_find(trial->runner->catalog, trial->db, "t", 0, &error),
        .instance_id = nonce,
        .request = SC_LITERAL("[1,2,3,4,5]"),
    };
    trial->run_id =
        MAX(1, db_scalar(trial->db, "SELECT max(id + id_count) FROM runs", DB_NO_VALUES));
    promise(trial, runner_start(trial->runner, origin, SC_NO_SPAN, &error));
    runner_settle(trial->runner);
}

static void answer(struct trial *trial, unsigned index, enum answer_kind kind)
{
    struct delivery delivery = g_array_index(trial->deliveries, struct delivery, index);
    /* One delivery can be completed twice, but it is turned away once. */
    if (kind != ANSWER_COMPLETED || below(trial, 4) > 0)
        g_array_remove_index(trial->deliveries, index);
    struct task *task =
        run_find_task(runner_any_run(trial->runner, trial->run_id), delivery.id.key);
    promise(trial, task != NULL);
    struct answer answer = {.kind = kind,
                            .attempt = delivery.attempt,
                            .message = "m",
                            .reason = SC_REASON_INVALID_ANSWER};
    bool acts = kind == ANSWER_UNUSABLE || answer_is_success(&answer);
    if (run_on_answer(task, &answer, &trial->runner->decision) && acts && !delivery.id.key.undo)
        g_hash_table_add(trial->acted, forward_id(delivery.id));
}

static void pass_time(struct trial *trial)
{
    int64_t due_ns = dispatcher_next_due(trial->runner->dispatcher).clock_ns;
    promise(trial, due_ns != NEVER || !runner_held_run(trial->runner, trial->run_id));
    if (due_ns != NEVER)
        trial->now.clock_ns = MAX(trial->now.clock_ns, due_ns);
    trial->runner->decision.now = trial->now;
    dispatcher_fire_one(trial->runner->dispatcher);
}

static void wild_event(struct trial *trial)
{
    struct sc_error conflict;
    struct decision *decision = &trial->runner->decision;
    int roll = below(trial, 100);
    unsigned waiting = trial->deliveries->len;
    if (roll < 65 && waiting > 0) {
        answer(trial, (unsigned)below(trial, (int)waiting),
               roll < 35 ? ANSWER_COMPLETED : (enum answer_kind)below(trial, ANSWER_UNUSABLE + 1));
    } else if (roll < 85) {
        pass_time(trial);
    } else if (roll < 94) {
        boot(trial);
    } else {
        struct run *run = runner_any_run(trial->runner, trial->run_id);
        bool undoes_again = run->status == SC_RUN_COMPENSATION_FAILED;
        if (roll < 95 ? run_cancel(run, "why", decision, &conflict)
                      : run_retry(run, decision, &conflict))
            trial->was_retried |= undoes_again;
    }
}

static enum sc_run_status check_end(struct trial *trial)
{
    g_autoptr(run_t) run = store_load_run(trial->db, trial->runner->catalog, trial->run_id);
    promise(trial, run && !sc_run_is_open(run->status));
    promise(trial, sc_run_succeeded(run->status) == (run->reason == SC_REASON_NONE));
    for (unsigned i = 0; i < run->tasks->len; i++)
        promise(trial, !task_is_open(run->tasks->pdata[i]));
    if (sc_run_succeeded(run->status) || run->status == SC_RUN_FAILED) {
        promise(trial, g_hash_table_size(trial->undone) == 0);
        return run->status;
    }
    promise(trial, !run->definition->terminal_compensation || task_has_ended(run->terminal));
    g_autoptr(GList) acted = g_hash_table_get_keys(trial->acted);
    for (GList *link = acted; link; link = link->next)
        promise(trial, g_hash_table_contains(trial->undone, link->data));
    return run->status;
}

static enum sc_run_status try_seed(struct db *db, int seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((uint32_t)seed);
    g_autoptr(GArray) deliveries = g_array_new(false, false, sizeof(struct delivery));
    g_autoptr(GHashTable) acted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) undone = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct trial trial = {seed,       random, db,     NULL,    {0, 1}, 0,
                          deliveries, acted,  undone, INT_MAX, false};
    boot(&trial);
    start_run(&trial);
    for (int i = below(&trial, WILD_EVENTS); i > 0; i--) {
        wild_event(&trial);
        runner_settle(trial.runner);
    }
    for (int i = 0; i < CALM_EVENTS_MAX && runner_held_run(trial.runner, trial.run_id); i++) {
        if (deliveries->len > 0)
            answer(&trial, 0, ANSWER_COMPLETED);
        else
            pass_time(&trial);
        runner_settle(trial.runner);
    }
    enum sc_run_status end = check_end(&trial);
    runner_free(trial.runner);
    return end;
}

TEST(every_run_ends_with_a_reason_and_undoes_what_acted_in_reverse)
{
    ck_assert_int_eq(nats_Open(-1), NATS_OK);
    struct sc_error error;
    struct db *db = db_open_writer(textf("%s/engine.db", scratch_folder()),
                                   ARGS(engine_store_schema_sql), &error);
    ck_assert_ptr_nonnull(freopen(textf("%s/log", scratch_folder()), "w", stderr));
    int ends[SC_RUN_CANCELLED + 1] = {0};
    db_begin(db);
    for (int seed = 0; seed < SEEDS; seed++)
        ends[try_seed(db, seed)]++;
    ck_assert_msg(db_commit(db, &error), "%s", error.message);
    db_close(db);
    for (int status = SC_RUN_COMPLETED; status <= SC_RUN_CANCELLED; status++)
        ck_assert_msg(ends[status] > 0, "no run ended %s", sc_word(&sc_run_statuses, status));
}
