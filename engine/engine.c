/* The engine's life, its subjects, and the beginning and end of its turns. */
#include "engine/engine.h"

#include <inttypes.h>
#include <unistd.h>

#include "engine/drive/controls.h"
#include "engine/intake/catch.h"
#include "engine/intake/intake.h"
#include "engine/intake/ledger.h"
#include "engine/query/history.h"
#include "engine/query/query.h"
#include "engine/runtime/log.h"
#include "proto/client/message.h"
#include "proto/subjects.h"
#include "proto/times.h"

extern const char engine_store_schema_sql[];

enum { TURN_TASK_TIMERS_MAX = 2048 };
static const int64_t echo_pause_ns = SC_SECOND / 4;

static const struct {
    const char *subject;
    void (*route)(struct service *service, const char *subject, request_handler *handler);
    request_handler *handler;
} routes[] = {
    {SC_SUBJECT_STEP_COMPLETED, service_route, take_caught_message},
    {SC_SUBJECT_HEARTBEAT, service_route, take_heartbeat},
    {SC_SUBJECT_GET_RESULT, service_route, take_result_check},
    {SC_SUBJECT_START, service_route, take_caught_message},
    {SC_SUBJECT_DEFINITIONS_PUT, service_route, take_definition},
    {SC_SUBJECT_INSTANCES_CANCEL, service_route_urgent, take_cancel},
    {SC_SUBJECT_INSTANCES_RETRY, service_route_urgent, take_retry},
    {SC_SUBJECT_INSTANCES_RESOLVE, service_route_urgent, take_resolution},
    {SC_SUBJECT_INSTANCES_SIGNAL, service_route, take_signal},
    {SC_SUBJECT_WORKFLOW_TRIGGER, service_route, take_trigger},
    {SC_SUBJECT_DISPATCH_PAUSE, service_route_urgent, take_pause},
    {SC_SUBJECT_DISPATCH_RESUME, service_route_urgent, take_resume},
    {SC_SUBJECT_DISPATCH_RATE, service_route_urgent, take_rate},
    {SC_SUBJECT_INSTANCES_WHY, service_route_urgent, get_why},
    {SC_SUBJECT_INSTANCES_HISTORY, service_route_query, get_history},
    {SC_SUBJECT_STATUS, service_route_urgent, get_status},
    {SC_SUBJECT_INSTANCES_GET, service_route_query, get_instance},
    {SC_SUBJECT_INSTANCES_LIST, service_route_query, list_instances},
    {SC_SUBJECT_STATS_QUERY, service_route_query, get_stats},
    {SC_SUBJECT_STATS_LABELS, service_route_query, list_labels},
    {SC_SUBJECT_STATS_ENDS, service_route_urgent, list_ends},
    {SC_SUBJECT_STATS_REBUILD, service_route, take_rebuild},
    {SC_SUBJECT_WORKERS_LIST, service_route_urgent, list_workers},
    {SC_SUBJECT_REFUSED_LIST, service_route_query, list_refusals},
    {SC_SUBJECT_DEFINITIONS_GET, service_route_query, get_definition},
    {SC_SUBJECT_DEFINITIONS_LIST, service_route_query, list_definitions},
};

/* ---- Turns ---- */

/* The wall clock is cut to what an instant's text shows, so that a filter can name one exactly. */
static struct moment now_of(const struct engine *engine)
{
    return (struct moment){engine->clock.now_ns, sc_wall_clock_ns() / 1000 * 1000};
}

static void begin_turn(void *context)
{
    struct engine *engine = context;
    clock_advance(&engine->clock, sc_monotonic_ns());
    runner_begin_turn(engine->runner, now_of(engine));
}

static int64_t next_turn_due(const struct engine *engine)
{
    if (engine->retention.has_more || rollups_have_more_to_do(engine->runner->rollups))
        return 0;
    struct moment due = runner_next_due(engine->runner);
    int64_t due_ns = clock_when(&engine->clock, due.clock_ns);
    /* The echo brings turns often enough to notice a jump of the wall clock. */
    if (due.wall_ns != NEVER)
        due_ns = MIN(due_ns, engine->clock.read_at_ns +
                                 (due.wall_ns - engine->runner->decision.now.wall_ns));
    return due_ns;
}

/* Timers come after the turn's messages, so an answer that is already here beats its deadline. */
static void end_turn(void *context)
{
    struct engine *engine = context;
    struct runner *runner = engine->runner;
    for (int i = 0; i < TURN_TASK_TIMERS_MAX && runner_fire_one(runner); i++)
        continue;
    retention_take_slice(&engine->retention, runner);
    runner_end_turn(runner);
    /* With no run to time, only retention reads the clock. */
    clock_store_if_older(&engine->clock, runner->db, runner->active > 0 ? SC_SECOND : SC_MINUTE);
    service_set_timer(engine->service, &engine->wake, next_turn_due(engine));
}

static void change_link(void *context, bool up G_GNUC_UNUSED)
{
    struct engine *engine = context;
    engine->clock.caught_up = false;
    dispatcher_hold(engine->runner->dispatcher);
    runner_settle(engine->runner);
    catch_again(engine->catch, ++engine->link);
}

static void send_echo(void *context)
{
    struct engine *engine = context;
    g_autofree char *subject = g_strconcat(engine->inbox, ".echo", NULL);
    g_autofree char *sent_at = g_strdup_printf("%" PRId64, engine->clock.read_at_ns);
    service_send(engine->service, sc_message_new(subject, NULL, sc_span_of(sent_at), NULL));
    /* Not from the turn's beginning: in a long turn it would be due again at once. */
    service_set_timer(engine->service, &engine->echo, sc_monotonic_ns() + echo_pause_ns);
}

static void hear_echo(void *context, natsMsg *echo)
{
    struct engine *engine = context;
    int64_t sent_at_ns;
    if (sc_message_body(echo).length > 0 && sc_json_integer(sc_message_body(echo), &sent_at_ns))
        clock_hear_echo(&engine->clock, MIN(sent_at_ns, engine->clock.read_at_ns));
}

static void begin_echoing(void *context, struct db *db G_GNUC_UNUSED)
{
    send_echo(context);
}

static const struct service_role role = {
    .name = "engine",
    .presence_subject = SC_SUBJECT_PRESENCE,
    .migrations = (const char *const[]){engine_store_schema_sql, NULL},
    .turn_begins = begin_turn,
    .turn_ends = end_turn,
    .link_changed = change_link,
};

/* ---- Life ---- */

static void send_after_commit(void *service, natsMsg *message)
{
    service_send(service, message);
}

static size_t max_payload_of(void *service)
{
    return service_max_payload(service);
}

/* Its last token is the stored one, so that a reply outlasts a restart. */
static char *load_inbox(const struct host *host, struct db *db)
{
    g_auto(db_rows) row = db_query(db, "SELECT inbox_token FROM engine", DB_NO_VALUES);
    if (db_next(&row))
        return g_strconcat(sc_inbox_prefix(host->nats_url, &host->access).text, ".",
                           db_text(&row, 0), NULL);
    db_fail(db, "the table engine has no row");
    return NULL;
}

static bool recover(struct engine *engine, const struct engine_settings *settings,
                    struct sc_error *error)
{
    struct db *db = service_db(engine->service);
    db_begin(db);
    engine->inbox = load_inbox(engine->host, db);
    clock_load(&engine->clock, db);
    engine->ledger = ledger_new(db, sc_monotonic_ns());
    struct dispatcher_settings dispatch = {
        .window_commands = (size_t)settings->window_commands,
        .window_bytes = (size_t)settings->window_mib << 20,
        .inbox = engine->inbox,
        .port = {send_after_commit, max_payload_of, engine->service},
    };
    engine->runner = runner_new(db, &dispatch, now_of(engine));
    engine->runner->budget_bytes = (size_t)settings->run_memory_mib << 20;
    g_autofree char *marker = g_build_filename(engine->host->data_dir, ENGINE_PAUSE_MARKER, NULL);
    if (g_file_test(marker, G_FILE_TEST_EXISTS)) {
        controls_set_paused(engine->runner, NULL, true);
        runner_settle(engine->runner);
    }
    if (settings->built_in)
        define_built_in(engine->runner, settings->built_in);
    if (controls_all_paused(engine->runner))
        log_warning("engine", "dispatch is paused; engine-ctl resume --all lets the runs go on");
    runner_end_turn(engine->runner);
    if (!db_commit(db, error))
        return false;
    unlink(marker);
    int64_t open = engine->runner->active + engine->runner->queued;
    if (open > 0)
        log_info("engine", "resuming %" PRId64 " open run%s", open, open == 1 ? "" : "s");
    return true;
}

struct engine *engine_open(struct host *host, const struct engine_settings *settings,
                           struct sc_error *error)
{
    struct engine *engine = g_new(struct engine, 1);
    *engine = (struct engine){
        .host = host,
        .started_at_ns = sc_wall_clock_ns(),
        .echo = {.fire = send_echo, .context = engine},
        .retention = {.age_ns = settings->retention_ns},
        .roster = roster_new(),
        .query_catalog = catalog_new(),
    };
    engine->service = service_open(host, &role, engine, error);
    if (!engine->service || !recover(engine, settings, error)) {
        engine_close(engine);
        return NULL;
    }
    engine->catch = catch_open(engine);
    return engine;
}

bool engine_start(struct engine *engine, struct sc_error *error)
{
    struct service *service = engine->service;
    if (!service_start(service, error))
        return false;
    g_autofree char *replies = g_strconcat(engine->inbox, ".*.*", NULL);
    g_autofree char *echoes = g_strconcat(engine->inbox, ".echo", NULL);
    service_listen(service, replies, take_reply, engine);
    service_listen(service, echoes, hear_echo, engine);
    catch_read_first(engine->catch);
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++)
        routes[i].route(service, routes[i].subject, routes[i].handler);
    catch_start(engine->catch);
    return service_call(service, begin_echoing, engine) ||
           sc_fail(error, SC_CODE_UNAVAILABLE, "the engine stopped while it was starting");
}

void engine_close(struct engine *engine)
{
    if (!engine)
        return;
    service_stop(engine->service);
    catch_close(engine->catch);
    runner_free(engine->runner);
    roster_free(engine->roster);
    ledger_free(engine->ledger);
    history_free(engine->history_being_read);
    catalog_free(engine->query_catalog);
    service_close(engine->service);
    g_free(engine->inbox);
    g_free(engine);
}
