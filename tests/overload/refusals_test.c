/* Each limit that a message can meet: what is at it is taken, and what is past it, by one or by as
 * much as a broker carries, is refused by a server with little time and memory. */
#include <sys/resource.h>

#include "proto/alerts.h"
#include "proto/bounds.h"
#include "proto/reports.h"
#include "proto/schedules.h"
#include "tests/engine/scenario.h"

enum { MESSAGE_BYTES = 1000000, CPU_SECONDS_MAX = 30, GROWTH_MIB_MAX = 400 };

/* The body is `before`, a number of `each`, and `after`. A # in `each` is its number. */
struct limit {
    const char *subject, *before, *each, *after;
    int most;
    const char *code, *cause;
};

#define START SC_SUBJECT_START, "{'type':'t','instance_id':"
#define WORKFLOW SC_SUBJECT_DEFINITIONS_PUT, "{'type':'w','steps':["
#define REPORT SC_REPORT_SUBJECT_DEFINITIONS_PUT, "{'name':'r','app':'sql',"
#define QUERY "'queries':{'q':'select 1'},"
#define SOURCE "{'file':'a.csv','columns':{'a':'text'}}"
#define TRADES "'trades':" SOURCE
#define SOURCE_WITH(more) "'trades':{'file':'a.csv','columns':{'a':'text'}," more
#define CHART "{'type':'histogram','x':'a'}"
#define JOB SC_SUBJECT_JOBS_PUT, "{'name':'j','subject':'a',"
#define RULE SC_ALERT_SUBJECT_RULES_PUT, "{'name':'a','signal':'no_worker',"

static const struct limit limits[] = {
    {START "'a','request':'", "x", "'}", 256 * 1024 - 2, "too_large", "request"},
    {START "'", "x", "'}", 200, "invalid", "200"},
    {START "'b','correlation_id':'", "x", "'}", 200, "invalid", "200"},
    {START "'c','labels':{", "'l#':'',", "'z':''}}", 31, "too_large", "32"},
    {START "'d','labels':{'l':'", "x", "'}}", 256, "invalid", "256"},
    {START "'e','labels':{'", "x", "':''}}", 256, "invalid", "256"},
    {SC_SUBJECT_START, "{'type':'keyed','instance_id':'f','request':'", "x", "'}", 1024, "invalid",
     "1024"},
    {START "'g','priority':1", "0", "}", 3, "invalid", "1000"},
    {START "'h','priority':-1", "0", "}", 3, "invalid", "-1000"},
    {WORKFLOW "{'name':'a','subject':'a'}],'concurrency':{'limit':1", "0", "}}", 6, "invalid",
     "1000000"},
    {WORKFLOW, "{'name':'s#','sleep':'1s'},", "{'name':'z','fail':'z'}]}", 1999, "too_large",
     "2000"},
    {WORKFLOW "{'subject':'a','name':'", "x", "'}]}", 64, "invalid", "64"},
    {WORKFLOW "{'name':'a','subject':'", "x", "'}]}", 255, "invalid", "255"},
    {WORKFLOW "{'name':'a','sleep':'1", "0", "d'}]}", 3, "invalid", "sleep"},
    {WORKFLOW "{'name':'a','subject':'a','retry':{'attempts':1", "0", "}}]}", 6, "invalid",
     "1000000"},
    {SC_SUBJECT_INSTANCES_RESOLVE, "{'instance_id':'open','step':'a','note':'", "x", "'}", 4096,
     "invalid", "4096"},
    {SC_SUBJECT_INSTANCES_LIST, "{'limit':1", "0", "}", 3, "invalid", "1000"},
    {SC_SUBJECT_STATS_QUERY, "{'type':[", "'t#',", "'z']}", 99, "too_large", "100"},
    {SC_SUBJECT_DISPATCH_RATE, "{'subject':'a','rate':'1", "0", "/s'}", 6, "invalid", "1000000"},

    {REPORT QUERY TRADES ",'sources':{", "'s#':" SOURCE ",", "'z':" SOURCE "}}", 30, "too_large",
     "32"},
    {REPORT QUERY "'trades':{'file':'a.csv','columns':{", "'c#':'text',", "'z':'text'}}}", 999,
     "too_large", "1000"},
    {REPORT QUERY "'trades':{'columns':{'a':'text'},'file':'", "x", "'}}", 1024, "invalid", "1024"},
    {REPORT TRADES ",'queries':{", "'q#':'select 1',", "'z':'select 1'}}", 255, "too_large", "256"},
    {REPORT QUERY TRADES ",'checks':{", "'c#':'select 1',", "'z':'select 1'}}", 63, "too_large",
     "64"},
    {REPORT QUERY TRADES ",'parameters':{'p':{'type':'text','default':'", "x", "'}}}", 1022,
     "too_large", "1024"},
    {REPORT QUERY TRADES ",'deliver':[", "{'subject':'s#'},", "{'subject':'z'}]}", 7, "too_large",
     "8"},
    {REPORT QUERY SOURCE_WITH("'tolerate':1"), "0", "}}", 4, "invalid", "10000"},
    {REPORT QUERY SOURCE_WITH("'settle':'1"), "0", "m'}}", 1, "invalid", "10m"},
    {REPORT TRADES ",'queries':{'q':'select 1", " ", "'}}", 128 * 1024 - 16, "too_large", "128"},
    {REPORT QUERY TRADES ",'presentation':{'tables':{'q':{'charts':[", CHART ",", CHART "]}}}}", 11,
     "too_large", "12"},

    {JOB "'cron':'0", ",0", " * * * *'}", 507, "invalid", "1024"},
    {JOB "'cron':'@daily','body':'", "x", "'}", 256 * 1024 - 2, "too_large", "body"},
    {JOB "'cron':'@daily','catch_up':'all','catch_up_limit':1", "0", "}", 3, "invalid", "1000"},
    {JOB "'cron':'@daily','calendars':[", "'c#',", "'c0']}", 15, "too_large", "16"},
    {SC_SUBJECT_CALENDARS_PUT, "{'name':'c','holidays':[", "{'date':'2030-01-01'},",
     "{'date':'2030-01-02'}]}", 9999, "too_large", "10000"},

    {RULE "'notify':[", "{'subject':'s#'},", "{'subject':'z'}]}", 7, "too_large", "8"},
    {RULE "'notify':[{'subject':'s'}]", " ", "}", 16384 - 60, "too_large", "16384"},
};

static const char *body_of(const struct limit *limit, int count)
{
    g_autoptr(GString) body = g_string_new(limit->before);
    int mark = (int)strcspn(limit->each, "#");
    for (int i = 1; i <= count && body->len < MESSAGE_BYTES; i++) {
        g_string_append_len(body, limit->each, mark);
        if (limit->each[mark])
            g_string_append_printf(body, "%d%s", i, limit->each + mark + 1);
    }
    return json("%s%s", body->str, limit->after);
}

static struct world *rationed_world(void)
{
    struct world *world = world_open(NULL);
    struct rlimit seconds = {CPU_SECONDS_MAX, CPU_SECONDS_MAX};
    ck_assert_int_eq(prlimit(world->server, RLIMIT_CPU, &seconds, NULL), 0);
    return world;
}

TEST(a_message_at_a_limit_is_taken_and_one_past_it_is_refused_with_the_cause)
{
    g_autoptr(world_t) world = rationed_world();
    define(world, STEP("a"), "");
    start(world, "open", "0");
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             json("{'type':'keyed','concurrency':{'limit':1,'key':'$/request'},'steps':[%s]}",
                  STEP("a")));
    for (int i = 0; i < 16; i++)
        world_ok(world, SC_SUBJECT_CALENDARS_PUT,
                 json("{'name':'c%d','holidays':[{'date':'2030-01-01'}]}", i));
    long before_mib = process_peak_mib(world->server);

    for (const struct limit *limit = limits; limit < limits + G_N_ELEMENTS(limits); limit++) {
        const char *subject = limit->subject;
        assert_contains(world_refused(world, subject, body_of(limit, limit->most + 1), limit->code),
                        limit->cause);
        assert_json(world_ask(world, subject, body_of(limit, MESSAGE_BYTES), NULL), "/success",
                    "false");
        world_ok(world, subject, body_of(limit, limit->most));
    }
    /* Under ASan, most of this is freed memory that it keeps back. */
    ck_assert_int_le(process_peak_mib(world->server) - before_mib, GROWTH_MIB_MAX);
}

static const char *nested(int levels)
{
    return textf("%s%s", keep(g_strnfill((size_t)levels, '[')),
                 keep(g_strnfill((size_t)levels, ']')));
}

TEST(depth_is_refused_however_deep)
{
    g_autoptr(world_t) world = rationed_world();
    define(world, STEP("a"), "");
    start(world, "r", nested(64));
    const int depths[] = {65, 257, MESSAGE_BYTES / 2};
    for (size_t i = 0; i < G_N_ELEMENTS(depths); i++)
        assert_contains(
            world_refused(world, SC_SUBJECT_START, start_body("s", nested(depths[i])), "too_large"),
            "64 levels");
}

TEST(too_many_items_fail_their_step_before_any_is_sent)
{
    g_autoptr(world_t) world = rationed_world();
    struct responder *worker = responder_open(world, "do.a");
    define(world, STEP_WITH("a", ",'for_each':'$/request'"), "");
    start(world, "r", body_of(&(struct limit){.before = "[", "0,", "0]"}, 100000));
    assert_contains(text_at(expect_end(world, "r", "failed", "payload_too_large"), "/error"),
                    "100001 items, past the limit of 100000");
    ck_assert_int_eq(calls_waiting(worker), 0);
}

static const char *repeated(const char *each, int count)
{
    return body_of(&(struct limit){.before = "", each, ""}, count);
}

TEST(a_workers_message_is_cut_and_its_log_keeps_what_fits)
{
    g_autoptr(world_t) world = world_open("engine");
    struct responder *worker = responder_open(world, "do.a");
    define(world, STEP("a"), "");
    start(world, "r", "0");
    const char *entry = textf("{'level':'info','message':'%s'}", repeated("x", 970));
    const char *more =
        textf(",'message':'%s','log':[%s%s]", repeated("y", 2 * SC_MESSAGE_BYTES_MAX),
              repeated(textf("%s,", entry), 99), entry);
    world_ok(world, SC_SUBJECT_STEP_COMPLETED,
             event_for(next_call(worker), "completed_with_warnings", more));
    const char *run = world_ended_run(world, "r");
    ck_assert_uint_eq(strlen(text_at(run, "/steps/0/warning")), SC_MESSAGE_BYTES_MAX);
    ck_assert_int_eq(count_at(run, "/steps/0/log"), SC_LOG_BYTES_MAX / ((int)strlen(entry) + 1));
}

TEST(the_oldest_refused_messages_go)
{
    enum { KEPT = 64 * 1024 * 1024 / MESSAGE_BYTES + 1 };
    g_autoptr(world_t) world = world_open_broker(ARGS(NULL));
    world_start_server(world, ARGS("--role", "engine"));
    const char *noise = keep(g_strnfill(MESSAGE_BYTES, 'x'));
    for (int i = 0; i < KEPT + 2; i++)
        world_refused(world, SC_SUBJECT_START, noise, "invalid");
    int listed = 0;
    for (const char *cursor = "null"; listed == 0 || !g_str_equal(cursor, "null");) {
        const char *page = world_ok(world, SC_SUBJECT_REFUSED_LIST, json("{'cursor':%s}", cursor));
        ck_assert_int_gt(count_at(page, "/refused"), 0);
        listed += count_at(page, "/refused");
        cursor = json_at(page, "/cursor");
    }
    ck_assert_int_eq(listed, KEPT);
}

static const char *rule_named(int number)
{
    return json("{'name':'r%d','signal':'no_worker','notify':[{'subject':'s'}]}", number);
}

TEST(a_rule_too_many_is_refused_and_the_others_can_still_be_changed)
{
    g_autoptr(world_t) world = world_open("engine,alerts");
    for (int i = 1; i < SC_ALERT_RULES_MAX; i++)
        natsConnection_PublishString(world->nats, SC_ALERT_SUBJECT_RULES_PUT, rule_named(i));
    world_ok(world, SC_ALERT_SUBJECT_RULES_PUT, rule_named(0));
    assert_contains(world_refused(world, SC_ALERT_SUBJECT_RULES_PUT, rule_named(-1), "too_large"),
                    "1000 rules");
    world_ok(world, SC_ALERT_SUBJECT_RULES_PUT, rule_named(1));
}

/* ---- The server's configuration ---- */

static const struct limit settings[] = {
    {NULL, "", "[app a#]\nprogram = true\n", "", 32, NULL, "at most 32 apps"},
    {NULL, "", "[webhook w#]\nurl = http://127.0.0.1/\n", "", 32, NULL, "at most 32 webhooks"},
    {NULL, "[app a]\nprogram = true\ntimeout = 24", "0", "m", 1, NULL, "to 4h"},
};

TEST_ROUNDS(a_server_starts_at_a_limit_and_past_it_names_the_cause, G_N_ELEMENTS(settings))
{
    const struct limit *limit = &settings[_i];
    g_autoptr(world_t) world = world_open_broker(ARGS(NULL));
    const char *file = write_file(textf("%s/conf", world->folder), body_of(limit, limit->most + 1));
    const char *const *options = ARGS("--role", "compute,alerts", "--config", file);
    assert_ended(process_run(world_server_command(world, options)), 2, limit->cause);
    write_file(file, body_of(limit, limit->most));
    world_start_server(world, options);
}
