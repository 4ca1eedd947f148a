/* Stored definitions: their versions, their refusals and their list. */
#include "tests/reporting/reports.h"

static const char *definition(struct world *world, const char *body)
{
    return world_ok(world, SC_REPORT_SUBJECT_DEFINITIONS_GET, json("%s", body));
}

TEST(only_a_change_makes_a_version_and_old_ones_stay)
{
    g_autoptr(world_t) world = world_open("reporting");
    ck_assert_int_eq(define_total(world, "sum", NULL), 1);
    ck_assert_int_eq(define(world, " { " TOTAL ",\n" TRADES ", 'name': 'sum'}\n"), 1);
    ck_assert_int_eq(define_total(world, "sum", "'concurrency_policy':'skip'"), 2);
    ck_assert_int_eq(define_total(world, "sum", NULL), 3);

    restart_after_kill(world, ARGS("--role", "reporting"));
    assert_json(definition(world, "{'name':'sum'}"), "/version", "3");
    assert_json(definition(world, "{'name':'sum','version':2}"), "/definition",
                "{'name':'sum'," TRADES "," TOTAL ",'concurrency_policy':'skip'}");
    world_refused(world, SC_REPORT_SUBJECT_DEFINITIONS_GET, json("{'name':'sum','version':4}"),
                  "not_found");
}

TEST(the_order_of_queries_and_of_columns_is_content)
{
    g_autoptr(world_t) world = world_open("reporting");
    static const char format[] =
        "{'name':'r','app':'sql','queries':{%s},'trades':{'file':'t.csv','columns':{%s}}}";
    const char *ab = "'a':'select 1','b':'select 2'", *ba = "'b':'select 2','a':'select 1'";
    ck_assert_int_eq(define(world, textf(format, ab, "'x':'text','y':'text'")), 1);
    ck_assert_int_eq(define(world, textf(format, ba, "'x':'text','y':'text'")), 2);
    ck_assert_int_eq(define(world, textf(format, ba, "'y':'text','x':'text'")), 3);
}

TEST(a_bad_definition_is_refused_by_its_member)
{
#define VALID "'name':'r'," TRADES "," TOTAL
    static const char *const cases[][2] = {
        {TRADES "," TOTAL, "name: is required"},
        {"'name':'a.b'," TRADES "," TOTAL, "name: must be"},
        {"'name':'r'," TOTAL, "trades: is required"},
        {"'name':'r'," TRADES ",'app':'sql'", "queries"},
        {"'name':'r'," TRADES ",'app':'sql','queries':{'../up':'select 1'}", "queries"},
        {"'name':'r'," TRADES ",'app':'sql','queries':{'a':'select 1','A':'select 2'}", "queries"},
        {"'name':'r'," TRADES ",'app':'/bin/sh','queries':{'a':'select 1'}", "app"},
        {VALID ",'shedule':{}", "unknown member \"shedule\""},
        {VALID ",'market_data':{'file':'../fx.csv','columns':{'a':'text'}}", "market_data.file"},
        {VALID ",'run':{'pre_processing':'skip'}", "run.pre_processing: must be execute or subst"},
        {VALID ",'run':{'post_processing':'skip'}", "run.post_processing: must be execute or ign"},
        {VALID ",'run':{'pre_processing':'substitute'}", "run.prepared_input: is required"},
        {VALID ",'run':{'prepared_input':'a.tar.gz'}", "run.prepared_input: is read only with"},
        {VALID ",'run':{'pre_processing':'substitute','prepared_input':'/a'}",
         "run.prepared_input"},
        {VALID ",'schedule':{}", "schedule.cron: is required"},
        {VALID ",'schedule':{'cron':'0 0 30 2 *'}", "schedule.cron"},
        {VALID ",'schedule':{'cron':'@daily','time_zone':'Mars/Base'}", "schedule.time_zone"},
        {VALID ",'concurrency_policy':'wait'", "concurrency_policy: must be queue, skip, fail or"},
    };
    g_autoptr(world_t) world = world_open("reporting");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(definition_fault(world, cases[i][0]), cases[i][1]);
    world_refused(world, SC_REPORT_SUBJECT_DEFINITIONS_PUT,
                  json("{" VALID "%*s}", SC_REPORT_DEFINITION_BYTES_MAX, ""), "too_large");
    assert_json(world_ok(world, SC_REPORT_SUBJECT_DEFINITIONS_LIST, ""), "/definitions", "[]");
}

TEST(definitions_are_listed_by_name_in_pages)
{
    g_autoptr(world_t) world = world_open("reporting");
    define_total(world, "c", NULL);
    define_total(world, "a", "'schedule':{'cron':'@daily'},'concurrency_policy':'allow'");
    define_total(world, "b", NULL);

    const char *first = world_ok(world, SC_REPORT_SUBJECT_DEFINITIONS_LIST, json("{'limit':2}"));
    ck_assert_int_eq(count_at(first, "/definitions"), 2);
    assert_json(first, "/definitions/0/schedule", "{'cron':'@daily'}");
    assert_json(first, "/definitions/0/concurrency_policy", "'allow'");
    assert_json(first, "/definitions/1/concurrency_policy", "'queue'");
    const char *last = world_ok(world, SC_REPORT_SUBJECT_DEFINITIONS_LIST,
                                json("{'cursor':%s}", json_at(first, "/cursor")));
    assert_json(last, "/definitions/0/name", "'c'");
    assert_json(last, "/cursor", "null");
}

TEST(an_open_instance_keeps_its_version_through_an_edit_and_a_removal)
{
    g_autoptr(world_t) world = reports_open(NULL);
    struct responder *step = intercept(world, "gather_trades");
    define_total(world, "sum", NULL);
    const char *id = trigger(world, "sum"), *sum = json("{'name':'sum'}");
    define(world, "{'name':'sum'," TRADES ",'app':'sql','queries':{'total':'select 0'}}");
    assert_json(world_ok(world, SC_REPORT_SUBJECT_DEFINITIONS_REMOVE, sum), "/removed", "true");
    assert_json(world_ok(world, SC_REPORT_SUBJECT_DEFINITIONS_REMOVE, sum), "/removed", "false");

    assert_json(release(step, "gather_trades", id), "/version", "1");
    assert_json(rows_of(world, id, "total"), "", TOTAL_ROWS);
    world_refused(world, SC_REPORT_SUBJECT_DEFINITIONS_GET, sum, "not_found");
    world_refused(world, SC_REPORT_SUBJECT_TRIGGER, json("{'definition':'sum'}"), "not_found");
    world_refused(world, SC_REPORT_SUBJECT_DEFINITIONS_REMOVE, json("{'name':'sun'}"), "not_found");
    ck_assert_int_eq(define_total(world, "sum", NULL), 3);
}
