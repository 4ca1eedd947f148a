/* An instance as a record: its inputs and parameters, reruns, cancelling, and retention. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/reporting/artifacts/helpers.h"
#include "tests/reporting/reports.h"

#define SCALED                                                                                     \
    "'app':'sql','parameters':{'scale':{'type':'number','default':1}},"                            \
    "'queries':{'total':'select sum(amount) * :scale amount from trades'}"

static const char *about(const char *id, const char *more)
{
    return json("{'report_instance_id':'%s'%s}", id, more);
}

static const char *rerun(struct world *world, const char *id, const char *more)
{
    return id_in(world_ok(world, SC_REPORT_SUBJECT_RERUN, about(id, more)));
}

static const char *digest_of(const char *path)
{
    return keep(g_strndup(process_run(ARGS("sha256sum", path)).out, 64));
}

TEST(an_instance_shows_where_its_numbers_came_from_with_no_engine)
{
    g_autoptr(world_t) world = reports_open(NULL);
    define(world, "{'name':'sum'," TRADES "," SCALED "}");
    struct finished run =
        world_ctl(world, ARGS("report", "run", "sum", "--set", "scale=2", "--wait", "--json"));
    assert_json(run.out, "/tables/total/rows", "[[121]]");
    restart_after_stop(world, ARGS("--role", "reporting"));

    const char *id = text_at(run.out, "/instance/report_instance_id");
    const char *digest = digest_of(textf("%s/trades.csv", world->sources));
    ck_assert_str_eq(text_at(report(world, id), "/inputs/0/sha256"), digest);
    const char *shown = world_ctl(world, ARGS("report", "show", id)).out;
    for (const char *const *part =
             ARGS("trades.csv", digest, "version 1", "scale=2", "gather_trades");
         *part; part++)
        assert_contains(shown, *part);
}

static const char *with_scale(const char *scale, const char *key)
{
    return json("{'definition':'sum','as_of':'" AS_OF
                "','idempotency_key':'%s','parameters':{'scale':%s}}",
                key, scale);
}

TEST(a_run_with_other_parameters_takes_no_other_instances_place)
{
    g_autoptr(world_t) world = reports_open(NULL);
    define(world, "{'name':'sum'," TRADES "," SCALED "}");
    const char *plain = complete_report(world, "sum");
    const char *what_if = id_in(world_ok(world, SC_REPORT_SUBJECT_TRIGGER, with_scale("2", "a")));
    assert_json(ended_report(world, what_if), "/overridden", "['scale']");
    assert_json(report(world, plain), "/current", "true");
    const char *current =
        world_ok(world, SC_REPORT_SUBJECT_INSTANCES_LIST, json("{'current':true}"));
    ck_assert_int_eq(count_at(current, "/instances"), 1);
    ck_assert_str_eq(text_at(current, "/instances/0/report_instance_id"), plain);

    assert_json(world_ok(world, SC_REPORT_SUBJECT_TRIGGER, with_scale("'2.0'", "a")), "/duplicate",
                "true");
    world_refused(world, SC_REPORT_SUBJECT_TRIGGER, with_scale("3", "a"), "conflict");
    assert_contains(
        world_refused(world, SC_REPORT_SUBJECT_TRIGGER, with_scale("'big'", "b"), "invalid"),
        "parameters.scale");

    const char *again = await_end(world, rerun(world, what_if, ""), "completed");
    assert_json(rows_of(world, again, "total"), "", "[[121]]");
    await_end(world, id_in(world_ok(world, SC_REPORT_SUBJECT_TRIGGER, with_scale("1.0", "c"))),
              "completed");
    assert_json(report(world, plain), "/current", "false");
    assert_json(report(world, again), "/current", "true");
}

/* ---- Reruns ---- */

TEST(a_rerun_supersedes_the_old_instance_only_once_it_has_completed)
{
    g_autoptr(world_t) world = reports_open(NULL);
    define_total(world, "sum", NULL);
    const char *old = complete_report(world, "sum");
    put_source(world, "trades.csv", "Book,Amount\nA,ten\n");
    await_end(world, rerun(world, old, ""), "failed");
    assert_json(report(world, old), "/current", "true");

    put_source(world, "trades.csv", "Book,Amount\nA,10\n");
    struct responder *step = intercept(world, "finalise");
    const char *new = rerun(world, old, ",'idempotency_key':'k'");
    ck_assert_str_eq(rerun(world, old, ",'idempotency_key':'k'"), new);
    const struct call *command = command_for(step, new);
    assert_json(report(world, old), "/superseded_by", "null");
    assert_contains(world_refused(world, SC_REPORT_SUBJECT_RERUN, about(new, ""), "conflict"),
                    "still running");

    pass_back(command, deliver(command, "finalise", command->step_id));
    ck_assert_str_eq(text_at(ended_report(world, new), "/rerun_of"), old);
    ck_assert_str_eq(text_at(report(world, old), "/superseded_by"), new);
    assert_json(report(world, old), "/current", "false");
    assert_json(rows_of(world, new, "total"), "", "[[1,10]]");
    assert_json(rows_of(world, old, "total"), "", TOTAL_ROWS);
    world_refused(world, SC_REPORT_SUBJECT_RERUN, about(new, ",'idempotency_key':'k'"), "conflict");
}

TEST(a_rerun_can_keep_the_inputs_or_the_version_or_both)
{
    static const char *const cases[][2] = {
        {"", "[[7]]"},
        {",'same_inputs':true", "[[30]]"},
        {",'same_version':true", "[[1,7]]"},
        {",'same_inputs':true,'same_version':true", TOTAL_ROWS},
    };
    g_autoptr(world_t) world = reports_open(NULL);
    define_total(world, "sum", NULL);
    const char *old = complete_report(world, "sum");
    put_source(world, "trades.csv", "Book,Amount\nA,7\n");
    define(world, "{'name':'sum'," TRADES
                  ",'app':'sql','queries':{'total':'select max(amount) from trades'}}");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *new = await_end(world, rerun(world, old, cases[i][0]), "completed");
        assert_json(rows_of(world, new, "total"), "", cases[i][1]);
        ck_assert_int_eq(g_str_equal(json_at(report(world, new), "/inputs"),
                                     json_at(report(world, old), "/inputs")),
                         (int)i % 2);
    }
    define(world,
           "{'name':'sum','trades':{'file':'trades.csv','columns':{'Amount':'number'}}," TOTAL "}");
    assert_contains(world_refused(world, SC_REPORT_SUBJECT_RERUN, about(old, ",'same_inputs':true"),
                                  "conflict"),
                    "the sources");
}

TEST(a_prepared_input_is_reused_after_its_file_has_gone)
{
    g_autoptr(world_t) world = reports_open(NULL);
    define_total(world, "sum",
                 "'run':{'pre_processing':'substitute','prepared_input':'prepared.tar.gz'}");
    const char *old = complete_report(world, "sum");
    ck_assert_int_eq(unlink(textf("%s/prepared.tar.gz", world->sources)), 0);
    const char *failed = await_end(world, rerun(world, old, ""), "failed");
    world_refused(world, SC_REPORT_SUBJECT_RERUN, about(failed, ",'same_inputs':true"), "conflict");
    struct finished ctl =
        world_ctl(world, ARGS("report", "rerun", old, "--same-inputs", "--wait", "--json"));
    assert_json(ctl.out, "/tables/total/rows", TOTAL_ROWS);
    assert_json(ctl.out, "/instance/steps/0/reused", "true");
}

/* ---- Cancelling ---- */

static void cancel(struct world *world, const char *id)
{
    ck_assert_int_eq(world_ctl(world, ARGS("report", "cancel", id)).status, 0);
    ck_assert_str_eq(state_of(world, id), "cancelled");
}

TEST(pending_and_queued_instances_are_cancelled_with_no_engine_and_the_queue_moves_on)
{
    g_autoptr(world_t) world = reports_open("reporting");
    define_total(world, "sum", NULL);
    const char *ids[] = {trigger(world, "sum"), trigger(world, "sum"), trigger(world, "sum")};
    cancel(world, ids[1]);
    ck_assert_str_eq(state_of(world, ids[2]), "queued");
    cancel(world, ids[0]);
    cancel(world, ids[0]);

    restart_after_kill(world, NULL);
    await_end(world, ids[2], "completed");
    ck_assert_int_eq(count_at(world_ok(world, SC_SUBJECT_INSTANCES_LIST, "{}"), "/instances"), 1);
    assert_contains(world_refused(world, SC_REPORT_SUBJECT_CANCEL, about(ids[2], ""), "conflict"),
                    "ended completed");
}

TEST(cancelling_a_running_instance_cancels_its_run)
{
    g_autoptr(world_t) world = reports_open(NULL);
    struct responder *step = intercept(world, "submit_compute");
    define_total(world, "sum", NULL);
    const char *id = trigger(world, "sum");
    command_for(step, id);
    cancel(world, id);
    assert_json(world_ended_run(world, id), "/status", "'cancelled'");
}

/* ---- Retention ---- */

static const char *artifact_path(const struct world *world, const char *key)
{
    return textf("%s/artifacts/%s", world->data, key);
}

static bool is_stored(const struct world *world, const char *key)
{
    return g_file_test(artifact_path(world, key), G_FILE_TEST_EXISTS);
}

static const char *add_orphan(const struct world *world, char digit)
{
    const char *key = keep(g_strnfill(64, digit));
    ck_assert(g_file_set_contents(artifact_path(world, key), "orphan", -1, NULL));
    return key;
}

TEST(retention_leaves_only_what_a_definition_names_or_is_older_than_the_database)
{
    g_autoptr(world_t) world = reports_open(NULL);
    const char *foreign = add_orphan(world, 'f');
    define_total(world, "sum", NULL);
    const char *id = complete_report(world, "sum");
    const char *package = text_at(world_ended_run(world, id), "/steps/3/result/package");
    define_total(world, "replay",
                 textf("'run':{'pre_processing':'substitute','prepared_input':'%s'}", package));
    add_orphan(world, '0');

    restart_after_stop(world, ARGS("--report-retention", "1s"));
    WAIT_UNTIL(count_entries(world->data, "artifacts") == 2);
    ck_assert(is_stored(world, package) && is_stored(world, foreign));
    world_refused(world, SC_REPORT_SUBJECT_INSTANCES_GET, about(id, ""), "not_found");
    ck_assert_int_eq(stored(world, "SELECT count(*) FROM finished_steps"), 0);
}

/* The open instance shares its input with the one that is removed. Its output, which no record
 * names yet, seems older than itself, as if the clock had been behind for a moment. */
TEST(retention_spares_all_that_an_open_instance_has_made_whatever_the_clock_said)
{
    g_autoptr(world_t) world = reports_open(NULL);
    define_total(world, "sum", NULL);
    complete_report(world, "sum");
    const char *orphan = add_orphan(world, '0');
    int64_t orphaned_ns = sc_wall_clock_ns();
    WAIT_UNTIL(sc_wall_clock_ns() > orphaned_ns + SC_SECOND);
    struct responder *step = intercept(world, "collect_compute_results");
    const char *id = trigger(world, "sum");
    const char *output = text_at(command_for(step, id)->body, "/outputs/0/output");
    struct timespec then = {orphaned_ns / SC_SECOND, orphaned_ns % SC_SECOND};
    ck_assert_int_eq(
        utimensat(AT_FDCWD, artifact_path(world, output), (struct timespec[]){then, then}, 0), 0);

    restart_after_stop(world, ARGS("--report-retention", "1s"));
    WAIT_UNTIL(stored(world, "SELECT count(*) FROM instances") == 1);
    /* The going of one more shows that a collection has passed over everything. */
    cancel(world, trigger(world, "sum"));
    WAIT_UNTIL(stored(world, "SELECT count(*) FROM instances") == 1);
    ck_assert(is_stored(world, output));
    ck_assert(is_stored(world, text_at(report(world, id), "/bundle/trades")));

    cancel(world, id);
    WAIT_UNTIL(!is_stored(world, orphan) && !is_stored(world, output));
}

TEST(retention_keeps_an_instance_whose_batch_has_not_heard_of_its_end)
{
    g_autoptr(world_t) world = world_open_broker(NULL);
    world_start_server(world, ARGS("--role", "reporting", "--report-retention", "1s"));
    define_total(world, "owing", NULL);
    define_total(world, "other", NULL);
    const char *owing =
        id_in(world_ask(world, SC_REPORT_SUBJECT_TRIGGER, json("{'definition':'owing'}"),
                        ARGS(SC_HEADER_STEP_ID, "step")));
    world_ok(world, SC_REPORT_SUBJECT_CANCEL, about(owing, ""));
    world_ok(world, SC_REPORT_SUBJECT_CANCEL, about(trigger(world, "other"), ""));
    WAIT_UNTIL(stored(world, "SELECT count(*) FROM instances") < 2);
    ck_assert_str_eq(state_of(world, owing), "cancelled");

    call_complete(next_call(responder_open(world, SC_SUBJECT_STEP_COMPLETED)),
                  json("{'success':true}"));
    WAIT_UNTIL(stored(world, "SELECT count(*) FROM instances") == 0);
}
