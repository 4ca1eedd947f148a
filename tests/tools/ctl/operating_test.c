/* The verbs with which an operator finds, explains and repairs runs. */
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>

#include "proto/subjects.h"
#include "tests/support/doc.h"
#include "tests/tools/ctl/ctl.h"

#define CHARGE "{'name':'charge','subject':'do.charge'}"
#define APPROVE "{'name':'approve','wait':'approval'}"

static void define(struct world *world, const char *type, const char *members)
{
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT, json("{'type':'%s',%s}", type, members));
}

static struct world *world_with_order(const char *steps)
{
    struct world *world = world_open("engine");
    define(world, "order", textf("'on_failure':'stop','steps':[%s]", steps));
    return world;
}

static void start(struct world *world, const char *id)
{
    world_ok(world, SC_SUBJECT_START, json("{'type':'order','instance_id':'%s'}", id));
}

static void start_and_fail(struct world *world, struct responder *worker, const char *id)
{
    start(world, id);
    call_answer(next_call(worker), "failed", "card declined");
    world_ended_run(world, id);
}

static int count_with(struct world *world, const char *status)
{
    const char *body = json("{'status':'%s','limit':1000}", status);
    return count_at(world_ok(world, SC_SUBJECT_INSTANCES_LIST, body), "/instances");
}

static const char *ctl_in_shell(const struct world *world, const char *arguments)
{
    return textf("%s --nats %s %s", keep(g_shell_quote(build_path("tools/engine-ctl"))), world->url,
                 arguments);
}

/* ---- Finding out ---- */

TEST(the_manuals_morning_finds_explains_and_retries_a_failure)
{
    g_autoptr(world_t) world = world_with_order(CHARGE);
    struct responder *worker = responder_open(world, "do.*");
    start_and_fail(world, worker, "order-1042");
    g_setenv("NATS_URL", world->url, true);
    g_setenv("XDG_DATA_HOME", scratch_folder(), true);
    g_setenv("PATH", textf("%s:%s", build_path("tools"), g_getenv("PATH")), true);
    struct finished run = process_run(ARGS("sh", "-ec", doc_block("doc/operating.org", "morning")));
    ck_assert_msg(run.status == 0, "%s", run.err);
    const char *said = squeezed(run.out);
    assert_contains(said, "warning runs 1 run ended failed\n");
    assert_contains(said, "\norder-1042 order failed ");
    assert_contains(said, "because step charge failed with step_failed (card declined)");
    assert_contains(said, " sent charge do.charge attempt 1\n");
    assert_contains(said, "1 run would be retried.\n1 run will be retried.\n1 run retried.\n");
    ck_assert_int_eq(next_call(worker)->attempt, 2);
}

/* The refusal of an empty range spells the instant out. */
static const char *instant_of(const char *typed)
{
    const char *said = ctl_alone(ARGS("list", "--since", typed, "--until", "1999-01-01")).err;
    const char *instant = strstr(said, "--since (");
    ck_assert_msg(instant, "%s", said);
    instant += strlen("--since (");
    return keep(g_strndup(instant, strcspn(instant, ")")));
}

static int64_t age_of(const char *typed)
{
    int64_t instant_ns = 0;
    ck_assert(sc_instant_parse(instant_of(typed), &instant_ns));
    return sc_wall_clock_ns() - instant_ns;
}

TEST(times_are_read_as_people_type_them)
{
    g_setenv("TZ", "Europe/Berlin", true);
    const char *const cases[][2] = {
        {"2026-03-31", "2026-03-30T22:00:00Z"},
        {" 2026-01-03 8:05 ", "2026-01-03T07:05:00Z"},
        {"2026-01-03T18:00", "2026-01-03T17:00:00Z"},
        {"2026-01-03 18:00 utc", "2026-01-03T18:00:00Z"},
        {"2026-01-03 18:00 -03", "2026-01-03T21:00:00Z"},
        {"2026-10-25 02:30:05.250 CEST", "2026-10-25T00:30:05.250000Z"},
        {"2026-10-25 02:30:05 CET", "2026-10-25T01:30:05Z"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        ck_assert_str_eq(instant_of(cases[i][0]), cases[i][1]);
    for (const char *const *bad = ARGS("03/04/2026", "6:30 pm", "25:00", "2026-02-30", "18"); *bad;
         bad++)
        assert_ended(ctl_alone(ARGS("list", "--since", *bad)), 2, "must be an instant");
}

TEST(no_time_in_the_manual_is_in_the_future_but_for_its_dates)
{
    g_setenv("TZ", "UTC", true);
    for (const char *const *typed = doc_column("doc/operating.org", "times", 0); *typed; typed++)
        ck_assert_msg(age_of(*typed) >= 0 || g_str_has_prefix(*typed, "2026"), "%s", *typed);
    ck_assert_int_ge(age_of("23:59:59"), 0);
    ck_assert_int_lt(age_of("00:00"), SC_DAY + PATIENCE_NS);
    ck_assert_int_ge(age_of("Yesterday"), SC_DAY);
    ck_assert_int_ge(age_of("2h ago"), 2 * SC_HOUR);
}

TEST(show_says_what_each_kind_of_step_waits_for)
{
    g_autoptr(world_t) world = world_open("engine");
    define(world, "nap", "'steps':[{'name':'doze','sleep':'1h'}," APPROVE "]");
    define(world, "order", "'steps':[{'name':'rest','workflow':'nap'}]");
    ctl_ok(world, ARGS("start", "order", "--id", "o", "--priority", "-5"));
    ctl_ok(world, ARGS("pause", "order"));
    const char *child = text_at(world_run(world, "o"), "/steps/0/child");
    const char *shown = squeezed(ctl_ok(world, ARGS("show", "o")));
    assert_contains(shown, "\nPriority -5\n");
    assert_contains(shown, "\nPaused nothing is sent until `engine-ctl resume order`\n");
    assert_contains(shown, textf(" waiting for the child run %s\n", child));
    shown = squeezed(ctl_ok(world, ARGS("show", child)));
    assert_contains(shown, "\nParent o\n");
    assert_contains(shown, " sleeping until 2");
    assert_contains(shown, "\napprove pending wait approval\n");
}

TEST(watching_a_run_prints_each_event_once_and_ends_as_the_run_does)
{
    g_autoptr(world_t) world = world_with_order(CHARGE "," APPROVE);
    struct responder *worker = responder_open(world, "do.*");
    start(world, "o");
    struct background ctl = ctl_start(world, ARGS("watch", "o"));
    WAIT_UNTIL(background_said(ctl, "charge on do.charge: attempt 1"));
    call_complete(next_call(worker), "{}");
    WAIT_UNTIL(background_said(ctl, "wait approval"));
    ctl_ok(world, ARGS("cancel", "o"));
    struct finished finished = background_wait(ctl);
    assert_ended(finished, 1, "`engine-ctl why o` says what can be done");
    assert_contains(squeezed(finished.out), " completed charge on do.charge\n");
    ck_assert_ptr_eq(strstr(finished.out, "attempt 1"), g_strrstr(finished.out, "attempt 1"));
    assert_ended(world_ctl(world, ARGS("watch", "ordre")), 1, "neither a run nor a workflow");
}

TEST(watching_a_run_with_no_worker_says_that_once_and_points_to_why)
{
    g_autoptr(world_t) world = world_with_order(CHARGE);
    start(world, "o");
    const char *body = json("{'instance_id':'o'}");
    WAIT_UNTIL(count_at(world_ok(world, SC_SUBJECT_INSTANCES_HISTORY, body), "/history") == 3);
    struct finished finished = world_ctl(world, ARGS("watch", "o", "--timeout", "1ms"));
    assert_ended(finished, 1, "`engine-ctl why o` says what the run waits for");
    assert_contains(finished.out, "no_responder");
    ck_assert_ptr_eq(strstr(finished.out, "no_responder"), g_strrstr(finished.out, "no_responder"));
}

TEST(watching_a_type_prints_its_new_starts_and_ends_across_a_restart)
{
    g_autoptr(world_t) world = world_with_order("{'name':'no','fail':'never'}");
    define(world, "other", "'steps':[{'name':'no','fail':'never'}]");
    start(world, "earlier");
    struct background ctl = ctl_start(world, ARGS("watch", "order"));
    WAIT_UNTIL(background_said(ctl, "Watching"));
    world_kill_server(world);
    world_start_server(world, ARGS("--role", "engine"));
    world_ok(world, SC_SUBJECT_START, json("{'type':'other','instance_id':'elsewhere'}"));
    start(world, "later");
    WAIT_UNTIL(background_said(ctl, "order  later  step_failed\n"));
    ck_assert_int_eq(process_end(ctl.process, SIGTERM), 128 + SIGTERM);
    const char *said = squeezed(read_file(ctl.log));
    ck_assert_msg(g_pattern_match_simple("* started order later\n* failed order later *", said),
                  "%s", said);
    ck_assert_msg(!strstr(said, "earlier") && !strstr(said, "elsewhere"), "%s", said);
}

/* ---- Repairing ---- */

TEST(a_signal_carries_its_value_and_a_mistyped_one_is_caught)
{
    g_autoptr(world_t) world = world_with_order(APPROVE);
    start(world, "o");
    assert_ended(world_ctl(world, ARGS("signal", "o", "aproval")), 1, "did you mean approval?");
    assert_ended(world_ctl(world, ARGS("signal", "o", "approval", "yes")), 2, "neither JSON nor");
    const char *ended = ctl_ok(world, ARGS("signal", "o", "approval", "0.10", "--wait", "--json"));
    ck_assert_str_eq(json_at(ended, "/instance/result"), "0.10");
    assert_ended(world_ctl(world, ARGS("signal", "o", "approval", "1")), 0,
                 "keeps the first value");
}

TEST(a_resolved_item_gives_its_result_and_the_note_is_kept)
{
    g_autoptr(world_t) world =
        world_with_order("{'name':'charge','subject':'do.charge','for_each':'$/request'}");
    struct responder *worker = responder_open(world, "do.*");
    ctl_ok(world, ARGS("start", "order", "[1]", "--id", "o"));
    call_answer(next_call(worker), "failed", "no");
    world_ended_run(world, "o");
    assert_ended(world_ctl(world, ARGS("resolve", "o", "charge")), 2, "needs --note");
    ck_assert_str_eq(
        ctl_ok(world, ARGS("resolve", "o", "charge", "7", "--item", "0", "--note", "by phone")),
        "o is now completed\n");
    assert_json(world_run(world, "o"), "/result", "[7]");
    assert_contains(squeezed(ctl_ok(world, ARGS("history", "o"))),
                    " resolved charge, item 0 do.charge by phone\n");
}

TEST(many_runs_are_changed_only_with_consent_and_only_those_that_match)
{
    enum { RUNS = 1100 };
    g_autoptr(world_t) world = world_with_order(APPROVE);
    for (int i = 0; i < RUNS; i++)
        natsConnection_PublishString(
            world->nats, SC_SUBJECT_START,
            json("{'type':'order','instance_id':'o%d','labels':{'shop':'york'}}", i));
    start(world, "unlabelled");
    const char *const *cancel = ARGS("cancel", "--label", "shop=york");
    assert_contains(ctl_ok(world, args_join(cancel, ARGS("--dry-run", "--yes"))),
                    "\n… and 1090 more\n1100 runs would be cancelled.\n");
    assert_ended(world_ctl(world, cancel), 1, "no terminal to ask on; add --yes");
    ck_assert_int_eq(count_with(world, "cancelled"), 0);

    const char *report = world_ctl(world, args_join(cancel, ARGS("--yes", "--json"))).out;
    assert_json(report, "/success", "true");
    ck_assert_int_eq(count_at(report, "/done"), RUNS);
    assert_json(report, "/done/0", "'o0'");
    ck_assert_int_eq(count_with(world, "in_progress"), 1);
}

TEST(a_command_that_could_be_meant_two_ways_changes_nothing)
{
    assert_ended(ctl_alone(ARGS("cancel", "--yes")), 2, "needs RUN, or a filter");
    assert_ended(ctl_alone(ARGS("cancel", "o", "--dry-run")), 2, "take the place of RUN");
    assert_ended(ctl_alone(ARGS("retry", "order", "--status", "failed")), 2, "give --type TYPE");
    assert_ended(ctl_alone(ARGS("retry", "--status", "completed")), 2, "cannot be retried");
    assert_ended(ctl_alone(ARGS("list", "--type", "a", "--type", "b")), 2, "only once");
    assert_ended(ctl_alone(ARGS("pause")), 2, "either TYPE or --all");
    assert_ended(ctl_alone(ARGS("rate", "do.charge", "50")), 2, "like 50/s");
}

TEST_ROUNDS(a_terminal_is_asked_and_what_was_repaired_meanwhile_is_left_alone, 2)
{
    g_autoptr(world_t) world = world_with_order(CHARGE);
    struct responder *worker = responder_open(world, "do.*");
    start_and_fail(world, worker, "a");
    start_and_fail(world, worker, "b");
    const char *pipe = textf("%s/keyboard", world->folder);
    ck_assert_int_eq(mkfifo(pipe, 0600), 0);
    struct background terminal = background_start(
        ARGS("env", "SHELL=/bin/sh", "sh", "-c", "script -qec \"$1\" /dev/null <\"$0\"", pipe,
             ctl_in_shell(world, "cancel --status failed")));
    FILE *keyboard = fopen(pipe, "we");
    WAIT_UNTIL(background_said(terminal, "Go on?"));
    ck_assert(background_said(terminal, "2 runs will be cancelled."));
    ctl_ok(world, ARGS("retry", "a"));
    ck_assert(fputs(_i ? "y\n" : "\n", keyboard) >= 0 && fclose(keyboard) == 0);
    assert_ended(background_wait(terminal), _i ? 0 : 1,
                 _i ? "1 run cancelled" : "nothing was changed");
    assert_json(world_run(world, "a"), "/status", "'in_progress'");
    assert_json(world_run(world, "b"), "/status", _i ? "'cancelled'" : "'failed'");
}

TEST(cancelling_many_lets_no_queued_run_begin)
{
    g_autoptr(world_t) world = world_open("engine");
    define(world, "order", "'concurrency':{'limit':1},'steps':[" CHARGE "]");
    struct responder *worker = responder_open(world, "do.*");
    for (const char *const *id = ARGS("a", "b", "c"); *id; id++)
        start(world, *id);
    next_call(worker);
    assert_contains(squeezed(ctl_ok(world, ARGS("status"))), "Open runs 3, of which 2 queued\n");
    assert_contains(ctl_ok(world, ARGS("cancel", "--type", "order", "--yes")), "3 runs cancelled.");
    assert_json(world_run(world, "b"), "/steps/0/status", "'pending'");
}

TEST(a_child_is_retried_once_through_its_parent)
{
    g_autoptr(world_t) world = world_open("engine");
    define(world, "pay", "'on_failure':'stop','steps':[" CHARGE "]");
    define(world, "order", "'on_failure':'stop','steps':[{'name':'pay','workflow':'pay'}]");
    struct responder *worker = responder_open(world, "do.*");
    start_and_fail(world, worker, "o");
    ck_assert_str_eq(ctl_ok(world, ARGS("retry", "--status", "failed", "--yes")),
                     "1 run will be retried, and through them 1 child run.\n1 run retried.\n");
    call_complete(next_call(worker), "{}");
    assert_json(world_ended_run(world, "o"), "/status", "'completed'");
}

/* The test plays the engine, as a real one refuses only in a race. */
TEST(runs_that_are_refused_are_named_with_the_cause)
{
    g_autoptr(world_t) world = world_open_broker(NULL);
    struct responder *lists = responder_open(world, SC_SUBJECT_INSTANCES_LIST);
    struct responder *retries = responder_open(world, SC_SUBJECT_INSTANCES_RETRY);
    struct background ctl = ctl_start(world, ARGS("retry", "--status", "failed", "--yes"));
    const char *runs =
        json("{'success':true,'instances':[{'instance_id':'b'},{'instance_id':'a'}]}");
    while (calls_waiting(retries) == 0) {
        WAIT_UNTIL(calls_waiting(lists) + calls_waiting(retries) > 0);
        if (calls_waiting(lists) > 0)
            call_complete(next_call(lists), runs);
    }
    const struct call *a = next_call(retries), *b = next_call(retries);
    call_complete(b, json("{'success':false,'code':'conflict','message':'it is cancelled'}"));
    call_complete(a, json("{'success':true}"));
    struct finished finished = background_wait(ctl);
    assert_ended(finished, 1, "b was refused: it is cancelled\n");
    assert_contains(finished.out, "1 run retried.");
    assert_contains(finished.out, "the engine refused 1 of 2");
}

/* ---- Holding back ---- */

TEST(a_pause_holds_commands_until_the_resume_and_is_shown)
{
    g_autoptr(world_t) world = world_with_order(CHARGE);
    struct responder *worker = responder_open(world, "do.*");
    ck_assert_str_eq(ctl_ok(world, ARGS("pause", "--all")), "every type is paused\n");
    start(world, "o");
    assert_contains(squeezed(ctl_ok(world, ARGS("status"))), "Paused order, and any new type\n");
    assert_json(ctl_ok(world, ARGS("why", "o", "--json")), "/waiting_for", "'resume'");
    ck_assert_int_eq(calls_waiting(worker), 0);
    ctl_ok(world, ARGS("resume", "order"));
    expect_call(worker, "do.charge");
}

TEST(asking_for_a_rate_does_not_lift_it)
{
    g_autoptr(world_t) world = world_with_order(CHARGE);
    ctl_ok(world, ARGS("rate", "do.charge", "50/s"));
    ck_assert_str_eq(ctl_ok(world, ARGS("rate", "do.charge")), "do.charge is limited to 50/s\n");
    assert_contains(squeezed(ctl_ok(world, ARGS("status"))), "Rates do.charge=50/s\n");
    ctl_ok(world, ARGS("rate", "do.charge", "off"));
    assert_json(ctl_ok(world, ARGS("rate", "do.charge", "--json")), "/rate", "null");
    assert_ended(world_ctl(world, ARGS("rate", "do.chrage", "1/m")), 0, "has a step on do.chrage");
}

/* ---- Doctor ---- */

TEST(the_doctor_finds_subjects_with_no_worker_and_sends_them_nothing)
{
    g_autoptr(world_t) world = world_with_order(
        "{'name':'a','subject':'gone.a'},{'select':'$/request/by','cases':{'card':["
        "{'name':'b','subject':'do.b','compensation':{'subject':'do.b.undo'}}]}}");
    struct responder *worker = responder_open(world, "do.*");
    const char *said = squeezed(ctl_ok(world, ARGS("doctor")));
    assert_contains(said,
                    "warning workers nothing subscribes to do.b.undo, which order uses\n -> ");
    assert_contains(said, "nothing subscribes to gone.a,");
    ck_assert_ptr_null(strstr(said, "do.b,"));
    ck_assert_int_eq(calls_waiting(worker), 0);

    ctl_ok(world, ARGS("start", "order", "{\"by\":\"card\"}"));
    WAIT_UNTIL(strstr(world_ok(world, SC_SUBJECT_STATUS, "{}"), "\"no_worker\":1"));
    struct finished finished = world_ctl(world, ARGS("doctor"));
    ck_assert_int_eq(finished.status, 1);
    assert_contains(finished.out, "no worker serves gone.a, with 1 command waiting");
}

TEST(the_doctor_makes_the_manuals_checks_and_misses_jetstream)
{
    g_autoptr(world_t) world = world_open_broker(ARGS(NULL));
    world_start_server(world, NULL);
    WAIT_UNTIL(strstr(world_ok(world, SC_SUBJECT_STATUS, "{}"), "\"catch\":\"off\""));
    const char *report = world_ctl(world, ARGS("doctor", "--data", world->data, "--json")).out;
    const char *const *checks = ARGS(NULL);
    for (int i = 0; i < count_at(report, "/findings"); i++) {
        const char *check = text_at(report, textf("/findings/%d/check", i));
        if (!g_strv_contains(checks, check))
            checks = args_join(checks, ARGS(check));
    }
    assert_table_lists("doc/operating.org", "checks", args_join(checks, ARGS("bucket")));
    assert_contains(report, json("'check':'jetstream','verdict':'warning'"));
    assert_contains(report, "reporting.db is sound");
}
