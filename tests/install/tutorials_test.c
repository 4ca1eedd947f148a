/* The commands of the README, the tutorials and a new project, run as they are written. Those that
 * need an installation are left to tests/install/run. */
#include <signal.h>
#include <unistd.h>

#include "tests/install/follow.h"
#include "tests/support/doc.h"
#include "tests/tools/ctl/ctl.h"

/* A new user, in an empty home folder. */
static const char *move_in(void)
{
    const char *home = scratch_folder();
    ck_assert_int_eq(chdir(home), 0);
    g_setenv("HOME", home, true);
    g_setenv("TMPDIR", home, true);
    g_unsetenv("XDG_DATA_HOME");
    return home;
}

TEST(the_readmes_first_run_greets)
{
    move_in();
    assert_contains(follow(source_path("README.org"), ARGS("first-run"), ""), "\"Hello, NATS\"");
}

TEST(a_new_project_works_as_its_readme_says)
{
    move_in();
    assert_contains(ctl_alone(ARGS("init", "a project")).out, "engine-ctl start hello");
    ck_assert_int_eq(chdir("a project"), 0);
    const char *output = follow("README", NULL, "");
    assert_contains(output, "\"Hello, NATS\"");
    assert_contains(output, "GBP 500\nUSD 1000\n");
    assert_contains(output, "http://127.0.0.1:");
    assert_contains(read_file("results/exposure.html"), "Exposure by currency");
}

TEST(a_new_project_keeps_to_itself_in_a_shell_that_knows_another_server)
{
    const char *other = textf("%s/other", move_in());
    struct background server =
        background_start(ARGS(build_path("tools/engine-server"), "--data", other));
    WAIT_UNTIL(ctl_alone(ARGS("status", "--data", other)).status == 0);
    g_setenv("NATS_URL",
             text_at(ctl_alone(ARGS("env", "--json", "--data", other)).out, "/NATS_URL"), true);

    assert_ended(ctl_alone(ARGS("init", ".")), 0, "");
    assert_ended(ctl_alone(ARGS("list", "--data", "data")), 1, "no server is running on the data");
    assert_contains(follow("README", NULL, ""), "GBP 500\nUSD 1000\n");
    assert_ended(ctl_alone(ARGS("definitions", "hello")), 1, "\"hello\"");
    ck_assert_int_eq(process_end(server.process, SIGTERM), 0);
}

TEST(the_first_report_gives_the_result_that_is_shown)
{
    move_in();
    write_file("sources/holdings.csv", doc_block("doc/reports.org", "holdings"));
    write_file("sources/fx/2026-03-31.csv", doc_block("doc/reports.org", "rates"));
    write_file("exposure.json", doc_block("doc/reports.org", "exposure"));
    assert_contains(follow(source_path("doc/reports.org"), ARGS("first-run"), ""),
                    doc_block("doc/reports.org", "result"));
}

/* With --help, a command line is checked and not carried out. */
static void assert_is_understood(const char *line)
{
    g_auto(GStrv) words = NULL;
    ck_assert_msg(g_shell_parse_argv(line, NULL, &words, NULL), "%s", line);
    const char *const *arguments = ARGS("--help");
    for (char **word = words + 1; *word && !g_regex_match_simple("^([|&<]|2?>)", *word, 0, 0);
         word++)
        arguments = args_join(arguments, ARGS(*word));
    struct finished ctl = ctl_alone(arguments);
    ck_assert_msg(ctl.status == 0, "%s\n%s", line, ctl.err);
}

TEST(every_command_in_the_manual_has_a_verb_and_options_that_exist)
{
    const char *blocks =
        process_run(ARGS("sh", "-c", "sed -n '/^#+begin_src sh/,/^#+end_src/p' \"$0\"/*.org",
                         source_path("doc")))
            .out;
    /* To the end of the line, or of a later one after a backslash or within quotes. */
    g_autoptr(GRegex) command =
        g_regex_new("^ *\\Kengine-ctl (?:'[^']*'|\"(?:\\\\.|[^\"])*\"|\\\\\n|[^\n#;])*",
                    G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    ck_assert(g_regex_match(command, blocks, 0, &match));
    for (; g_match_info_matches(match); g_match_info_next(match, NULL))
        assert_is_understood(keep(g_match_info_fetch(match, 0)));
}

TEST(every_link_in_the_manual_leads_somewhere)
{
    ck_assert_int_eq(chdir(source_path(".")), 0);
    assert_ended(
        process_run(ARGS("sh", "-c", "tests/install/links README.org doc/*.org doc/*/*.org")), 0,
        "");
}

/* ---- init ---- */

TEST(init_replaces_nothing_and_then_writes_nothing)
{
    move_in();
    write_file("workflows/hello.json", "mine");
    assert_ended(ctl_alone(ARGS("init", ".")), 1, "/workflows/hello.json is there already");
    ck_assert_str_eq(read_file("workflows/hello.json"), "mine");
    ck_assert(!g_file_test("README", G_FILE_TEST_EXISTS));
}

TEST(init_takes_a_folder_that_holds_other_files)
{
    const char *home = move_in();
    write_file(".git/HEAD", "mine");
    const char *answer = ctl_alone(ARGS("init", ".", "--json")).out;
    ck_assert_str_eq(text_at(answer, "/folder"), home);
    ck_assert_str_eq(read_file("schemas/workflow.schema.json"),
                     read_file(source_path("tools/schemas/workflow.schema.json")));
}

TEST(init_names_a_folder_that_it_cannot_make)
{
    move_in();
    write_file("taken", "");
    assert_ended(ctl_alone(ARGS("init", "taken")), 1, "/taken: Not a directory");
    assert_ended(ctl_alone(ARGS("init", "")), 2, "DIR is empty");
}

/* ---- The default data folder ---- */

static const struct {
    const char *variable; /* ~ is the home folder */
    const char *folder;
} data_homes[] = {
    {"~/elsewhere", "elsewhere/stepchain"},
    {"", ".local/share/stepchain"},
    {"relative", ".local/share/stepchain"},
};

TEST_ROUNDS(both_programs_find_the_data_folder_by_the_xdg_convention, G_N_ELEMENTS(data_homes))
{
    const char *home = move_in(), *variable = data_homes[_i].variable;
    g_setenv("XDG_DATA_HOME", *variable == '~' ? textf("%s%s", home, variable + 1) : variable,
             true);
    assert_contains(follow(source_path("doc/server.org"), ARGS("first-run"), ""),
                    textf("private to %s/%s\n", home, data_homes[_i].folder));
}
