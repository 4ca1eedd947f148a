/* `check` and `graph`. */
#include <unistd.h>

#include "proto/subjects.h"
#include "tests/support/doc.h"
#include "tests/tools/ctl/ctl.h"

#define PAGE "doc/authoring.org"
#define ORDER "tools/examples/order/order.json"

static const char *file_of(const char *content)
{
    return write_file(textf("%s/a.json", scratch_folder()), content);
}

/* Each is spelled as for json(), with @ before the place that is at fault. */
static const char *const faulty[] = {
    "{'type':'t','steps':[{'name':'a',@'subject':'a b'}]}",
    "\n\n {'type':'t',\r\n'steps':[\r\n\t{'name':'a','sleep':'1s',\r\n\t@'retry':{}}]}",
    "{'type':'t','steps':[{'name':'a','sleep':'1s'},@{'sleep':'1s'}]}",
    "{'type':'t','steps':[{'name':'a','sleep':'1s'},{'sleep':'1s',@'name':'a'}]}",
    "{'type':'t','steps':[{'name':'a','subject':'s',@'name':'a'}]}",
    "{'type':'t','steps':[{'name':'a','subject':'s','retry':{@'attempts':0}}]}",
    "{'type':'t','steps':[{'name':'a','subject':'s','input':['$/request',{'é':@'$/item'}]}]}",
    "{'type':'t','steps':[{'name':'a','fail':'f','when':{'equals':1,@'pointer':'$/results/b'}}]}",
    "{'type':'t','steps':[{'select':'$/request','cases':{'a':[],'a.b: c':[{@'name':''}]}}]}",
    "{'type':'t',@'\\u0073teps':[]}",
    "{'type':'t','steps':[],@'':1}",
    "{'type':'t',@'stpes':[]}",
    " @{'type':'t'}",
    "{'type':'日本語' @'steps':[]}",
    "{'type':'t',\n@}",
    "{'type':\n@",
    "@[]",
    "@",
    "{'name':'r','app':'sql',@'concurrency_policy':'never'}",
    "{'name':'r','app':'sql','trades':{'file':'f.csv','columns':{@'Market Value':'money'}}}",
};

TEST(check_points_at_the_member_at_fault)
{
    for (size_t i = 0; i < G_N_ELEMENTS(faulty); i++) {
        g_auto(GStrv) halves = g_strsplit(json("%s", faulty[i]), "@", 2);
        g_auto(GStrv) lines = g_strsplit(textf("\n%s", halves[0]), "\n", -1);
        unsigned line = g_strv_length(lines) - 1;
        const char *path = file_of(textf("\xef\xbb\xbf%s%s", halves[0], halves[1]));
        assert_ended(ctl_alone(ARGS("check", path)), 1,
                     textf("%s:%u:%ld: ", path, line, g_utf8_strlen(lines[line], -1) + 1));
    }
}

TEST(an_alert_rule_is_known_for_one_even_without_its_name)
{
    const char *path = file_of(json("{'signal':'no_worker','notify':[]}"));
    assert_ended(ctl_alone(ARGS("check", path)), 1, ":1:1: name: ");
    assert_ended(ctl_alone(ARGS("graph", path)), 1, "is an alert rule");
}

TEST(check_prints_what_the_manual_shows)
{
    ck_assert_int_eq(chdir(scratch_folder()), 0);
    write_file("refund.json", doc_block(PAGE, "faulty"));
    ck_assert_str_eq(ctl_alone(ARGS("check", "refund.json")).err, doc_block(PAGE, "fault"));
}

TEST(a_long_line_is_shown_near_the_fault_and_without_its_control_characters)
{
    const char *padding = keep(g_strnfill(100000, ' '));
    const char *path = file_of(textf("{%s\"界\"\033[2J%s}", padding, padding));
    struct finished finished = ctl_alone(ARGS("check", path));
    assert_ended(finished, 1, textf("| …%.77s\"界\"\\u001b[2J ", padding));
    assert_contains(finished.err, textf("| %.82s^\n", padding));
    ck_assert_uint_lt(strlen(finished.err), 600);
}

TEST(check_judges_every_file_and_fails_if_any_has_a_fault)
{
    const char *order = source_path(ORDER),
               *risk = source_path("reporting/examples/pnl-explain.json");
    struct finished good = ctl_alone(ARGS("check", order, risk));
    assert_ended(good, 0, "");
    assert_contains(good.out, "the workflow order is valid");
    assert_contains(good.out, "the report pnl-explain is valid");

    struct finished mixed = ctl_alone(ARGS("check", "--json", file_of("\n {}"), "absent", order));
    assert_ended(mixed, 1, "2 of 3");
    g_auto(GStrv) verdicts = g_strsplit(mixed.out, "\n", -1);
    assert_json(verdicts[0], "/line", "2");
    assert_json(verdicts[0], "/column", "2");
    assert_contains(text_at(verdicts[1], "/message"), "cannot read absent");
    assert_json(verdicts[2], "/success", "true");
}

static const char *drawn(const char *path, const char *format)
{
    struct finished finished = ctl_alone(ARGS("graph", path, "--format", format));
    assert_ended(finished, 0, "");
    return finished.out;
}

TEST(graph_draws_what_the_manual_shows)
{
    ck_assert_str_eq(drawn(source_path(ORDER), "text"), doc_block(PAGE, "tree"));
}

TEST(arrows_leave_every_case_and_no_certain_failure)
{
    const char *path = file_of(json(
        "{'type':'t','steps':[{'select':'$/request','cases':{'none':[],"
        "'bad':[{'name':'f','fail':'no'}],'slow':[{'name':'s','sleep':'90s'}]}},"
        "{'name':'w','workflow':'u','for_each':'$/request','compensation':{'subject':'x'}}]}"));
    ck_assert_str_eq(drawn(path, "mermaid"),
                     json("flowchart TD\n"
                          "  n0(['t'])\n"
                          "  n1{{'select #36;/request'}}\n  n0 --> n1\n"
                          "  n2(['case none'])\n  n1 --> n2\n"
                          "  n3(['case bad'])\n  n1 --> n3\n"
                          "  n4>'f<br>fail#58; no']\n  n3 --> n4\n"
                          "  n5(['case slow'])\n  n1 --> n5\n"
                          "  n6('s<br>sleep 90s')\n  n5 --> n6\n"
                          "  n7[['w<br>for each of #36;/request, 64 at once<br>run workflow u']]\n"
                          "  n8('undo#58; x')\n  n7 -.-> n8\n"
                          "  n2 --> n7\n  n6 --> n7\n"));
}

TEST(text_stays_text_in_every_format)
{
    const char *path = file_of("{\"type\":\"t\",\"steps\":[{\"name\":\"f\",\"fail\":"
                               "\"direction TB\\\"] <b>&lt; _a_ \\\\N\\n\\u001b\"}]}");
    assert_contains(drawn(path, "text"), "fail: direction TB\"] <b>&lt; _a_ \\N\\n\\u001b\n");
    assert_contains(drawn(path, "dot"),
                    "fail: direction TB\\\"] <b>&amp;lt; _a_ \\\\N\\\\n\\\\u001b\",");
    assert_contains(
        drawn(path, "mermaid"),
        " #100;irection TB#34;#93; #60;b#62;#38;lt#59; #95;a#95; #92;N#92;n#92;u001b\"]\n");
}

TEST(a_run_is_drawn_from_its_own_version_with_each_status)
{
    g_autoptr(world_t) world = world_open("engine");
    struct responder *workers = responder_open(world, "do.*");
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             json("{'type':'t','terminal_compensation':{'subject':'do.last'},'steps':["
                  "{'select':'$/request/k','cases':{'x':[{'name':'a','sleep':'1s'}],"
                  "'y':[{'name':'a','subject':'do.a','for_each':'$/request/all',"
                  "'compensation':{'subject':'do.undo'}}]}},"
                  "{'name':'f','fail':'no'},{'name':'z','wait':'go'}]}"));
    world_ok(world, SC_SUBJECT_START,
             json("{'type':'t','instance_id':'r','request':{'k':'y','all':[1]}}"));
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             json("{'type':'t','steps':[{'name':'newer','sleep':'1s'}]}"));
    call_complete(expect_call(workers, "do.a"), "1");
    call_complete(expect_call(workers, "do.undo"), "1");
    call_complete(expect_call(workers, "do.last"), "1");
    world_ended_run(world, "r");

    const char *tree = ctl_ok(world, ARGS("graph", "r"));
    for (const char *const *line = ARGS(
             "t [compensated]\n│ run r\n│ after all undos: do.last [completed]",
             "case x\n│  │  └─ a [not chosen]", "case y\n│     └─ a [completed]",
             "1 of 1 items completed", "undo: do.undo [completed]", "f [failed]", "z [pending]");
         *line; line++)
        assert_contains(tree, *line);
    assert_contains(ctl_ok(world, ARGS("graph", "t")), "newer\n");
    assert_contains(ctl_ok(world, ARGS("graph", "t", "--version", "1")), "z\n");
    assert_ended(world_ctl(world, ARGS("graph", "no such")), 1, "no file, run or workflow");
}
