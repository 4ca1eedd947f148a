/* Whole reports, by servers that share a bucket and no folder. */
#include <signal.h>

#include "tests/reporting/artifacts/helpers.h"
#include "tests/reporting/artifacts/relay.h"
#include "tests/reporting/reports.h"
#include "tests/support/doc.h"

#define ROLES "engine,reporting,scheduler,compute"

static const struct mishap outage = {"", ANSWERS_ITSELF, "503 Unavailable",
                                     "<Error><Code>ServiceUnavailable</Code></Error>"};

static const char *const *flags_for(const struct s3_settings *s3, const char *const *more)
{
    return args_join(ARGS("--s3-bucket", s3->bucket, "--s3-endpoint", s3->endpoint), more);
}

static struct world *open_on(const struct s3_settings *s3, const char *const *more)
{
    struct world *world = reports_open("scheduler");
    restart_after_stop(world, flags_for(s3, more));
    return world;
}

/* For a second server on the same broker. */
static struct world place_for_node(const struct world *world)
{
    return (struct world){scratch_folder(), scratch_folder(), scratch_folder(), .url = world->url};
}

static void forget_copies(const struct world *world)
{
    shell(world->data, "rm copies/*");
}

static const char *total_request(const char *id)
{
    return json("{'report_instance_id':'%s','table':'total'}", id);
}

static struct finished run_server(const char *data, const char *const *flags)
{
    return process_run(args_join(ARGS(build_path("tools/engine-server"), "--data", data), flags));
}

TEST(the_manuals_settings_are_taken)
{
    const char *folder = scratch_folder();
    const char *file = write_file(textf("%s/conf", folder), doc_block("doc/server.org", "s3"));
    /* The file is checked whole, though this role has no artifacts. */
    g_autoptr(world_t) world = world_open_broker(NULL);
    world_start_server(
        world, ARGS("--config", file, "--role", "scheduler", "--s3-endpoint", "http://s3.invalid"));
    struct finished halved = run_server(folder, ARGS("--s3-bucket", "risk"));
    ck_assert_int_eq(halved.status, 2);
    assert_contains(halved.err, "needs an s3-endpoint");
}

S3_TEST(a_node_with_a_folder_of_its_own_computes_and_every_reader_finds_the_results)
{
    struct s3_settings s3 = new_s3_settings();
    g_autoptr(world_t) world = open_on(&s3, ARGS("--role", "engine,reporting"));
    struct world node = place_for_node(world);
    const char *apps = write_file(textf("%s/apps", node.folder),
                                  "[app spy]\nprogram = sh\narguments = -c "
                                  "'(echo n; env | grep -c AWS_; true) >Output/keys.csv'\n");
    world_start_server(&node, flags_for(&s3, ARGS("--role", "compute", "--config", apps)));
    define(world, "{'name':'spy','app':'spy'," TRADES "}");
    assert_json(rows_of(world, complete_report(world, "spy"), "keys"), "", "[[0]]");

    define_total(world, "sum", "'deliver':{'folder':'.','formats':['csv']}");
    const char *first = complete_report(world, "sum");
    WAIT_UNTIL(g_file_test(textf("%s/deliveries/sum_" AS_OF "/total.csv", world->data),
                           G_FILE_TEST_EXISTS));
    forget_copies(world);
    assert_json(rows_of(world, first, "total"), "", TOTAL_ROWS);
    forget_copies(world);
    const char *body = json("{'delivery_id':'%s','name':'total.csv'}",
                            text_at(report(world, first), "/deliveries/0/delivery_id"));
    const char *data = text_at(world_ok(world, SC_REPORT_SUBJECT_FILES_GET, body), "/data");
    assert_contains(keep((char *)g_base64_decode(data, &(gsize){0})), "3,60.5");
    forget_copies(world);
    assert_contains(world_ctl(world, ARGS("report", "query", "sum", "select * from total")).out,
                    "60.5");

    world_stop_server(&node);
    ck_assert_int_eq(
        count_entries(world->data, "artifacts") + count_entries(node.data, "artifacts"), 0);
    shell(world->folder, textf("if grep -rF '" S3_SECRET "' . %s; then false; fi", node.folder));
}

S3_TEST(a_second_run_on_the_same_input_is_right_with_no_local_copy_of_the_first)
{
    struct s3_settings s3 = new_s3_settings();
    g_autoptr(world_t) world = open_on(&s3, ARGS("--role", ROLES));
    define_total(world, "sum", NULL);
    complete_report(world, "sum");
    int count = count_objects(&s3, "artifacts/");
    forget_copies(world);
    const char *second = complete_report(world, "sum");
    assert_json(rows_of(world, second, "total"), "", TOTAL_ROWS);
    ck_assert_int_eq(count_at(report(world, second), "/reused"), 4);
    ck_assert_int_eq(count_objects(&s3, "artifacts/"), count);
}

S3_TEST(an_output_that_is_reused_is_downloaded_once)
{
    struct s3_settings s3 = relay_open(new_s3_settings());
    g_autoptr(world_t) world = open_on(&s3, ARGS("--role", ROLES));
    define_total(world, "sum", NULL);
    const char *first = report(world, complete_report(world, "sum"));
    assert_json(first, "/artifacts/2/name", "'output'");
    const char *download = textf("^GET [^?]*%s", text_at(first, "/artifacts/2/key"));
    /* A new version takes over the output, but not the results, which have a check of their own. */
    define_total(world, "sum", "'concurrency_policy':'allow'");
    relay_harm((struct mishap){download, .harm = ONLY_COUNTS}, -1);
    assert_contains(json_at(report(world, complete_report(world, "sum")), "/reused"), "workunits");
    ck_assert_int_eq(relay_harmed(), 1);
}

S3_TEST(what_the_bucket_has_lost_is_made_anew_though_there_is_a_local_copy)
{
    struct s3_settings s3 = new_s3_settings();
    g_autoptr(world_t) world = open_on(&s3, ARGS("--role", ROLES));
    define_total(world, "sum", NULL);
    complete_report(world, "sum");
    for (const char *const *name = objects_in(&s3, "artifacts/"); *name; name++)
        set_object(&s3, *name, NULL);

    const char *second = complete_report(world, "sum");
    forget_copies(world);
    assert_json(rows_of(world, second, "total"), "", TOTAL_ROWS);
    assert_json(report(world, second), "/reused", "[]");
}

S3_TEST(a_node_that_was_not_given_the_bucket_is_named_as_the_cause)
{
    struct s3_settings s3 = new_s3_settings();
    g_autoptr(world_t) world = open_on(&s3, ARGS("--role", "engine,reporting"));
    struct world node = place_for_node(world);
    world_start_server(&node, ARGS("--role", "compute"));
    define_total(world, "sum", NULL);
    assert_contains(ended_report(world, trigger(world, "sum")),
                    textf("does the node on %s have", g_get_host_name()));
    world_stop_server(&node);
}

S3_TEST(a_report_waits_out_an_outage_and_spends_no_attempt)
{
    struct s3_settings s3 = relay_open(new_s3_settings());
    g_autoptr(world_t) world = open_on(&s3, ARGS("--role", ROLES));
    define_total(world, "sum", NULL);
    relay_harm(outage, -1);
    const char *id = trigger(world, "sum");
    WAIT_UNTIL(relay_harmed() >= 3);
    assert_contains(world_server_log(world), "is tried again: HTTP 503, ServiceUnavailable");
    relay_harm(outage, 0);
    assert_json(world_ended_run(world, id), "/steps/0/attempts", "1");
    assert_json(rows_of(world, id, "total"), "", TOTAL_ROWS);
    assert_contains(world_server_log(world), "is back");
}

S3_TEST(a_long_outage_fails_a_report_with_the_cause_and_holds_up_nothing_else)
{
    struct s3_settings s3 = relay_open(new_s3_settings());
    g_autoptr(world_t) world = open_on(&s3, ARGS("--role", ROLES));
    define_total(world, "sum", NULL);
    const char *old = complete_report(world, "sum");
    forget_copies(world);

    relay_harm((struct mishap){"", .harm = STAYS_SILENT}, -1);
    struct responder *answers = responder_open(world, "test.answer");
    ck_assert_int_eq(natsConnection_PublishRequestString(world->nats, SC_REPORT_SUBJECT_RESULTS_GET,
                                                         "test.answer", total_request(old)),
                     NATS_OK);
    WAIT_UNTIL(relay_harmed() > 0);
    ck_assert_str_eq(state_of(world, old), "completed");
    ck_assert_int_eq(calls_waiting(answers), 0);

    world_stop_server(world);
    relay_harm(outage, -1);
    world_start_server(world, flags_for(&s3, ARGS("--role", ROLES, "--s3-patience", "1s")));
    const char *id = trigger(world, "sum");
    assert_contains(
        world_refused(world, SC_REPORT_SUBJECT_RESULTS_GET, total_request(old), "unavailable"),
        "HTTP 503");
    assert_contains(ended_report(world, id), "HTTP 503, ServiceUnavailable");
    ck_assert_str_eq(state_of(world, id), "failed");
    relay_harm(outage, 0);
    assert_json(rows_of(world, old, "total"), "", TOTAL_ROWS);
}

S3_TEST(a_server_whose_keys_are_refused_does_not_start_and_its_folder_stays_free)
{
    struct s3_settings s3 = new_s3_settings();
    const char *data = scratch_folder();
    g_setenv("AWS_SECRET_ACCESS_KEY", "mistaken", true);
    for (const char *const *role = ARGS("reporting", "compute"); *role; role++) {
        struct finished refused = run_server(data, flags_for(&s3, ARGS("--role", *role)));
        ck_assert_int_eq(refused.status, 1);
        assert_contains(refused.err, "SignatureDoesNotMatch");
        ck_assert_ptr_null(strstr(refused.err, "mistaken"));
    }
    g_autoptr(world_t) world = world_open_broker(NULL);
    world->data = data;
    world_start_server(world, ARGS("--role", "reporting"));
}

S3_TEST(a_server_whose_bucket_is_forgotten_or_mistyped_does_not_start)
{
    struct s3_settings s3 = new_s3_settings(), mistyped = new_s3_settings(), respelt = s3;
    g_autoptr(world_t) world = open_on(&s3, ARGS("--role", ROLES));
    world_stop_server(world);
    const char *const *wrong_flags[] = {NULL, flags_for(&mistyped, NULL)};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong_flags); i++) {
        struct finished refused = run_server(world->data, wrong_flags[i]);
        ck_assert_int_eq(refused.status, 1);
        assert_contains(refused.err, textf("are in the bucket %s", s3.bucket));
    }
    respelt.bucket = textf("%s/", s3.bucket + strlen("s3://"));
    world_start_server(world, flags_for(&respelt, ARGS("--role", ROLES)));
}

S3_TEST(retention_empties_the_bucket_of_all_that_is_not_named)
{
    struct s3_settings s3 = new_s3_settings();
    g_autoptr(world_t) world = open_on(&s3, ARGS("--role", ROLES));
    define_total(world, "sum", NULL);
    const char *id = complete_report(world, "sum");
    const char *package = text_at(world_ended_run(world, id), "/steps/3/result/package");
    define_total(world, "replay",
                 textf("'run':{'pre_processing':'substitute','prepared_input':'%s'}", package));
    restart_after_stop(world, flags_for(&s3, ARGS("--role", ROLES, "--report-retention", "1s")));
    WAIT_UNTIL(count_objects(&s3, "artifacts/") == 1);
    assert_contains(objects_in(&s3, "artifacts/")[0], package);
    ck_assert_int_eq(count_entries(world->data, "copies"), 1);
}

static void restore_and_start(struct world *world, const char *backup, const char *const *flags)
{
    world_stop_server(world);
    world->data = scratch_folder();
    ck_assert_int_eq(world_ctl(world, ARGS("restore", backup)).status, 0);
    world_start_server(world, flags);
}

S3_TEST(a_backup_holds_the_bucket_and_is_restored_to_another_or_to_none)
{
    struct s3_settings s3 = relay_open(new_s3_settings()), another = new_s3_settings();
    g_autoptr(world_t) world = open_on(&s3, ARGS("--role", ROLES));
    define_total(world, "sum", NULL);
    const char *id = complete_report(world, "sum"), *backup = scratch_folder();
    int count = count_objects(&s3, "artifacts/");
    relay_harm((struct mishap){"", ANSWERS_ITSELF, "403 Forbidden", ""}, 1);
    assert_contains(world_ctl(world, ARGS("backup", backup)).err, "no backup was made: S3 at");
    ck_assert_int_eq(world_ctl(world, ARGS("backup", backup)).status, 0);

    restore_and_start(world, backup, ARGS("--role", ROLES));
    assert_json(rows_of(world, id, "total"), "", TOTAL_ROWS);
    restore_and_start(world, backup, flags_for(&another, ARGS("--role", ROLES)));
    WAIT_UNTIL(count_entries(world->data, "artifacts") == 0);
    ck_assert_int_eq(count_objects(&another, "artifacts/"), count);
    forget_copies(world);
    assert_json(rows_of(world, id, "total"), "", TOTAL_ROWS);

    const char *const *doctor = ARGS("doctor", "--thorough");
    assert_contains(world_ctl(world, doctor).out, "in the bucket matches its digest");
    const char *object = objects_in(&another, "artifacts/")[0];
    set_object(&another, object, "other");
    assert_contains(world_ctl(world, doctor).out, textf("%s is damaged", object));
}
