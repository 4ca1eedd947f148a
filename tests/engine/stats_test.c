/* Statistics and workers, as a client sees them. rollups_test.c holds the sums against a model. */
#include "engine/analytics/ends.h"
#include "proto/stats.h"
#include "tests/engine/scenario.h"
#include "tests/support/doc.h"

static struct world *world;
static struct responder *worker;

static const char *stats(const char *members)
{
    return world_ok(world, SC_SUBJECT_STATS_QUERY, json("{%s}", members));
}

static const char *counts_by_reason(const char *filter)
{
    return stats(textf("'group_by':'failure_reason','metrics':'count'%s", filter));
}

/* Two runs complete, one of them with a warning, two fail in their own ways, and one stays open. */
static void begin(void)
{
    world = world_open("engine");
    worker = responder_open(world, "*.*");
    define(world, STEP("a"), STOP);
    for (const char *const *id = ARGS("ok", "warned", "failed", "garbled", "open"); *id; id++)
        start(world, *id, "{}");
    call_complete(next_call(worker), "");
    call_answer(next_call(worker), "completed_with_warnings", "hm");
    call_answer(next_call(worker), "failed", "no");
    call_complete(next_call(worker), "garbled");
    next_call(worker);
    world_ended_run(world, "garbled");
}

TEST(rates_are_of_the_runs_that_have_ended_or_failed)
{
    begin();
    assert_json(
        stats("'metrics':['count','open','failed','warned','failure_rate','warning_rate']"),
        "/rows",
        "[{'count':5,'open':1,'failed':2,'warned':1,'failure_rate':0.5,'warning_rate':0.25}]");
    assert_json(stats("'type':'nope','metrics':['count','failure_rate','p50_ns']"), "/total",
                "{'count':0,'failure_rate':null,'p50_ns':null}");
    world_close(world);
}

TEST(runs_with_no_reason_are_a_null_group_that_neither_filter_matches)
{
    begin();
    assert_json(counts_by_reason(""), "/rows",
                "[{'failure_reason':null,'count':3},{'failure_reason':'invalid_answer','count':1},"
                "{'failure_reason':'step_failed','count':1}]");
    assert_json(counts_by_reason(",'failure_reason':['step_failed']"), "/rows",
                "[{'failure_reason':'step_failed','count':1}]");
    assert_json(
        counts_by_reason(",'exclude_failure_reason':['step_failed']"), "/rows",
        "[{'failure_reason':null,'count':3},{'failure_reason':'invalid_answer','count':1}]");
    world_close(world);
}

TEST(an_unknown_reason_matches_nothing_excludes_nothing_and_is_listed)
{
    begin();
    const char *only = counts_by_reason(",'failure_reason':['oom','null']");
    assert_json(only, "/rows", "[]");
    assert_json(only, "/unknown_reasons", "['oom','null']");
    const char *without = counts_by_reason(",'exclude_failure_reason':'oom'");
    assert_json(without, "/total/count", "5");
    assert_json(without, "/unknown_reasons", "['oom']");
    world_close(world);
}

TEST(a_retry_that_succeeds_after_a_kill_takes_the_failure_back_out)
{
    begin();
    world_ok(world, SC_SUBJECT_INSTANCES_CANCEL, about_run("open"));
    restart_engine(world);
    world_ok(world, SC_SUBJECT_INSTANCES_RETRY, about_run("failed"));
    call_complete(next_call(worker), "");
    expect_end(world, "failed", "completed", NULL);
    for (const char *const *of = ARGS("runs", "steps"); *of; of++) {
        assert_json(stats(textf("'of':'%s','failure_reason':'step_failed'", *of)), "/rows", "[]");
        assert_json(stats(textf("'of':'%s','metrics':['count','retries']", *of)), "/total",
                    "{'count':5,'retries':1}");
    }
    world_close(world);
}

TEST(ends_are_counted_in_so_many_ways_and_none_is_lost_past_that)
{
    world = world_open("engine");
    for (int i = 0; i < ENDS_TALLIES_MAX + 7; i++) {
        world_publish(world, SC_SUBJECT_DEFINITIONS_PUT,
                      json("{'type':'t%d','steps':[{'name':'a','fail':'no'}]}", i));
    }
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT, json("{'type':'t','steps':[" STEP("a") "]}"));
    for (int i = 0; i < ENDS_TALLIES_MAX + 7; i++)
        world_publish(world, SC_SUBJECT_START, json("{'type':'t%d','instance_id':'r%d'}", i, i));
    world_ok(world, SC_SUBJECT_START, json("{'type':'t0','instance_id':'again'}"));
    const char *ends = world_ok(world, SC_SUBJECT_STATS_ENDS, "{}");
    ck_assert_int_eq(count_at(ends, "/ends"), ENDS_TALLIES_MAX + 1);
    assert_json(ends, "/ends/0/count", "2");
    assert_json(ends, textf("/ends/%d", ENDS_TALLIES_MAX),
                "{'type':'(other)','status':'failed','failure_reason':'step_failed','count':7}");
    world_close(world);
}

TEST(a_for_each_its_items_and_their_undoing_are_told_apart)
{
    world = world_open("engine");
    worker = responder_open(world, "*.*");
    define(world, UNDONE_WITH("a", ",'for_each':'$/request'") ",{'name':'f','fail':'no'}", "");
    start(world, "r", "[1,2]");
    for (int i = 0; i < 4; i++)
        call_complete(next_call(worker), "");
    expect_end(world, "r", "compensated", "step_failed");
    assert_json(stats("'of':'steps','step':'a','group_by':['step','subject'],'metrics':'count'"),
                "/rows",
                "[{'step':'a','kind':'command','subject':'do.a','count':2},"
                "{'step':'a','kind':'compensation','subject':'undo.a','count':2},"
                "{'step':'a','kind':'for_each','subject':null,'count':1}]");
    world_close(world);
}

TEST(a_rebuild_gives_the_same_answers)
{
    begin();
    const char *before = stats("'group_by':'status'");
    world_ok(world, SC_SUBJECT_STATS_REBUILD, "{}");
    WAIT_UNTIL(g_str_equal(
        world_ask(world, SC_SUBJECT_STATS_QUERY, json("{'group_by':'status'}"), NULL), before));
    assert_contains(world_server_log(world), "the rollups are rebuilt");
    world_close(world);
}

TEST(labels_are_offered_with_their_values_and_none_may_be_given_twice)
{
    world = world_open("engine");
    define(world, STEP("a"), "");
    world_ok(world, SC_SUBJECT_START,
             json("{'type':'t','instance_id':'r','labels':{'desk':'<fx>'}}"));
    assert_json(world_ok(world, SC_SUBJECT_STATS_LABELS, "{}"), "/labels",
                "[{'name':'desk','values':['<fx>'],'has_others':false}]");
    world_refused(world, SC_SUBJECT_START,
                  json("{'type':'t','instance_id':'s','labels':{'a':'1','a':'2'}}"), "invalid");
    world_close(world);
}

static const char *const refused[][3] = {
    {"'group_by':'subject'", "invalid", "group_by: takes type, status"},
    {"'group_by':'label'", "invalid", "label.desk"},
    {"'group_by':'label.a','labels':{'b':'1'}", "invalid", "only one"},
    {"'status':'done'", "invalid", "status: takes queued"},
    {"'type':[1]", "invalid", "type: "},
    {"'metrics':'mean'", "invalid", "metrics: "},
    {"'every':'1h'", "invalid", "needs since"},
    {"'every':'90s','since':'2026-01-01T00:00:00Z'", "invalid", "whole number of minutes"},
    {"'every':'1m','since':'2020-01-01T00:00:00Z'", "too_large", "2000 buckets"},
    {"'since':'2026-01-02T00:00:00Z','until':'2026-01-01T00:00:00Z'", "invalid", "before since"},
    {"'time_zone':'Mars/Olympus'", "invalid", "time_zone: "},
};

TEST(a_bad_question_is_refused_by_its_member)
{
    world = world_open("engine");
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        assert_contains(world_refused(world, SC_SUBJECT_STATS_QUERY, json("{%s}", refused[i][0]),
                                      refused[i][1]),
                        refused[i][2]);
    const char *hundred = "'a'";
    for (int i = 1; i < SC_FILTER_VALUES_MAX; i++)
        hundred = textf("%s,'a'", hundred);
    stats(textf("'failure_reason':[%s]", hundred));
    world_refused(world, SC_SUBJECT_STATS_QUERY, json("{'failure_reason':[%s,'a']}", hundred),
                  "too_large");
    stats("'since':'1700-01-01T00:00:00Z','until':'2261-12-31T00:00:00Z'");
    stats("'since':'2261-01-01T00:00:00Z','until':'2261-12-31T00:00:00Z','every':'3650d'");
    world_close(world);
}

TEST(a_worker_that_names_itself_shows_on_its_step_in_the_history_and_in_the_list)
{
    world = world_open("engine");
    worker = responder_open(world, "*.*");
    define(world, STEP_WITH("a", ",'retry':{'attempts':3,'backoff':'0s'}"), "");
    start(world, "r", "{}");
    call_answer(next_call(worker), "failed", "no");
    call_reply(next_call(worker), "", ARGS(SC_HEADER_OUTCOME, "failed", SC_HEADER_WORKER, "east"));
    call_reply(next_call(worker), "", ARGS(SC_HEADER_WORKER, "west"));
    const char *run = expect_end(world, "r", "completed", NULL);
    assert_json(run, "/steps/0/worker", "'west'");
    assert_json(run, "/history/0/worker", "null");
    assert_json(run, "/history/1/worker", "'east'");

    const char *page = world_ok(world, SC_SUBJECT_WORKERS_LIST, json("{'limit':2}"));
    assert_json(page, "/workers/0/worker", "null");
    assert_json(page, "/workers/1/failed", "1");
    page =
        world_ok(world, SC_SUBJECT_WORKERS_LIST, json("{'cursor':%s}", json_at(page, "/cursor")));
    assert_json(page, "/workers/0/worker", "'west'");
    assert_json(page, "/workers/0/duration_histogram/0/2", "1");
    world_close(world);
}

TEST(the_manual_lists_every_metric_kind_and_tier)
{
    assert_table_lists_words("doc/statistics.org", "metrics", &sc_metrics);
    assert_table_lists_words("doc/statistics.org", "kinds", &sc_kinds);
    assert_table_lists_words("doc/statistics.org", "tiers", &sc_tiers);
    begin();
    world_ok(world, SC_SUBJECT_STATS_QUERY, doc_block("doc/statistics.org", "question"));
    world_close(world);
}
