/* Text from a message stays text wherever the server and engine-ctl put it. */
#include "proto/alerts.h"
#include "proto/reports.h"
#include "proto/schedules.h"
#include "proto/utf8.h"
#include "tests/engine/scenario.h"

/* Within a JSON string: a broker's protocol, a header, a log line, a terminal's escapes in both
 * their forms, and a format. */
#define AWKWARD                                                                                    \
    "a\302\233\\r\\nPUB planted 0\\r\\n\\r\\nX-Planted: 1\\n2026 info server: "                    \
    "planted\\u001b[2J\\u009b2J"                                                                   \
    "\\u0007\\b%s%n"

/* What is allowed in an id, and still means something to a subject, a path, a shell or a format. */
#define ODD_ID "../* > $(x) %s%n \\u202e"

static void assert_plain_lines(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        ck_assert_msg(sc_is_plain_text(sc_span_of(*line)), "not plain: %.300s", *line);
        ck_assert_msg(!g_str_has_prefix(*line, "2026 info"), "a planted line in %.900s", text);
    }
}

static void assert_plain_headers(natsMsg *message)
{
    SC_ARENA(arena);
    ck_assert_ptr_null(sc_foreign_header(message, "X-Planted", &arena));
    const char **names = NULL;
    int count = 0;
    ck_assert_int_eq(natsMsgHeader_Keys(message, &names, &count), NATS_OK);
    for (int i = 0; i < count; i++)
        ck_assert_msg(sc_is_plain_text(sc_span_of(sc_message_header(message, names[i]))),
                      "the header %s is not plain", names[i]);
    free((void *)names);
}

#define REPORT(more)                                                                               \
    "{'name':'r','app':'sql','queries':{'q':'select 1'},"                                          \
    "'trades':{'file':'a.csv','columns':{'a':'text'}}" more "}"

/* Each member that becomes a subject, a header or a path, with @ for its text. */
static const struct {
    const char *subject, *body;
    const char *also_refused, *taken; /* either may be NULL */
} doors[] = {
    {SC_SUBJECT_START, "{'@':1}", NULL, NULL},
    {SC_SUBJECT_START, "{'type':'t','instance_id':'@'}", " a", "plain"},
    {SC_SUBJECT_START, "{'type':'t','instance_id':'r','correlation_id':'@'}", "a ", "plain"},
    {SC_SUBJECT_DEFINITIONS_PUT, "{'type':'@','steps':[" STEP("a") "]}", "a.>", "plain"},
    {SC_SUBJECT_DEFINITIONS_PUT, "{'type':'t','steps':[{'name':'a','subject':'@'}]}", "a b",
     "plain"},
    {SC_SUBJECT_DEFINITIONS_PUT,
     "{'type':'t','steps':[" STEP_WITH("a", ",'compensation':{'subject':'@'}") "]}", "$JS.API.x",
     "plain"},
    {SC_SUBJECT_DEFINITIONS_PUT,
     "{'type':'t','terminal_compensation':{'subject':'@'},'steps':[" STEP("a") "]}", "_INBOX.a",
     "plain"},
    {SC_SUBJECT_DISPATCH_RATE, "{'subject':'@'}", "a.*", "plain"},
    {SC_SUBJECT_JOBS_PUT, "{'name':'@','cron':'0 0 * * *','subject':'a'}", NULL, "plain"},
    {SC_SUBJECT_JOBS_PUT, "{'name':'j','cron':'0 0 * * *','subject':'@'}", SC_SUBJECT_START,
     "plain"},
    {SC_SUBJECT_JOBS_PUT, "{'name':'j','cron':'0 0 * * *','subject':'a','time_zone':'@'}",
     "../zoneinfo/UTC", "UTC"},
    {SC_ALERT_SUBJECT_RULES_PUT, "{'name':'a','signal':'no_worker','notify':[{'subject':'@'}]}",
     SC_SUBJECT_JOBS_REMOVE, "plain"},
    {SC_REPORT_SUBJECT_DEFINITIONS_PUT, REPORT(",'deliver':{'subject':'@'}"), "a b", "plain"},
    {SC_REPORT_SUBJECT_DEFINITIONS_PUT, REPORT(",'deliver':{'folder':'@'}"), "../a", NULL},
    {SC_REPORT_SUBJECT_DEFINITIONS_PUT,
     REPORT(",'market_data':{'file':'@','columns':{'a':'text'}}"), "a/../../b", "plain"},
    {SC_REPORT_SUBJECT_DEFINITIONS_PUT,
     REPORT(",'run':{'pre_processing':'substitute','prepared_input':'@'}"), "/a", "plain"},
};

static const char *with(const char *body, const char *text)
{
    const char *at = strchr(body, '@');
    return json("%.*s%s%s", (int)(at - body), body, text, at + 1);
}

TEST(what_would_be_more_than_text_in_a_subject_a_header_or_a_path_is_refused)
{
    g_autoptr(world_t) world = world_open(NULL);
    struct responder *planted = responder_open(world, "planted");
    define(world, STEP("a"), "");
    for (size_t i = 0; i < G_N_ELEMENTS(doors); i++) {
        const char *subject = doors[i].subject, *body = with(doors[i].body, AWKWARD);
        natsMsg *reply = NULL;
        ck_assert_int_eq(natsConnection_RequestString(&reply, world->nats, subject, body,
                                                      PATIENCE_NS / SC_MILLISECOND),
                         NATS_OK);
        assert_json(sc_message_body(reply).text, "/code", "'invalid'");
        assert_plain_headers(reply);
        natsMsg_Destroy(reply);
        world_publish(world, subject, body);
        if (doors[i].also_refused)
            world_refused(world, subject, with(doors[i].body, doors[i].also_refused), "invalid");
        /* Only the text was at fault. */
        if (doors[i].taken)
            world_ok(world, subject, with(doors[i].body, doors[i].taken));
    }
    ck_assert_int_eq(calls_waiting(planted), 0);
    assert_contains(world_server_log(world), "\"a\\x9b");
    assert_plain_lines(world_server_log(world));
}

static const char *shown_by(struct world *world, const char *const *arguments)
{
    struct finished ctl = world_ctl(world, arguments);
    const char *shown = textf("%s%s", ctl.out, ctl.err);
    ck_assert_msg(ctl.status != 2, "%s", shown);
    assert_plain_lines(shown);
    ck_assert_msg(!strstr(shown, "\u202e"), "%s turns the text round", arguments[0]);
    return shown;
}

TEST(a_run_with_awkward_text_everywhere_is_sent_logged_and_shown_as_text)
{
    g_autoptr(world_t) world = world_open("engine");
    struct responder *worker = responder_open(world, "do.*");
    const char *id = text_at(json("'%s'", ODD_ID), "");
    define(world,
           STEP_WITH("a", ",'input':'" AWKWARD "'") "," STEP("b") ",{'name':'c','fail':'" AWKWARD
                                                                  "'}",
           STOP);
    world_ask(world, SC_SUBJECT_START,
              json("%s", "{'type':'t','instance_id':'" ODD_ID "','correlation_id':'" ODD_ID
                         "','request':'" AWKWARD "','labels':{'" AWKWARD "':'" AWKWARD "'}}"),
              NULL);
    const struct call *call = expect_call(worker, "do.a");
    assert_plain_headers(call->message);
    ck_assert_str_eq(sc_message_header(call->message, SC_HEADER_INSTANCE_ID), id);
    world_ok(world, SC_SUBJECT_STEP_COMPLETED,
             event_for(call, "completed_with_warnings",
                       ",'result':'" AWKWARD "','message':'" AWKWARD "','log':[{'level':'" AWKWARD
                       "','message':'" AWKWARD "','context':'" AWKWARD "'}]"));
    expect_call(worker, "do.b");
    world_ok(world, SC_SUBJECT_INSTANCES_RESOLVE,
             json("%s", "{'instance_id':'" ODD_ID "','step':'b','note':'" AWKWARD "'}"));
    world_refused(world, SC_SUBJECT_START, "\033[2J\xff\n2026 info", "invalid");
    world_refused(world, SC_SUBJECT_START, json("{'%s':1}", AWKWARD), "invalid");

    const char *const *const verbs[] = {
        ARGS("show", id),
        ARGS("history", id),
        ARGS("why", id),
        ARGS("list"),
        ARGS("failures"),
        ARGS("refused"),
        ARGS("sql", "select * from runs_raw"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++) {
        const char *shown = shown_by(world, verbs[i]);
        ck_assert_msg(strstr(shown, "\\u001b") || strstr(shown, "\\u202e"), "%s shows neither: %s",
                      verbs[i][0], shown);
        shown_by(world, args_join(verbs[i], ARGS("--json")));
    }
    assert_contains(shown_by(world, ARGS("graph", "t")), "PUB planted");
    assert_plain_lines(world_server_log(world));
}

TEST(a_header_is_made_plain)
{
    nats_Open(-1);
    natsMsg *message =
        sc_message_new("a", NULL, SC_LITERAL(""), ARGS("A", "é\033[2J\xc2\x9b\r\n\xff."));
    ck_assert_str_eq(sc_message_header(message, "A"), "é [2J   ?.");
    natsMsg_Destroy(message);
}
