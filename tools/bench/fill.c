#include "tools/bench/fill.h"

#include <math.h>

#include "engine/clock.h"
#include "engine/drive/runner.h"
#include "engine/runtime/timers.h"
#include "proto/client/message.h"
#include "proto/subjects.h"
#include "proto/times.h"
#include "tools/bench/folders.h"
#include "tools/bench/services.h"

extern const char engine_store_schema_sql[], tools_bench_workflows_json[];

enum { RUNS_PER_COMMIT = 50000, CUSTOMERS = 50000 };

struct traffic {
    const struct fill_plan *plan;
    GRand *random;
    struct db *db;
    struct runner *runner;
    GPtrArray *lots; /* definitions, each as often as its share of the starts */

    int64_t began_at_ns, ends_at_ns, now_ns; /* on the wall clock */
    struct timers events;
    struct timer next_start;
    int runs;
};

/* A worker's answer or an operator's action that is still to come. */
struct event {
    struct timer timer;
    struct traffic *traffic;
    struct step_id id;
    struct answer answer;
};

static int below(struct traffic *traffic, int limit)
{
    return g_rand_int_range(traffic->random, 0, limit);
}

static void plan_event(struct event event, void (*fire)(void *), int64_t after_ns)
{
    struct traffic *traffic = event.traffic;
    if (after_ns >= traffic->ends_at_ns - traffic->now_ns)
        return;
    struct event *kept = g_memdup2(&event, sizeof event);
    kept->timer = (struct timer){.fire = fire, .context = kept};
    timers_set(&traffic->events, &kept->timer, traffic->now_ns + after_ns);
}

/* ---- Workers and operators ---- */

static void give_answer(void *context)
{
    g_autofree struct event *event = context;
    struct runner *runner = event->traffic->runner;
    struct task *task = run_find_task(runner_any_run(runner, event->id.run), event->id.key);
    run_on_answer(task, &event->answer, &runner->decision);
}

static void operate(void *context)
{
    g_autofree struct event *event = context;
    struct runner *runner = event->traffic->runner;
    struct run *run = runner_any_run(runner, event->id.run);
    struct sc_error has_ended;
    if (run->status == SC_RUN_FAILED)
        run_retry(run, &runner->decision, &has_ended);
    else
        run_cancel(run, "the customer withdrew it", &runner->decision, &has_ended);
}

static void take_command(struct traffic *traffic, natsMsg *command, struct step_id id)
{
    struct response response = services_respond(traffic->random, natsMsg_GetSubject(command),
                                                traffic->ends_at_ns - traffic->now_ns);
    response.answer.attempt =
        (int)g_ascii_strtoll(sc_message_header(command, SC_HEADER_ATTEMPT), NULL, 10);
    struct event event = {.traffic = traffic, .id = id, .answer = response.answer};
    plan_event(event, give_answer, response.after_ns);
    if (response.answer.kind == ANSWER_FAILED && below(traffic, 4) == 0)
        plan_event(event, operate, (20 + below(traffic, 300)) * SC_MINUTE);
    else if (below(traffic, 3000) == 0)
        plan_event(event, operate, response.after_ns / 2);
}

static void deliver(void *context, natsMsg *message)
{
    const char *id_text = sc_message_header(message, SC_HEADER_STEP_ID);
    struct step_id id;
    if (id_text && step_id_parse(sc_span_of(id_text), &id))
        take_command(context, message, id);
    sc_message_free(message);
}

static size_t max_payload(void *context G_GNUC_UNUSED)
{
    return 1 << 20;
}

/* ---- Starts ---- */

/* Starts follow 1 - rhythm * cos(angle of the day), so they peak at noon in UTC. */
static const double rhythm = 0.7;

static double demand_until(int64_t instant_ns)
{
    double days = (double)instant_ns / (double)SC_DAY;
    return days - rhythm * sin(2 * G_PI * days) / (2 * G_PI);
}

/* The runs still to start share the demand that is left, so the last comes near the end. */
static int64_t pause_before_start(struct traffic *traffic)
{
    double left = demand_until(traffic->ends_at_ns) - demand_until(traffic->now_ns);
    double share =
        1 - pow(1 - g_rand_double(traffic->random), 1.0 / (traffic->plan->runs - traffic->runs));
    double rate = 1 - rhythm * cos(2 * G_PI * (double)(traffic->now_ns % SC_DAY) / (double)SC_DAY);
    int64_t pause_ns = (int64_t)(left * share / rate * (double)SC_DAY);
    return MIN(pause_ns, (traffic->ends_at_ns - traffic->now_ns) / 2) / 1000 * 1000;
}

static char *random_id(GRand *random)
{
    char *id = g_strdup("xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx");
    for (char *digit = id; (digit = strchr(digit, 'x'));)
        *digit = "0123456789abcdef"[g_rand_int(random) % 16];
    return id;
}

/* Beside common values and ids, there is a rare label, and a common value that one region lacks. */
static char *random_labels(struct traffic *traffic, int customer)
{
    static const char *const regions[] = {"eu", "eu", "eu", "us", "us", "apac"};
    static const char *const channels[] = {"web", "web", "mobile", "api", "kiosk"};
    const char *region = regions[customer % (int)G_N_ELEMENTS(regions)];
    int channel_count = (int)G_N_ELEMENTS(channels) - !g_str_equal(region, "apac");
    const char *channel = channels[below(traffic, channel_count)];
    return g_strdup_printf("{\"region\":\"%s\",\"channel\":\"%s\",\"customer\":\"c%05d\"%s}",
                           region, channel, customer,
                           below(traffic, 300) == 0 ? ",\"campaign\":\"spring\"" : "");
}

static void start_run(void *context)
{
    struct traffic *traffic = context;
    const struct definition *definition =
        traffic->lots->pdata[below(traffic, (int)traffic->lots->len)];
    int customer = below(traffic, CUSTOMERS);
    bool is_large = below(traffic, 5) == 0;
    g_autofree char *id = random_id(traffic->random);
    g_autofree char *labels = random_labels(traffic, customer);
    g_autofree char *request =
        g_strdup_printf("{\"%s\":\"c%05d@example.com\",\"large\":%s,\"lines\":[1,2,3]}",
                        customer % 100 ? "email" : "e-mail", customer, is_large ? "true" : "false");
    struct run_origin origin = {.definition = definition,
                                .instance_id = id,
                                .request = sc_span_of(request),
                                .labels = sc_span_of(labels)};
    struct sc_error error;
    if (!runner_start(traffic->runner, origin, &error))
        db_fail(traffic->db, "%s", error.message);
    if (++traffic->runs < traffic->plan->runs)
        timers_set(&traffic->events, &traffic->next_start,
                   traffic->now_ns + pause_before_start(traffic));
}

static void store_workflows(struct traffic *traffic)
{
    struct sc_span all = sc_span_of(tools_bench_workflows_json);
    struct catalog *catalog = traffic->runner->catalog;
    struct sc_error error;
    if (!sc_payload_validate(&all, &error))
        g_error("workflows.json: %s", error.message);
    for (struct sc_json_walk walk = sc_json_walk(all); sc_json_next(&walk);) {
        struct definition *parsed =
            definition_parse(sc_json_member(walk.value, "definition"), &error);
        if (!parsed)
            g_error("workflows.json: %s", error.message);
        bool changed;
        catalog_put(catalog, traffic->db, parsed, traffic->now_ns, &changed);
        const struct definition *stored =
            catalog_find(catalog, traffic->db, parsed->type, 0, &error);
        definition_free(parsed);
        int64_t lots = 0;
        sc_json_integer(sc_json_member(walk.value, "per_mille"), &lots);
        while (lots-- > 0)
            g_ptr_array_add(traffic->lots, (void *)stored);
    }
}

/* ---- Time ---- */

static struct moment moment_of(const struct traffic *traffic)
{
    return (struct moment){traffic->now_ns - traffic->began_at_ns, traffic->now_ns};
}

/* Each has a turn of its own. False once the traffic has reached its end. */
static bool take_next_event(struct traffic *traffic)
{
    struct runner *runner = traffic->runner;
    struct moment due = runner_next_due(runner);
    int64_t next_ns = MIN(timers_next(&traffic->events), due.wall_ns);
    if (due.clock_ns != NEVER)
        next_ns = MIN(next_ns, traffic->began_at_ns + due.clock_ns);
    traffic->now_ns = CLAMP(next_ns, traffic->now_ns, traffic->ends_at_ns);
    runner_begin_turn(runner, moment_of(traffic));
    if (!timers_fire_one(&traffic->events, traffic->now_ns))
        runner_fire_one(runner);
    runner_settle(runner);
    return next_ns <= traffic->ends_at_ns && db_is_sound(traffic->db);
}

static bool commit(struct traffic *traffic, struct sc_error *error)
{
    runner_end_turn(traffic->runner);
    clock_store_if_older(&(struct engine_clock){.now_ns = moment_of(traffic).clock_ns}, traffic->db,
                         0);
    if (!db_commit(traffic->db, error))
        return false;
    db_checkpoint_if_due(traffic->db);
    return true;
}

static bool live(struct traffic *traffic, struct sc_error *error)
{
    struct dispatcher_settings settings = {
        1024, 16 << 20, "inbox", {deliver, max_payload, traffic}};
    db_script(traffic->db, "PRAGMA cache_size = -524288");
    db_begin(traffic->db);
    traffic->runner = runner_new(traffic->db, &settings, moment_of(traffic));
    dispatcher_release(traffic->runner->dispatcher);
    store_workflows(traffic);
    traffic->next_start = (struct timer){.fire = start_run, .context = traffic};
    timers_set(&traffic->events, &traffic->next_start, traffic->now_ns);
    for (int committed = 0; take_next_event(traffic);) {
        if (traffic->runs - committed < RUNS_PER_COMMIT)
            continue;
        if (!commit(traffic, error))
            return false;
        committed = traffic->runs;
        db_begin(traffic->db);
    }
    return commit(traffic, error);
}

static bool leave_mark(const struct fill_plan *plan, struct sc_error *error)
{
    g_autofree char *command =
        g_strdup_printf("fill --runs %d --days %d --seed %d", plan->runs, plan->days, plan->seed);
    return mark_as_synthetic(plan->data_dir, command, error);
}

bool fill(const struct fill_plan *plan, struct sc_error *error)
{
    if (!check_unused(plan->data_dir, error))
        return false;
    g_autofree char *path = database_path(plan->data_dir);
    struct db *db =
        db_open_writer(path, (const char *const[]){engine_store_schema_sql, NULL}, error);
    if (!db)
        return false;
    g_autoptr(GRand) random = g_rand_new_with_seed((uint32_t)plan->seed);
    g_autoptr(GPtrArray) lots = g_ptr_array_new();
    struct traffic traffic = {.plan = plan, .random = random, .db = db, .lots = lots};
    traffic.ends_at_ns = sc_wall_clock_ns() / SC_SECOND * SC_SECOND;
    traffic.now_ns = traffic.began_at_ns = traffic.ends_at_ns - plan->days * SC_DAY;
    bool filled = live(&traffic, error);
    runner_free(traffic.runner);
    timers_release(&traffic.events);
    db_close(db);
    return filled && leave_mark(plan, error);
}
