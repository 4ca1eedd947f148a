/* Result tables: exact cells, pages, a kill during the collection, and the numbers of the examples.
 */
#include "tests/reporting/reports.h"

#define COLLECT "collect_compute_results"

static const char *trigger_query(struct world *world, const char *query)
{
    define(world, textf("{'name':'r'," TRADES ",'app':'sql','queries':{'first':'select 1 one',"
                        "'none':'select book from trades where 0','q':'%s'}}",
                        query));
    return trigger(world, "r");
}

static const char *counting_to(int rows, const char *columns)
{
    return textf("with recursive n (i) as (values (1) union all select i + 1 from n where i < %d)"
                 " select %s from n",
                 rows, columns);
}

static const char *page_request(const char *id, const char *table, const char *more)
{
    return json("{'report_instance_id':'%s','table':'%s',%s}", id, table, more);
}

/* Checks that the first column counts from 1 to `rows`, and gives the number of pages. */
static int assert_counts_to(struct world *world, const char *id, int rows, int limit)
{
    int pages = 0;
    int64_t seen = 0;
    for (const char *cursor = "null"; pages == 0 || !g_str_equal(cursor, "null"); pages++) {
        const char *page =
            world_ok(world, SC_REPORT_SUBJECT_RESULTS_GET,
                     page_request(id, "q", textf("'limit':%d,'cursor':%s", limit, cursor)));
        bool in_order = true;
        for (struct sc_json_walk row = sc_json_walk(sc_span_of(json_at(page, "/rows")));
             sc_json_next(&row);)
            in_order &= g_ascii_strtoll(row.value.text + 1, NULL, 10) == ++seen;
        ck_assert(in_order);
        cursor = json_at(page, "/cursor");
    }
    ck_assert_int_eq(seen, rows);
    return pages;
}

TEST(cells_keep_their_type_and_every_digit)
{
    g_autoptr(world_t) world = reports_open(NULL);
    const char *id = trigger_query(
        world, "select 9007199254740993 a, 0.1 b, 0.1 + 0.2 c, 1.0 / 3 d, -1e300 e, 0.0 * -1 f,"
               " null g, `007` h, `` i, char(34, 92, 10, 233) j");
    assert_json(ended_report(world, id), "/tables/1",
                "{'name':'none','rows':0,'columns':['book']}");
    ck_assert_str_eq(rows_of(world, id, "q"),
                     "[[9007199254740993,0.1,0.30000000000000004,0.3333333333333333,-1e+300,0,"
                     "null,\"007\",\"\",\"\\\"\\\\\\u000aé\"]]");
    ck_assert_str_eq(rows_of(world, id, "none"), "[]");
    assert_contains(world_refused(world, SC_REPORT_SUBJECT_RESULTS_GET,
                                  page_request(id, "nonesuch", "'limit':1"), "not_found"),
                    "first, none, q");
}

TEST(pages_end_at_the_limit_or_at_max_payload)
{
    g_autoptr(world_t) world = reports_open(NULL);
    const char *id = trigger_query(world, counting_to(25, "i, printf(`%100000d`, i) wide"));
    ended_report(world, id);
    ck_assert_int_eq(assert_counts_to(world, id, 25, 5), 5);
    ck_assert_int_eq(assert_counts_to(world, id, 25, 1000), 3);

    id = trigger_query(world, "select printf(`%1100000d`, 1) wide");
    ended_report(world, id);
    assert_contains(world_refused(world, SC_REPORT_SUBJECT_RESULTS_GET,
                                  page_request(id, "q", "'limit':1"), "too_large"),
                    "max_payload");
}

TEST(a_large_result_is_collected_once_despite_a_kill_and_a_twin)
{
    enum { ROWS = 60000 };
    g_autoptr(world_t) world = reports_open(NULL);
    struct responder *step = intercept(world, COLLECT);
    const char *id = trigger_query(world, counting_to(ROWS, "i"));
    const struct call *command = command_for(step, id);
    deliver_to(command, COLLECT, command->step_id, "test.unheard");
    restart_after_kill(world, NULL);

    deliver_to(command, COLLECT, "twin", "test.unheard");
    pass_back(command, deliver(command, COLLECT, command->step_id));
    ck_assert_int_eq(count_at(ended_report(world, id), "/tables"), 3);
    assert_json(report(world, id), "/tables/2/rows", textf("%d", ROWS));
    assert_counts_to(world, id, ROWS, SC_REPORT_PAGE_ROWS_MAX);
}

TEST(a_checks_rows_are_a_table_whether_or_not_the_instance_goes_on_to_collect)
{
    g_autoptr(world_t) world = reports_open(NULL);
    for (const char *const *level = ARGS("fail", "warn"); *level; level++) {
        define_total(
            world, "r",
            textf(
                "'checks':{'big':{'level':'%s','sql':'select book from trades where amount > 20'}}",
                *level));
        const char *id = trigger(world, "r");
        ended_report(world, id);
        const char *rows = rows_of(world, id, "check_findings");
        ck_assert_int_eq(count_at(rows, ""), 2);
        assert_json(rows, "/1/2", "2");
        ck_assert_str_eq(text_at(rows, "/1/1"), *level);
    }
    assert_json(world_ok(world, SC_REPORT_SUBJECT_RESULTS_QUERY,
                         json("{'definition':'r','sql':'select count(*) from check_findings'}")),
                "/rows", "[[2]]");
}
