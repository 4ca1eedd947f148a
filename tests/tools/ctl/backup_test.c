/* Backup and restore, and the doctor's look at the files. */
#include <linux/capability.h>
#include <signal.h>
#include <sqlite3.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "proto/schedules.h"
#include "proto/subjects.h"
#include "tests/support/database.h"
#include "tests/tools/ctl/ctl.h"

static const char *new_path(void)
{
    return textf("%s/new", scratch_folder());
}

static const char *backup_of(const char *data)
{
    const char *backup = new_path();
    struct finished finished = ctl_alone(ARGS("backup", backup, "--data", data));
    ck_assert_msg(finished.status == 0, "%s", finished.err);
    return backup;
}

static struct finished restore_to(const char *backup, const char *data)
{
    return ctl_alone(ARGS("restore", backup, "--data", data));
}

static bool exists(const char *folder, const char *name)
{
    return g_file_test(textf("%s/%s", folder, name), G_FILE_TEST_EXISTS);
}

static const char *add_artifact(const char *data, const char *content)
{
    const char *name =
        textf("artifacts/%s", keep(g_compute_checksum_for_string(G_CHECKSUM_SHA256, content, -1)));
    write_file(textf("%s/%s", data, name), content);
    return name;
}

/* In the order in which count_in_turn() raises them. */
static const char *const counters[] = {"reporting.db", "scheduler.db", "engine.db"};

/* A data folder in which each database holds only a count. */
static const char *folder_of_counters(void)
{
    const char *data = scratch_folder();
    for (size_t i = 0; i < G_N_ELEMENTS(counters); i++)
        sql_change(textf("%s/%s", data, counters[i]),
                   "PRAGMA journal_mode = WAL; CREATE TABLE t (n); INSERT INTO t VALUES (0)");
    return data;
}

static void spoil(const char *path, long offset)
{
    FILE *file = fopen(path, "r+e");
    ck_assert(file && fseek(file, offset, SEEK_SET) == 0 && fputs("spoilt", file) >= 0);
    fclose(file);
}

TEST(a_restored_server_has_its_reports_and_jobs_and_goes_on_only_when_resumed)
{
    g_autoptr(world_t) world = world_open(NULL);
    world_file(world, "sources/t.csv", "Value\n507\n");
    const char *report =
        world_file(world, "r.json",
                   json("{'name':'r','app':'sql','queries':{'t':'select value from trades'},"
                        "'schedule':{'cron':'0 0 29 2 *'},"
                        "'trades':{'file':'t.csv','columns':{'Value':'number'}}}"));
    ctl_ok(world, ARGS("report", "run", report, "--wait"));
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             json("{'type':'order','steps':[{'name':'a','subject':'do.a'}]}"));
    struct responder *worker = responder_open(world, "do.*");
    ctl_ok(world, ARGS("start", "order", "--id", "o"));
    const struct call *first = next_call(worker);
    ctl_ok(world, ARGS("pause", "report_execution"));
    const char *open = g_strchomp((char *)ctl_ok(world, ARGS("report", "run", "r")));

    const char *backup = backup_of(world->data);
    call_complete(first, "1");
    world_ended_run(world, "o");
    assert_ended(restore_to(backup, world->data), 1, "is in use");
    world_stop_server(world);
    assert_ended(restore_to(backup, world->data), 1, "has data");
    world_publish(world, SC_SUBJECT_START, json("{'type':'order','instance_id':'meanwhile'}"));
    const char *old = new_path();
    ck_assert_int_eq(rename(world->data, old), 0);
    assert_contains(restore_to(backup, world->data).out, "scheduler.db, engine.db, reporting.db");
    ck_assert_int_eq(process_run(ARGS("diff", "-r", textf("%s/artifacts", old),
                                      textf("%s/artifacts", world->data)))
                         .status,
                     0);

    responder_leave(worker);
    worker = responder_open(world, "do.*");
    world_start_server(world, NULL);
    WAIT_UNTIL(strstr(world_ok(world, SC_SUBJECT_STATUS, "{}"), "\"catch\":\"on\""));
    assert_json(world_run(world, "meanwhile"), "/paused", "true");
    ctl_ok(world, ARGS("cancel", "meanwhile"));
    assert_contains(ctl_ok(world, ARGS("schedule", "list")), "0 0 29 2 *");
    assert_contains(ctl_ok(world, ARGS("report", "list")), "completed");
    ck_assert_int_eq(calls_waiting(worker), 0);

    ctl_ok(world, ARGS("resume", "--all"));
    const struct call *again = next_call(worker);
    ck_assert_str_eq(again->step_id, first->step_id);
    call_complete(again, "2");
    assert_json(world_ended_run(world, "o"), "/result", "2");
    assert_contains(ctl_ok(world, ARGS("report", "get", open, "--wait")), "507");
}

static const char *firing_of(const struct call *call)
{
    return sc_message_header(call->message, SC_HEADER_FIRING_ID);
}

TEST(a_job_does_not_fire_again_after_a_restore_on_another_machine)
{
    g_autoptr(world_t) world = world_open("scheduler");
    struct responder *receiver = responder_open(world, "do.a");
    world_ok(world, SC_SUBJECT_JOBS_PUT,
             json("{'name':'j','cron':'* * * * * *','subject':'do.a','catch_up':'all'}"));
    const char *backup = backup_of(world->data);
    const char *backed_up = textf("j@%s", sc_instant_text(sc_wall_clock_ns() + SC_SECOND).text);
    const char *made;
    do {
        const struct call *call = next_call(receiver);
        made = firing_of(call);
        call_complete(call, "");
    } while (strcmp(made, backed_up) < 0);
    world_kill_server(world);
    responder_leave(receiver);

    world->data = new_path();
    assert_ended(restore_to(backup, world->data), 0, "");
    receiver = responder_open(world, "do.a");
    world_start_server(world, ARGS("--role", "scheduler"));
    for (int order = -1; order < 0;) {
        const struct call *call = next_call(receiver);
        order = strcmp(firing_of(call), made);
        ck_assert_int_ne(order, 0);
        call_complete(call, "");
    }
    assert_contains(ctl_ok(world, ARGS("schedule", "history", "j")), "before the restore");
    ck_assert(!exists(world->data, "skip-firings"));
}

/* Gives how many artifacts it looked for: those of instances that are still within retention. */
static int64_t assert_backup_is_whole(const char *data)
{
    const char *backup = backup_of(data), *restored = new_path();
    const char *uses = textf(
        "SELECT artifact_key FROM finished_steps"
        " JOIN instances ON instances.serial = instance"
        " WHERE artifact_key NOT NULL AND (ended_at IS NULL OR ended_at > %" G_GINT64_FORMAT ")",
        sc_wall_clock_ns() - SC_SECOND);
    assert_ended(restore_to(backup, restored), 0, "");
    g_auto(GStrv) keys = g_strsplit(sql_rows(textf("%s/reporting.db", restored), uses), "\n", -1);
    for (char **key = keys; *key; key++)
        ck_assert_msg(exists(restored, textf("artifacts/%s", *key)), "%s is missing", *key);
    return g_strv_length(keys);
}

TEST(a_backup_has_the_artifacts_that_it_names_while_others_are_made_and_collected)
{
    g_autoptr(world_t) world = world_open_broker(NULL);
    world_start_server(world, ARGS("--report-retention", "1s"));
    world_file(world, "sources/t.csv", "Value\n507\n");
    const char *report =
        world_file(world, "r.json",
                   json("{'name':'r','app':'sql','queries':{'t':'select random() n'},"
                        "'trades':{'file':'t.csv','settle':'0s','columns':{'Value':'number'}}}"));
    g_autoptr(GRegex) collected =
        g_regex_new("artifacts: [1-9](.|\n)*artifacts: [1-9]", 0, 0, NULL);
    int64_t looked_for = 0;
    while (looked_for == 0 || !g_regex_match(collected, world_server_log(world), 0, NULL)) {
        ctl_ok(world, ARGS("report", "run", report));
        looked_for += assert_backup_is_whole(world->data);
    }
}

struct counting {
    sqlite3 *databases[G_N_ELEMENTS(counters)];
    int stop;
};

static void *count_in_turn(void *context)
{
    struct counting *counting = context;
    while (!g_atomic_int_get(&counting->stop)) {
        for (size_t i = 0; i < G_N_ELEMENTS(counters); i++)
            sqlite3_exec(counting->databases[i], "UPDATE t SET n = n + 1", NULL, NULL, NULL);
    }
    return NULL;
}

static int count_in(const char *folder, const char *name)
{
    return (int)sql_number(textf("%s/%s", folder, name), "SELECT n FROM t");
}

static sqlite3 *open_database(const char *folder, const char *name)
{
    sqlite3 *database = NULL;
    ck_assert_int_eq(sqlite3_open(textf("%s/%s", folder, name), &database), SQLITE_OK);
    sqlite3_busy_timeout(database, (int)(PATIENCE_NS / SC_MILLISECOND));
    return database;
}

TEST(databases_that_are_being_written_are_copied_as_of_one_instant)
{
    const char *data = folder_of_counters();
    struct counting counting = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(counters); i++)
        counting.databases[i] = open_database(data, counters[i]);
    GThread *writer = g_thread_new("writer", count_in_turn, &counting);
    WAIT_UNTIL(count_in(data, counters[2]) > 0);
    for (int round = 0; round < 5; round++) {
        const char *files = textf("%s/data", backup_of(data));
        int first = count_in(files, counters[0]), second = count_in(files, counters[1]);
        int third = count_in(files, counters[2]);
        ck_assert_msg(first >= second && second >= third && third >= MAX(first - 1, 1), "%d %d %d",
                      first, second, third);
    }
    g_atomic_int_set(&counting.stop, true);
    g_thread_join(writer);
    for (size_t i = 0; i < G_N_ELEMENTS(counters); i++)
        sqlite3_close(counting.databases[i]);
}

TEST(a_backup_and_what_is_restored_from_it_are_private)
{
    umask(0);
    const char *data = folder_of_counters(), *restored = new_path();
    add_artifact(data, "secret");
    const char *backup = backup_of(data);
    assert_contains(restore_to(backup, restored).out, " and 1 artifact (");
    ck_assert_str_eq(process_run(ARGS("find", backup, restored, "-perm", "/077")).out, "");
    assert_ended(ctl_alone(ARGS("backup", backup, "--data", data)), 1, "replaces nothing");
}

TEST(a_backup_is_not_made_of_a_folder_that_may_be_the_wrong_one)
{
    assert_ended(ctl_alone(ARGS("backup", new_path())), 1, "there is no database in");
    g_autoptr(world_t) world = world_open_broker(NULL);
    assert_ended(ctl_alone(ARGS("backup", new_path(), "--nats", world->url)), 1, "--data DIR");
}

TEST(a_backup_with_no_room_names_the_file_that_it_could_not_write)
{
    const char *data = folder_of_counters(), *backup = new_path();
    add_artifact(data, keep(g_strnfill(5000, 'x')));
    struct finished finished =
        process_run(ARGS("sh", "-c", "trap '' XFSZ; ulimit -f 1; exec \"$@\"", "sh",
                         build_path("tools/engine-ctl"), "backup", backup, "--data", data));
    assert_ended(finished, 1, textf("no backup was made: cannot write %s/incomplete/", backup));
    ck_assert_int_eq(rmdir(backup), 0);
}

/* An artifact that is a pipe holds the copying up for as long as the test likes. */
TEST_ROUNDS(a_backup_that_is_cut_short_cannot_be_restored, 2)
{
    const char *data = folder_of_counters(), *backup = new_path();
    const char *slow = textf("%s/%s", data, add_artifact(data, "slow"));
    ck_assert(unlink(slow) == 0 && mkfifo(slow, 0600) == 0);
    struct background ctl =
        background_start(ARGS(build_path("tools/engine-ctl"), "backup", backup, "--data", data));
    FILE *pipe = fopen(slow, "we");
    int signal_number = _i ? SIGKILL : SIGTERM;
    ck_assert(pipe && signal(SIGPIPE, SIG_IGN) != SIG_ERR && kill(ctl.process, signal_number) == 0);
    fputs("slow", pipe);
    fclose(pipe);
    ck_assert_int_eq(process_wait(ctl.process), 128 + signal_number);
    ck_assert_int_eq(exists(backup, "incomplete"), _i);
    assert_ended(restore_to(backup, new_path()), 1, "no backup, or one that was cut short");
}

TEST_ROUNDS(a_damaged_backup_is_refused_and_leaves_no_data, 4)
{
    const char *data = folder_of_counters(), *artifact = add_artifact(data, "rows");
    const char *backup = backup_of(data), *restored = new_path();
    const char *engine = textf("%s/data/engine.db", backup);
    ck_assert_int_eq(ctl_alone(ARGS("restore", backup, "--check")).status, 0);
    if (_i == 0)
        spoil(engine, 5000);
    else if (_i == 1)
        ck_assert_int_eq(truncate(engine, 4096), 0);
    else if (_i == 2)
        ck_assert_int_eq(unlink(textf("%s/data/%s", backup, artifact)), 0);
    else
        ck_assert_int_eq(truncate(textf("%s/manifest.json", backup), 200), 0);
    const char *cause = ARGS("engine.db has changed", "engine.db was cut short", "is missing",
                             "manifest.json: it is damaged")[_i];
    assert_ended(ctl_alone(ARGS("restore", backup, "--check")), 1, cause);
    assert_ended(restore_to(backup, restored), 1, cause);
    ck_assert(!exists(restored, "scheduler.db") && !exists(restored, "restoring"));
}

TEST(no_server_starts_on_half_a_restore_and_a_second_restore_finishes_it)
{
    const char *backup = backup_of(folder_of_counters()), *half = scratch_folder();
    write_file(textf("%s/engine.db", half), "moved already");
    write_file(textf("%s/restoring/x/reporting.db", half), "not yet");
    const char *stray = add_artifact(half, "of another backup");
    assert_ended(process_run(ARGS(build_path("tools/engine-server"), "--data", half)), 1,
                 "has not finished");
    ck_assert_int_eq(restore_to(backup, half).status, 0);
    ck_assert(!exists(half, "restoring") && !exists(half, stray));
    ck_assert_int_eq(count_in(half, "engine.db"), 0);
}

TEST(a_read_only_folder_is_named_as_the_cause_and_is_not_taken_for_damage)
{
    const char *data = folder_of_counters();
    ck_assert_int_eq(chmod(data, 0500), 0);
    /* Or the programs that root starts could write there all the same. */
    ck_assert(geteuid() != 0 || prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE) == 0);
    assert_contains(ctl_alone(ARGS("doctor", "--data", data)).out,
                    "engine.db cannot be checked: its folder is read-only");
    assert_ended(ctl_alone(ARGS("backup", new_path(), "--data", data)), 1, "folder is read-only");
    assert_ended(ctl_alone(ARGS("sql", "SELECT * FROM runs", "--data", data)), 1,
                 "folder is read-only");
    ck_assert_int_eq(chmod(data, 0700), 0);
}

TEST(damage_is_found_by_the_doctor_with_no_server_and_is_not_backed_up)
{
    const char *data = folder_of_counters(), *artifact = add_artifact(data, "rows");
    spoil(textf("%s/engine.db", data), 4096);
    spoil(textf("%s/%s", data, artifact), 0);
    struct finished finished = ctl_alone(ARGS("doctor", "--data", data, "--thorough"));
    assert_ended(finished, 1, "faults");
    const char *said = squeezed(finished.out);
    assert_contains(said, "fault broker no server is running");
    assert_contains(said, "ok integrity scheduler.db is sound");
    assert_contains(said, "fault integrity engine.db is damaged");
    assert_contains(said, textf("fault integrity %s is damaged\n -> Copy it", artifact));

    const char *backup = new_path();
    assert_ended(ctl_alone(ARGS("backup", backup, "--data", data)), 1,
                 "no backup was made: engine.db is damaged");
    ck_assert_int_eq(rmdir(backup), 0);
}
