/* How rules fire and end, against an engine whose answers the test chooses. */
#include "tests/support/database.h"
#include "tests/tools/alerts/rig.h"

#define FAILING "'metric':'failed','above':5"
#define UNAVAILABLE "{'success':false,'code':'unavailable','message':'it is rebuilding'}"

static struct stand_in *engine;

static void runs_are(int count, int failed)
{
    const char *rate = count ? textf("%g", (double)failed / count) : "null";
    answer_with(engine, textf("{'success':true,'rows':[],'total':{'count':%d,'open':0,'failed':%d,"
                              "'failure_rate':%s}}",
                              count, failed, rate));
}

static void begin_with(int count, int failed, const char *members)
{
    begin(NULL, DAY "09:00:00Z");
    engine = stand_in_on(SC_SUBJECT_STATS_QUERY, "");
    runs_are(count, failed);
    put_rule(members);
}

TEST(a_rule_fires_once_and_resolves_once)
{
    begin_with(100, 5, FAILING ",'severity':'page'");
    ck_assert_str_eq(rule_at("/state"), "ok");
    runs_are(100, 6);
    tick();
    const char *firing = last_notice();
    ck_assert_str_eq(text_at(firing, "/text"),
                     "FIRING r (page): failed of runs was 6 in the 15m to "
                     "2030-01-01T09:01:00Z, which is above 5");
    tick();
    restart_at(DAY "09:03:00Z");
    ck_assert_str_eq(rule_at("/state"), "firing");
    ck_assert_str_eq(rule_at("/value"), "6");
    runs_are(100, 0);
    tick();
    tick();
    ck_assert_str_eq(events(), "firing resolved");
    ck_assert_str_eq(text_at(last_notice(), "/alert_id"), text_at(firing, "/alert_id"));
    ck_assert_str_ne(text_at(last_notice(), "/id"), text_at(firing, "/id"));
    ck_assert_str_eq(text_at(last_notice(), "/since"), DAY "09:01:00Z");
    end();
}

TEST(the_window_ends_at_the_tick_and_is_read_from_minutes)
{
    begin_with(0, 0, FAILING ",'over':'5m'");
    assert_json(engine->last_question, "",
                "{'of':'runs','group_by':[],'since':'" DAY "08:55:00Z','until':'" DAY "09:00:00Z',"
                "'coarsest_tier':'minute'}");
    end();
}

TEST(rules_over_one_signal_share_one_query_a_minute)
{
    begin_with(1000, 200, "'metric':'failed','above':100,'query':{'type':['a','b']}");
    put_rule_named("page", "'metric':'failed','above':500,'query':{'of':'runs','type':['b','a']}");
    put_rule_named("rate", "'metric':'failure_rate','above':'50%','query':{'type':['a','b']}");
    put_rule_named("other", "'metric':'failed','above':500,'query':{'type':'a'}");
    engine->questions = 0;
    tick();
    tick();
    ck_assert_int_eq(engine->questions, 4);
    ck_assert_str_eq(events(), "firing");
    end();
}

TEST(a_breach_must_last_as_long_as_the_rule_says)
{
    begin_with(10, 9, FAILING ",'for':'2m'");
    tick();
    ck_assert_str_eq(rule_at("/state"), "pending");
    runs_are(10, 0);
    tick();
    runs_are(10, 9);
    tick();
    put_rule(FAILING ",'for':'2m','description':'an edit is no minute'");
    tick();
    ck_assert_str_eq(events(), "");
    tick();
    ck_assert_str_eq(events(), "firing");
    end();
}

TEST(too_few_runs_neither_fire_nor_resolve)
{
    begin_with(1, 1, "'metric':'failure_rate','above':0.05");
    ck_assert_str_eq(rule_at("/state"), "no_data");
    runs_are(10, 1);
    tick();
    ck_assert_str_eq(rule_at("/value_text"), "10%");
    runs_are(1, 0);
    for (int quarter = 1; quarter <= 3; quarter++)
        jump_to(textf(DAY "09:%d:00Z", 1 + 15 * quarter));
    jump_to(DAY "10:00:00Z");
    ck_assert_str_eq(events(), "firing");
    tick();
    ck_assert_str_eq(events(), "firing withdrawn");
    assert_contains(last_notice(), "is not known: 1 ended");
    end();
}

TEST(an_engine_that_does_not_answer_resolves_nothing_and_is_told_of)
{
    begin_with(10, 9, FAILING ",'blind_after':'2m'");
    answer_with(engine, UNAVAILABLE);
    tick();
    tick();
    ck_assert_str_eq(events(), "firing");
    tick();
    tick();
    ck_assert_str_eq(events(), "firing blind");
    assert_contains(last_notice(), "it is rebuilding");
    ck_assert_str_eq(rule_at("/state"), "firing");
    ck_assert_str_eq(rule_at("/evaluated_at"), DAY "09:00:00Z");

    /* It is asked again within the minute. */
    runs_are(10, 0);
    WAIT_UNTIL(g_str_equal(rule_at("/evaluated_at"), DAY "09:04:00Z"));
    ck_assert_str_eq(events(), "firing blind sighted resolved");
    end();
}

TEST(a_rule_with_no_engine_is_blind)
{
    begin(NULL, DAY "09:00:00Z");
    put_rule(FAILING);
    ck_assert_str_eq(rule_at("/state"), "blind");
    ck_assert_str_eq(rule_at("/cause"), "the engine does not answer");
    assert_json(world_ok(world, SC_ALERT_SUBJECT_STATUS, "{}"), "/blind", "1");
    end();
}

TEST(missed_ticks_are_made_up_for_but_only_the_last_quarter_hour)
{
    begin_with(0, 0, FAILING);
    engine->questions = 0;
    restart_at(DAY "09:04:00Z");
    ck_assert_int_eq(engine->questions, 4);
    jump_to("2031-01-01T00:00:00Z");
    ck_assert_int_eq(engine->questions, 4 + 16);
    end();
}

TEST(a_clock_that_goes_back_neither_repeats_a_notice_nor_stops_the_watch)
{
    begin_with(10, 9, FAILING);
    jump_to(DAY "08:00:00Z");
    ck_assert_str_eq(events(), "firing");
    runs_are(10, 0);
    tick();
    ck_assert_str_eq(events(), "firing resolved");
    end();
}

TEST(each_group_fires_and_resolves_by_itself)
{
    begin_with(0, 0, FAILING ",'query':{'group_by':'type'}");
    answer_with(engine, "{'success':true,'rows':[{'type':'a','failed':7},{'type':'b','failed':9},"
                        "{'type':'c','failed':1}]}");
    tick();
    ck_assert_str_eq(rule_at("/value"), "9");
    answer_with(engine, "{'success':true,'rows':[{'type':'b','failed':8}]}");
    tick();
    ck_assert_str_eq(events(), "firing firing resolved");
    assert_json(last_notice(), "/group", "{'type':'a'}");
    assert_json(rule_at("/alerts"), "/0/group", "{'type':'b'}");
    end();
}

TEST(a_rule_has_only_so_many_groups_firing)
{
    begin_with(0, 0, FAILING ",'query':{'group_by':'type'}");
    const char *rows = "{'type':'t','failed':7}";
    for (int i = 0; i < SC_ALERT_GROUPS_MAX; i++)
        rows = textf("%s,{'type':'t%d','failed':7}", rows, i);
    answer_with(engine, textf("{'success':true,'rows':[%s]}", rows));
    tick();
    ck_assert_int_eq(count_at(rule_at("/alerts"), ""), SC_ALERT_GROUPS_MAX);
    end();
}

TEST(the_oldest_notices_leave_a_full_history)
{
    begin_with(0, 0, FAILING);
    const char *fill =
        textf("WITH n (i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n LIMIT %d)"
              " INSERT INTO notices SELECT i, i, iif(i < 3, 'old', 'new'), '{}' FROM n",
              SC_ALERT_HISTORY_MAX + 1);
    sql_change(textf("%s/alerts.db", world->data), fill);
    tick();
    const char *old = world_ok(world, SC_ALERT_SUBJECT_HISTORY, json("{'name':'old'}"));
    ck_assert_int_eq(count_at(old, "/history"), 1);
    end();
}

TEST(an_edit_keeps_an_alert_unless_the_rule_watches_something_else)
{
    begin_with(10, 9, FAILING);
    assert_json(put_rule_named("r", "'above':5,'metric':'failed'"), "/changed", "false");
    put_rule("'metric':'failed','above':6");
    ck_assert_str_eq(events(), "firing");
    put_rule("'metric':'failed','above':6,'over':'1h'");
    ck_assert_str_eq(events(), "firing withdrawn firing");
    world_ok(world, SC_ALERT_SUBJECT_RULES_REMOVE, json("{'name':'r'}"));
    ck_assert_str_eq(events(), "firing withdrawn firing withdrawn");
    assert_contains(last_notice(), "the rule was removed");
    end();
}

TEST(a_new_target_hears_of_the_firing_and_an_old_one_of_its_end)
{
    begin_with(10, 9, FAILING);
    put_rule(FAILING ",'notify':[{'subject':'to.you'}]");
    tick();
    ck_assert_str_eq(events(), "firing firing");
    ck_assert_int_eq(count_at(last_notice(), "/deliveries"), 1);
    assert_json(last_notice(), "/deliveries/0/target", "'subject:to.you'");
    runs_are(10, 0);
    tick();
    ck_assert_int_eq(count_at(last_notice(), "/deliveries"), 2);
    end();
}

TEST(notices_wait_for_ever_unless_no_rule_names_their_target)
{
    begin_with(10, 9, FAILING);
    jump_to("2030-01-03T09:00:00Z");
    assert_json(last_notice(), "/deliveries/0/state", "'waiting'");
    put_rule(FAILING ",'notify':[]");
    tick();
    assert_json(last_notice(), "/deliveries/0/state", "'abandoned'");
    ck_assert_str_eq(rule_at("/undelivered"), "0");
    end();
}

TEST(a_refused_notice_is_tried_again_at_the_next_tick)
{
    begin_with(10, 0, FAILING);
    struct stand_in *me = stand_in_on("to.me", "{'success':false,'code':'invalid','message':'no'}");
    runs_are(10, 9);
    tick();
    WAIT_UNTIL(json_is(last_notice(), "/deliveries/0/cause", "'no'"));
    assert_json(last_notice(), "/deliveries/0/state", "'waiting'");
    answer_with(me, "{}");
    tick();
    WAIT_UNTIL(json_is(last_notice(), "/deliveries/0/state", "'taken'"));
    end();
}

TEST(a_broker_that_is_away_blinds_a_rule)
{
    begin_with(10, 0, FAILING ",'blind_after':'1m'");
    world_kill_broker(world);
    tick();
    tick();
    world_start_broker(world);
    WAIT_UNTIL(world_try(world, SC_ALERT_SUBJECT_HISTORY, "{}"));
    WAIT_UNTIL(g_str_equal(events(), "blind sighted"));
    end();
}
