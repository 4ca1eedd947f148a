/* engine-server's command line, start and stop, on a broker of the test's. */
#include <signal.h>

#include "proto/reports.h"
#include "proto/schedules.h"
#include "proto/subjects.h"
#include "tests/support/world.h"

static const char *const *server(const char *const *options)
{
    return args_join(ARGS(build_path("tools/engine-server")), options);
}

TEST(wrong_usage_exits_with_2_names_the_cause_and_touches_nothing)
{
    const char *data = textf("%s/data", scratch_folder());
    const char *const cases[][3] = {
        {"--colour", "red", "--colour"},
        {"--windw", "1", "unknown option --windw; did you mean --window?"},
        {"start", "now", "unexpected argument \"start\""},
        {"--role", "engine,reports", "or dashboard, not \"reports\""},
        {"--role", "", "--role is empty"},
        {"--nats", "", "--nats is empty"},
        {"--window", "0", "--window must be from 1"},
        {"--window-mib", "lots", "--window-mib"},
        {"--slots", "-1", "--slots must be from 0"},
        {"--sources", data, "--sources must name a folder"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct finished run = process_run(server(ARGS("--data", data, cases[i][0], cases[i][1])));
        assert_ended(run, 2, cases[i][2]);
        ck_assert(!g_file_test(data, G_FILE_TEST_EXISTS));
    }
}

TEST(the_help_gives_defaults_and_the_version_is_the_builds)
{
    struct finished help = process_run(server(ARGS("--help")));
    ck_assert_int_eq(help.status, 0);
    assert_contains(help.out, "How long a finished run is kept (30d)\n");
    assert_contains(help.out, "The NATS user ($NATS_USER)\n");
    ck_assert_str_eq(process_run(server(ARGS("--version"))).out,
                     "engine-server " STEPCHAIN_VERSION "\n");
}

TEST(only_the_chosen_roles_run)
{
    g_autoptr(world_t) world = world_open("scheduler");
    world_ok(world, SC_SUBJECT_JOBS_LIST, "{}");
    ck_assert_ptr_null(world_try(world, SC_SUBJECT_DEFINITIONS_LIST, "{}"));
    ck_assert(!g_file_test(textf("%s/engine.db", world->data), G_FILE_TEST_EXISTS));
}

TEST(it_waits_for_the_broker_and_once_the_engine_answers_every_role_does)
{
    g_autoptr(world_t) world = world_open_broker(NULL);
    world_kill_broker(world);
    g_setenv("NATS_URL", world->url, true);
    world_launch_server(world, server(ARGS("--data", world->data)));
    WAIT_UNTIL(strstr(world_server_log(world), "waiting for it"));
    world_start_broker(world);
    WAIT_UNTIL(world_try(world, SC_SUBJECT_DEFINITIONS_LIST, "{}"));
    world_ok(world, SC_SUBJECT_JOBS_LIST, "{}");
    world_ok(world, SC_REPORT_SUBJECT_DEFINITIONS_LIST, "{}");
    assert_contains(world_server_log(world), textf("files from %s/sources\n", world->data));
}

TEST_ROUNDS(a_signal_stops_it_cleanly_while_it_waits, 2)
{
    g_autoptr(world_t) world = world_open_broker(NULL);
    world_kill_broker(world);
    struct background waiting = background_start(world_server_command(world, NULL));
    WAIT_UNTIL(background_said(waiting, "reports read"));
    ck_assert_int_eq(process_end(waiting.process, _i ? SIGINT : SIGTERM), 0);
}

TEST(it_stops_cleanly_while_the_broker_is_away)
{
    g_autoptr(world_t) world = world_open(NULL);
    world_kill_broker(world);
    world_stop_server(world);
    assert_contains(world_server_log(world), "server: stopped");
}

TEST(a_second_server_on_the_folder_is_refused_before_it_starts_a_broker)
{
    g_autoptr(world_t) world = world_open(NULL);
    struct finished second = process_run(server(ARGS("--data", world->data)));
    assert_ended(second, 1, "another engine-server is already using");
    ck_assert(!g_file_test(textf("%s/nats", world->data), G_FILE_TEST_EXISTS));
    world_ok(world, SC_SUBJECT_DEFINITIONS_LIST, "{}");
}

TEST_ROUNDS(a_second_server_on_the_account_is_refused, 3)
{
    const char *role = ARGS("engine", "reporting", "scheduler")[_i];
    g_autoptr(world_t) world = world_open(NULL);
    struct finished second =
        process_run(server(ARGS("--data", scratch_folder(), "--nats", world->url, "--role", role)));
    assert_ended(second, 1, textf("already running the %s role", role));
    world_ok(world, SC_SUBJECT_DEFINITIONS_LIST, "{}");
}

TEST(wrong_credentials_end_it_and_stay_out_of_the_log)
{
    g_autoptr(world_t) world = world_open_broker(ARGS(NULL));
    world_kill_broker(world);
    natsConnection_Destroy(g_steal_pointer(&world->nats));
    world->broker_options = ARGS("--user", "u", "--pass", "right");
    world_start_broker(world);
    const char *url = textf("nats://u:hunter2@%s", world->url + strlen("nats://"));
    struct finished run = process_run(server(ARGS("--data", world->data, "--nats", url)));
    assert_ended(run, 1, "refused the credentials");
    ck_assert_ptr_null(strstr(run.err, "hunter2"));
}
