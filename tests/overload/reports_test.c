/* The limits that a report meets only when it is triggered, run or queried. */
#include "reporting/inquiries/spool.h"
#include "tests/reporting/artifacts/helpers.h"
#include "tests/reporting/reports.h"

#define COUNTING "with recursive n (i) as (values (1) union all select i + 1 from n) "

/* A # in `each` is its number. */
static const char *list_of(const char *each, const char *between, int count)
{
    GString *list = g_string_new("");
    for (int i = 0; i < count; i++) {
        g_string_append(list, i > 0 ? between : "");
        g_string_append(list, each);
        g_string_replace(list, "#", textf("%d", i), 1);
    }
    return keep(g_string_free(list, false));
}

static const char *filler(size_t bytes)
{
    return keep(g_strnfill(bytes, 'x'));
}

TEST(parameters_that_are_too_long_together_make_no_instance)
{
    g_autoptr(world_t) world = reports_open(NULL);
    define_total(world, "r",
                 textf("'parameters':{%s}", list_of("'p#':{'type':'text','default':''}", ",", 9)));
    const char *each = textf("'p#':'%s'", filler(1000));
    const char *nine = json("{'definition':'r','parameters':{%s}}", list_of(each, ",", 9));
    assert_contains(world_refused(world, SC_REPORT_SUBJECT_TRIGGER, nine, "too_large"),
                    "8192 bytes in all");
    ck_assert_int_eq(stored(world, "SELECT count(*) FROM instances"), 0);
    world_ok(world, SC_REPORT_SUBJECT_TRIGGER,
             json("{'definition':'r','parameters':{%s}}", list_of(each, ",", 8)));
}

static const char *run_with_header_on(struct world *world, int line)
{
    put_source(world, "trades.csv",
               textf("%s\nBook,Amount\nA,1\n", list_of("note", "\n", line - 1)));
    return run_report(world, TRADES "," TOTAL);
}

TEST(a_header_is_looked_for_on_a_thousand_lines)
{
    g_autoptr(world_t) world = reports_open(NULL);
    assert_json(table_of(world, run_with_header_on(world, 1000), "total"), "", "[[1,1]]");
    assert_contains(failure_of(run_with_header_on(world, 1001), "gather_trades"), "\"Book\"");
}

TEST(workunits_are_bounded_in_number_and_in_their_commands_together)
{
    g_autoptr(world_t) world = reports_open(NULL);
    const char *too_many = json("{'name':'r'," TRADES "," TOTAL ",'split':{'workunits':257}}");
    assert_contains(world_refused(world, SC_REPORT_SUBJECT_DEFINITIONS_PUT, too_many, "invalid"),
                    "256");
    put_source(world, "trades.csv", textf("Book,Amount\n%s\n", list_of("A,#", "\n", 40)));
    const char *instance = run_report(
        world, textf(TRADES ",'app':'pricer','split':{'workunits':40},'parameters':{%s}",
                     list_of(textf("'p#':{'type':'text','default':'%s'}", filler(1000)), ",", 7)));
    assert_contains(failure_of(instance, "prepare_ore_package"), "KiB; split into fewer");
}

static const struct {
    const char *script, *cause;
} outputs[] = {
    {"for i in $(seq $1); do echo a > Output/t$i.csv; done", "more than 1000 tables"},
    {"seq -s, -f c%g $1 > Output/t.csv", "more than 1000 columns"},
};

TEST_ROUNDS(a_programs_output_is_taken_at_a_limit_and_fails_past_it, G_N_ELEMENTS(outputs))
{
    const char *script = textf("%s/script", scratch_folder());
    g_autoptr(world_t) world =
        open_with_apps(textf("[app script]\nprogram = sh\narguments = %s\n", script));
    write_file(script, textf("set -- 1000; %s", outputs[_i].script));
    assert_json(run_report(world, TRADES ",'app':'script'"), "/state", "'completed'");
    write_file(script, textf("set -- 1001; %s", outputs[_i].script));
    assert_contains(
        failure_of(run_report(world, TRADES ",'app':'script'"), "collect_compute_results"),
        outputs[_i].cause);
}

/* The app fails, so a template that is taken gets as far as that. */
static const char *run_template(struct world *world, int files, size_t padding)
{
    shell(world->sources,
          textf("mkdir -p ore/Input; cd ore/Input; seq -f m%%g 0 %d | xargs touch -d yesterday",
                files));
    put_source(world, "ore/Input/ore.xml",
               textf("<ORE><Setup><Parameter name=\"inputPath\">Input</Parameter>"
                     "<Parameter name=\"marketDataFile\">%s</Parameter></Setup>"
                     "<Analytics/><!--%s--></ORE>",
                     list_of("m#", ";", files), filler(padding)));
    put_source(world, "book.xml",
               "<Portfolio><Trade id=\"1\"><TradeType>Swap</TradeType></Trade></Portfolio>");
    return run_report(
        world, "'app':'ore','ore':{'template':'ore','outputs':['npv.csv']},'trades':{'format':'ore_"
               "portfolio','file':'book.xml'}");
}

TEST(an_ore_template_is_bounded_in_its_files_and_in_its_ore_xml)
{
    g_autoptr(world_t) world = open_with_apps("[app ore]\nprogram = false\n");
    assert_contains(failure_of(run_template(world, 257, 0), "prepare_ore_package"),
                    "at most 256 files");
    assert_contains(failure_of(run_template(world, 1, 1 << 20), "prepare_ore_package"),
                    "limit of 1024 KiB");
    assert_contains(failure_of(run_template(world, 256, 1000000), "submit_compute"), "status 1");
}

/* ---- Queries over results ---- */

static const char *query_of(const char *sql)
{
    return json("{'definition':'r','sql':'%s'}", sql);
}

static struct world *world_with_a_result(void)
{
    struct world *world = reports_open(NULL);
    run_report(world, TRADES "," TOTAL);
    return world;
}

TEST(a_value_is_bounded_in_size)
{
    g_autoptr(world_t) world = world_with_a_result();
    const char *subject = SC_REPORT_SUBJECT_RESULTS_QUERY;
    world_ok(world, subject, query_of("select length(zeroblob(16777216))"));
    assert_contains(
        world_refused(world, subject, query_of("select length(zeroblob(16777217))"), "too_large"),
        "16 MiB");
}

TEST(an_answer_is_bounded_in_size)
{
    g_autoptr(store_t) store = open_store(scratch_folder());
    struct sc_error error;
    g_autoptr(spool_t) spool = spool_new(store, &error);
    struct sc_span row = sc_span_of(filler((1 << 20) - 1));
    for (int i = 0; i < SPOOL_MIB_MAX; i++)
        assert_went(spool_add(spool, row, &error));
    assert_refused(spool_add(spool, SC_LITERAL("1"), &error), SC_CODE_TOO_LARGE, "256 MiB");
}

TEST(two_queries_run_eight_wait_and_the_next_is_unavailable)
{
    g_autoptr(world_t) world = world_with_a_result();
    struct responder *asker = responder_open(world, "test.answers");
    for (int i = 0; i < 2 + 8 + 1; i++)
        natsConnection_PublishRequestString(world->nats, SC_REPORT_SUBJECT_RESULTS_QUERY,
                                            "test.answers",
                                            query_of(COUNTING "select count(*) from n"));
    const char *answer = next_call(asker)->body;
    assert_json(answer, "/code", "'unavailable'");
    assert_contains(answer, "8 queries and diffs are waiting");
}
