/* What engine-ctl does before it needs a server. */
#include "tests/support/doc.h"
#include "tests/tools/ctl/ctl.h"

static const char *const *verbs(void)
{
    return captures("^  ([a-z]+(?: [a-z]+)?)  ", ctl_alone(ARGS("help")).out);
}

static struct finished through_shell(const char *arguments)
{
    return process_run(
        ARGS("sh", "-c", textf("\"$0\" %s", arguments), build_path("tools/engine-ctl")));
}

TEST(the_manual_lists_every_verb)
{
    assert_table_lists("doc/engine-ctl.org", "verbs", verbs());
}

TEST(every_verb_has_help_with_examples_whose_options_it_takes)
{
    ck_assert(g_strv_contains(verbs(), "report run"));
    for (const char *const *verb = verbs(); *verb; verb++) {
        const char *help = through_shell(textf("help %s", *verb)).out;
        assert_contains(help, textf("Usage: engine-ctl %s", *verb));
        const char *const *examples = captures("^  .*?engine-ctl ((?:(?! -- )[^>)\n])*)", help);
        ck_assert_msg(*examples, "%s has no example", *verb);
        for (; *examples; examples++)
            ck_assert_str_eq(through_shell(textf("%s --help", *examples)).out, help);
    }
}

TEST(a_group_without_its_verb_lists_that_group)
{
    struct finished finished = ctl_alone(ARGS("report"));
    assert_ended(finished, 2, "a verb is needed");
    assert_contains(finished.out, "report get");
    ck_assert_ptr_null(strstr(finished.out, "schedule next"));
}

static const struct {
    const char *arguments[6], *words;
} misuses[] = {
    {{NULL}, "a verb is needed"},
    {{"strat"}, "did you mean \"start\"?"},
    {{"reprot", "run"}, "did you mean \"report\"?"},
    {{"report", "lsit"}, "did you mean \"report list\"?"},
    {{"next"}, "did you mean \"schedule next\"?"},
    {{"help", "cancle"}, "did you mean \"cancel\"?"},
    {{"xyzzy"}, "\"xyzzy\" is not a verb\n"},
    {{"list", "--stauts", "failed"}, "did you mean --status?"},
    {{"list", "--wait"}, "list has no option --wait"},
    {{"--wait", "show", "r"}, "a verb's own follow it"},
    {{"show", "r", "--wait=yes"}, "--wait takes no value"},
    {{"list", "--limit"}, "--limit needs a value"},
    {{"list", "--data", ""}, "--data needs a value"},
    {{"list", "--limit", "0"}, "from 1 to 100000"},
    {{"list", "--status", "done"}, "must be queued, in_progress"},
    {{"list", "--since", "last week"}, "a time ago"},
    {{"list", "--label", "shop"}, "must be KEY=VALUE"},
    {{"cancel", "--label=a=1", "--label=a=2"}, "--label gives \"a\" twice"},
    {{"report", "run", "--set=a=1", "--set=a=2"}, "--set gives \"a\" twice"},
    {{"show"}, "show needs RUN"},
    {{"status", "now"}, "\"now\" is one argument too many"},
    {{"start", "t", "{\"a\":}"}, "line 1, column 6"},
    {{"start", "t", "absent.json"}, "neither JSON nor a file"},
    {{"report", "run"}, "needs FILE|NAME"},
    {{"report", "run", "r", "--as-of", "2026-02-30"}, "a day that exists"},
    {{"schedule", "next", "0", "0"}, "put quotes around"},
    {{"schedule", "next", "0 0 30 2 *"}, "can never fire"},
    {{"schedule", "next", "0 0 * * *", "--tz", "Mars"}, "--tz: \"Mars\""},
    {{"\033[2Jwipe"}, "\"\\u001b[2Jwipe\""},
};

TEST_ROUNDS(wrong_usage_is_explained_and_has_its_own_exit_status, G_N_ELEMENTS(misuses))
{
    assert_ended(ctl_alone(misuses[_i].arguments), 2, misuses[_i].words);
}

static const char *const misplaced_secrets[][4] = {
    {"--nast=nats://me:hunter2@host", "list"},
    {"nats://me:hunter2@host", "list"},
    {"status", "nats://hunter2@host"},
    {"define", "nats://me:hunter2@host"},
};

TEST_ROUNDS(a_misplaced_url_is_echoed_without_its_secret, G_N_ELEMENTS(misplaced_secrets))
{
    struct finished finished = ctl_alone(misplaced_secrets[_i]);
    assert_contains(finished.err, "engine-ctl: ");
    ck_assert_ptr_null(strstr(finished.err, "hunter2"));
}

TEST(a_bad_file_is_named_with_line_and_column)
{
    const char *path = write_file(textf("%s/a.json", scratch_folder()), "{\r\n \"type\" 1}");
    struct finished finished = ctl_alone(ARGS("define", path));
    assert_ended(finished, 1, textf("%s: not JSON: expected ':' at line 2, column 9", path));
    write_file(path, "{\"type\": \"caf\xe9\"}");
    assert_ended(ctl_alone(ARGS("define", path)), 1, "save it as UTF-8");
    assert_ended(ctl_alone(ARGS("define", "/dev/zero")), 1, "larger than 8 MiB");
    assert_ended(ctl_alone(ARGS("report", "run", "absent.json")), 1, "cannot read absent.json");
}

TEST(schedule_next_prints_only_instants_and_takes_json_anywhere)
{
    const char *const *question = ARGS("30 2 * * *", "--tz", "America/New_York", "--count=2",
                                       "--after", "2025-03-08T12:00:00Z");
    const char *expected = "[\"2025-03-09T07:00:00Z\",\"2025-03-10T06:30:00Z\"]\n";
    ck_assert_str_eq(ctl_alone(args_join(ARGS("--json", "schedule", "next"), question)).out,
                     expected);
    ck_assert_str_eq(ctl_alone(args_join(ARGS("schedule", "--json", "next"), question)).out,
                     expected);
    ck_assert_str_eq(ctl_alone(args_join(ARGS("schedule", "next", "--json"), question)).out,
                     expected);
    ck_assert_str_eq(ctl_alone(args_join(ARGS("schedule", "next"), question)).out,
                     "IN THE ZONE                  UTC\n"
                     "Sun 2025-03-09 03:00:00 EDT  2025-03-09T07:00:00Z\n"
                     "Mon 2025-03-10 02:30:00 EDT  2025-03-10T06:30:00Z\n");
}

TEST(a_date_means_its_start_in_the_local_zone)
{
    g_setenv("TZ", "Asia/Tokyo", true);
    const char *const *hourly =
        ARGS("schedule", "next", "0 * * * *", "--after", "2026-01-02", "--count", "1", "--json");
    ck_assert_str_eq(ctl_alone(hourly).out, "[\"2026-01-01T16:00:00Z\"]\n");
}

TEST(output_that_is_lost_is_a_failure)
{
    assert_ended(through_shell("help >/dev/full"), 1, "cannot write to standard output");
}
