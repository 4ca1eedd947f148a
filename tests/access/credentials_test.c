/* Each way to be let in, from engine-server, engine-ctl and libstepchain. */
#include <signal.h>

#include "proto/client/access.h"
#include "proto/client/servers.h"
#include "proto/subjects.h"
#include "tests/access/guarded.h"

#define SECRET "s3cr,et@\"\\/:%"
#define LONGEST                                                                                    \
    "replies.of.a.team.with.quite.a.long.name.of.itself.that.goes.on.until.it.has.all.of.a."       \
    "hundred.bytes_"
#define CLIENT_TLS(certificate, key) "--tlsca", "ca.pem", "--tlscert", certificate, "--tlskey", key
#define VERIFYING BROKER_TLS, "--tlsverify", "--tlscacert", "ca.pem"

struct way {
    const char *broker[12], *client[8], *complaint;
};

static struct world *open_for(const struct way *way)
{
    struct world *world = guarded_world();
    const char *all = textf("%s %s", keep(g_strjoinv(" ", (char **)way->broker)),
                            keep(g_strjoinv(" ", (char **)way->client)));
    if (strstr(all, ".pem"))
        make_certificates(world);
    if (strstr(all, ".conf"))
        assert_ended(process_run(ARGS("node", source_path("tests/access/keys.mjs"), ".")), 0, "");
    guard_with(world, way->broker);
    return world;
}

static void put_in_environment(const char *const *flags)
{
    for (; *flags; flags += 2) {
#define SET(member, option, variable, ...)                                                         \
    if (strcmp(flags[0], "--" option) == 0)                                                        \
        g_setenv(variable, flags[1], true);
        SC_ACCESS_SETTINGS(SET)
    }
}

static void echo(struct sc_step *step, void *context G_GNUC_UNUSED)
{
    sc_step_complete(step, sc_step_input(step));
}

static const struct way open_ways[] = {
    {{"-js", "-sd", ".", "--user", "ann", "--pass", SECRET},
     {"--user", "ann", "--password", SECRET},
     NULL},
    {{"--auth", SECRET}, {"--token", SECRET}, NULL},
    {{"--auth", SECRET}, {"--user", SECRET}, NULL},
    {{"-c", "nkey.conf"}, {"--nkey", "user.nk"}, NULL},
    {{"-c", "creds.conf"}, {"--creds", "user.creds", "--inbox-prefix", LONGEST}, NULL},
    {{BROKER_TLS}, {"--tlsca", "ca.pem"}, NULL},
    {{"-js", "-sd", ".", VERIFYING}, {CLIENT_TLS("client.pem", "client.key")}, NULL},
};

TEST_ROUNDS(a_run_completes_with_each_way_in_and_outlasts_the_broker, G_N_ELEMENTS(open_ways))
{
    const struct way *way = &open_ways[_i];
    g_autoptr(world_t) world = open_for(way);
    world_start_server(world, args_join(ARGS("--role", "engine"), way->client));
    ctl_ok(world, args_join(ARGS("define", echo_definition(world)), way->client));

    put_in_environment(way->client);
    struct sc_client *client;
    ck_assert_msg(sc_connect(world->url, &client) == SC_OK, "%s", sc_last_error());
    ck_assert_int_eq(sc_serve(client, "tasks.echo", echo, NULL, NULL, NULL), SC_OK);
    process_end(world->broker, SIGKILL);
    world_start_broker(world);
    assert_contains(world_ctl(world, ARGS("start", "t", "507", "--wait")).out, "507");
    sc_close(client);
    ck_assert_ptr_null(strstr(world_server_log(world), "s3cr"));
}

/* Each has a nonce of its own, and one signature in 256 begins with a zero byte. */
TEST(an_nkey_is_never_refused_by_chance)
{
    const struct way way = {{"-c", "nkey.conf"}, {"--nkey", "user.nk"}, NULL};
    g_autoptr(world_t) world = open_for(&way);
    put_in_environment(way.client);
    for (int i = 0; i < 800; i++) {
        struct sc_client *client;
        ck_assert_msg(sc_connect(world->url, &client) == SC_OK, "%s", sc_last_error());
        sc_close(client);
    }
}

static const struct way closed_ways[] = {
    {{"--user", "ann", "--pass", "x"},
     {"--user", "ann", "--password", SECRET},
     "refused the credentials"},
    {{"--auth", "x"}, {"--token", SECRET}, "refused the credentials"},
    {{"--auth", "x"}, {NULL}, "refused the credentials"},
    {{NULL}, {"--password", SECRET}, "needs a user"},
    {{NULL}, {"--inbox-prefix", "_INBOX.*"}, "up to 100 bytes"},
    {{"-c", "nkey.conf"}, {"--nkey", "stranger.nk"}, "refused the credentials"},
    {{"-c", "nkey.conf"}, {"--nkey", "nkey.conf"}, "holds no user's seed"},
    {{"-c", "creds.conf"}, {"--creds", "expired.creds"}, "refused the credentials"},
    {{"-c", "creds.conf"}, {"--creds", "user.nk"}, "a seed alone"},
    {{"-c", "creds.conf"}, {"--nkey", "user.creds"}, "is a credentials file"},
    {{NULL}, {"--creds", "missing.creds"}, "missing.creds: No such file"},
    {{NULL}, {"--creds", "-----BEGIN " SECRET}, "the name of a file"},
    {{NULL}, {"--tlsca", "ca.pem"}, "does not offer TLS"},
    {{BROKER_TLS}, {NULL}, "unknown CA"},
    {{BROKER_TLS}, {"--tlsca", "stranger.pem"}, "unknown CA"},
    {{BROKER_TLS}, {"--tlsca", "ca.key"}, "must hold certificates"},
    {{"--tls", "--tlscert", "elsewhere.pem", "--tlskey", "elsewhere.key"},
     {"--tlsca", "ca.pem"},
     "for another host"},
    {{VERIFYING}, {"--tlsca", "ca.pem"}, "client certificate"},
    {{VERIFYING}, {CLIENT_TLS("stranger.pem", "stranger.key")}, "client certificate"},
    {{VERIFYING}, {"--tlscert", "client.pem", "--tlskey", "ca.key"}, "a certificate and its key"},
};

static void assert_told(struct finished finished, const char *complaint)
{
    assert_ended(finished, 1, complaint);
    ck_assert_ptr_null(strstr(finished.err, "s3cr"));
}

TEST_ROUNDS(who_is_turned_away_is_told_why_and_no_secret, G_N_ELEMENTS(closed_ways))
{
    const struct way *way = &closed_ways[_i];
    g_autoptr(world_t) world = open_for(way);
    put_in_environment(way->client);
    assert_told(world_ctl(world, ARGS("list")), way->complaint);
    assert_told(process_run(ARGS(build_path("tools/engine-server"), "--data", world->data, "--nats",
                                 world->url, "--role", "engine")),
                way->complaint);
    struct sc_client *client;
    ck_assert_int_ne(sc_connect(world->url, &client), SC_OK);
}

TEST(a_credentials_file_may_have_been_through_an_editor)
{
    g_autoptr(world_t) world = open_for(&(struct way){{"-c", "creds.conf"}, {NULL}, NULL});
    g_auto(GStrv) lines = g_strsplit(read_file("user.creds"), "\n", -1);
    write_file("user.creds", textf("\uFEFF%s", keep(g_strjoinv(" \r\n", lines))));
    struct sc_client *client;
    ck_assert_int_eq(sc_connect_as(world->url, &(struct sc_access){.creds = "user.creds"}, &client),
                     SC_OK);
    sc_close(client);
}

TEST(urls_are_read_as_people_write_them_and_shown_without_secrets)
{
    static const char *const cases[][4] = {
        {"a, tls://b:1/ ,[::1]", "a,tls://b:1/,[::1]", "nats://[::1]:4222", NULL},
        {"nats://a,nats://me:p,a@s%25@b:2", "nats://a,nats://b:2", "nats://b:2", "p,a@s%"},
        {"nats://me:secret", "nats://me:", NULL, NULL},
        {"nats://:4222", "nats://:4222", NULL, NULL},
        {"ws://a", "ws://a", NULL, NULL},
        {"a:65536", "a:65536", NULL, NULL},
        {" , ", "", NULL, NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        SC_ARENA(arena);
        struct sc_servers servers;
        bool sound = sc_servers_read(cases[i][0], &servers, &arena, &(struct sc_error){0});
        ck_assert_str_eq(textf("%s", sc_public_url(cases[i][0]).text), cases[i][1]);
        ck_assert_pstr_eq(sound ? servers.urls[servers.count - 1] : NULL, cases[i][2]);
        ck_assert_pstr_eq(servers.password, cases[i][3]);
    }
    const char *many = "a";
    for (int i = 0; i < SC_SERVERS_MAX; i++)
        many = textf("%s,a", many);
    assert_ended(ctl_alone(ARGS("list", "--nats", many)), 1, "more than 64");
    assert_ended(
        ctl_alone(ARGS("list", "--nats", "a.invalid", "--inbox-prefix", textf("%sx", LONGEST))), 1,
        "up to 100 bytes");
}

static const char *command_line_of(GPid process)
{
    g_autofree char *text = NULL;
    size_t length = 0;
    ck_assert(g_file_get_contents(textf("/proc/%d/cmdline", process), &text, &length, NULL));
    for (size_t i = 0; i < length; i++)
        text[i] = (char)(text[i] ? text[i] : ' ');
    return textf("%s", text);
}

TEST(no_secret_shows_in_a_process_list_a_status_or_a_programs_environment)
{
    g_autoptr(world_t) world = open_for(&open_ways[0]);
    const char *address = world->url + strlen("nats://");
    world->url = textf("nats://ann:%s@%s,nats://%s", keep(g_uri_escape_string(SECRET, NULL, false)),
                       address, address);
    world_start_server(world, ARGS("--role", "engine", "--user", "bob", "--password=s3cr"));
    g_setenv("NATS_TOKEN", "s3cr", true);
    struct background worker =
        ctl_start(world, ARGS("worker", "tasks.echo", "--tok", "s3cr", "--", "sh", "-c",
                              "env >&2; echo 1", "sh", "--token=s3cr"));
    ctl_ok(world, ARGS("define", echo_definition(world)));
    assert_ended(world_ctl(world, ARGS("start", "t", "--id", "r", "--wait")), 0, "");

    const char *run = ctl_ok(world, ARGS("show", "r", "--json"));
    assert_contains(run, "STEPCHAIN_STEP_ID");
    const char *seen =
        textf("%s %s %s %s %s", command_line_of(world->server), command_line_of(worker.process),
              run, world_server_log(world), ctl_ok(world, ARGS("status", "--json")));
    assert_contains(seen, "--nats");
    ck_assert_msg(!strstr(seen, "s3cr"), "%s", seen);
    process_end(worker.process, SIGTERM);
}

TEST(a_worker_whose_password_is_withdrawn_says_so_and_ends)
{
    g_autoptr(world_t) world = open_for(&open_ways[1]);
    struct background worker =
        ctl_start(world, ARGS("worker", "--token", SECRET, "tasks.a", "cat"));
    WAIT_UNTIL(background_said(worker, "Serving"));
    process_end(world->broker, SIGKILL);
    guard_with(world, ARGS("--auth", "another"));
    assert_told(background_wait(worker), "Authorization Violation");
}
