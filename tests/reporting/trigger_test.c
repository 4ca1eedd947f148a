/* The trigger: its key, its date, the concurrency policies, and its use as a workflow's step. */
#include "engine/runtime/zone.h"
#include "tests/reporting/reports.h"

static const char *pull(struct world *world, const char *body)
{
    return world_ok(world, SC_REPORT_SUBJECT_TRIGGER, json("%s", body));
}

static const char *refusal(struct world *world, const char *body, const char *code)
{
    return world_refused(world, SC_REPORT_SUBJECT_TRIGGER, json("%s", body), code);
}

static const char *list(struct world *world, const char *body)
{
    return world_ok(world, SC_REPORT_SUBJECT_INSTANCES_LIST, json("%s", body));
}

TEST(a_key_makes_one_instance_and_stands_for_one_report_and_date)
{
    g_autoptr(world_t) world = world_open("reporting");
    define_total(world, "sum", NULL);
    define_total(world, "other", NULL);
    const char *body = "{'definition':'sum','idempotency_key':'k','as_of':'" AS_OF "'}";
    const char *first = pull(world, body), *id = json_at(first, "/report_instance_id");
    assert_json(first, "/duplicate", "false");
    assert_json(first, "/state", "'pending'");

    restart_after_kill(world, ARGS("--role", "reporting"));
    const char *repeat =
        textf("{'success':true,'report_instance_id':%s,'state':'pending','duplicate':true}", id);
    assert_json(pull(world, body), "", repeat);
    assert_json(pull(world, "{'definition':'sum','idempotency_key':'k'}"), "", repeat);
    assert_contains(refusal(world, "{'definition':'other','idempotency_key':'k'}", "conflict"),
                    "used for sum as of " AS_OF);
    refusal(world, "{'definition':'sum','idempotency_key':'k','as_of':'2026-04-01'}", "conflict");
    ck_assert_int_eq(count_at(list(world, "{}"), "/instances"), 1);
    assert_json(list(world, "{}"), "/instances/0/trigger_run", "'k'");
}

TEST(a_bad_trigger_is_refused_by_its_member_and_leaves_no_instance)
{
    g_autoptr(world_t) world = world_open("reporting");
    define_total(world, "sum", NULL);
    assert_contains(refusal(world, "{}", "invalid"), "definition: is required");
    assert_contains(refusal(world, "{'definition':'sun'}", "not_found"), "\"sun\"");
    assert_contains(refusal(world, "{'definition':'sum','asof':1}", "invalid"), "\"asof\"");
    assert_contains(refusal(world, "{'definition':'sum','idempotency_key':''}", "invalid"),
                    "idempotency_key");
    for (const char *const *date = ARGS("2026-02-30", "31/03/2026", "../../x"); *date; date++)
        assert_contains(
            refusal(world, textf("{'definition':'sum','as_of':'%s'}", *date), "invalid"),
            "as_of: must be a date");
    assert_json(list(world, "{}"), "/instances", "[]");
}

/* These two zones are 25 hours apart, so their dates always differ. */
TEST(as_of_defaults_to_today_in_the_zone_of_the_schedule_or_else_of_the_server)
{
    const char *const zones[] = {"Pacific/Kiritimati", "Pacific/Pago_Pago"};
    ck_assert(g_setenv("TZ", zones[1], true));
    g_autoptr(world_t) world = world_open("reporting");
    for (int i = 0; i < 2; i++) {
        define_total(world, "sum",
                     i == 0 ? textf("'schedule':{'cron':'@daily','time_zone':'%s'}", zones[0])
                            : NULL);
        GTimeZone *zone = zone_find(zones[i], &(struct sc_error){0});
        struct sc_time_text before = zone_date_text(zone, sc_wall_clock_ns());
        pull(world, "{'definition':'sum'}");
        struct sc_time_text after = zone_date_text(zone, sc_wall_clock_ns());
        const char *as_of = text_at(list(world, "{}"), "/instances/0/as_of");
        ck_assert(g_str_equal(as_of, before.text) || g_str_equal(as_of, after.text));
    }
}

TEST(instances_are_listed_newest_first_by_filter_and_in_pages)
{
    g_autoptr(world_t) world = world_open("reporting");
    define_total(world, "a", NULL);
    define_total(world, "b", NULL);
    const char *first = trigger(world, "a"), *second = trigger(world, "a");
    pull(world, "{'definition':'b','as_of':'2026-01-02'}");
    const char *between = json_at(report(world, second), "/created_at");

    const char *page = list(world, "{'definition':'a','limit':1}");
    ck_assert_str_eq(text_at(page, "/instances/0/report_instance_id"), second);
    page = list(world, textf("{'definition':'a','limit':1,'cursor':%s}", json_at(page, "/cursor")));
    ck_assert_str_eq(text_at(page, "/instances/0/report_instance_id"), first);
    assert_json(page, "/cursor", "null");

    ck_assert_int_eq(count_at(list(world, "{'state':'pending'}"), "/instances"), 2);
    ck_assert_int_eq(count_at(list(world, "{'as_of':'2026-01-02'}"), "/instances"), 1);
    ck_assert_int_eq(count_at(list(world, textf("{'since':%s}", between)), "/instances"), 2);
    ck_assert_int_eq(count_at(list(world, textf("{'until':%s}", between)), "/instances"), 1);
    world_refused(world, SC_REPORT_SUBJECT_INSTANCES_LIST, json("{'cursor':'x'}"), "invalid");
}

/* ---- Policies ---- */

TEST(queued_instances_run_one_at_a_time_oldest_first_however_each_ends)
{
    g_autoptr(world_t) world = reports_open(NULL);
    struct responder *step = intercept(world, "gather_trades");
    define_total(world, "sum", NULL);
    define_total(world, "other", NULL);
    const char *ids[] = {trigger(world, "sum"), trigger(world, "sum"), trigger(world, "sum"),
                         trigger(world, "sum")};
    ck_assert_str_ne(state_of(world, trigger(world, "other")), "queued");
    assert_json(report(world, ids[1]), "/state", "'queued'");
    assert_json(report(world, ids[1]), "/instance_id", "null");

    assert_json(release(step, "gather_trades", ids[0]), "/state", "'completed'");
    const struct call *second = command_for(step, ids[1]);
    ck_assert_str_eq(state_of(world, ids[2]), "queued");
    pass_back(second, (struct delivered){NULL, "failed", "no"});
    command_for(step, ids[2]);
    ck_assert_str_eq(state_of(world, ids[3]), "queued");

    restart_after_kill(world, NULL);
    ck_assert_str_eq(state_of(world, ids[3]), "queued");
    WAIT_UNTIL(stored(world, "SELECT count(*) FROM outbox") == 0);
    world_ok(world, SC_SUBJECT_INSTANCES_CANCEL, json("{'instance_id':'%s'}", ids[2]));
    assert_json(ended_report(world, ids[3]), "/state", "'completed'");
}

TEST(a_full_queue_fails_the_next_instance)
{
    g_autoptr(world_t) world = world_open("reporting");
    define_total(world, "sum", NULL);
    for (int i = 0; i < SC_REPORT_QUEUE_MAX; i++)
        world_publish(world, SC_REPORT_SUBJECT_TRIGGER, json("{'definition':'sum'}"));
    ck_assert_str_eq(state_of(world, trigger(world, "sum")), "queued");
    const char *instance = report(world, trigger(world, "sum"));
    assert_json(instance, "/state", "'failed'");
    assert_json(instance, "/failure/reason", "'queue_full'");
}

TEST(skip_and_fail_turn_a_trigger_away_only_while_another_is_open)
{
    static const char *const policies[][2] = {{"skip", "skipped"}, {"fail", "failed"}};
    g_autoptr(world_t) world = reports_open(NULL);
    struct responder *step = intercept(world, "finalise");
    for (size_t i = 0; i < G_N_ELEMENTS(policies); i++) {
        define_total(world, "sum", textf("'concurrency_policy':'%s'", policies[i][0]));
        const char *open = trigger(world, "sum"), *answer = pull(world, "{'definition':'sum'}");
        ck_assert_str_eq(text_at(answer, "/state"), policies[i][1]);
        const char *instance = report(world, id_in(answer));
        assert_json(instance, "/failure/reason", "'concurrency_policy'");
        assert_contains(text_at(instance, "/failure/message"), open);
        assert_json(instance, "/instance_id", "null");

        assert_json(release(step, "finalise", open), "/state", "'completed'");
        assert_json(release(step, "finalise", trigger(world, "sum")), "/state", "'completed'");
    }
}

TEST(allow_lets_instances_overlap)
{
    g_autoptr(world_t) world = reports_open(NULL);
    struct responder *step = intercept(world, "finalise");
    define_total(world, "sum", "'concurrency_policy':'allow'");
    const char *first = trigger(world, "sum");
    command_for(step, first);
    assert_json(release(step, "finalise", trigger(world, "sum")), "/state", "'completed'");
    ck_assert_str_eq(state_of(world, first), "running");
}

/* ---- As a step ---- */

static void start_batch(struct world *world, const char *first, const char *second)
{
#define REPORT_STEP                                                                                \
    "{'name':'%s','subject':'" SC_REPORT_SUBJECT_TRIGGER "',"                                      \
    "'input':{'definition':'%s','as_of':'$/request/as_of'}}"
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             json("{'type':'batch','on_failure':'stop','steps':[" REPORT_STEP "," REPORT_STEP "]}",
                  first, first, second, second));
    world_ok(world, SC_SUBJECT_START,
             json("{'type':'batch','instance_id':'eod','request':{'as_of':'" AS_OF "'}}"));
}

TEST(a_workflow_step_waits_for_its_report_across_a_kill_and_takes_its_outcome)
{
    g_autoptr(world_t) world = reports_open(NULL);
    struct responder *step = intercept(world, "finalise");
    put_source(world, "old.csv", "Day\n2020-01-02\n");
    define_total(world, "sum", NULL);
    define_total(world, "stale", "'market_data':{'file':'old.csv','columns':{'Day':'date'}}");
    start_batch(world, "sum", "stale");
    const struct call *command = next_call(step);
    assert_json(world_run(world, "eod"), "/steps/0/status", "'in_progress'");

    restart_after_kill(world, NULL);
    WAIT_UNTIL(stored(world, "SELECT count(*) FROM outbox") == 0);
    pass_back(command, deliver(command, "finalise", command->step_id));

    const char *run = world_ended_run(world, "eod");
    assert_json(run, "/steps/0/status", "'completed'");
    assert_json(run, "/steps/1/status", "'completed_with_warnings'");
    assert_json(run, "/result/state", "'completed_with_warnings'");
    assert_json(report(world, text_at(run, "/steps/0/result/report_instance_id")), "/trigger_run",
                json_at(run, "/steps/0/step_id"));
    ck_assert_int_eq(count_at(list(world, "{}"), "/instances"), 2);
}

TEST(retrying_a_batch_makes_one_new_instance_of_the_report_that_failed)
{
    g_autoptr(world_t) world = reports_open(NULL);
    define_total(world, "sum", NULL);
    define(world,
           "{'name':'late','trades':{'file':'late.csv','columns':{'Amount':'number'}}," TOTAL "}");
    start_batch(world, "sum", "late");
    assert_contains(text_at(world_ended_run(world, "eod"), "/error"), "late.csv");
    const char *failed = text_at(list(world, "{}"), "/instances/0/report_instance_id");
    assert_json(world_ended_run(world, failed), "/status", "'compensated'");
    world_refused(world, SC_SUBJECT_INSTANCES_RETRY, json("{'instance_id':'%s'}", failed),
                  "conflict");

    put_source(world, "late.csv", "Amount\n7\n");
    world_ok(world, SC_SUBJECT_INSTANCES_RETRY, json("{'instance_id':'eod'}"));
    const char *run = world_ended_run(world, "eod");
    const char *second = text_at(run, "/result/report_instance_id");
    assert_json(run, "/status", "'completed'");
    assert_json(rows_of(world, second, "total"), "", "[[1,7]]");
    ck_assert_str_eq(text_at(report(world, failed), "/superseded_by"), second);
    ck_assert_int_eq(count_at(list(world, "{}"), "/instances"), 3);
}

TEST(a_repeated_command_is_no_retry_until_the_engine_has_heard_of_the_failure)
{
    g_autoptr(world_t) world = world_open("reporting");
    define_total(world, "sum", "'concurrency_policy':'fail'");
    trigger(world, "sum");
    const char *const attempts[] = {"1", "1", "2", "2", "1"};
    for (size_t i = 0; i < G_N_ELEMENTS(attempts); i++) {
        const char *answer =
            world_ask(world, SC_REPORT_SUBJECT_TRIGGER, json("{'definition':'sum'}"),
                      ARGS(SC_HEADER_STEP_ID, "step", SC_HEADER_ATTEMPT, attempts[i]));
        assert_json(answer, "/duplicate", i == 0 || i == 2 ? "false" : "true");
    }
}

TEST(cancelling_a_batch_cancels_its_open_report_and_that_reports_run)
{
    g_autoptr(world_t) world = reports_open(NULL);
    struct responder *step = intercept(world, "submit_compute");
    define_total(world, "sum", NULL);
    start_batch(world, "sum", "never");
    const char *id =
        textf("%s", sc_message_header(next_call(step)->message, SC_HEADER_INSTANCE_ID));
    world_ok(world, SC_SUBJECT_INSTANCES_CANCEL, json("{'instance_id':'eod'}"));
    const char *instance = ended_report(world, id);
    assert_json(instance, "/state", "'cancelled'");
    assert_contains(text_at(instance, "/failure/message"), "the run eod");
    assert_json(world_ended_run(world, id), "/status", "'cancelled'");
}

static void start_lone_step(struct world *world, const char *members)
{
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             json("{'type':'batch','on_failure':'stop','steps':[{'name':'sum','subject':"
                  "'" SC_REPORT_SUBJECT_TRIGGER "','input':{'definition':'sum'},%s}]}",
                  members));
    world_ok(world, SC_SUBJECT_START, json("{'type':'batch','instance_id':'eod'}"));
}

TEST(each_attempt_of_a_step_is_an_instance_until_one_is_cancelled)
{
    g_autoptr(world_t) world = reports_open(NULL);
    struct responder *step = intercept(world, "gather_trades");
    define_total(world, "sum", NULL);
    start_lone_step(world, "'retry':{'attempts':5,'backoff':'1ms'}");
    pass_back(next_call(step), (struct delivered){NULL, "failed", "no"});
    WAIT_UNTIL(count_at(list(world, "{}"), "/instances") == 2);
    world_ok(world, SC_REPORT_SUBJECT_CANCEL,
             json("{'report_instance_id':%s}",
                  json_at(list(world, "{}"), "/instances/0/report_instance_id")));
    assert_json(world_ended_run(world, "eod"), "/steps/0/attempts", "2");
}

TEST(a_report_outlives_the_deadline_of_a_batch_that_stops_and_serves_its_retry)
{
    g_autoptr(world_t) world = reports_open(NULL);
    struct responder *step = intercept(world, "finalise");
    struct responder *looks = responder_open(world, SC_SUBJECT_INSTANCES_GET);
    define_total(world, "sum", NULL);
    start_lone_step(world, "'deadline':'2s'");
    const struct call *command = next_call(step);
    /* Reporting's second look at the batch shows that it has judged the first. */
    for (int seen = 0; seen < 2;)
        seen += json_is(next_call(looks)->body, "/instance_id", "'eod'");
    assert_json(world_run(world, "eod"), "/failure_reason", "'deadline_exceeded'");

    pass_back(command, deliver(command, "finalise", command->step_id));
    world_ok(world, SC_SUBJECT_INSTANCES_RETRY, json("{'instance_id':'eod'}"));
    assert_json(world_ended_run(world, "eod"), "/result/state", "'completed'");
    ck_assert_int_eq(count_at(list(world, "{}"), "/instances"), 1);
}
