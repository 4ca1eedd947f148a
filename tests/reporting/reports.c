#include "tests/reporting/reports.h"

#include "proto/answer.h"
#include "reporting/compute/command.h"
#include "tests/support/database.h"

#define INTERCEPTED "test.intercepted"

const char *put_source(const struct world *world, const char *name, const char *content)
{
    return write_file(textf("%s/%s", world->sources, name), content);
}

static struct world *with_sources(struct world *world)
{
    static const char trades[] = "Book,Amount\nA,10\nA,20.5\nB,30\n";
    put_source(world, "trades.csv", trades);
    put_source(world, "fx.csv", "Currency,Rate\nUSD,1.1\n");
    write_file(textf("%s/Input/trades.csv", world->folder), trades);
    const char *archive = textf("%s/prepared.tar.gz", world->sources);
    ck_assert_int_eq(process_run(ARGS("tar", "-C", world->folder, "-czf", archive, "Input")).status,
                     0);
    return world;
}

struct world *reports_open(const char *roles)
{
    return with_sources(world_open(roles));
}

struct world *open_with_apps(const char *configuration)
{
    struct world *world = with_sources(world_open_broker(NULL));
    const char *path = write_file(textf("%s/stepchain.conf", world->folder), configuration);
    world_start_server(world, ARGS("--config", path));
    return world;
}

void restart_after_stop(struct world *world, const char *const *options)
{
    world_stop_server(world);
    world_start_server(world, options);
}

void restart_after_kill(struct world *world, const char *const *options)
{
    world_kill_server(world);
    world_start_server(world, options);
}

GPid start_other_server(const struct world *world, const char *program, const char *const *options)
{
    const char *log = write_file(textf("%s/other.log", world->folder), "");
    GPid server = process_start(args_join(ARGS(program, "--nats", world->url), options), log);
    WAIT_UNTIL(strstr(read_file(log), " server: ready"));
    return server;
}

int define(struct world *world, const char *definition)
{
    const char *answer = world_ok(world, SC_REPORT_SUBJECT_DEFINITIONS_PUT, json("%s", definition));
    return (int)g_ascii_strtoll(json_at(answer, "/version"), NULL, 10);
}

int define_total(struct world *world, const char *name, const char *more)
{
    return define(world, textf("{'name':'%s'," TRADES "," TOTAL "%s%s}", name, more ? "," : "",
                               more ? more : ""));
}

const char *definition_fault(struct world *world, const char *members)
{
    return world_refused(world, SC_REPORT_SUBJECT_DEFINITIONS_PUT, json("{%s}", members),
                         "invalid");
}

const char *id_in(const char *answer)
{
    return text_at(answer, "/report_instance_id");
}

const char *trigger_with(struct world *world, const char *name, const char *as_of,
                         const char *parameters)
{
    return id_in(world_ok(
        world, SC_REPORT_SUBJECT_TRIGGER,
        json("{'definition':'%s','as_of':'%s','parameters':{%s}}", name, as_of, parameters)));
}

const char *trigger(struct world *world, const char *name)
{
    return trigger_with(world, name, AS_OF, "");
}

const char *report(struct world *world, const char *id)
{
    const char *body = json("{'report_instance_id':'%s'}", id);
    return json_at(world_ok(world, SC_REPORT_SUBJECT_INSTANCES_GET, body), "/instance");
}

const char *state_of(struct world *world, const char *id)
{
    return text_at(report(world, id), "/state");
}

static bool has_ended(struct world *world, const char *id)
{
    const char *answer =
        world_try(world, SC_REPORT_SUBJECT_INSTANCES_GET, json("{'report_instance_id':'%s'}", id));
    return answer && !json_is(answer, "/instance/ended_at", "null");
}

const char *ended_report(struct world *world, const char *id)
{
    WAIT_UNTIL(has_ended(world, id));
    return report(world, id);
}

const char *await_end(struct world *world, const char *id, const char *state)
{
    const char *instance = ended_report(world, id);
    ck_assert_msg(g_str_equal(text_at(instance, "/state"), state), "%s", instance);
    return id;
}

const char *complete_report(struct world *world, const char *name)
{
    return await_end(world, trigger(world, name), "completed");
}

const char *rows_of(struct world *world, const char *id, const char *table)
{
    const char *body = json("{'report_instance_id':'%s','table':'%s'}", id, table);
    return json_at(world_ok(world, SC_REPORT_SUBJECT_RESULTS_GET, body), "/rows");
}

const char *run_report(struct world *world, const char *members)
{
    define(world, textf("{'name':'r',%s}", members));
    return ended_report(world, trigger(world, "r"));
}

const char *table_of(struct world *world, const char *instance, const char *table)
{
    assert_json(instance, "/failure", "null");
    return rows_of(world, id_in(instance), table);
}

const char *failure_of(const char *instance, const char *step)
{
    assert_json(instance, "/state", "'failed'");
    ck_assert_msg(g_str_equal(text_at(instance, "/failure/step"), step), "%s",
                  json_at(instance, "/failure"));
    return text_at(instance, "/failure/message");
}

const char *tables_in(const char *instance)
{
    assert_json(instance, "/failure", "null");
    const char *names = text_at(instance, "/tables/0/name");
    for (int i = 1; i < count_at(instance, "/tables"); i++)
        names = textf("%s %s", names, text_at(instance, textf("/tables/%d/name", i)));
    return names;
}

const char *chain_of(struct world *world, const char *id)
{
    const char *run = world_ended_run(world, id), *names = text_at(run, "/steps/0/name");
    for (int i = 1; i < count_at(run, "/steps"); i++)
        names = textf("%s %s", names, text_at(run, textf("/steps/%d/name", i)));
    return names;
}

int64_t stored(const struct world *world, const char *query)
{
    return sql_number(textf("%s/reporting.db", world->data), query);
}

const char *step_subject(const char *step)
{
    return g_str_equal(step, "submit_compute") ? COMPUTE_SUBJECT_SUBMIT
                                               : textf(SC_REPORT_STEP_PREFIX "%s", step);
}

struct responder *intercept(struct world *world, const char *step)
{
    WAIT_UNTIL(stored(world, "SELECT count(*) FROM outbox WHERE key LIKE 'define/%'") == 0);
    g_autoptr(GString) workflow =
        g_string_new(read_file(source_path("reporting/report_execution.json")));
    ck_assert_int_eq(g_string_replace(workflow, step_subject(step), INTERCEPTED, 0), 1);
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT, workflow->str);
    return responder_open(world, INTERCEPTED);
}

const struct call *command_for(struct responder *responder, const char *id)
{
    for (;;) {
        const struct call *call = next_call(responder);
        if (g_str_equal(sc_message_header(call->message, SC_HEADER_INSTANCE_ID), id))
            return call;
    }
}

static natsMsg *command_to(const struct call *command, const char *step, const char *step_id,
                           const char *reply)
{
    return sc_message_new(step_subject(step), reply, sc_span_of(command->body),
                          ARGS(SC_HEADER_STEP_ID, step_id, SC_HEADER_INSTANCE_ID,
                               sc_message_header(command->message, SC_HEADER_INSTANCE_ID)));
}

struct delivered deliver(const struct call *command, const char *step, const char *step_id)
{
    natsMsg *message = command_to(command, step, step_id, NULL), *reply = NULL;
    ck_assert_int_eq(natsConnection_RequestMsg(&reply, command->world->nats, message,
                                               PATIENCE_NS / SC_MILLISECOND),
                     NATS_OK);
    const char *outcome = sc_message_header(reply, SC_HEADER_OUTCOME);
    const char *text = sc_message_header(reply, SC_HEADER_MESSAGE);
    struct delivered answer = {textf("%.*s", SC_SPAN_ARGS(sc_message_body(reply))),
                               textf("%s", outcome ? outcome : "completed"),
                               text ? textf("%s", text) : NULL};
    natsMsg_Destroy(reply);
    natsMsg_Destroy(message);
    return answer;
}

void deliver_to(const struct call *command, const char *step, const char *step_id,
                const char *reply)
{
    natsMsg *message = command_to(command, step, step_id, reply);
    ck_assert_int_eq(natsConnection_PublishMsg(command->world->nats, message), NATS_OK);
    natsMsg_Destroy(message);
}

void pass_back(const struct call *command, struct delivered answer)
{
    cJSON *event = cJSON_CreateObject();
    sc_add_text(event, "step_id", command->step_id);
    sc_add_text(event, "outcome", answer.outcome);
    sc_add_text(event, "message", answer.message);
    if (g_str_equal(answer.outcome, "failed")) {
        sc_add_integer(event, "attempt", command->attempt);
        sc_add_text(event, "retry", SC_RETRY_NEVER);
    } else {
        sc_add_json(event, "result", sc_span_of(answer.result));
    }
    world_ok(command->world, SC_SUBJECT_STEP_COMPLETED, keep(cJSON_PrintUnformatted(event)));
    cJSON_Delete(event);
}

const char *release(struct responder *responder, const char *step, const char *id)
{
    const struct call *command = command_for(responder, id);
    pass_back(command, deliver(command, step, command->step_id));
    return ended_report(command->world, id);
}
