/* What the shells' scripts are told. tests/install/run types into the shells themselves. */
#include "proto/reports.h"
#include "proto/subjects.h"
#include "tests/support/doc.h"
#include "tests/tools/ctl/ctl.h"

/* The words, each between spaces; what is left to the shell is in angle brackets. */
static const char *offered(const char *const *words)
{
    struct finished ctl = ctl_alone(args_join(ARGS("complete", "--"), words));
    ck_assert_msg(ctl.status == 0 && !*ctl.err, "%s", ctl.err);
    g_auto(GStrv) lines = g_strsplit(ctl.out, "\n", -1);
    const char *all = " ";
    for (char **line = lines; *line && **line; line++)
        all = **line == '\t' ? textf("%s<%s> ", all, *line + 1)
                             : textf("%s%.*s ", all, (int)strcspn(*line, "\t"), *line);
    return all;
}

TEST(every_verb_is_offered_word_by_word)
{
    const char *first_words = offered(ARGS(""));
    for (const char *const *verb = doc_column("doc/engine-ctl.org", "verbs", 0); *verb; verb++) {
        g_auto(GStrv) words = g_strsplit(*verb, " ", 2);
        assert_contains(first_words, textf(" %s ", words[0]));
        if (words[1])
            assert_contains(offered(ARGS(words[0], "")), textf(" %s ", words[1]));
    }
}

TEST(a_verbs_options_are_those_of_its_help)
{
    struct finished help = process_run(
        ARGS("sh", "-c", "\"$0\" help report run | grep -o '^  --[a-z-]*' | tr -d '\\n'",
             build_path("tools/engine-ctl")));
    assert_contains(help.out, "--as-of");
    ck_assert_str_eq(offered(ARGS("report", "run", "-")), textf("%s ", squeezed(help.out)));
}

static const struct {
    const char *typed, *offer; /* the last word is the one being typed */
} lines[] = {
    {"graph --format ", " text dot mermaid "},
    {"graph --format=d", " text dot mermaid "},
    {"report get --format ", " json xlsx html csv "},
    {"graph --form ", " text dot mermaid "},
    {"graph --nonsense --version none --format ", " text dot mermaid "},
    {"-h calendar ", " put list remove "},
    {"--data ", " <folders> "},
    {"--data x --json calendar ", " put list remove "},
    {"--data=x help calendar ", " put list remove "},
    {"define one.json ", " <files> "},
    {"start --id x order ", " <files> "},
    {"worker a.b -- ", " <commands> "},
    {"worker a.b -- jq -", " <files> "},
    {"stats ", " runs steps "},
    {"list --limit ", " "},
    {"status ", " "},
    {"status --nonsense=", " --data --nats --json --help "},
    {"nonsense ", " "},
    {"show ", " "},
};

TEST_ROUNDS(a_word_is_completed_by_its_place_with_no_server, G_N_ELEMENTS(lines))
{
    g_auto(GStrv) words = g_strsplit(lines[_i].typed, " ", -1);
    ck_assert_str_eq(offered((const char *const *)words), lines[_i].offer);
}

TEST(the_options_of_access_are_offered_once_one_is_begun)
{
    assert_contains(offered(ARGS("list", "--cr")), " --creds ");
}

TEST(what_the_named_server_stores_is_offered)
{
    g_autoptr(world_t) world = world_open(NULL);
    ctl_ok(world, ARGS("define", source_path("tools/examples/doubling.json")));
    world_ok(world, SC_SUBJECT_START, json("{'type': 'doubling', 'instance_id': 'a $(run)'}"));
    world_ok(world, SC_REPORT_SUBJECT_DEFINITIONS_PUT, doc_block("doc/reports.org", "exposure"));
    ctl_ok(world, ARGS("schedule", "add", "yearly", "@yearly", "--workflow", "doubling"));

    /* A server that is slow to answer is not waited for, so each is asked until it has. */
    const char *url = world->url;
    WAIT_UNTIL(strstr(offered(ARGS("--nats", url, "start", "")), " doubling "));
    WAIT_UNTIL(strstr(offered(ARGS("list", "--nats", url, "--type", "")), " doubling "));
    WAIT_UNTIL(strstr(offered(ARGS("why", textf("--nats=%s", url), "")), " a $(run) "));
    WAIT_UNTIL(strstr(offered(ARGS("--nats", url, "report", "run", "")), " <files> exposure "));
    WAIT_UNTIL(strstr(offered(ARGS("--nats", url, "schedule", "remove", "")), " yearly "));
}
