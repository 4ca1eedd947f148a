/* engine-server's configuration file. */
#include <signal.h>

#include "tests/support/doc.h"
#include "tests/support/world.h"

static const char *configuration(const char *text)
{
    return write_file(textf("%s/stepchain.conf", scratch_folder()), text);
}

/* What a server with that file logs until it is ready. */
static const char *log_with(const char *file, const char *const *flags)
{
    struct background server = background_start(
        args_join(ARGS(build_path("tools/engine-server"), "--config", file), flags));
    WAIT_UNTIL(background_said(server, "server: ready"));
    ck_assert_int_eq(process_end(server.process, SIGTERM), 0);
    return read_file(server.log);
}

TEST(the_manuals_file_works_with_paths_relative_to_itself)
{
    const char *file = configuration(doc_block("doc/server.org", "configuration"));
    const char *log = log_with(file, NULL);
    assert_contains(log, textf("its data in %s/state\n", keep(g_path_get_dirname(file))));
    assert_contains(log, "ready: engine, scheduler on");
}

TEST(a_flag_overrides_the_file)
{
    const char *file = configuration("data = state\nrole = engine\n");
    assert_contains(log_with(file, ARGS("--role", "scheduler")), "ready: scheduler on");
}

TEST(a_file_as_an_editor_saves_it_means_the_same)
{
    const char *file = configuration("\uFEFF# ours\r\n\r\n  data=\"my #1\"  # quoted\r"
                                     "role\t=\tscheduler \t");
    const char *log = log_with(file, NULL);
    assert_contains(log, "/my #1\n");
    assert_contains(log, "ready: scheduler on");
}

TEST(a_bad_file_is_refused_by_the_name_of_what_is_wrong)
{
    const char *const cases[][2] = {
        {"windw = 3", "unknown key \"windw\"; did you mean window?"},
        {"window_mib = 3", "did you mean window-mib?"},
        {"colour = red", "unknown key \"colour\"; the keys are data, nats, "},
        {"window = 0", "stepchain.conf: window must be from 1 to 1000000, not 0"},
        {"retention = 30", "retention must be from 1s to 3650d, as a whole number and one of"},
        {"window = 1,024", "not 1,024"},
        {"window = 1\nwindow = 2", "window is set twice"},
        {"nats = # none", "nats is empty"},
        {"nats = \"open", "nats: a value that begins with a quote must end with it"},
        {"sources = absent", "sources must name a folder"},
        {"window: 3", "window: 3"},
        {"[engine]\nwindow = 3", "[engine]: unknown section"},
        {"nats = caf\xe9", "is not UTF-8"},
    };
    const char *data = textf("%s/data", scratch_folder());
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct finished run = process_run(ARGS(build_path("tools/engine-server"), "--data", data,
                                               "--config", configuration(cases[i][0])));
        assert_ended(run, 2, cases[i][1]);
        ck_assert(!g_file_test(data, G_FILE_TEST_EXISTS));
    }
}

TEST(the_retention_reaches_the_engine)
{
    g_autoptr(world_t) world = world_open_broker(NULL);
    world_start_server(world, ARGS("--role", "engine", "--config", configuration("retention=90m")));
    assert_contains(world_ctl(world, ARGS("status")).out, "finished runs are kept for 90m\n");
}
