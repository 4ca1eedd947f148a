#include "tests/support/world.h"

#include <signal.h>

#include "proto/client/link.h"
#include "proto/client/message.h"
#include "proto/subjects.h"
#include "proto/vocabulary.h"
#include "tests/support/machine.h"
#include "tests/support/responder.h"

enum { TRY_TIMEOUT_MS = 1000 };

static int count_in_file(const char *path, const char *part)
{
    g_autofree char *content = NULL;
    int count = 0;
    if (g_file_get_contents(path, &content, NULL, NULL)) {
        for (const char *at = content; (at = strstr(at, part)); at++)
            count++;
    }
    return count;
}

static GPid start_until_it_logs(const char *const *arguments, const char *log, const char *ready)
{
    int before = count_in_file(log, ready);
    GPid process = process_start(arguments, log);
    for (int64_t began_ns = sc_monotonic_ns(); count_in_file(log, ready) == before;)
        keep_waiting(began_ns, log, __FILE__, __LINE__);
    return process;
}

void world_start_broker(struct world *world)
{
    const char *const *address =
        ARGS(broker_program(), "-a", own_address(), "-p", textf("%d", world->port));
    world->broker = start_until_it_logs(args_join(address, world->broker_options),
                                        textf("%s/broker.log", world->folder), "Server is ready");
    if (world->nats) {
        WAIT_UNTIL(natsConnection_Status(world->nats) == NATS_CONN_STATUS_CONNECTED);
        ck_assert_int_eq(natsConnection_Flush(world->nats), NATS_OK);
    }
}

void world_kill_broker(struct world *world)
{
    process_end(world->broker, SIGKILL);
    world->broker = 0;
    WAIT_UNTIL(natsConnection_Status(world->nats) != NATS_CONN_STATUS_CONNECTED);
}

void world_connect(struct world *world)
{
    struct sc_error error;
    natsOptions *link = sc_link_options(world->url, "test", &error);
    natsOptions_SetReconnectWait(link, 10);
    natsOptions_SetReconnectJitter(link, 1, 1);
    world->nats = sc_link_connect(link, world->url, &error);
    natsOptions_Destroy(link);
    ck_assert_msg(world->nats, "%s", error.message);
}

struct world *world_open_broker(const char *const *options)
{
    static int next_port = 14222;
    struct world *world = g_new0(struct world, 1);
    world->folder = scratch_folder();
    world->data = textf("%s/data", world->folder);
    world->sources = textf("%s/sources", world->folder);
    ck_assert_int_eq(g_mkdir_with_parents(world->sources, 0700), 0);
    world->port = next_port++;
    world->url = textf("nats://%s:%d", own_address(), world->port);
    world->broker_options = args_join(options ? options : ARGS("-js", "-sd", world->folder), NULL);
    world->responders = g_ptr_array_new_with_free_func(responder_free);
    world_start_broker(world);
    world_connect(world);
    return world;
}

struct world *world_open(const char *roles)
{
    struct world *world = world_open_broker(NULL);
    world_start_server(world, roles ? ARGS("--role", roles) : NULL);
    return world;
}

static const char *server_log_path(const struct world *world)
{
    return textf("%s/server.log", world->folder);
}

const char *world_server_log(const struct world *world)
{
    return read_file(server_log_path(world));
}

const char *const *world_server_command(const struct world *world, const char *const *options)
{
    return args_join(ARGS(build_path("tools/engine-server"), "--data", world->data, "--nats",
                          world->url, "--sources", world->sources),
                     options);
}

void world_launch_server(struct world *world, const char *const *command)
{
    world->server = process_start(command, server_log_path(world));
}

void world_start_server(struct world *world, const char *const *options)
{
    world->server = start_until_it_logs(world_server_command(world, options),
                                        server_log_path(world), " server: ready");
}

void world_kill_server(struct world *world)
{
    int status = process_end(world->server, SIGKILL);
    world->server = 0;
    ck_assert_msg(status == 128 + SIGKILL, "the server had ended with %d:\n%.9000s", status,
                  world_server_log(world));
}

void world_stop_server(struct world *world)
{
    int status = process_end(world->server, SIGTERM);
    world->server = 0;
    ck_assert_msg(status == 0, "the server ended with %d:\n%.9000s", status,
                  world_server_log(world));
}

void world_close(struct world *world)
{
    if (world->server)
        world_stop_server(world);
    g_ptr_array_unref(world->responders);
    natsConnection_Destroy(world->nats);
    if (world->broker)
        process_end(world->broker, SIGKILL);
    g_free(world);
}

static const char *request(struct world *world, natsMsg *message, int64_t timeout_ms)
{
    natsMsg *reply = NULL;
    const char *answer = NULL;
    if (natsConnection_RequestMsg(&reply, world->nats, message, timeout_ms) == NATS_OK)
        answer = textf("%.*s", SC_SPAN_ARGS(sc_message_body(reply)));
    natsMsg_Destroy(reply);
    natsMsg_Destroy(message);
    return answer;
}

const char *world_ask(struct world *world, const char *subject, const char *body,
                      const char *const *headers)
{
    const char *answer = request(world, sc_message_new(subject, NULL, sc_span_of(body), headers),
                                 PATIENCE_NS / SC_MILLISECOND);
    ck_assert_msg(answer, "no answer on %s to %.1000s", subject, body);
    return answer;
}

const char *world_try(struct world *world, const char *subject, const char *body)
{
    return request(world, sc_message_new(subject, NULL, sc_span_of(body), NULL), TRY_TIMEOUT_MS);
}

const char *world_ok(struct world *world, const char *subject, const char *body)
{
    const char *answer = world_ask(world, subject, body, NULL);
    ck_assert_msg(json_is(answer, "/success", "true"), "%s refused %.1000s: %.2000s", subject, body,
                  answer);
    return answer;
}

const char *world_refused(struct world *world, const char *subject, const char *body,
                          const char *code)
{
    const char *answer = world_ask(world, subject, body, NULL);
    ck_assert_msg(json_is(answer, "/code", textf("'%s'", code)),
                  "expected %s on %s for %.1000s, not %.2000s", code, subject, body, answer);
    return text_at(answer, "/message");
}

void world_publish(struct world *world, const char *subject, const char *body)
{
    ck_assert_int_eq(natsConnection_PublishString(world->nats, subject, body), NATS_OK);
    ck_assert_int_eq(natsConnection_Flush(world->nats), NATS_OK);
}

const char *world_run(struct world *world, const char *instance_id)
{
    const char *body = json("{'instance_id':'%s'}", instance_id);
    return json_at(world_ok(world, SC_SUBJECT_INSTANCES_GET, body), "/instance");
}

static const char *run_if_ended(struct world *world, const char *instance_id)
{
    const char *answer =
        world_try(world, SC_SUBJECT_INSTANCES_GET, json("{'instance_id':'%s'}", instance_id));
    const char *run = answer ? json_at(answer, "/instance") : NULL;
    int status = run ? sc_word_value(&sc_run_statuses, text_at(run, "/status")) : SC_RUN_QUEUED;
    return sc_run_is_open((enum sc_run_status)status) ? NULL : run;
}

const char *world_ended_run(struct world *world, const char *instance_id)
{
    const char *run;
    WAIT_UNTIL((run = run_if_ended(world, instance_id)));
    return run;
}

struct finished world_ctl(struct world *world, const char *const *arguments)
{
    return process_run(
        args_join(ARGS(build_path("tools/engine-ctl"), "--data", world->data, "--nats", world->url),
                  arguments));
}
