#include "tests/engine/scenario.h"

static struct world *world;
static struct responder *worker;

static void begin(const char *steps, const char *more, const char *request)
{
    world = world_open("engine");
    worker = responder_open(world, "*.a");
    define(world, steps, more);
    start(world, "r", request);
}

static const struct call *expect_item(const char *body)
{
    const struct call *call = expect_call(worker, "do.a");
    assert_json(call->body, "", body);
    return call;
}

static void expect_no_more(void)
{
    settle(world);
    ck_assert_int_eq(calls_waiting(worker), 0);
}

TEST(items_run_as_many_at_once_as_stated_and_keep_their_order)
{
    begin(STEP_WITH("a", ",'for_each':'$/request/list','parallel':2,"
                         "'input':['$/index','$/item/v','$/request/k']"),
          "", "{'k':'K','list':[{'v':'x'},{'v':'y'},{'v':'z'}]}");
    const struct call *x = expect_item("[0,'x','K']"), *y = expect_item("[1,'y','K']");
    ck_assert_str_ne(x->step_id, y->step_id);
    expect_no_more();
    call_complete(y, "0.20");
    call_complete(expect_item("[2,'z','K']"), "3");
    await_run(world, "r", "/steps/0/items", "{'total':3,'completed':2,'failed':0,'open':1}");
    call_complete(x, "1");
    ck_assert_str_eq(json_at(expect_end(world, "r", "completed", NULL), "/result"), "[1,0.20,3]");
    world_close(world);
}

TEST(no_items_give_an_empty_result)
{
    begin(STEP_WITH("a", ",'for_each':'$/request'"), "", "[]");
    assert_json(expect_end(world, "r", "completed", NULL), "/result", "[]");
    world_close(world);
}

TEST(a_tolerated_failure_is_null_and_a_warning)
{
    begin(STEP_WITH("a", ",'for_each':'$/request','tolerate':1,'input':'$/item/v'"), "",
          "[{'v':1},{},{'v':3}]");
    call_complete(expect_item("1"), "10");
    call_complete(expect_item("3"), "30");
    const char *run = expect_end(world, "r", "completed_with_warnings", NULL);
    assert_json(run, "/result", "[10,null,30]");
    assert_contains(text_at(run, "/steps/0/warning"), "item 1: input: $/item/v found nothing");
    world_close(world);
}

TEST(items_are_undone_one_at_a_time_last_first)
{
    begin(UNDONE_WITH("a", ",'for_each':'$/request','parallel':4"), "", "[0,1,2,3,4,5,6]");
    const struct call *calls[6];
    for (int i = 0; i < 4; i++)
        calls[i] = next_call(worker);
    call_complete(calls[0], "\"zero\"");
    call_answer(calls[1], "completed_with_warnings", "w");
    calls[4] = next_call(worker);
    calls[5] = next_call(worker);
    call_answer(calls[3], "failed", "it broke");

    const int undone[] = {5, 4, 2, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(undone); i++) {
        const struct call *undo = expect_call(worker, "undo.a");
        assert_json(undo->body, "/input", textf("%d", undone[i]));
        assert_json(undo->body, "/result", undone[i] == 0 ? "'zero'" : "null");
        ck_assert_str_eq(text_at(undo->body, "/step_id"), calls[undone[i]]->step_id);
        expect_no_more();
        call_complete(undo, "");
    }
    const char *run = expect_end(world, "r", "compensated", "step_failed");
    assert_json(run, "/error", "'item 3: it broke'");
    assert_json(run, "/left_in_place", "['a']");
    world_close(world);
}

TEST(a_retry_sends_only_the_unfinished_items)
{
    begin(STEP_WITH("a", ",'for_each':'$/request','parallel':2"), STOP, "[0,1,2,3]");
    call_complete(expect_item("0"), "0");
    const struct call *one = expect_item("1"), *two = expect_item("2");
    call_answer(one, "failed", NULL);
    expect_end(world, "r", "failed", "step_failed");

    world_ok(world, SC_SUBJECT_INSTANCES_RETRY, about_run("r"));
    const struct call *one_again = expect_item("1"), *two_again = expect_item("2");
    ck_assert(one_again->attempt == 2 && two_again->attempt == 1);
    ck_assert_str_eq(two_again->step_id, two->step_id);
    expect_no_more();
    call_complete(one_again, "1");
    call_complete(two_again, "2");
    call_complete(expect_item("3"), "3");
    assert_json(expect_end(world, "r", "completed", NULL), "/result", "[0,1,2,3]");
    world_close(world);
}

TEST(a_kill_repeats_only_the_open_items)
{
    begin(STEP_WITH("a", ",'for_each':'$/request','parallel':2"), "", "[0,1,2,3]");
    const struct call *zero = expect_item("0");
    call_complete(expect_item("1"), "1");
    expect_item("2");
    restart_engine(world);

    ck_assert_str_eq(expect_item("0")->step_id, zero->step_id);
    call_complete(expect_item("2"), "2");
    call_complete(expect_item("3"), "3");
    call_complete(zero, "0");
    assert_json(expect_end(world, "r", "completed", NULL), "/result", "[0,1,2,3]");
    world_close(world);
}

TEST(results_that_together_pass_the_limit_fail_the_step)
{
    begin(STEP_WITH("a", ",'for_each':'$/request','parallel':1"), "", "[0,1,2]");
    call_complete(next_call(worker), big_string(200000));
    call_complete(next_call(worker), big_string(200000));
    expect_end(world, "r", "failed", "payload_too_large");
    expect_no_more();
    world_close(world);
}
