/* Runs of t, whose step `k` starts children of the type c. */
#include "tests/engine/scenario.h"

#define CHILD_WITH(more) "{'name':'k','workflow':'c','input':'$/request'" more "}"
#define CHILDREN_WITH(more) "{'name':'k','workflow':'c','for_each':'$/request'" more "}"
#define ECHO(name) UNDONE_WITH(name, ",'input':'$/request'")
#define NOTHING "{'name':'x','fail':'never','when':{'pointer':'$/request','equals':-1}}"

static struct world *world;
static struct responder *worker;

static const char *definition_of(const char *type, const char *steps, const char *more)
{
    return json("{'type':'%s','steps':[%s]%s}", type, steps, more);
}

static void begin(const char *child_steps, const char *child_more, const char *steps,
                  const char *more)
{
    world = world_open("engine");
    worker = responder_open(world, "*.*");
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT, definition_of("c", child_steps, child_more));
    define(world, steps, more);
    start(world, "r", "[10,20]");
}

/* The child of the first such event in the history of r, as JSON. */
static const char *child_at_event(const char *event)
{
    const char *page = world_ok(world, SC_SUBJECT_INSTANCES_HISTORY, about_run("r"));
    int i = 0;
    while (!g_str_equal(text_at(page, textf("/history/%d/event", i)), event))
        i++;
    return json_at(page, textf("/history/%d/child", i));
}

TEST(a_childs_result_and_warning_are_its_steps_and_a_kill_makes_no_second_child)
{
    begin(ECHO("x"), "", CHILD_WITH(""), "");
    const struct call *x = next_call(worker);
    ck_assert_str_eq(x->body, "[10,20]");
    restart_engine(world);
    ck_assert_str_eq(next_call(worker)->step_id, x->step_id);
    call_reply(x, "0.10",
               ARGS(SC_HEADER_OUTCOME, "completed_with_warnings", SC_HEADER_MESSAGE, "hm"));
    const char *run = expect_end(world, "r", "completed_with_warnings", NULL);
    ck_assert_str_eq(json_at(run, "/result"), "0.10");
    assert_json(run, "/steps/0/warning", "'c, step x: hm'");
    assert_json(run, "/steps/0/child", "'r/k'");
    assert_json(world_run(world, "r/k"), "/parent", "'r'");
    ck_assert_int_eq(count_at(world_ok(world, SC_SUBJECT_INSTANCES_LIST, "{}"), "/instances"), 2);
    world_close(world);
}

TEST(a_childs_reason_is_its_parents)
{
    begin(STEP("x"), "", CHILD_WITH(""), STOP);
    call_complete(next_call(worker), "not json");
    expect_end(world, "r", "failed", "invalid_answer");
    world_close(world);
}

TEST(children_under_for_each_give_their_results_in_order)
{
    begin(ECHO("x"), "", CHILDREN_WITH(""), "");
    const struct call *first = next_call(worker), *second = next_call(worker);
    call_complete(second, second->body);
    expect_end(world, "r/k/1", "completed", NULL);
    restart_engine(world);
    call_complete(first, first->body);
    assert_json(expect_end(world, "r", "completed", NULL), "/result", "[10,20]");
    ck_assert_str_eq(child_at_event("began"), "null"); /* of the step as a whole */
    ck_assert_str_eq(child_at_event("completed"), json("'r/k/1'"));
    world_close(world);
}

TEST(a_cancel_undoes_the_open_child_before_the_parents_own_steps_across_a_kill)
{
    begin(UNDONE("x"), "", UNDONE("a") "," CHILD_WITH(""), "");
    call_complete(expect_call(worker, "do.a"), "");
    expect_call(worker, "do.x");
    world_ok(world, SC_SUBJECT_INSTANCES_CANCEL, about_run("r"));
    expect_call(worker, "undo.x");
    restart_engine(world);
    const struct call *undo = expect_call(worker, "undo.x");
    settle(world);
    ck_assert_int_eq(calls_waiting(worker), 0);
    call_complete(undo, "");
    call_complete(expect_call(worker, "undo.a"), "");
    expect_end(world, "r", "cancelled", "cancelled");
    expect_end(world, "r/k", "cancelled", "cancelled");
    world_close(world);
}

TEST(a_failed_item_has_its_open_and_queued_siblings_cancelled)
{
    begin(ECHO("x"), ",'concurrency':{'limit':1}", CHILDREN_WITH(""), "");
    call_answer(next_call(worker), "failed", "no");
    expect_end(world, "r", "failed", "step_failed");
    expect_end(world, "r/k/1", "cancelled", "cancelled");
    ck_assert_int_eq(calls_waiting(worker), 0);
    world_close(world);
}

TEST(a_completed_child_is_undone_by_its_steps_compensation_alone)
{
    begin(UNDONE("x"), "", CHILD_WITH(",'compensation':{'subject':'undo.k'}") "," STEP("b"), "");
    call_complete(next_call(worker), "5");
    call_answer(expect_call(worker, "do.b"), "failed", "no");
    const struct call *undo = expect_call(worker, "undo.k");
    assert_json(undo->body, "/result", "5");
    call_complete(undo, "");
    expect_end(world, "r", "compensated", "step_failed");
    expect_end(world, "r/k", "completed", NULL);
    world_close(world);
}

TEST(a_retry_resumes_the_failed_child_at_its_failed_step)
{
    begin(STEP("x") "," STEP("y"), STOP, CHILD_WITH(""), STOP);
    call_complete(next_call(worker), "");
    const struct call *y = next_call(worker);
    call_answer(y, "failed", "no");
    expect_end(world, "r", "failed", "step_failed");
    restart_engine(world);
    world_ok(world, SC_SUBJECT_INSTANCES_RETRY, about_run("r"));
    ck_assert_str_eq(next_call(worker)->step_id, y->step_id);
    call_complete(y, "1");
    assert_json(expect_end(world, "r", "completed", NULL), "/steps/0/child", "'r/k'");
    world_close(world);
}

TEST(a_retry_takes_the_result_of_a_child_that_was_repaired_meanwhile)
{
    begin(STEP("x"), STOP, CHILD_WITH(""), STOP);
    call_answer(next_call(worker), "failed", "no");
    expect_end(world, "r", "failed", "step_failed");
    world_ok(world, SC_SUBJECT_INSTANCES_RESOLVE,
             json("{'instance_id':'r/k','step':'x','result':3,'note':'n'}"));
    world_ok(world, SC_SUBJECT_INSTANCES_RETRY, about_run("r"));
    assert_json(expect_end(world, "r", "completed", NULL), "/result", "3");
    world_close(world);
}

TEST(a_retry_replaces_a_child_that_had_undone_its_work)
{
    begin(STEP("x"), TERMINAL, CHILD_WITH(""), STOP);
    call_answer(next_call(worker), "failed", "no");
    call_complete(expect_call(worker, "undo.all"), "");
    expect_end(world, "r", "failed", "step_failed");
    world_ok(world, SC_SUBJECT_INSTANCES_RETRY, about_run("r"));
    call_complete(expect_call(worker, "do.x"), "");
    assert_json(expect_end(world, "r", "completed", NULL), "/steps/0/child", "'r/k#2'");
    ck_assert_str_eq(child_at_event("failed"), json("'r/k'"));
    ck_assert_str_eq(child_at_event("completed"), json("'r/k#2'"));
    world_close(world);
}

TEST(a_child_that_cannot_undo_marks_its_parent_whose_retry_repairs_both)
{
    begin(STEP("x"), ",'terminal_compensation':{'subject':'undo.all','retry':{'attempts':1}}",
          CHILD_WITH(""), TERMINAL);
    call_answer(next_call(worker), "failed", "no");
    const struct call *childs = expect_call(worker, "undo.all");
    call_answer(childs, "failed", "stuck");
    call_complete(expect_call(worker, "undo.all"), "");
    expect_end(world, "r", "compensation_failed", "step_failed");
    world_ok(world, SC_SUBJECT_INSTANCES_RETRY, about_run("r"));
    ck_assert_str_eq(next_call(worker)->step_id, childs->step_id);
    call_complete(childs, "");
    expect_end(world, "r", "compensated", "step_failed");
    world_close(world);
}

TEST(a_parent_is_not_retried_past_a_child_that_has_yet_to_undo)
{
    begin(STEP("x"), ",'terminal_compensation':{'subject':'undo.all','retry':{'attempts':1}}",
          CHILD_WITH(""), STOP);
    call_answer(next_call(worker), "failed", "no");
    call_answer(expect_call(worker, "undo.all"), "failed", "stuck");
    expect_end(world, "r", "failed", "step_failed");
    world_refused(world, SC_SUBJECT_INSTANCES_RETRY, about_run("r"), "conflict");
    assert_contains(text_at(world_ok(world, SC_SUBJECT_INSTANCES_WHY, about_run("r")), "/why"),
                    "its child \"r/k\" has to finish undoing");
    world_ok(world, SC_SUBJECT_INSTANCES_RESOLVE,
             json("{'instance_id':'r/k','step':'terminal_compensation','note':'n'}"));
    world_ok(world, SC_SUBJECT_INSTANCES_RETRY, about_run("r"));
    expect_call(worker, "do.x");
    world_close(world);
}

TEST(resolving_a_step_cancels_its_open_and_failed_children)
{
    begin(ECHO("x"), STOP, CHILDREN_WITH(",'tolerate':1"), "");
    call_answer(next_call(worker), "failed", "no");
    next_call(worker);
    expect_end(world, "r/k/0", "failed", "step_failed");
    world_ok(world, SC_SUBJECT_INSTANCES_RESOLVE,
             json("{'instance_id':'r','step':'k','note':'n'}"));
    call_complete(expect_call(worker, "undo.x"), "");
    expect_end(world, "r", "completed", NULL);
    expect_end(world, "r/k/0", "cancelled", "step_failed");
    expect_end(world, "r/k/1", "cancelled", "cancelled");
    world_close(world);
}

TEST(a_child_never_takes_over_a_run_that_has_its_name)
{
    begin(STEP("x"), "", "{'name':'w','wait':'go'}," CHILD_WITH(""), "");
    start(world, "r/k", "0");
    world_ok(world, SC_SUBJECT_INSTANCES_SIGNAL, json("{'instance_id':'r','name':'go'}"));
    call_complete(expect_call(worker, "do.x"), "");
    const char *run = expect_end(world, "r", "completed", NULL);
    ck_assert_str_eq(text_at(run, "/steps/1/child"), text_at(run, "/steps/1/step_id"));
    world_close(world);
}

TEST(a_child_gets_an_id_of_its_own_when_its_steps_id_is_taken_too)
{
    begin(STEP("x"), "", "{'name':'w','wait':'go'}," CHILD_WITH(""), "");
    const char *first = text_at(world_run(world, "r"), "/steps/0/step_id");
    const char *second = textf("%.*s2", (int)strlen(first) - 1, first);
    start(world, "r/k", "0");
    start(world, second, "0");
    world_ok(world, SC_SUBJECT_INSTANCES_SIGNAL, json("{'instance_id':'r','name':'go'}"));
    call_complete(expect_call(worker, "do.x"), "");
    const char *run = expect_end(world, "r", "completed", NULL);
    ck_assert_str_eq(text_at(run, "/steps/1/step_id"), second);
    ck_assert_str_eq(text_at(run, "/steps/1/child"), textf("%s-2", second));
    assert_json(world_run(world, second), "/type", "'t'");
    world_close(world);
}

/* Its last child alone would be the ten billionth. */
TEST(children_that_end_at_once_leave_the_engine_free_to_cancel_them)
{
    g_autoptr(GString) items = g_string_new("[0");
    for (int i = 1; i < 100000; i++)
        g_string_append(items, ",0");
    g_string_append_c(items, ']');
    world = world_open("engine");
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT, definition_of("leaf", NOTHING, ""));
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             definition_of("c", "{'name':'k','workflow':'leaf','for_each':'$/request'}", ""));
    define(world, CHILDREN_WITH(",'input':'$/request','parallel':1"), "");
    start(world, "r", items->str);
    world_ok(world, SC_SUBJECT_INSTANCES_CANCEL, about_run("r"));
    expect_end(world, "r", "cancelled", "cancelled");
    world_close(world);
}

TEST(children_that_were_put_off_start_once_each_after_a_kill)
{
    enum { COUNT = 1100 };
    g_autoptr(GString) items = g_string_new("[0");
    for (int i = 1; i < COUNT; i++)
        g_string_append_printf(items, ",%d", i);
    g_string_append_c(items, ']');
    begin(NOTHING, "", CHILDREN_WITH(",'parallel':2000"), "");
    /* A pause stops the clock that they wait on. */
    world_ok(world, SC_SUBJECT_DISPATCH_PAUSE, json("{'type':'t'}"));
    start(world, "many", items->str);
    assert_json(world_run(world, "many"), "/status", "'in_progress'");
    restart_engine(world);
    world_ok(world, SC_SUBJECT_DISPATCH_RESUME, json("{'type':'t'}"));
    ck_assert_int_eq(count_at(expect_end(world, "many", "completed", NULL), "/result"), COUNT);
    assert_json(world_ok(world, SC_SUBJECT_STATS_QUERY, json("{'type':'c'}")), "/total/count",
                textf("%d", COUNT + 2));
    world_close(world);
}

TEST(a_child_that_cannot_start_fails_its_step_with_the_cause)
{
    begin(STEP("x"), ",'owner':'me'", CHILD_WITH(""), "");
    assert_contains(text_at(expect_end(world, "r", "failed", "step_failed"), "/error"),
                    "cannot start c: its owner is \"me\"");
    define(world, "{'name':'k','workflow':'nobody'}", "");
    start(world, "s", "{}");
    assert_contains(text_at(expect_end(world, "s", "failed", "step_failed"), "/error"),
                    "cannot start nobody");
    world_close(world);
}

TEST(a_cycle_of_types_is_refused_whichever_definition_closes_it)
{
    begin(STEP("x"), "", CHILD_WITH(""), "");
    const char *calls_t = "{'name':'up','workflow':'t'}";
    world_refused(world, SC_SUBJECT_DEFINITIONS_PUT, definition_of("t", calls_t, ""), "invalid");
    assert_contains(world_refused(world, SC_SUBJECT_DEFINITIONS_PUT,
                                  definition_of("c", calls_t, ""), "invalid"),
                    "steps[0].workflow");
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT, definition_of("top", calls_t, ""));
    world_close(world);
}
