/* The shipped account, with each role in a process of its own. */
#include <signal.h>

#include "proto/client/permits.h"
#include "proto/subjects.h"
#include "tests/access/guarded.h"
#include "tests/install/follow.h"
#include "tests/support/doc.h"

static const char *const users[] = {"engine",    "reporting", "scheduler", "compute", "alerts",
                                    "dashboard", "worker",    "client",    "operator"};
enum { ROLES = 6 };

static const char *password_of(const char *user)
{
    return textf("of-%s", user);
}

static const char *const *as(const char *user, const char *const *arguments)
{
    return args_join(ARGS("--user", user, "--password", password_of(user)), arguments);
}

static void guard_with_account(struct world *world, const char *const *options)
{
    for (size_t i = 0; i < G_N_ELEMENTS(users); i++)
        g_setenv(textf("%s_PASSWORD", keep(g_ascii_strup(users[i], -1))), password_of(users[i]),
                 true);
    const char *account = source_path("tools/packaging/nats.conf");
    guard_with(world, args_join(ARGS("-js", "-sd", ".", "-c", account), options));
}

static struct world *open_account(void)
{
    struct world *world = guarded_world();
    guard_with_account(world, NULL);
    return world;
}

static const char *operate(struct world *world, const char *const *arguments)
{
    struct finished finished = world_ctl(world, as("operator", arguments));
    assert_ended(finished, 0, "");
    return finished.out;
}

static struct sc_client *connect_as(const struct world *world, const char *user)
{
    struct sc_access access = {.user = user, .password = password_of(user)};
    struct sc_client *client;
    ck_assert_msg(sc_connect_as(world->url, &access, &client) == SC_OK, "%s", sc_last_error());
    return client;
}

static void use_workflows(struct world *world)
{
    operate(world, ARGS("define", echo_definition(world)));
    struct finished run = world_ctl(world, as("client", ARGS("start", "t", "507", "--wait")));
    assert_contains(run.out, "507");
    operate(world, ARGS("list"));
    operate(world, ARGS("pause", "t"));
    operate(world, ARGS("start", "t", "--id", "c"));
    operate(world, ARGS("cancel", "c"));
    operate(world, ARGS("resume", "t"));
}

static void use_reports(struct world *world)
{
    world_file(world, "sources/t.csv", "Value\n508\n");
    const char *report =
        world_file(world, "r.json",
                   json("{'name':'r','app':'sql','queries':{'t':'select value from trades'},"
                        "'schedule':{'cron':'0 0 29 2 "
                        "*'},'trades':{'file':'t.csv','columns':{'Value':'number'}}}"));
    assert_contains(operate(world, ARGS("report", "run", report, "--wait")), "508");
    assert_contains(world_ctl(world, as("client", ARGS("report", "run", "r", "--wait"))).out,
                    "508");
    assert_contains(ctl_ok(world, as("client", ARGS("report", "get", "r"))), "508");
    assert_contains(operate(world, ARGS("schedule", "list")), "0 0 29 2 *");
}

static void use_schedules(struct world *world)
{
    struct sc_client *client = connect_as(world, "operator");
    const char *job = json("{'name':'j','cron':'* * * * * *','subject':'%s','body':{'type':'t'}}",
                           SC_SUBJECT_WORKFLOW_TRIGGER);
    ck_assert_msg(sc_request(client, "scheduler.v1.jobs.put", job, -1, NULL) == SC_OK, "%s",
                  sc_last_error());
    WAIT_UNTIL(strstr(operate(world, ARGS("list", "--status", "completed")), "j@"));
    sc_close(client);
}

/* Each kind of rule asks other subjects, and is blind if it may not. */
static void use_alerts(struct world *world)
{
    operate(world, ARGS("calendar", "put", "c", world_file(world, "holidays", "2020-01-01\n")));
    static const char *const signals[] = {
        "'metric':'count','above':0",
        "'signal':'backlog','above':9",
        "'signal':'no_worker'",
        "'signal':'report_late','report':'r','by':'00:00','calendars':['c']",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        const char *name = textf("a%zu", i);
        const char *rule =
            json("{'name':'%s',%s,'notify':[{'subject':'tasks.notices.ops'}]}", name, signals[i]);
        operate(world, ARGS("alert", "define", world_file(world, "rule.json", rule)));
        const char *const *show = ARGS("alert", "show", name, "--json");
        WAIT_UNTIL(!json_is(operate(world, show), "/rule/evaluated_at", "null"));
        assert_json(operate(world, show), "/rule/cause", "null");
    }
    assert_contains(operate(world, ARGS("alert", "test", "a0")), "taken");
}

static void use_deliveries(struct world *world)
{
    const char *report = world_file(
        world, "d.json",
        json("{'name':'d','app':'sql','queries':{'t':'select value from trades'},"
             "'trades':{'file':'t.csv','columns':{'Value':'number'}},"
             "'deliver':{'folder':'out','formats':['csv'],'subject':'tasks.deliveries.desk'}}"));
    operate(world, ARGS("report", "run", report, "--wait"));
    const char *const *show = ARGS("report", "show", "d", "--json");
    WAIT_UNTIL(strstr(operate(world, show), "\"delivered\""));
}

TEST(everything_works_and_nothing_is_refused)
{
    g_autoptr(world_t) world = open_account();
    GPid servers[ROLES];
    for (int i = 0; i < ROLES; i++) {
        world_start_server(world, as(users[i], ARGS("--role", users[i])));
        servers[i] = world->server;
    }
    static const char *const subjects[] = {"tasks.echo", "tasks.notices.ops",
                                           "tasks.deliveries.desk"};
    struct background workers[G_N_ELEMENTS(subjects)];
    for (size_t i = 0; i < G_N_ELEMENTS(subjects); i++)
        workers[i] = ctl_start(world, as("worker", ARGS("worker", subjects[i], "cat")));
    use_workflows(world);
    use_reports(world);
    use_schedules(world);
    use_alerts(world);
    use_deliveries(world);
    assert_json(operate(world, ARGS("status", "--json")), "/engine/catch", "'on'");
    operate(world, ARGS("doctor"));

    for (size_t i = 0; i < G_N_ELEMENTS(workers); i++)
        process_end(workers[i].process, SIGTERM);
    for (int i = 0; i < ROLES - 1; i++)
        ck_assert_int_eq(process_end(servers[i], SIGTERM), 0);
    const char *violation = strstr(read_file("broker.log"), "Violation");
    ck_assert_msg(!violation, "%s", violation);
}

static natsConnection *plain_connection(const struct world *world, const char *user)
{
    struct sc_error error;
    natsOptions *options = sc_link_options(world->url, "test", &error);
    natsConnection *nats =
        sc_access_connect(options, world->url,
                          &(struct sc_access){.user = user, .password = password_of(user)}, &error);
    natsOptions_Destroy(options);
    ck_assert_msg(nats, "%s", error.message);
    return nats;
}

static bool may_publish(const struct world *world, const char *user, const char *subject)
{
    natsConnection *nats = plain_connection(world, user);
    natsConnection_PublishString(nats, subject, "{}");
    natsConnection_Flush(nats);
    bool permitted = sc_permits(nats, subject, &(struct sc_error){0});
    natsConnection_Destroy(nats);
    return permitted;
}

static bool may_subscribe(const struct world *world, const char *user, const char *subject)
{
    natsConnection *nats = plain_connection(world, user);
    natsSubscription *subscription = NULL;
    natsConnection_SubscribeSync(&subscription, nats, subject);
    bool permitted = sc_permits_subscription(nats, subject, &(struct sc_error){0});
    natsSubscription_Destroy(subscription);
    natsConnection_Destroy(nats);
    return permitted;
}

TEST(each_subject_is_open_to_those_users_alone_who_need_it)
{
    static const struct {
        bool (*may)(const struct world *, const char *, const char *);
        const char *subject, *users;
    } rights[] = {
        {may_publish, SC_SUBJECT_START, "reporting client operator"},
        {may_publish, SC_SUBJECT_DEFINITIONS_PUT, "reporting operator"},
        {may_publish, SC_SUBJECT_INSTANCES_CANCEL, "reporting dashboard operator"},
        {may_publish, SC_SUBJECT_INSTANCES_RESOLVE, "dashboard operator"},
        {may_publish, SC_SUBJECT_STEP_COMPLETED, "reporting compute worker"},
        {may_publish, SC_FINISHED_PREFIX "t", "engine"},
        {may_publish, "tasks.echo", "engine"},
        {may_publish, "_INBOX.engine.token.echo", "engine reporting"},
        {may_publish, "_INBOX.client.token.1", "engine reporting"},
        {may_publish, "$JS.API.STREAM.PURGE.STEPCHAIN_CATCH", "engine"},
        {may_subscribe, SC_SUBJECT_START, "engine"},
        {may_subscribe, "tasks.echo", "worker"},
        {may_subscribe, "_INBOX.>", ""},
        {may_subscribe, "_INBOX.engine.>", "engine"},
        {may_subscribe, "_INBOX.client.>", "client"},
    };
    g_autoptr(world_t) world = open_account();
    for (size_t i = 0; i < G_N_ELEMENTS(rights); i++) {
        for (size_t user = 0; user < G_N_ELEMENTS(users); user++)
            ck_assert_msg(rights[i].may(world, users[user], rights[i].subject) ==
                              (strstr(rights[i].users, users[user]) != NULL),
                          "%s on %s", users[user], rights[i].subject);
    }
}

TEST(the_dashboard_may_ask_all_that_its_pages_do)
{
    g_autoptr(world_t) world = open_account();
    const char *pages = process_run(ARGS("grep", "-rhoE", "[a-z]+\\.v1\\.[a-z_.]+",
                                         source_path("tools/dashboard/web")))
                            .out;
    g_auto(GStrv) subjects = g_strsplit(g_strchomp((char *)pages), "\n", -1);
    ck_assert_uint_gt(g_strv_length(subjects), 20);
    for (char **subject = subjects; *subject; subject++)
        ck_assert_msg(may_publish(world, "dashboard", *subject), "%s", *subject);
}

static void serve_nothing(struct sc_step *step G_GNUC_UNUSED, void *context G_GNUC_UNUSED)
{
}

TEST(a_call_that_is_not_permitted_fails_and_says_so_however_long_it_would_wait)
{
    g_autoptr(world_t) world = open_account();
    struct sc_client *client = connect_as(world, "scheduler");
    ck_assert_int_eq(sc_check(client), SC_OK);
    ck_assert_int_eq(
        sc_start(client, &(struct sc_start){.type = "t", .instance_id = "r"}, -1, NULL),
        SC_INVALID);
    assert_contains(sc_last_error(), "Publish to \"" SC_SUBJECT_START);
    ck_assert_int_eq(sc_request(client, SC_SUBJECT_STATUS, NULL, -1, NULL), SC_INVALID);
    ck_assert_int_eq(sc_serve(client, "tasks.echo", serve_nothing, NULL, NULL, NULL), SC_INVALID);
    assert_contains(sc_last_error(), "Subscription to \"tasks.echo");
    ck_assert_int_eq(sc_check(client), SC_INVALID);
    sc_close(client);

    assert_ended(world_ctl(world, as("worker", ARGS("define", echo_definition(world)))), 1,
                 "Permissions Violation");
    assert_ended(world_ctl(world, as("worker", ARGS("cancel", "r"))), 1, "Permissions Violation");
    assert_ended(world_ctl(world, as("client", ARGS("list", "--inbox-prefix", "_INBOX"))), 1,
                 "where its replies would come");
    assert_ended(world_ctl(world, as("client", ARGS("show", "r"))), 1, "may be down");

    /* It cannot tell whether the roles are up, so it must not say that they are down. */
    struct finished status = world_ctl(world, as("client", ARGS("status")));
    assert_ended(status, 1, "Permissions Violation");
    assert_contains(squeezed(status.out), "engine unknown\n");
    ck_assert_ptr_null(strstr(status.out, "down"));
    assert_contains(world_ctl(world, as("client", ARGS("doctor"))).out, "Run this as an operator");
}

TEST(a_role_with_anothers_user_ends_and_names_the_subject)
{
    g_autoptr(world_t) world = open_account();
    struct finished server = process_run(args_join(
        ARGS(build_path("tools/engine-server"), "--data", world->data, "--nats", world->url),
        as("scheduler", ARGS("--role", "engine"))));
    assert_ended(server, 1, "Subscription to \"workflow.v1.");
    ck_assert_ptr_null(strstr(server.err, "server: ready"));
}

TEST(the_engine_does_not_answer_into_jetstreams_api)
{
    g_autoptr(world_t) world = world_open("engine");
    struct responder *api = responder_open(world, "$JS.API.INFO");
    natsConnection_PublishRequestString(world->nats, SC_SUBJECT_STATUS, "$JS.API.INFO", "{}");
    world_ok(world, SC_SUBJECT_STATUS, "{}");
    ck_assert_int_eq(calls_waiting(api), 0);
}

TEST(a_lost_engine_is_restored_as_the_manual_says)
{
    g_autoptr(world_t) world = guarded_world();
    make_certificates(world);
    guard_with_account(world, ARGS(BROKER_TLS));
    const char *page = source_path("doc/deployment.org");
    const char *url = textf("tls://%s", world->url + strlen("nats://"));
    const char *stand_ins =
        textf("s|tls://nats1.*:4222|%s|; s#/(etc/nats|etc|srv|backups)/##g; "
              "s/^password = .*/password = of-engine/; "
              "s/USER=([a-z]+) NATS_PASSWORD=[^ ]*/USER=\\1 NATS_PASSWORD=of-\\1/",
              url);
    g_setenv("STAND_INS", stand_ins, true);
    write_file("written.conf", doc_block("doc/deployment.org", "role"));
    write_file("stepchain.conf", process_run(ARGS("sed", "-E", stand_ins, "written.conf")).out);

    world_start_server(world, ARGS("--config", "stepchain.conf"));
    const char *first_run =
        textf("engine-ctl define %s; engine-ctl start t 507 --wait", echo_definition(world));
    assert_contains(follow(page, ARGS("clients"), first_run), "Result 507");

    g_setenv("NATS_URL", url, true);
    g_setenv("NATS_CA", "ca.pem", true);
    g_setenv("NATS_USER", "operator", true);
    g_setenv("NATS_PASSWORD", password_of("operator"), true);
    ctl_ok(world, ARGS("start", "t", "508", "--id", "open"));
    ctl_ok(world, ARGS("backup", "2027-01-03"));
    world_kill_server(world);
    struct background worker = ctl_start(world, as("worker", ARGS("worker", "tasks.echo", "cat")));
    const char *output = follow(page, ARGS("restore"), "engine-ctl show open --timeout 20s");
    assert_contains(output, "open t in_progress");
    assert_contains(output, "Result 508");
    process_end(worker.process, SIGTERM);
}

TEST(two_accounts_on_one_broker_have_an_engine_and_a_catch_each)
{
    g_autoptr(world_t) world = guarded_world();
    g_setenv("ORDERS_PASSWORD", password_of("orders"), true);
    g_setenv("RISK_PASSWORD", password_of("risk"), true);
    guard_with(world, ARGS("-js", "-sd", ".", "-c",
                           write_file("two.conf", doc_block("doc/deployment.org", "accounts"))));
    world_start_server(world, as("orders", ARGS("--role", "engine")));
    GPid orders = world->server;
    world->data = textf("%s/risk", world->folder);
    world_start_server(world, as("risk", ARGS("--role", "engine")));

    ctl_ok(world, as("orders", ARGS("define", echo_definition(world))));
    ctl_ok(world, as("orders", ARGS("start", "t", "--id", "r")));
    assert_ended(world_ctl(world, as("risk", ARGS("start", "t"))), 1, "\"t\"");
    assert_json(ctl_ok(world, as("risk", ARGS("status", "--json"))), "/engine/open_runs", "0");
    ck_assert_int_eq(process_end(orders, SIGTERM), 0);
    assert_json(ctl_ok(world, as("risk", ARGS("status", "--json"))), "/engine/catch", "'on'");
}
