/* ORE's packages and outputs. ORE itself never runs here: ore_stand_in does. */
#include "tests/reporting/artifacts/helpers.h"
#include "tests/reporting/reports.h"
#include "tests/support/doc.h"
#include "tests/support/published.h"

/* ---- A synthetic template ---- */

#define PARAMETER(name, value) "<Parameter name=\"" name "\">" value "</Parameter>\n"
#define ANALYTIC(type, active, parameters)                                                         \
    "<Analytic type=\"" type "\">" PARAMETER("active", active) parameters "</Analytic>\n"
#define TRADE(id, book)                                                                            \
    "<Trade id=\"" id "\"><TradeType>Swap</TradeType><Envelope><AdditionalFields><book>" book      \
    "</book></AdditionalFields></Envelope><SwapData>a &amp; b</SwapData></Trade>\n"

// clang-format off
static const char config[] = "<ORE><Setup>\n"
    PARAMETER("asofDate", "2016-02-05")
    PARAMETER("inputPath", "Input")
    PARAMETER("outputPath", "../Results")
    PARAMETER("logFile", "log.txt")
    PARAMETER("csvSeparator", "|")
    PARAMETER("portfolioFile", "book.xml")
    PARAMETER("marketDataFile", "market.txt;../../common/market.txt")
    PARAMETER("fixingDataFile", "../../common/fixings.txt")
    PARAMETER("curveConfigFile", "%s")
    "</Setup><Analytics>\n"
    ANALYTIC("npv", "Y", PARAMETER("outputFileName", "npv.csv"))
    ANALYTIC("curves", "Y", PARAMETER("grid", "2,1M") PARAMETER("outputFileName", "curves.csv"))
    ANALYTIC("parametricVar", "N", PARAMETER("sensitivityInputFile", "../Output/sensitivity.csv")
                                   PARAMETER("outputFile", "var.csv"))
    ANALYTIC("simm", "N", "")
    "</Analytics></ORE>\n";
// clang-format on

#define NPV_HEADER "#TradeId,TradeType,NPV,NPV(Base),BaseCurrency\n"

static struct world *open_with_stand_in(void)
{
    return open_with_apps(textf("[app ore]\nprogram = %s\narguments = Input/ore.xml\n",
                                source_path("tests/reporting/compute/ore_stand_in")));
}

static void put_config(struct world *world, const char *curves)
{
    put_source(world, "ore/eod/Input/ore.xml", textf(config, curves));
}

static struct world *open_synthetic(void)
{
    static const char *const files[][2] = {
        {"eod/Input/book.xml", "<Portfolio>\n" TRADE("1", "rates") TRADE("2.50", "fx")
                                   TRADE("3", "rates") "</Portfolio>"},
        {"eod/Input/market.txt", "20260331 FX/RATE/EUR/USD 1.1\n"},
        {"common/market.txt", "20260331 FX/RATE/EUR/GBP 0.8\n"},
        {"common/fixings.txt", ""},
        {"common/curves.xml", "<CurveConfiguration/>"},
        {"eod/ExpectedOutput/npv.csv",
         NPV_HEADER "1,Swap,11,10.5,EUR\n2.50,Swap,22,20,EUR\n3,Swap,44,#N/A,EUR\n"},
        {"eod/ExpectedOutput/curves.csv", "#Tenor,EUR\n1M,0.99\n2M,0.98\n"},
        {"eod/ExpectedOutput/var.csv", "#Portfolio,Quantile_0.990000\nAll,-5\n"},
    };
    struct world *world = open_with_stand_in();
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        put_source(world, textf("ore/%s", files[i][0]), files[i][1]);
    put_config(world, "../../common/curves.xml");
    return world;
}

/* What the stand-in is told. */
static const char *told(struct world *world, const char *example, const char *fed,
                        const char *withheld)
{
    return textf("'parameters':{'example':{'type':'text','default':'%s/%s'},"
                 "'fed':{'type':'text','default':'%s'},'withheld':{'type':'text','default':'%s'}}",
                 world->sources, example, fed, withheld);
}

#define BOOK "'trades':{'format':'ore_portfolio','file':'ore/eod/Input/book.xml'}"
#define TEMPLATE "'ore':{'template':'ore/eod'}"

static const char *run_synthetic(struct world *world, const char *members)
{
    return run_report(world, textf("'app':'ore',%s,%s", told(world, "ore/eod", "", ""), members));
}

static const char *package_of(struct world *world, const char *instance)
{
    int i = 0;
    while (!json_is(instance, textf("/artifacts/%d/name", i), "'package'"))
        ck_assert_int_lt(++i, count_at(instance, "/artifacts"));
    return textf("%s/artifacts/%s", world->data, text_at(instance, textf("/artifacts/%d/key", i)));
}

static const char *packed(struct world *world, const char *instance, const char *file)
{
    return shell(world->folder, textf("tar -xOf %s Input/%s", package_of(world, instance), file));
}

TEST(a_template_becomes_a_package_that_needs_nothing_else)
{
    g_autoptr(world_t) world = open_synthetic();
    const char *instance = run_synthetic(world, BOOK "," TEMPLATE);
    assert_json(instance, "/warnings", "[]");
    ck_assert_str_eq(tables_in(instance), "npv curves");
    assert_json(instance, "/tables/0/columns",
                "['trade_id','trade_type','npv','npv_base','base_currency']");
    assert_json(
        table_of(world, instance, "npv"), "",
        "[['1','Swap',11,10.5,'EUR'],['2.50','Swap',22,20,'EUR'],['3','Swap',44,null,'EUR']]");
    ck_assert_str_eq(
        shell(world->folder, textf("tar -tf %s | xargs", package_of(world, instance))),
        "Input/ Input/2_market.txt Input/curves.xml Input/fixings.txt Input/market.txt "
        "Input/ore.xml Input/portfolio.xml\n");
    ck_assert_ptr_null(strstr(packed(world, instance, "ore.xml"), ".."));
    ck_assert_ptr_null(strstr(packed(world, instance, "ore.xml"), "csvSeparator"));

    ck_assert_int_eq(count_at(instance, "/inputs"), 6);
    assert_json(instance, "/inputs/3/file", "'ore/common/market.txt'");
    ck_assert_str_eq(text_at(instance, "/inputs/3/sha256"),
                     shell(world->sources, "sha256sum ore/common/market.txt | head -c 64"));

    /* And as it is, it can stand in for the steps that made it. */
    const char *key = strrchr(package_of(world, instance), '/') + 1;
    instance =
        run_synthetic(world, textf("'run':{'pre_processing':'substitute','prepared_input':'%s'},"
                                   "'queries':{'total':'select sum(npv) from npv'}",
                                   key));
    assert_json(table_of(world, instance, "total"), "", "[[77]]");
}

TEST(the_manuals_report_prices_its_scope_with_the_days_quotes)
{
    g_autoptr(world_t) world = open_synthetic();
    put_source(world, "market/20260331.txt",
               "# Close\n31/03/2026;FX/RATE/EUR/USD;1.10000000000001\n");
    const char *definition = doc_block("doc/compute.org", "ore");
    world_ok(
        world, SC_REPORT_SUBJECT_DEFINITIONS_PUT,
        textf("{%s,%s", json("%s", told(world, "ore/eod", "marketDataFile", "")), definition + 1));
    const char *instance = ended_report(world, trigger(world, "rates-npv"));
    assert_json(table_of(world, instance, "by_book"), "", "[['rates',10.5]]");
    ck_assert_int_eq(count_at(table_of(world, instance, "npv"), ""), 2);
    ck_assert_str_eq(packed(world, instance, "market_data.txt"),
                     "2026-03-31 FX/RATE/EUR/USD 1.10000000000001\n");
}

static int workunits_of(struct world *world, const char *instance)
{
    return (int)stored(world,
                       textf("SELECT json_array_length(result, '$.workunits') FROM finished_steps"
                             " JOIN instances ON instances.serial = instance"
                             " WHERE id = '%s' AND name = 'prepare_ore_package'",
                             text_at(instance, "/instance_id")));
}

TEST(a_split_joins_the_trades_rows_and_gives_the_curves_once)
{
    g_autoptr(world_t) world = open_synthetic();
    const char *instance =
        run_synthetic(world, BOOK "," TEMPLATE ",'split':{'workunits':3},"
                                  "'queries':{'total':'select sum(npv) from npv'}");
    ck_assert_int_eq(workunits_of(world, instance), 3);
    assert_json(table_of(world, instance, "total"), "", "[[77]]");
    assert_json(table_of(world, instance, "curves"), "", "[['1M',0.99],['2M',0.98]]");

    instance = run_synthetic(
        world,
        BOOK ",'split':{'workunits':2},'ore':{'template':'ore/eod','analytics':['parametricVar']}");
    assert_contains(failure_of(instance, "prepare_ore_package"),
                    "parametricVar needs the whole portfolio");
}

TEST(an_output_that_is_missing_fails_and_a_trade_that_is_missing_warns)
{
    g_autoptr(world_t) world = open_synthetic();
    const char *instance = run_report(world, textf("'app':'ore'," BOOK "," TEMPLATE ",%s",
                                                   told(world, "ore/eod", "", "curves.csv")));
    ck_assert_str_eq(
        failure_of(instance, "collect_compute_results"),
        "ORE left no Output/curves.csv, so it has failed; its log says: ALERT Error in "
        "ORE analytics: no curve");
    instance = run_synthetic(world, BOOK ",'ore':{'template':'ore/eod','outputs':['xva.csv']}");
    assert_contains(failure_of(instance, "collect_compute_results"), "no Output/xva.csv");
    instance =
        run_synthetic(world, BOOK ",'ore':{'template':'ore/eod','analytics':['npv','simm']}");
    assert_contains(json_at(instance, "/warnings"), "the analytic simm names no output file");

    put_source(world, "ore/eod/ExpectedOutput/npv.csv",
               NPV_HEADER "1,Swap,11,10,EUR\n3,Failed,0,0,EUR\n");
    instance = run_synthetic(world, BOOK "," TEMPLATE ",'split':{'workunits':2}");
    assert_json(instance, "/state", "'completed_with_warnings'");
    const char *warnings = json_at(instance, "/warnings");
    assert_contains(warnings, "1 of 3 trades is absent from npv.csv: 2.50");
    assert_contains(warnings, "1 of 3 trades is marked Failed, or without a value, in npv.csv: 3");
}

TEST(a_reference_that_leads_nowhere_or_out_of_the_sources_is_refused)
{
    g_autoptr(world_t) world = open_synthetic();
    const char *outside = write_file(textf("%s/outside.xml", world->folder), "<a/>");
    shell(world->sources, "ln -s ../../../../outside.xml ore/eod/Input/link.xml");
    const char *const cases[][2] = {
        {"gone.xml", "ore/eod/Input/ore.xml: line 10: curveConfigFile: ore/eod/Input/gone.xml: "
                     "there is no such file"},
        {"../../../../outside.xml", "leads out of the sources folder"},
        {"../../../../absent.xml", "leads out of the sources folder"},
        {outside, "leads out of the sources folder"},
        {"link.xml", "leads out of the sources folder"},
        {"a &amp b", "line 10: it is not well-formed XML"},
        {"a.xml</Parameter><Parameter name=\"curveConfigFile\">b.xml", "is set twice"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        put_config(world, cases[i][0]);
        assert_contains(failure_of(run_synthetic(world, BOOK "," TEMPLATE), "prepare_ore_package"),
                        cases[i][1]);
    }

    put_config(world, "../../common/curves.xml");
    shell(world->sources,
          "rm ore/eod/Input/link.xml; sed -i s,../Results,Output, ore/eod/Input/ore.xml;"
          "tar -C ore/eod -czf eod.tar.gz Input");
    const char *instance =
        run_synthetic(world, "'run':{'pre_processing':'substitute','prepared_input':'eod.tar.gz'}");
    assert_contains(failure_of(instance, "resolve_prepared_input"),
                    "marketDataFile names ../../common/market.txt, which is not in the package");
}

TEST(only_an_inactive_analytic_of_a_prepared_package_may_name_an_earlier_runs_output)
{
    static const char *const cases[][3] = {
        {"N", "../Output/a.csv", "submit_compute"},
        {"Y", "../Output/a.csv", "resolve_prepared_input"},
        {"N", "../../a.csv", "resolve_prepared_input"},
        {"N", "/a.csv", "resolve_prepared_input"},
    };
    g_autoptr(world_t) world = open_with_apps("[app ore]\nprogram = false\n");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        put_source(world, "Input/ore.xml",
                   textf("<ORE><Setup/><Analytics>" ANALYTIC(
                             "parametricVar", "%s",
                             PARAMETER("sensitivityInputFile", "%s")) "</Analytics></ORE>",
                         cases[i][0], cases[i][1]));
        shell(world->sources, "tar -czf p.tar.gz Input");
        failure_of(
            run_report(
                world,
                "'app':'ore','run':{'pre_processing':'substitute','prepared_input':'p.tar.gz'}"),
            cases[i][2]);
    }
}

TEST(settings_that_the_template_cannot_meet_are_refused)
{
    static const char *const cases[][2] = {
        {BOOK ",'ore':{'template':'ore'}", "ore/Input/ore.xml: there is no such file"},
        {BOOK ",'ore':{'template':'ore/eod/Input/book.xml'}", "it has no <ORE>"},
        {BOOK ",'ore':{'template':'ore/eod','analytics':['xva']}", "no <Analytic type=\"xva\">"},
        {BOOK ",'ore':{'template':'ore/eod','analytics':[]}", "no active analytic names an output"},
        {TRADES "," TEMPLATE, "trades: no such column: xml"},
        {BOOK "," TEMPLATE ",'market_data':{'file':'fx.csv','columns':{'Rate':'number'}}",
         "market_data: no such column: date (the columns needed are: date, key, value)"},
    };
    g_autoptr(world_t) world = open_synthetic();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(failure_of(run_synthetic(world, cases[i][0]), "prepare_ore_package"),
                        cases[i][1]);
}

/* ---- What ORE's source says that it reads and writes ---- */

/* Its app leaves whatever is in the sources' folder `left`. */
static struct world *open_with_leavings(const char *sections)
{
    const char *left = scratch_folder();
    struct world *world =
        open_with_apps(textf("[app ore]\nprogram = cp\narguments = -r %s/. Output\n", left));
    shell(world->sources, textf("ln -s %s left", left));
    put_source(world, "ore/eod/Input/ore.xml", textf("<ORE><Setup/>%s</ORE>", sections));
    put_source(world, "ore/eod/Input/book.xml",
               "<Portfolio>" TRADE("1", "rates") TRADE("2", "fx") "</Portfolio>");
    put_source(world, "left/flows.csv", "#TradeId,Amount\n1,5\n");
    return world;
}

#define ANALYTICS(analytics) "<Analytics>" analytics "</Analytics>"
#define FLOWS(name) ANALYTIC("cashflow", "Y", PARAMETER("outputFileName", name))
#define ORE_REPORT "'app':'ore'," BOOK "," TEMPLATE

static const char *const giving_only_flows[] = {
    /* ORE adds .csv to the name. */
    ANALYTICS(FLOWS("flows")),
    /* It reads the last analytic of a type. */
    ANALYTICS(FLOWS("other.csv") FLOWS("flows.csv")),
    /* It writes curves only beside npv. */
    ANALYTICS(FLOWS("flows.csv")
                  ANALYTIC("curves", "Y", PARAMETER("outputFileName", "curves.csv"))),
    /* It writes these files, though their parameters do not say so. */
    ANALYTICS(ANALYTIC("stress", "Y",
                       PARAMETER("scenarioOutputFile", "flows.csv")
                           PARAMETER("stressZeroScenarioDataFile", "zero.xml")
                               PARAMETER("parShiftsFile", "shifts.csv")
                                   PARAMETER("dimEvolutionFile", "dim.csv")
                                       PARAMETER("dimRegressionFiles", "a.csv,b.csv"))),
};

TEST_ROUNDS(only_the_files_that_ore_writes_are_looked_for, G_N_ELEMENTS(giving_only_flows))
{
    g_autoptr(world_t) world = open_with_leavings(giving_only_flows[_i]);
    const char *instance = run_report(world, ORE_REPORT);
    ck_assert_str_eq(tables_in(instance), "flows");
    assert_json(instance, "/warnings", "[]");
}

static const char *logged(const char *category, const char *trade)
{
    return json("{ 'category': '%s', 'group': 'Trade', 'message': 'no\tfixing', 'sub_fields': [ "
                "{ 'name': 'exceptionType', 'value': 'No flows' }, { 'name': 'tradeId', 'value': "
                "'%s' } ] }\n",
                category, trade);
}

TEST(an_error_that_only_the_structured_log_tells_of_is_a_warning)
{
    g_autoptr(world_t) world = open_with_leavings(ANALYTICS(FLOWS("flows.csv")));
    put_source(world, "left/log_structured.json", logged("Warning", "1"));
    assert_json(run_report(world, ORE_REPORT), "/warnings", "[]");
    put_source(world, "left/log_structured.json",
               textf("%s\n%s{ \"cut", logged("Warning", "1"), logged("Error", "2")));
    const char *warning =
        text_at(run_report(world, ORE_REPORT ",'split':{'workunits':2}"), "/warnings/0/message");
    assert_contains(warning, "ORE logged 1 error, so its tables may lack rows: 2: No flows: no");
}

TEST(the_logs_are_where_the_section_logging_puts_them)
{
    g_autoptr(world_t) world =
        open_with_leavings("<Logging>" PARAMETER("logFile", "run.txt") PARAMETER(
            "structuredLogFile", "errors.json") "</Logging>" ANALYTICS(FLOWS("flows.csv")));
    put_source(world, "left/errors.json", logged("Error", "2"));
    assert_contains(json_at(run_report(world, ORE_REPORT), "/warnings"), "ORE logged 1 error");
    put_source(world, "left/run.txt", "ALERT    no market\n");
    shell(world->sources, "rm left/flows.csv");
    assert_contains(failure_of(run_report(world, ORE_REPORT), "collect_compute_results"),
                    "no market");
}

TEST(a_fed_file_has_no_quotes_and_covariances_have_no_header)
{
    g_autoptr(world_t) world = open_with_leavings(ANALYTICS(
        ANALYTIC("parametricVar", "Y",
                 PARAMETER("outputFile", "flows.csv") PARAMETER("sensitivityInputFile", "s.csv")
                     PARAMETER("covarianceInputFile", "c.csv"))));
    const char *members =
        "'app':'ore'," BOOK ",'sources':{'s':{'file':'t.csv','columns':{'a':'text','v':'number'}},"
        "'c':{'file':'fx.csv','columns':{'Currency':'text','Rate':'number'}}},"
        "'ore':{'template':'ore/"
        "eod','files':{'sensitivityInputFile':'s','covarianceInputFile':'c'}}";
    put_source(world, "t.csv", "a,v\n5\" pipe,2.5\n");
    const char *instance = run_report(world, members);
    ck_assert_str_eq(packed(world, instance, "s.csv"), "#a,v\n5\" pipe,2.5\n");
    ck_assert_str_eq(packed(world, instance, "c.csv"), "USD,1.1\n");
    for (const char *const *id = ARGS("\"x,y\"", "#1"); *id; id++) {
        put_source(world, "t.csv", textf("a,v\n%s,2.5\nz,1\n", *id));
        assert_contains(failure_of(run_report(world, members), "prepare_ore_package"),
                        "ORE would misread");
    }
}

/* ---- ORE's published examples ---- */

static const struct example {
    const char *folder, *portfolio, *as_of, *tables;
    int trades;
} examples[] = {
    {"ir-swap/Academy/TA002_IR_Swap", "irswap.xml", "2016-02-05", "npv flows curves", 1},
    {"equity-option/Academy/TA001_Equity_Option", "eqoption.xml", "2021-06-24", "npv", 1},
    {"fx-options-sensi-stress/Legacy/Example_77", "portfolio.xml", "2016-02-05",
     "npv flows curves scenario sensitivity stresstest", 4},
    {"mixed-portfolio-risk/Legacy/Example_15", "portfolio.xml", "2016-02-05",
     "npv flows curves scenario sensitivity stresstest stresstest_flows", 23},
};

/* NULL if they are not there. */
static struct world *open_examples(void)
{
    const char *folder = published_path("ore");
    if (!folder)
        return NULL;
    struct world *world = open_with_stand_in();
    shell(world->sources, textf("cp -r --no-preserve=mode --preserve=timestamps '%s'/. .", folder));
    return world;
}

static const char *run_example(struct world *world, const struct example *example, const char *name,
                               const char *fed, const char *members)
{
    define(world, textf("{'name':'%s','app':'ore',%s,%s,'trades':{'format':'ore_portfolio','file':'"
                        "%s/Input/%s'}}",
                        name, told(world, example->folder, fed, ""), members, example->folder,
                        example->portfolio));
    return ended_report(world, trigger_with(world, name, example->as_of, ""));
}

/* What awk makes of an expected file. */
static const char *expected(struct world *world, const struct example *example, const char *table,
                            const char *program)
{
    return shell(world->sources,
                 textf("f=%s/ExpectedOutput/%s.csv; [ -f $f ] || f=/dev/null; awk -F, '%s' $f",
                       example->folder, table, program));
}

static void assert_collected(struct world *world, const struct example *example, const char *split)
{
    const char *instance =
        run_example(world, example, "r", "",
                    textf("'ore':{'template':'%s'},%s'queries':{'total':'select count(*), "
                          "printf(`%%.4f`, sum(npv_base))"
                          " from npv join trades using (trade_id)'}",
                          example->folder, split));
    ck_assert_str_eq(tables_in(instance), textf("%s total", example->tables));
    assert_json(instance, "/warnings", "[]");
    assert_json(table_of(world, instance, "total"), "",
                textf("[[%d,'%s']]", example->trades,
                      expected(world, example, "npv",
                               "NR > 1 { sum += $7 } END { printf \"%.4f\", sum }")));
    for (int i = 0; i + 1 < count_at(instance, "/tables"); i++)
        assert_json(instance, textf("/tables/%d/rows", i),
                    expected(world, example, text_at(instance, textf("/tables/%d/name", i)),
                             "NR > 1 { rows++ } END { printf \"%d\", rows }"));
}

TEST(the_published_examples_are_packaged_and_collected_whole_and_split)
{
    g_autoptr(world_t) world = open_examples();
    for (size_t i = 0; world && i < G_N_ELEMENTS(examples); i++) {
        assert_collected(world, &examples[i], "");
        if (examples[i].trades > 1)
            assert_collected(world, &examples[i], "'split':{'workunits':2},");
    }
}

TEST(the_published_var_takes_its_sensitivities_from_the_first_report)
{
    g_autoptr(world_t) world = open_examples();
    if (!world)
        return;
    const struct example *example = &examples[3];
    run_example(world, example, "risk", "",
                textf("'ore':{'template':'%s','analytics':['sensitivity']}", example->folder));
    const char *instance = run_example(
        world, example, "var", "sensitivityInputFile",
        textf("'sources':{'deltas':{'report':'risk','table':'sensitivity'}},"
              "'ore':{'template':'%s/Input/ore_var.xml','files':{'sensitivityInputFile':'deltas'}}",
              example->folder));
    assert_json(
        table_of(world, instance, "var"), "/0",
        "['PF1','All','All',-50726755.115408,-35873488.148231,35826163.148231,50679430.115408]");
    const char *deltas = packed(world, instance, "deltas.csv");
    ck_assert(g_str_has_prefix(
        deltas, "#trade_id,is_par,factor_1,shift_size_1,factor_2,shift_size_2,"
                "currency,base_npv,delta,gamma\n"
                "BOND,false,YieldCurve/BENCHMARK_EUR/0/6M,0.0001,,0,EUR,12902111.76,-0.27,0\n"));
}
