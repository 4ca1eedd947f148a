/* The verbs for workflows and their runs. */
#include <signal.h>

#include "proto/subjects.h"
#include "tests/tools/ctl/ctl.h"

#define RESERVE "{'name':'reserve','subject':'do.reserve','compensation':{'subject':'do.release'}}"
#define CHARGE "{'name':'charge','subject':'do.charge'}"

static struct world *world_with_orders(const char *on_failure, struct responder **worker)
{
    struct world *world = world_open("engine");
    world_ok(
        world, SC_SUBJECT_DEFINITIONS_PUT,
        json("{'type':'order','on_failure':'%s','steps':[" RESERVE "," CHARGE "]}", on_failure));
    if (worker)
        *worker = responder_open(world, "do.*");
    return world;
}

static void fail_at_charge(struct responder *worker, const char *message)
{
    call_complete(expect_call(worker, "do.reserve"), "{}");
    call_answer(expect_call(worker, "do.charge"), "failed", message);
}

TEST(a_definition_is_stored_as_people_save_it_and_printed_back)
{
    g_autoptr(world_t) world = world_open("engine");
    const char *definition =
        json("{'type':'t',\r\n'steps':[{'name':'a','subject':'do.a','input':[0.10,{}]}]}");
    const char *path = world_file(world, "t.json", textf("\xef\xbb\xbf%s\r\n", definition));
    ck_assert_str_eq(ctl_ok(world, ARGS("define", path, path)),
                     "t is at version 1\nt is unchanged, at version 1\n");
    assert_contains(squeezed(ctl_ok(world, ARGS("definitions"))),
                    "TYPE VERSION STEPS STORED\nt 1 1 2");
    const char *printed = ctl_ok(world, ARGS("definitions", "t", "--version", "1"));
    assert_json(printed, "", definition);
    assert_contains(printed, "\n      \"input\": [\n        0.10,\n        {}\n      ]\n");

    write_file(path, json("{'type':'t','steps':[{'name':'a','subjet':'do.a'}]}"));
    assert_ended(world_ctl(world, ARGS("define", path)), 1, textf("%s: steps[0]: unknown", path));
    write_file(path, json("{'name':'r','app':'sql'}"));
    assert_ended(world_ctl(world, ARGS("define", path)), 1, "`engine-ctl report define`");
}

TEST(payloads_go_in_and_come_out_digit_for_digit)
{
    struct responder *worker;
    g_autoptr(world_t) world = world_with_orders("stop", &worker);
    const char *payload = "[9007199254740993,0.10,\"a\\u0000b\",1E+400]";
    struct background ctl = ctl_start(world, ARGS("start", "order", payload, "--wait", "--json"));
    call_complete(next_call(worker), "{}");
    call_complete(next_call(worker), payload);
    struct finished finished = background_wait(ctl);
    ck_assert_int_eq(finished.status, 0);
    ck_assert_str_eq(json_at(finished.out, "/instance/request"), payload);
    ck_assert_str_eq(json_at(finished.out, "/instance/result"), payload);
    const char *shown = ctl_ok(world, ARGS("show", text_at(finished.out, "/instance/instance_id")));
    assert_contains(squeezed(shown), textf("Result %s\n", payload));
}

TEST(a_start_prints_its_id_and_a_repeat_starts_nothing)
{
    g_autoptr(world_t) world = world_with_orders("stop", NULL);
    const char *request = world_file(world, "request.json", "{\"n\": 1}\n");
    const char *const *start = ARGS("start", "order", request, "--id", "o-1");
    ck_assert_str_eq(ctl_ok(world, start), "o-1\n");
    assert_json(world_run(world, "o-1"), "/request", "{'n':1}");
    assert_ended(world_ctl(world, start), 0, "had been started already");
    assert_ended(world_ctl(world, ARGS("start", "order", "2", "--id", "o-1")), 1, "o-1");
    assert_ended(world_ctl(world, ARGS("start", "ordre")), 1,
                 "\"ordre\" is defined\n`engine-ctl definitions` shows");
    assert_ended(world_ctl(world, ARGS("show", "o-2", "--wait")), 1,
                 "\"o-2\"\n`engine-ctl list` shows");
}

TEST(a_list_is_filtered_and_aligned_by_width_even_in_the_c_locale)
{
    g_setenv("LC_ALL", "C", true);
    g_autoptr(world_t) world = world_with_orders("stop", NULL);
    ctl_ok(world, ARGS("start", "order", "--id", "plain"));
    ctl_ok(world, ARGS("start", "order", "--id", "東京é", "--label", "shop=Zürich=1"));
    const char *all = ctl_ok(world, ARGS("list", "order", "--since", "1h"));
    assert_contains(all, "RUN    TYPE   STATUS");
    assert_contains(all, "\n東京é  order  in_progress");
    assert_contains(all, "\nplain  order  in_progress");
    const char *some = ctl_ok(world, ARGS("list", "--label", "shop=Zürich=1", "--json"));
    ck_assert_int_eq(count_at(some, "/instances"), 1);
    assert_json(some, "/instances/0/labels", "{'shop':'Zürich=1'}");
    assert_ended(world_ctl(world, ARGS("list", "--status", "failed")), 0, "no such runs");
    assert_ended(world_ctl(world, ARGS("list", "--until", "1h")), 0, "no such runs");
    assert_ended(world_ctl(world, ARGS("list", "--limit", "1")), 0, "raise --limit");
    assert_ended(world_ctl(world, ARGS("show", "caf\xe9")), 1, "UTF-8");
}

TEST(a_failed_run_is_shown_with_its_cause_and_a_retry_resumes_it)
{
    struct responder *worker;
    g_autoptr(world_t) world = world_with_orders("stop", &worker);
    struct background ctl = ctl_start(world, ARGS("start", "order", "--id", "o 1", "--wait"));
    fail_at_charge(worker, "card declined");
    assert_ended(
        background_wait(ctl), 1,
        "the run ended failed (step_failed at charge: card declined); `engine-ctl why 'o 1'` says "
        "what can be done");
    const char *shown = squeezed(ctl_ok(world, ARGS("show", "o 1")));
    assert_contains(shown, "\nSTEP STATUS ATTEMPTS TIME NOTE\nreserve completed 1 ");
    assert_contains(shown, "\ncharge failed 1 ");

    ctl = ctl_start(world, ARGS("retry", "o 1", "--wait"));
    call_answer(expect_call(worker, "do.charge"), "completed_with_warnings", "late");
    assert_ended(background_wait(ctl), 0, "engine-ctl: warning from charge: late\n");
    assert_ended(world_ctl(world, ARGS("retry", "o 1")), 1, "completed_with_warnings");
}

TEST(a_cancel_succeeds_once_the_run_is_undone)
{
    struct responder *worker;
    g_autoptr(world_t) world = world_with_orders("stop", &worker);
    ctl_ok(world, ARGS("start", "order", "--id", "o"));
    fail_at_charge(worker, "no");
    world_ended_run(world, "o");
    struct background ctl = ctl_start(world, ARGS("cancel", "o", "--wait"));
    call_complete(expect_call(worker, "do.release"), "{}");
    struct finished finished = background_wait(ctl);
    ck_assert_int_eq(finished.status, 0);
    assert_contains(squeezed(finished.out), "\nUNDO STATUS ATTEMPTS TIME\nreserve completed 1 ");
    assert_ended(world_ctl(world, ARGS("cancel", "o")), 1, "cancelled");
}

TEST(words_from_workers_never_reach_the_terminal_as_controls)
{
    struct responder *worker;
    g_autoptr(world_t) world = world_with_orders("stop", &worker);
    const char *request = "\"\x7f\xc2\x9b\"";
    struct background ctl =
        ctl_start(world, ARGS("start", "order", request, "--id", "o", "--wait"));
    const char *words = "\\u001b[2J\\r\\u009b\\u202e";
    world_ok(world, SC_SUBJECT_STEP_COMPLETED,
             json("{'step_id':'%s','outcome':'failed','attempt':1,'message':'%s',"
                  "'log':[{'level':'error','message':'%s'}]}",
                  next_call(worker)->step_id, words, words));
    const char *outputs[] = {
        background_wait(ctl).out,
        ctl_ok(world, ARGS("list")),
        ctl_ok(world, ARGS("show", "o", "--json")),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++) {
        assert_contains(outputs[i], "\\u001b[2J");
        ck_assert_msg(!strpbrk(outputs[i], "\033\r\x7f\x9b\xae"), "%s", outputs[i]);
    }
    assert_contains(outputs[0], "The log of reserve:");
    assert_json(outputs[2], "/instance/request", request);
}

TEST(refused_messages_are_listed_with_their_cause)
{
    g_autoptr(world_t) world = world_open("engine");
    world_publish(world, SC_SUBJECT_START, json("{'type':'nothing','instance_id':'r'}"));
    WAIT_UNTIL(
        strstr(squeezed(world_ctl(world, ARGS("refused")).out), " workflow.v1.start r not_found "));
}

TEST(a_wait_outlasts_the_server_and_the_broker_and_says_so)
{
    struct responder *worker;
    g_autoptr(world_t) world = world_with_orders("stop", &worker);
    struct background ctl = ctl_start(world, ARGS("start", "order", "--wait"));
    call_complete(expect_call(worker, "do.reserve"), "{}");
    const char *step_id = expect_call(worker, "do.charge")->step_id;
    world_kill_server(world);
    world_kill_broker(world);
    WAIT_UNTIL(background_said(ctl, "still waiting, though no server is running"));
    world_start_broker(world);
    world_start_server(world, ARGS("--role", "engine"));
    world_ok(world, SC_SUBJECT_STEP_COMPLETED,
             json("{'step_id':'%s','outcome':'completed','result':7}", step_id));
    struct finished finished = background_wait(ctl);
    ck_assert_int_eq(finished.status, 0);
    assert_contains(squeezed(finished.out), "\nResult 7\n");
}

TEST(a_server_that_is_stalled_is_not_taken_for_one_that_is_gone)
{
    struct responder *worker;
    g_autoptr(world_t) world = world_with_orders("stop", &worker);
    struct background ctl = ctl_start(world, ARGS("start", "order", "--wait"));
    call_complete(expect_call(worker, "do.reserve"), "{}");
    const struct call *charge = expect_call(worker, "do.charge");
    ck_assert_int_eq(kill(world->server, SIGSTOP), 0);
    WAIT_UNTIL(background_said(ctl, "still waiting, though the engine role does not answer"));
    ck_assert_int_eq(kill(world->server, SIGCONT), 0);
    call_complete(charge, "{}");
    ck_assert_int_eq(background_wait(ctl).status, 0);
}

TEST(a_wait_that_is_cut_short_leaves_the_run_going_and_says_how_to_follow_it)
{
    g_autoptr(world_t) world = world_with_orders("stop", NULL);
    const char *advice = "the run goes on, and `engine-ctl show o --wait` follows it";
    assert_ended(world_ctl(world, ARGS("start", "order", "--id", "o", "--timeout", "100ms")), 1,
                 textf("the --timeout has passed; %s", advice));
    struct background ctl = ctl_start(world, ARGS("show", "o", "--wait"));
    WAIT_UNTIL(background_said(ctl, "no worker serves do.reserve"));
    ck_assert_int_eq(process_end(ctl.process, SIGTERM), 128 + SIGTERM);
    ck_assert(background_said(ctl, textf("interrupted; %s", advice)));
    assert_json(world_run(world, "o"), "/status", "'in_progress'");
}

TEST(a_terminal_sees_each_step_while_it_is_open)
{
    struct responder *worker;
    g_autoptr(world_t) world = world_with_orders("stop", &worker);
    const char *command = textf("%s --nats %s start order --wait",
                                keep(g_shell_quote(build_path("tools/engine-ctl"))), world->url);
    struct background terminal = background_start(
        ARGS("env", "TERM=xterm", "SHELL=/bin/sh", "script", "-qec", command, "/dev/null"));
    for (const char *const *subject = ARGS("do.reserve", "do.charge"); *subject; subject++) {
        const struct call *call = expect_call(worker, *subject);
        WAIT_UNTIL(background_said(terminal, textf("waiting for an answer on %s", *subject)));
        call_complete(call, "{}");
    }
    struct finished finished = background_wait(terminal);
    ck_assert_int_eq(finished.status, 0);
    const char *after_last_erasure = g_strrstr(finished.out, "\033[J");
    assert_contains(after_last_erasure, "\033[32mcompleted");
    ck_assert_ptr_null(strstr(after_last_erasure, "in_progress"));
}
