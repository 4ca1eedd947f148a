#include "tests/engine/scenario.h"

/* The ids of every page, joined. */
static const char *listed(struct world *world, const char *filter, int limit)
{
    const char *ids = "", *cursor = "null";
    do {
        const char *page = world_ok(world, SC_SUBJECT_INSTANCES_LIST,
                                    json("{'limit':%d,'cursor':%s%s}", limit, cursor, filter));
        ck_assert_int_le(count_at(page, "/instances"), limit);
        for (int i = 0; i < count_at(page, "/instances"); i++)
            ids = textf("%s%s", ids, text_at(page, textf("/instances/%d/instance_id", i)));
        cursor = json_at(page, "/cursor");
    } while (strcmp(cursor, "null") != 0);
    return ids;
}

static void start_labelled(struct world *world, const char *type, const char *id,
                           const char *labels)
{
    world_ok(world, SC_SUBJECT_START,
             json("{'type':'%s','instance_id':'%s','labels':{%s}}", type, id, labels));
}

TEST(the_list_filters_and_pages_newest_first)
{
    g_autoptr(world_t) world = world_open("engine");
    struct responder *worker = responder_open(world, "do.a");
    define(world, STEP("a"), "");
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             json("{'type':'u','steps':[" STEP_WITH("a", ",'input':'$/request/x'") "]}"));
    start_labelled(world, "t", "a", "'desk':'fx','book':'1'");
    call_complete(next_call(worker), "");
    start_labelled(world, "u", "b", "'desk':'fx'");
    start_labelled(world, "t", "c", "'desk':'fx`--','book':'1'");
    start_labelled(world, "t", "d", "'book':'1','desk':'fx'");
    world_ok(world, SC_SUBJECT_INSTANCES_CANCEL, about_run("d"));
    const char *c_started = text_at(world_run(world, "c"), "/started_at");

    const char *const filters[][2] = {
        {"", "dcba"},
        {",'type':'t'", "dca"},
        {",'type':'nope'", ""},
        {",'status':'in_progress'", "c"},
        {",'status':'completed','type':'t'", "a"},
        {",'failure_reason':'input_missing'", "b"},
        {",'failure_reason':'cancelled','type':'u'", ""},
        {",'failed_step':'a'", "db"},
        {",'failed_step':'z','failure_reason':'cancelled'", ""},
        {",'failed_step':'a','by':'ended_at'", "db"},
        {",'labels':{}", "dcba"},
        {",'labels':{'desk':'fx'}", "dba"},
        {",'labels':{'desk':'fx`--'}", "c"},
        {",'labels':{'book':'1','desk':'fx'}", "da"},
        {",'labels':{'desk':'fx'},'status':'failed'", "b"},
        {",'by':'ended_at','status':'cancelled'", "d"},
        {",'by':'ended_at','failure_reason':'input_missing'", "b"},
        {",'by':'ended_at','labels':{'book':'1'}", "da"},
        {textf(",'by':'ended_at','since':'%s'", c_started), "d"},
        {textf(",'since':'%s'", c_started), "dc"},
        {textf(",'until':'%s'", c_started), "ba"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++) {
        ck_assert_str_eq(listed(world, filters[i][0], 100), filters[i][1]);
        ck_assert_str_eq(listed(world, filters[i][0], 1), filters[i][1]);
    }
}

TEST(runs_that_started_in_one_turn_are_each_listed_once)
{
    g_autoptr(world_t) world = world_open("engine");
    define(world, STEP("a"), "");
    for (int id = 'a'; id <= 'z'; id++)
        natsConnection_PublishString(world->nats, SC_SUBJECT_START,
                                     start_body(textf("%c", id), "1"));
    settle(world);
    ck_assert_str_eq(listed(world, "", 4), "zyxwvutsrqponmlkjihgfedcba");
}

TEST(a_page_ends_early_rather_than_pass_max_payload)
{
    g_autoptr(world_t) world = world_open("engine");
    for (int i = 0; i < 12; i++)
        world_refused(world, SC_SUBJECT_START, big_string(300000), "invalid");
    const char *first = world_ok(world, SC_SUBJECT_REFUSED_LIST, "{}");
    const char *second =
        world_ok(world, SC_SUBJECT_REFUSED_LIST, json("{'cursor':%s}", json_at(first, "/cursor")));
    ck_assert_int_eq(count_at(first, "/refused") + count_at(second, "/refused"), 12);
    assert_json(second, "/cursor", "null");
    assert_json(first, "/refused/0/body_bytes", "300000");
}

TEST(a_bad_filter_is_refused_by_name)
{
    const char *const bad[][2] = {
        {"{'status':'done'}", "status"}, {"{'since':'yesterday'}", "since"},
        {"{'limit':0}", "limit"},        {"{'cursor':'x'}", "cursor"},
        {"{'typ':'t'}", "typ"},
    };
    g_autoptr(world_t) world = world_open("engine");
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_contains(
            world_refused(world, SC_SUBJECT_INSTANCES_LIST, json("%s", bad[i][0]), "invalid"),
            bad[i][1]);
}

TEST(an_open_run_shows_its_whole_chain)
{
    g_autoptr(world_t) world = world_open("engine");
    struct responder *worker = responder_open(world, "do.*");
    define(world, STEP("a") "," STEP("b") "," STEP("c"), "");
    start(world, "r", "1");
    call_complete(next_call(worker), "2");
    const struct call *b = next_call(worker);

    const char *run = world_run(world, "r");
    assert_json(run, "/ended_at", "null");
    assert_json(run, "/steps/0/result", "2");
    ck_assert(g_ascii_strtoll(json_at(run, "/steps/0/duration_ns"), NULL, 10) > 0);
    assert_json(run, "/steps/1/status", "'in_progress'");
    assert_json(run, "/steps/1/attempts", "1");
    ck_assert_str_eq(text_at(run, "/steps/1/step_id"), b->step_id);
    assert_json(run, "/steps/2/status", "'pending'");
    assert_json(run, "/steps/2/started_at", "null");

    const char *lean =
        world_ok(world, SC_SUBJECT_INSTANCES_GET, json("{'instance_id':'r','payloads':false}"));
    assert_json(lean, "/instance/steps/0/result_omitted", "true");
}

TEST(definitions_are_listed_at_their_newest_and_each_version_can_be_read)
{
    g_autoptr(world_t) world = world_open("engine");
    define(world, STEP_WITH("a", ",'input':0.10"), "");
    define(world, STEP("a") "," STEP("b"), "");
    const char *list = world_ok(world, SC_SUBJECT_DEFINITIONS_LIST, "");
    ck_assert_int_eq(count_at(list, "/definitions"), 1);
    assert_json(list, "/definitions/0/version", "2");
    assert_json(world_ok(world, SC_SUBJECT_DEFINITIONS_GET, json("{'type':'t','version':1}")),
                "/definition/steps/0/input", "0.10");
    world_refused(world, SC_SUBJECT_DEFINITIONS_GET, json("{'type':'t','version':3}"), "not_found");
}
