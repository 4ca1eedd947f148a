
#include "tests/engine/scenario.h"
#include "tests/support/database.h"

static struct world *world;

static bool is_kept(const char *id)
{
    return json_is(world_ask(world, SC_SUBJECT_INSTANCES_GET, about_run(id), NULL), "/success",
                   "true");
}

static int64_t rows_of_runs(void)
{
    return sql_number(textf("%s/engine.db", world->data),
                      "SELECT count(*) FROM (SELECT id FROM runs UNION ALL SELECT run FROM starts"
                      " UNION ALL SELECT run FROM labels UNION ALL SELECT id FROM tasks"
                      " UNION ALL SELECT run FROM signals UNION ALL SELECT run FROM history)");
}

static void open_world(const char *const *broker_options)
{
    world = world_open_broker(broker_options);
    world_start_server(world, ARGS("--role", "engine", "--retention", "1s"));
}

static void give_signal(const char *id, const char *value)
{
    world_ok(world, SC_SUBJECT_INSTANCES_SIGNAL,
             json("{'instance_id':'%s','name':'go','value':%s}", id, value));
}

#define FAILS_ON_1                                                                                 \
    "{'name':'w','wait':'go'},{'name':'f','fail':'no','when':{'pointer':'$/results/"               \
    "w','equals':1}}"

/* With JetStream, and without. */
TEST_ROUNDS(a_finished_run_leaves_no_row_and_its_id_starts_a_new_one, 2)
{
    open_world(_i == 0 ? NULL : ARGS("--no_advertise"));
    define(world, FAILS_ON_1, "");
    const char *body = json("{'type':'t','instance_id':'r','labels':{'desk':'fx'}}");
    world_ok(world, SC_SUBJECT_START, body);
    const char *step_id = text_at(world_run(world, "r"), "/steps/0/step_id");
    give_signal("r", "0");
    WAIT_UNTIL(!is_kept("r"));
    ck_assert_int_eq(rows_of_runs(), 0);
    assert_json(world_ok(world, SC_SUBJECT_START, body), "/duplicate", "false");
    ck_assert_str_ne(text_at(world_run(world, "r"), "/steps/0/step_id"), step_id);
    world_close(world);
}

TEST(open_and_failed_runs_stay_and_so_do_their_finished_children)
{
    open_world(NULL);
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             json("{'type':'c','steps':[{'name':'s','sleep':'0s'}]}"));
    define(world, "{'name':'k','workflow':'c'}," FAILS_ON_1,
           ",'on_failure':'stop','terminal_compensation':{'subject':'nobody','deadline':'1ms'}");
    for (const char *const *id = ARGS("open", "failed", "gave-up", "done"); *id; id++)
        start(world, *id, "{}");
    give_signal("failed", "1");
    expect_end(world, "gave-up/k", "completed", NULL);
    world_ok(world, SC_SUBJECT_INSTANCES_CANCEL, about_run("gave-up"));
    expect_end(world, "gave-up", "compensation_failed", "cancelled");
    give_signal("done", "0");
    WAIT_UNTIL(!is_kept("done") && !is_kept("done/k"));
    for (const char *const *id = ARGS("open", "failed", "gave-up"); *id; id++)
        ck_assert_msg(is_kept(*id) && is_kept(textf("%s/k", *id)), "%s has gone", *id);
    world_close(world);
}
