/* engine-ctl sql, beside a real server. */
#include "proto/alerts.h"
#include "proto/schedules.h"
#include "proto/subjects.h"
#include "tests/support/doc.h"
#include "tests/tools/ctl/ctl.h"

static struct finished sql(struct world *world, const char *const *arguments)
{
    return world_ctl(world, args_join(ARGS("sql", "--data", world->data), arguments));
}

static const char *rows_of(struct world *world, const char *query)
{
    struct finished finished = sql(world, ARGS(query, "--json"));
    ck_assert_msg(finished.status == 0, "%s: %.2000s", query, finished.err);
    return json_at(finished.out, "/rows");
}

#define assert_rows(world, query, expected) assert_json(rows_of(world, query), "", expected)

static void answer_as(const struct call *call, const char *worker, const char *outcome)
{
    call_reply(call, "{\"n\":9007199254740993}",
               ARGS(SC_HEADER_WORKER, worker, SC_HEADER_OUTCOME, outcome, SC_HEADER_MESSAGE,
                    "=no\x1b[2J"));
}

/* The run top has the child top/down, whose child top/down/down has completed `pay` at the second
 * attempt, and waits for a worker on `ship`. The run second is queued behind top. */
static void start_family(struct world *world)
{
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             json("{'type':'c','steps':[{'name':'pay','subject':'pay','retry':{'attempts':2,"
                  "'backoff':'1ms'},'compensation':{'subject':'refund'}},"
                  "{'name':'ship','subject':'ship'},{'name':'last','sleep':'1s'}]}"));
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             json("{'type':'b','steps':[{'name':'down','workflow':'c'}]}"));
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             json("{'type':'a','owner':null,'concurrency':{'limit':1},"
                  "'steps':[{'name':'down','workflow':'b'}]}"));
    struct responder *payer = responder_open(world, "pay");
    world_ok(world, SC_SUBJECT_START,
             json("{'type':'a','instance_id':'top','request':{'n':0.10},'labels':{'desk':'fx'}}"));
    world_ok(world, SC_SUBJECT_START, json("{'type':'a','instance_id':'second'}"));
    answer_as(next_call(payer), "ann", "failed");
    answer_as(next_call(payer), "bob", "completed");
    WAIT_UNTIL(json_is(world_run(world, "top/down/down"), "/steps/1/waiting_for", "'worker'"));
}

TEST(steps_attempts_workers_and_children_are_one_query_away)
{
    g_autoptr(world_t) world = world_open("engine");
    start_family(world);
    assert_rows(world,
                "select step, status, attempts, worker, result from steps_raw"
                " where instance_id = 'top/down/down'",
                "[['pay','completed',2,'bob','{\\'n\\':9007199254740993}'],"
                "['ship','in_progress',1,null,null],['last','pending',0,null,null]]");
    assert_rows(world, "select step, attempt, outcome, worker, duration_ns > 0 from attempts_raw",
                "[['pay',1,'failed','ann',1],['pay',2,'completed','bob',1],"
                "['ship',1,'in_progress',null,null]]");
    assert_rows(world, "select failure_reason, substr(message, 1, 3) from attempts_raw limit 2",
                "[['step_failed','=no'],[null,null]]");
    assert_rows(world, "select instance_id, depth from runs_graph where ancestor = 'top'",
                "[['top/down',1],['top/down/down',2]]");
    assert_rows(world, "select ancestor, depth from runs_graph where instance_id = 'top/down/down'",
                "[['top/down',1],['top',2]]");
    assert_rows(world, "select step, subject, worker from workers_graph order by 2, 3",
                "[['pay','pay','ann'],['pay','pay','bob'],['pay','refund',null],"
                "['ship','ship',null]]");
    assert_rows(world,
                "select worker, share, each.failed, whole.completed + whole.failed"
                " from attempts_per_worker as each join attempts as whole using (subject)",
                "[['ann',0.5,1,2],['bob',0.5,0,2]]");
    assert_ended(sql(world, ARGS("select * from definitions_graph('all')")), 1, "'newest'");
    assert_rows(world, "select subject, unanswered from queues", "[['ship',1]]");
    assert_rows(world, "select type, queued from run_queues", "[['a',1]]");
    assert_ended(sql(world, ARGS("select * from reports")), 1, "reporting role");
}

TEST(a_backup_can_be_queried_and_then_restored)
{
    g_autoptr(world_t) world = world_open("engine");
    start_family(world);
    const char *backup = textf("%s/backup", world->folder);
    ctl_ok(world, ARGS("--data", world->data, "backup", backup));
    assert_contains(
        ctl_alone(ARGS("--data", textf("%s/data", backup), "sql", "select * from run_queues")).out,
        "oldest_at");
    struct finished restore =
        ctl_alone(ARGS("--data", textf("%s/restored", world->folder), "restore", backup));
    ck_assert_msg(restore.status == 0, "%s", restore.err);
}

TEST(a_dead_servers_folder_is_read_and_left_as_it_was)
{
    g_autoptr(world_t) world = world_open("engine");
    start_family(world);
    world_kill_server(world);
    const char *const *digests = ARGS("sha256sum", textf("%s/engine.db", world->data),
                                      textf("%s/engine.db-wal", world->data));
    const char *before = process_run(digests).out;
    assert_rows(world, "select sum(count), sum(open) from runs", "[[4,4]]");
    assert_rows(world, "select request from runs_raw where instance_id = 'top'",
                "[['{\\'n\\':0.10}']]");
    ck_assert_str_eq(process_run(digests).out, before);
    assert_ended(sql(world, ARGS("select * from workers")), 1, "only a running engine knows");
    world_start_server(world, NULL);
    assert_rows(world, "select count(*) from workers", "[[0]]");
}

TEST(users_text_stays_text_and_payloads_show_only_when_named)
{
    g_autoptr(world_t) world = world_open("engine");
    start_family(world);
    const char *query = "select message as words from attempts_raw where worker = 'ann'";
    ck_assert_ptr_null(strchr(sql(world, ARGS(query)).out, '\x1b'));
    assert_contains(sql(world, ARGS(query, "--csv")).out, "words\n'=no");
    const char *file =
        world_file(world, "all.sql", "\xef\xbb\xbfselect * -- all\rfrom\r\nsteps_raw;");
    const char *all = sql(world, ARGS(file)).out;
    assert_contains(all, "top/down/down");
    ck_assert_ptr_null(strstr(all, "9007199254740993"));
    assert_ended(ctl_alone(ARGS("--nats", world->url, "sql", "select * from runs")), 1,
                 "--data DIR");
    assert_contains(ctl_alone(ARGS("--nats", world->url, "sql", "select worker from workers")).out,
                    "ann\nbob\n");
}

/* ---- With every role ---- */

static void run_report(struct world *world, const char *name, const char *sources)
{
    const char *file = world_file(
        world, "report.json",
        json("{'name':'%s',%s,'app':'sql','queries':{'t':'select n from trades'}}", name, sources));
    struct finished run =
        world_ctl(world, ARGS("report", "run", file, "--as-of", "2026-03-31", "--wait"));
    ck_assert_msg(run.status == 0, "%s", run.err);
}

#define FROM_FILE "'trades':{'file':'n.csv','columns':{'n':'number'}}"

static void run_chain_of_reports(struct world *world)
{
    write_file(textf("%s/n.csv", world->sources), "n\n1\n");
    run_report(world, "first", FROM_FILE);
    run_report(world, "second", "'trades':{'report':'first','table':'t'}");
    run_report(world, "third", FROM_FILE ",'sources':{'more':{'report':'second','table':'t'}}");
}

static void fire_a_schedule(struct world *world)
{
    world_ok(world, SC_SUBJECT_JOBS_PUT,
             json("{'name':'daily','cron':'0 0 1 1 *','subject':'" SC_SUBJECT_WORKFLOW_TRIGGER "',"
                  "'body':{'type':'a'}}"));
    world_ok(world, SC_SUBJECT_JOBS_BACKFILL,
             json("{'name':'daily','from':'2024-01-01','until':'2025-01-01'}"));
    WAIT_UNTIL(json_is(world_ok(world, SC_SUBJECT_JOBS_GET, json("{'name':'daily'}")),
                       "/job/unanswered", "0"));
}

static void fire_an_alert(struct world *world)
{
    world_ok(world, SC_ALERT_SUBJECT_RULES_PUT,
             json("{'name':'busy','signal':'backlog','of':'open_runs','above':0,"
                  "'notify':[{'subject':'to.me'},{'subject':'to.you'}]}"));
    WAIT_UNTIL(json_is(world_ok(world, SC_ALERT_SUBJECT_STATUS, "{}"), "/firing", "1"));
}

/* Its child fails. */
static void undo_a_labelled_run(struct world *world)
{
    struct responder *undoer = responder_open(world, "undo");
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             json("{'type':'e','steps':[{'name':'no','fail':'never'}]}"));
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             json("{'type':'d','terminal_compensation':{'subject':'undo'},"
                  "'steps':[{'name':'down','workflow':'e'}]}"));
    world_ok(world, SC_SUBJECT_START,
             json("{'type':'d','instance_id':'undone','labels':{'region':'apac'}}"));
    call_complete(next_call(undoer), "1");
    world_ended_run(world, "undone");
}

/* It must have rows, whose every value is null or of its column's type. */
static void check_types(struct world *world, const char *relation)
{
    static const char *const tests[][2] = {
        {"text", "typeof(@) = 'text'"},
        {"integer", "typeof(@) = 'integer'"},
        {"real", "typeof(@) in ('real', 'integer')"},
        {"boolean", "@ in (0, 1)"},
        {"instant", "@ glob '20*T*Z'"},
        {"duration", "typeof(@) = 'integer' and @ >= 0"},
        {"json", "json_valid(@)"},
        {"histogram", "json_type(@) = 'array'"},
    };
    g_autoptr(GString) all = g_string_new("true");
    for (int i = 0; i < count_at(relation, "/columns"); i++) {
        const char *column = json_at(relation, textf("/columns/%d", i));
        for (size_t j = 0; j < G_N_ELEMENTS(tests); j++) {
            if (g_str_equal(tests[j][0], text_at(column, "/type")))
                g_string_append_printf(all, " and (@ is null or %s)", tests[j][1]);
        }
        g_string_replace(all, "@", text_at(column, "/name"), 0);
    }
    const char *name = text_at(relation, "/name");
    const char *verdict = rows_of(world, textf("select min(%s) from %s", all->str, name));
    ck_assert_msg(g_str_equal(verdict, "[[1]]"), "%s gives %s", name, verdict);
}

TEST(reports_and_schedules_show_their_links_and_every_column_has_its_type)
{
    g_autoptr(world_t) world = world_open(NULL);
    start_family(world);
    run_chain_of_reports(world);
    run_report(world, "first", FROM_FILE);
    fire_a_schedule(world);
    assert_rows(world,
                "select report, upstream, depth, end_to_end_ns > lag_ns and lag_ns > 0, is_stale"
                " from reports_graph",
                "[['second','first',1,1,1],['third','first',2,1,1],['third','second',1,1,0]]");
    assert_rows(
        world,
        "select depth, abs(end_to_end_ns / 1e9 - (julianday(this.ended_at)"
        " - julianday(read.created_at)) * 86400) < 0.003 from report_instances_graph"
        " join report_instances_raw as this using (report_instance_id)"
        " join report_instances_raw as read on read.report_instance_id = upstream_instance_id"
        " where this.report = 'third' order by 1",
        "[[1,1],[2,1]]");
    assert_rows(world, "select report, count, completed from report_instances",
                "[['first',2,2],['second',1,1],['third',1,1]]");
    assert_rows(world, "select job, state, reason, count from firings",
                "[['daily','accepted','backfill',2]]");
    assert_rows(world, "select as_of, status from firings_raw join runs_raw using (instance_id)",
                "[['2024-01-01','queued'],['2025-01-01','queued']]");
    fire_an_alert(world);
    assert_rows(world,
                "select is_firing, event, target, state from alerts"
                " join notices_raw using (rule, alert_id) where rule = 'busy' order by target",
                "[[1,'firing','subject:to.me','waiting'],[1,'firing','subject:to.you','waiting']]");

    world_ok(world, SC_SUBJECT_INSTANCES_CANCEL, json("{'instance_id':'second'}"));
    const char *relations = json_at(ctl_ok(world, ARGS("relations", "--json")), "/relations");
    for (int i = 0; i < count_at(relations, ""); i++)
        check_types(world, json_at(relations, textf("/%d", i)));
    undo_a_labelled_run(world);
    for (const char *const *example =
             ARGS("slowest", "hourly", "retried", "labelled", "unserved", "family", "lag");
         *example; example++)
        ck_assert_msg(count_at(rows_of(world, doc_block("doc/sql.org", *example)), "") > 0,
                      "the example %s finds nothing", *example);
}

TEST(relations_lists_and_describes_with_no_server)
{
    assert_contains(squeezed(ctl_alone(ARGS("relations")).out), "queues one process's view");
    assert_contains(squeezed(ctl_alone(ARGS("relations", "runs_raw")).out),
                    "request json by name as it was sent");
    assert_ended(ctl_alone(ARGS("relations", "step")), 1, "did you mean steps?");
}

#define COUNTING "with recursive n (i) as (values (1) union all select i + 1 from n) "

TEST(a_query_is_held_to_its_rows_and_its_memory_by_default)
{
    g_autoptr(world_t) world = world_open("engine");
    ck_assert_int_eq(count_at(rows_of(world, COUNTING "select i from n limit 10000"), ""), 10000);
    assert_ended(sql(world, ARGS(COUNTING "select i from n limit 10001")), 1, "than 10000 rows");
    assert_ended(sql(world, ARGS("select 1", "--limit", "100001")), 2, "from 1 to 100000");
    assert_ended(sql(world, ARGS(textf(COUNTING "select '%050000d' from n", 0), "--timeout=5m")), 1,
                 "256 MiB");
    assert_ended(
        sql(world, ARGS(COUNTING "select zeroblob(8000000), i from n order by -i", "--timeout=5m")),
        1, "1024 MiB");
}
