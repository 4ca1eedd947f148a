/* What a report takes over from earlier instances, and all that must keep it from doing so. */
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/reporting/reports.h"
#include "tests/support/database.h"

#define SETTLED(more)                                                                              \
    "'trades':{'file':'trades.csv','columns':{'Book':'text','Amount':'number'},'settle':'0s'" more \
    "}"
#define SQL(query) "'app':'sql','queries':{'total':'" query "'}"
#define SUM SQL("select sum(amount) from trades")
#define EVERYTHING "source trades, packages, workunits, results"

static const char *reused_by(const char *instance)
{
    assert_json(instance, "/failure", "null");
    const char *list = "";
    for (int i = 0; i < count_at(instance, "/reused"); i++)
        list = textf("%s%s%s", list, i ? ", " : "", text_at(instance, textf("/reused/%d/work", i)));
    return list;
}

static const char *total_of(struct world *world, const char *instance)
{
    return json_at(table_of(world, instance, "total"), "/0/0");
}

TEST(unchanged_input_is_neither_read_nor_computed_again_even_after_a_restart)
{
    g_autoptr(world_t) world = reports_open(NULL);
    const char *first = run_report(world, SETTLED("") "," SUM);
    ck_assert_str_eq(reused_by(first), "");
    run_report(world, SETTLED("") "," SUM);
    restart_after_kill(world, NULL);

    const char *third = run_report(world, SETTLED("") "," SUM);
    ck_assert_str_eq(reused_by(third), EVERYTHING);
    ck_assert_str_eq(total_of(world, third), "60.5");
    const char *maker = id_in(first);
    for (int i = 0; i < count_at(third, "/reused"); i++)
        ck_assert_str_eq(text_at(third, textf("/reused/%d/report_instance_id", i)), maker);
    ck_assert_str_eq(json_at(third, "/inputs"), json_at(first, "/inputs"));
    ck_assert_str_eq(json_at(third, "/artifacts"), json_at(first, "/artifacts"));
    ck_assert_str_eq(json_at(third, "/tables"), json_at(first, "/tables"));
    assert_contains(world_ctl(world, ARGS("report", "show", "r")).out,
                    textf("source trades  %s", maker));
}

TEST(a_file_that_changed_but_kept_its_size_and_time_is_read_again)
{
    g_autoptr(world_t) world = reports_open(NULL);
    struct stat before;
    ck_assert_int_eq(stat(put_source(world, "trades.csv", "Book,Amount\nA,10\n"), &before), 0);
    run_report(world, SETTLED("") "," SUM);
    const char *path = put_source(world, "trades.csv", "Book,Amount\nA,70\n");
    ck_assert_int_eq(
        utimensat(AT_FDCWD, path, (struct timespec[]){before.st_atim, before.st_mtim}, 0), 0);

    const char *second = run_report(world, SETTLED("") "," SUM);
    ck_assert_str_eq(reused_by(second), "");
    ck_assert_str_eq(total_of(world, second), "70");
}

#define BOOK "'parameters':{'book':{'type':'text','default':'A'}},"
#define SPLIT(count)                                                                               \
    "'app':'sql','split':{'workunits':" #count "},'queries':{'n':{'per_workunit':true,'sql':"      \
    "'select count(*) from trades'},'total':'select count(*) from n'}"

TEST(a_change_redoes_just_the_work_that_depends_on_it)
{
    static const char first_day[] = "2026-03-01", other_day[] = "2026-03-02";
    static const struct {
        const char *before, *after, *as_of, *reused, *total, *parameters;
    } changes[] = {
        {SETTLED("") "," SUM, SETTLED("") "," SQL("select max(amount) from trades"), first_day,
         "source trades, packages", "30", ""},
        {SETTLED("") "," SUM, SETTLED(",'where':'amount < 30'") "," SUM, first_day, "", "30.5", ""},
        {SETTLED("") "," SQL("select :as_of"), NULL, other_day, "source trades, packages",
         "\"2026-03-02\"", ""},
        {SETTLED(",'where':'(amount = 10) = (:as_of = `2026-03-01`)'") "," SUM, NULL, other_day, "",
         "50.5", ""},
        {BOOK SETTLED("") "," SQL("select sum(amount) from trades where book = :book"), NULL,
         first_day, "source trades, packages", "30", "'book':'B'"},
        {BOOK SETTLED(",'where':'book = :book'") "," SQL("select count(*) from trades"), NULL,
         first_day, "", "1", "'book':'B'"},
        {SETTLED("") "," SPLIT(2), NULL, first_day, EVERYTHING, "2", ""},
        {SETTLED("") "," SPLIT(2), SETTLED("") "," SPLIT(3), first_day, "source trades", "3", ""},
    };
    g_autoptr(world_t) world = reports_open(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        /* Each has a table of its own, so that none profits from those before it. */
        put_source(world, "trades.csv", textf("Book,Amount\nA,10\nA,20.5\nB,30\nC%zu,\n", i));
        define(world, textf("{'name':'r',%s}", changes[i].before));
        await_end(world, trigger_with(world, "r", first_day, ""), "completed");
        if (changes[i].after)
            define(world, textf("{'name':'r',%s}", changes[i].after));
        const char *after =
            ended_report(world, trigger_with(world, "r", changes[i].as_of, changes[i].parameters));
        ck_assert_str_eq(textf("%zu: %s", i, reused_by(after)),
                         textf("%zu: %s", i, changes[i].reused));
        ck_assert_str_eq(total_of(world, after), changes[i].total);
    }
}

TEST(a_changed_file_of_sql_is_run)
{
    static const char members[] = SETTLED("") ",'app':'sql','queries':{'total':{'file':'q.sql'}}";
    g_autoptr(world_t) world = reports_open(NULL);
    put_source(world, "q.sql", "select min(amount) from trades");
    run_report(world, members);
    put_source(world, "q.sql", "select max(amount) from trades");
    ck_assert_str_eq(total_of(world, run_report(world, members)), "30");
}

TEST(what_chance_or_the_clock_had_a_part_in_is_never_reused)
{
    static const struct {
        const char *members, *reused;
    } reports[] = {
        {SETTLED("") "," SQL("select random()"), "source trades, packages"},
        {SETTLED("") "," SQL("select hex(randomblob(9))"), "source trades, packages"},
        {SETTLED("") "," SQL("select julianday(book) from trades"), "source trades, packages"},
        /* The output is the same this time, but only computing it could tell. */
        {SETTLED("") "," SQL("select current_date > `2000`"), "source trades, packages, results"},
        {SETTLED("") "," SQL("select date(:as_of, `-1 day`)"), EVERYTHING},
        {SETTLED(",'where':'date() > `2000`'") "," SUM, "packages, workunits, results"},
        {SETTLED("") "," SUM ",'checks':{'late':'select 1 where date() < `2000`'}", EVERYTHING},
        {SETTLED("") ",'app':'sql','split':{'workunits':2},'queries':{'n':{'per_workunit':true,"
                     "'sql':'select 1'},'total':'select random()'}",
         "source trades, packages, workunits"},
        {"'trades':{'file':'t.db','format':'sqlite','query':'select * from drawn','settle':'0s',"
         "'columns':{'amount':'number'}}," SUM,
         ""},
    };
    g_autoptr(world_t) world = reports_open(NULL);
    put_source(world, "trades.csv", "Book,Amount\nnow,1\n");
    sql_change(textf("%s/t.db", world->sources), "CREATE VIEW drawn AS SELECT random() AS amount");
    for (size_t i = 0; i < G_N_ELEMENTS(reports); i++) {
        run_report(world, reports[i].members);
        ck_assert_str_eq(textf("%zu: %s", i, reused_by(run_report(world, reports[i].members))),
                         textf("%zu: %s", i, reports[i].reused));
    }
}

TEST(a_program_always_runs)
{
    const char *folder = scratch_folder(), *count = textf("%s/count", folder);
    const char *script =
        write_file(textf("%s/app.sh", folder),
                   textf("echo >>%s; (echo n; wc -l <%s) >Output/total.csv", count, count));
    g_autoptr(world_t) world =
        open_with_apps(textf("[app count]\nprogram = sh\narguments = %s\n", script));
    run_report(world, SETTLED("") ",'app':'count'");

    const char *second = run_report(world, SETTLED("") ",'app':'count'");
    ck_assert_str_eq(reused_by(second), "source trades, packages");
    ck_assert_str_eq(total_of(world, second), "2");
}

TEST(warnings_and_rows_left_out_are_told_again)
{
    static const char members[] =
        SETTLED(",'tolerate':1") "," SUM
                                 ",'presentation':{'tables':{'total':{'columns':{'nil':{}}}}},"
                                 "'checks':{'big':{'level':'warn','sql':'select * from trades'}}";
    g_autoptr(world_t) world = reports_open(NULL);
    put_source(world, "trades.csv", "Book,Amount\nA,10\nA,x\nB,30\nSource: synthetic\n");
    const char *first = run_report(world, members), *second = run_report(world, members);
    ck_assert_str_eq(reused_by(second), "source trades, checks, packages, workunits, results");
    assert_json(second, "/state", "'completed_with_warnings'");
    ck_assert_int_eq(count_at(second, "/warnings"), 3);
    assert_json(second, "/inputs/0/passed_over_lines", "[5]");
    const char *const same[] = {"/warnings", "/inputs", "/tables"};
    for (size_t i = 0; i < G_N_ELEMENTS(same); i++)
        ck_assert_str_eq(json_at(second, same[i]), json_at(first, same[i]));
    ck_assert_int_eq(count_at(table_of(world, second, "rows_left_out"), ""), 1);
    ck_assert_int_eq(count_at(table_of(world, second, "check_findings"), ""), 2);

    /* The total is the same, and what is told of the input is not. */
    put_source(world, "trades.csv", "Book,Amount\nA,10\nA,y\nB,30\n");
    assert_contains(table_of(world, run_report(world, members), "rows_left_out"), "A | y");
}

TEST(a_check_that_failed_fails_again)
{
    g_autoptr(world_t) world = reports_open(NULL);
    define(world, "{'name':'r'," SETTLED("") "," SUM ",'checks':{'any':'select * from trades'}}");
    for (int i = 0; i < 2; i++)
        failure_of(ended_report(world, trigger(world, "r")), "assemble_bundle");
}

TEST(another_reports_table_is_reused_until_its_results_change)
{
    static const char members[] =
        "'trades':{'report':'up','table':'total'}," SQL("select * from trades");
    g_autoptr(world_t) world = reports_open(NULL);
    define(world, "{'name':'up'," SETTLED("") "," SUM "}");
    ended_report(world, trigger(world, "up"));
    run_report(world, members);
    ck_assert_str_eq(reused_by(run_report(world, members)), EVERYTHING);
    put_source(world, "trades.csv", "Book,Amount\nA,7\n");
    ended_report(world, trigger(world, "up"));
    ck_assert_str_eq(total_of(world, run_report(world, members)), "7");
}

TEST(a_damaged_or_lost_artifact_is_made_anew)
{
    static const struct {
        const char *key, *reused;
    } victims[] = {
        {"/artifacts/0/key", "packages, workunits, results"},
        {"/artifacts/1/key", "source trades, workunits, results"},
        {"/artifacts/2/key", "source trades, packages, results"},
        {"/results", "source trades, packages, workunits"},
    };
    g_autoptr(world_t) world = reports_open(NULL);
    const char *first = run_report(world, SETTLED("") "," SUM);
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(victims); i++) {
        const char *path =
            textf("%s/artifacts/%s", world->data, text_at(first, victims[i / 2].key));
        ck_assert_int_eq(i % 2 ? unlink(path) : truncate(path, 100), 0);
        const char *next = run_report(world, SETTLED("") "," SUM);
        ck_assert_str_eq(reused_by(next), victims[i / 2].reused);
        ck_assert_str_eq(total_of(world, next), "60.5");
        ck_assert_str_eq(total_of(world, first), "60.5");
    }
}

static GPid start_copy_of_server(const struct world *world, const char *const *options)
{
    const char *copy = textf("%s/engine-server", world->folder);
    ck_assert_int_eq(process_run(ARGS("cp", build_path("tools/engine-server"), copy)).status, 0);
    return start_other_server(world, copy, args_join(ARGS("--data", world->data), options));
}

TEST(a_new_build_reuses_nothing_of_the_old)
{
    g_autoptr(world_t) world = reports_open(NULL);
    run_report(world, SETTLED("") "," SUM);
    world_stop_server(world);
    world->server = start_copy_of_server(world, ARGS("--sources", world->sources));
    ck_assert_str_eq(reused_by(run_report(world, SETTLED("") "," SUM)), "");
}

TEST(a_node_of_another_build_computes_for_itself)
{
    g_autoptr(world_t) world = reports_open(NULL);
    run_report(world, SETTLED("") "," SUM);
    restart_after_stop(world, ARGS("--role", "engine,reporting"));
    GPid node = start_copy_of_server(world, ARGS("--role", "compute"));
    ck_assert_str_eq(reused_by(run_report(world, SETTLED("") "," SUM)),
                     "source trades, packages, results");
    ck_assert_str_eq(reused_by(run_report(world, SETTLED("") "," SUM)), EVERYTHING);
    ck_assert_int_eq(process_end(node, SIGTERM), 0);
}

TEST(retention_spares_what_an_open_instance_reuses_and_then_forgets_it)
{
    g_autoptr(world_t) world = reports_open(NULL);
    run_report(world, SETTLED("") "," SUM);
    struct responder *step = intercept(world, "collect_compute_results");
    const char *id = trigger(world, "r");
    command_for(step, id);
    restart_after_stop(world, ARGS("--report-retention", "1s"));
    WAIT_UNTIL(stored(world, "SELECT count(*) FROM instances") == 1);

    const char *second = release(step, "collect_compute_results", id);
    assert_json(second, "/state", "'completed'");
    ck_assert_str_eq(reused_by(second), "source trades, packages, workunits");
    WAIT_UNTIL(stored(world, "SELECT count(*) FROM instances") == 0);
    ck_assert_int_eq(stored(world, "SELECT count(*) FROM reusable_work"), 0);
}
