/* How engine-ctl finds a server, and what it says when there is none. Each of those waits out the
 * grace, so they run side by side. */
#include <signal.h>
#include <stdio.h>

#include "proto/reports.h"
#include "proto/subjects.h"
#include "tests/tools/ctl/ctl.h"

static const char *data_folder_with(const char *url)
{
    const char *folder = textf("%s/stepchain", scratch_folder());
    write_file(textf("%s/nats.url", folder), textf("%s\n", url));
    return folder;
}

static const char *with_credentials(const char *url, const char *credentials)
{
    return textf("nats://%s@%s", credentials, url + strlen("nats://"));
}

static struct background start_with(const char *const *arguments)
{
    return background_start(args_join(ARGS(build_path("tools/engine-ctl")), arguments));
}

TEST(each_way_of_having_no_server_has_its_own_explanation)
{
    g_autoptr(world_t) gone = world_open_broker(NULL);
    g_autoptr(world_t) empty = world_open_broker(NULL);
    g_autoptr(world_t) partial = world_open("scheduler");
    world_kill_broker(gone);
    const char *dead_url = with_credentials(gone->url, "me:hunter2"), *home = scratch_folder();
    g_setenv("XDG_DATA_HOME", home, true);
    const struct {
        struct background ctl;
        const char *words;
    } cases[] = {
        {start_with(ARGS("list")),
         textf("no server is running on the data folder %s/stepchain; start", home)},
        {start_with(ARGS("env", "--data", data_folder_with(dead_url))), "that it last had is gone"},
        {start_with(ARGS("status", "--nats", dead_url)),
         textf("no server is running: cannot reach NATS at %s", gone->url)},
        {ctl_start(empty, ARGS("start", "t", "--wait")), "is up, but no engine-server answers"},
        {ctl_start(empty, ARGS("show", "r", "--wait")), "is up, but no engine-server answers"},
        {ctl_start(partial, ARGS("report", "list")), "the reporting role is not running"},
        {ctl_start(partial, ARGS("status")), "engine     down"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct finished finished = background_wait(cases[i].ctl);
        assert_ended(finished, 1, cases[i].words);
        ck_assert_ptr_null(strstr(finished.err, "hunter2"));
    }
}

TEST(a_start_that_only_the_broker_caught_is_said_to_run_later_and_does)
{
    g_autoptr(world_t) world = world_open("engine");
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             json("{'type':'t','steps':[{'name':'a','subject':'do.a'}]}"));
    WAIT_UNTIL(json_is(world_ok(world, SC_SUBJECT_STATUS, "{}"), "/catch", "'on'"));
    world_stop_server(world);
    struct finished finished = world_ctl(world, ARGS("start", "t"));
    assert_ended(finished, 1, "it will still run when the engine is back");

    struct responder *worker = responder_open(world, "do.a");
    world_start_server(world, ARGS("--role", "engine"));
    const char *id = sc_message_header(next_call(worker)->message, SC_HEADER_INSTANCE_ID);
    assert_contains(finished.err, textf("`engine-ctl show %s`", id));
    ck_assert_int_eq(count_at(world_ok(world, SC_SUBJECT_INSTANCES_LIST, "{}"), "/instances"), 1);
}

TEST(what_is_named_outranks_the_environment_which_outranks_the_default_folder)
{
    g_autoptr(world_t) world = world_open("engine");
    g_autoptr(world_t) gone = world_open_broker(NULL);
    world_kill_broker(gone);
    const char *program = build_path("tools/engine-ctl");
    const char *other = textf("NATS_URL=%s", gone->url), *ours = textf("NATS_URL=%s", world->url);
    const char *good = data_folder_with(world->url), *bad = data_folder_with(gone->url);
    const char *good_home = textf("XDG_DATA_HOME=%s", keep(g_path_get_dirname(good)));
    const char *bad_home = textf("XDG_DATA_HOME=%s", keep(g_path_get_dirname(bad)));
    const char *const *choices[] = {
        ARGS("env", other, bad_home, program, "list", "--data", bad, "--nats", world->url),
        ARGS("env", other, bad_home, program, "--data", good, "list"),
        ARGS("env", ours, bad_home, program, "--data", world->data, "list"),
        ARGS("env", ours, bad_home, program, "list"),
        ARGS("env", "NATS_URL=", good_home, program, "list"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++)
        assert_ended(process_run(choices[i]), 0, "There are no such runs");
    ck_assert_str_eq(process_run(ARGS("env", other, good_home, program, "env")).out,
                     textf("export NATS_URL=%s\n", world->url));
}

static struct background start_private_server(const char *data)
{
    return background_start(
        ARGS(build_path("tools/engine-server"), "--data", data, "--role", "engine"));
}

TEST(a_wait_follows_a_private_broker_to_its_new_address)
{
    const char *data = scratch_folder();
    const char *definition = write_file(textf("%s/t.json", data),
                                        json("{'type':'t','steps':[{'name':'a','subject':'a'}]}"));
    struct background server = start_private_server(data);
    WAIT_UNTIL(ctl_alone(ARGS("--data", data, "define", definition)).status == 0);
    struct background ctl = start_with(ARGS("--data", data, "start", "t", "--id", "r", "--wait"));
    WAIT_UNTIL(ctl_alone(ARGS("--data", data, "show", "r")).status == 0);

    ck_assert_int_eq(process_end(server.process, SIGTERM), 0);
    ck_assert_int_eq(remove(textf("%s/nats.url", data)), 0);
    server = start_private_server(data);
    WAIT_UNTIL(ctl_alone(ARGS("--data", data, "cancel", "r")).status == 0);
    assert_ended(background_wait(ctl), 1, "the run ended cancelled");
    ck_assert_int_eq(process_end(server.process, SIGTERM), 0);
}

TEST(the_benchmark_and_its_limit_run_on_a_private_broker)
{
    const char *data = scratch_folder();
    struct background server = start_private_server(data);
    WAIT_UNTIL(ctl_alone(ARGS("--data", data, "list")).status == 0);
    struct finished bench =
        ctl_alone(ARGS("--data", data, "bench", "--rounds", "1", "--runs", "5"));
    assert_ended(bench, 0, "The server keeps the workflow");
    ck_assert_ptr_nonnull(strstr(bench.out, "of the rate with no storage"));
    ck_assert_int_eq(process_end(server.process, SIGTERM), 0);
}

TEST(env_survives_the_shell_and_other_verbs_keep_the_secret)
{
    const char *secret = "a'b$(c)d";
    g_autoptr(world_t) world = world_open(NULL);
    const char *url = with_credentials(world->url, secret), *data = data_folder_with(url);
    const char *script = "eval \"$(\"$0\" env --data \"$1\")\" && printenv NATS_URL";
    ck_assert_str_eq(
        process_run(ARGS("sh", "-c", script, build_path("tools/engine-ctl"), data)).out,
        textf("%s\n", url));
    assert_json(ctl_alone(ARGS("status", "--json", "--data", data)).out, "/broker",
                textf("{'url':'%s','data':'%s'}", world->url, data));
}

TEST(status_shows_every_role)
{
    g_autoptr(world_t) world = world_open(NULL);
    const char *status = squeezed(ctl_ok(world, ARGS("status")));
    assert_contains(status, textf("Broker %s\n", world->url));
    for (const char *const *role = ARGS("engine", "reporting", "scheduler"); *role; role++)
        assert_contains(status, textf("%s up %s %d ", *role, g_get_host_name(), world->server));
    assert_contains(status, "\ncompute up\n");
    assert_json(ctl_ok(world, ARGS("status", "--json")), "/engine/open_runs", "0");
}

TEST(a_role_that_cannot_take_a_request_yet_is_asked_again)
{
    g_autoptr(world_t) world = world_open_broker(NULL);
    struct responder *engine = responder_open(world, SC_SUBJECT_INSTANCES_LIST);
    struct background ctl = ctl_start(world, ARGS("list"));
    call_complete(next_call(engine), json("{'success':false,'code':'unavailable','message':'x'}"));
    call_complete(next_call(engine), json("{'success':true,'instances':[],'cursor':null}"));
    assert_ended(background_wait(ctl), 0, "There are no such runs");
}

static const struct {
    const char *subject, *arguments[4], *key, *answer;
} changes[] = {
    {SC_SUBJECT_START, {"start", "t"}, "/instance_id", "{'success':true,'duplicate':true}"},
    {SC_REPORT_SUBJECT_TRIGGER,
     {"report", "run", "r"},
     "/idempotency_key",
     "{'success':true,'report_instance_id':'i','state':'running','duplicate':true}"},
};

TEST_ROUNDS(an_unanswered_change_is_repeated_under_the_same_key, G_N_ELEMENTS(changes))
{
    g_autoptr(world_t) world = world_open_broker(NULL);
    struct responder *role = responder_open(world, changes[_i].subject);
    struct background ctl = ctl_start(world, changes[_i].arguments);
    const struct call *first = next_call(role), *second = next_call(role);
    ck_assert_ptr_nonnull(text_at(first->body, changes[_i].key));
    ck_assert_str_eq(second->body, first->body);
    call_complete(second, json("%s", changes[_i].answer));
    struct finished finished = background_wait(ctl);
    ck_assert_int_eq(finished.status, 0);
    ck_assert_ptr_null(strstr(finished.out, "already"));
}

TEST(a_list_goes_on_past_short_pages_up_to_its_limit)
{
    g_autoptr(world_t) world = world_open_broker(NULL);
    struct responder *engine = responder_open(world, SC_SUBJECT_INSTANCES_LIST);
    struct background ctl = ctl_start(world, ARGS("list", "--limit", "3", "--json"));
    const char *const pages[][3] = {{"3", "null", "[1],'cursor':'a'"},
                                    {"2", "'a'", "[],'cursor':'b'"},
                                    {"2", "'b'", "[2,3],'cursor':'c'"}};
    for (size_t i = 0; i < G_N_ELEMENTS(pages); i++) {
        const struct call *call = next_call(engine);
        assert_json(call->body, "/limit", pages[i][0]);
        assert_json(call->body, "/cursor", pages[i][1]);
        call_complete(call, json("{'success':true,'instances':%s}", pages[i][2]));
    }
    assert_json(background_wait(ctl).out, "", "{'success':true,'instances':[1,2,3],'cursor':'c'}");
}

TEST(a_folder_whose_server_uses_another_broker_is_not_called_unserved)
{
    g_autoptr(world_t) world = world_open("engine");
    assert_ended(ctl_alone(ARGS("list", "--data", world->data)), 1,
                 "has no private broker; name the one that it uses");
}
