/* The private broker. */
#include <netinet/in.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "proto/client/stepchain.h"
#include "proto/schedules.h"
#include "tests/support/world.h"
#include "tools/common/places.h"

static struct background launch(const char *data, const char *roles)
{
    return background_start(
        ARGS(build_path("tools/engine-server"), "--data", data, "--role", roles));
}

static struct background await_log(struct background server, const char *part)
{
    WAIT_UNTIL(background_said(server, part));
    return server;
}

static struct background start(const char *data, const char *roles)
{
    return await_log(launch(data, roles), "server: ready");
}

static void stop(struct background server)
{
    ck_assert_msg(process_end(server.process, SIGTERM) == 0, "%s", read_file(server.log));
}

/* The latest that the server has started; 0 if none. */
static GPid broker_of(struct background server)
{
    const char *at = g_strrstr(read_file(server.log), "as process ");
    return at ? (GPid)g_ascii_strtoll(at + strlen("as process "), NULL, 10) : 0;
}

/* An orphan stays a zombie where nothing reaps it. */
static bool is_running(GPid process)
{
    g_autofree char *status = NULL;
    return g_file_get_contents(textf("/proc/%d/stat", process), &status, NULL, NULL) &&
           !strstr(status, ") Z ");
}

static const char *url_of(const char *data)
{
    return keep(private_url(data));
}

static const char *secret_of(const char *url)
{
    const char *begin = strchr(url + strlen("nats://"), ':') + 1;
    return keep(g_strndup(begin, strcspn(begin, "@")));
}

static bool answers(const char *url, const char *subject)
{
    struct sc_client *client;
    bool answered =
        sc_connect(url, &client) == SC_OK && sc_request(client, subject, "{}", 1000, NULL) == SC_OK;
    sc_close(client);
    return answered;
}

static unsigned mode_of(const char *data, const char *name)
{
    struct stat status;
    ck_assert_int_eq(stat(textf("%s/%s", data, name), &status), 0);
    return status.st_mode & 0777;
}

TEST(only_the_folders_owner_can_use_it)
{
    const char *data = textf("%s/it's \"new\" $HOME", scratch_folder());
    struct background server = start(data, "scheduler");
    const char *url = url_of(data), *secret = secret_of(url);
    ck_assert(answers(url, SC_SUBJECT_JOBS_LIST));
    assert_contains(url, "@127.0.0.1:");
    assert_contains(read_file(textf("%s/nats/nats.log", data)), "connections on 127.0.0.1:");
    ck_assert(g_file_test(textf("%s/nats/jetstream", data), G_FILE_TEST_IS_DIR));

    struct sc_client *stranger;
    ck_assert_int_eq(sc_connect(textf("nats://%s", strchr(url, '@') + 1), &stranger), SC_INVALID);
    ck_assert_uint_eq(mode_of(data, "nats.url"), 0600);
    ck_assert_uint_eq(mode_of(data, "nats"), 0700);
    const char *const *open_to_others = ARGS(server.log, textf("%s/nats/nats.log", data),
                                             textf("/proc/%d/cmdline", broker_of(server)));
    for (; *open_to_others; open_to_others++) {
        g_autofree char *content = NULL;
        size_t size = 0;
        ck_assert(g_file_get_contents(*open_to_others, &content, &size, NULL));
        ck_assert_ptr_null(memmem(content, size, secret, strlen(secret)));
    }
    stop(server);
}

TEST_ROUNDS(it_ends_with_the_server_and_comes_back_at_the_same_url, 2)
{
    const char *data = scratch_folder();
    struct background server = start(data, "scheduler");
    const char *url = url_of(data);
    GPid broker = broker_of(server);
    ck_assert(is_running(broker));
    ck_assert_int_eq(process_end(server.process, _i ? SIGKILL : SIGINT), _i ? 128 + SIGKILL : 0);
    server = start(data, "scheduler");
    WAIT_UNTIL(!is_running(broker));
    ck_assert_str_eq(url_of(data), url);
    WAIT_UNTIL(answers(url, SC_SUBJECT_JOBS_LIST));
    stop(server);
}

TEST(a_server_that_is_given_its_own_private_url_still_starts_it)
{
    const char *data = scratch_folder();
    stop(start(data, "scheduler"));
    g_setenv("NATS_URL", url_of(data), true);
    struct background server = start(data, "scheduler");
    ck_assert(answers(NULL, SC_SUBJECT_JOBS_LIST));
    stop(server);
}

TEST(it_is_started_again_when_it_dies)
{
    const char *data = scratch_folder();
    struct background server = start(data, "scheduler");
    const char *url = url_of(data);
    ck_assert_int_gt(broker_of(server), 0);
    ck_assert_int_eq(kill(broker_of(server), SIGKILL), 0);
    await_log(server, "started the private broker again");
    WAIT_UNTIL(answers(url, SC_SUBJECT_JOBS_LIST));
    stop(server);
    ck_assert(!is_running(broker_of(server)));
}

TEST(it_moves_with_a_new_secret_when_its_port_is_taken)
{
    struct sockaddr_in at = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int squatter = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    ck_assert_int_eq(bind(squatter, (struct sockaddr *)&at, sizeof at), 0);
    ck_assert_int_eq(getsockname(squatter, (struct sockaddr *)&at, &(socklen_t){sizeof at}), 0);
    const char *data = scratch_folder(), *secret = keep(g_strnfill(64, 'a'));
    write_file(
        textf("%s/nats/address", data),
        textf("nats://" PRIVATE_BROKER_USER ":%s@127.0.0.1:%d\n", secret, ntohs(at.sin_port)));

    struct background server = start(data, "scheduler");
    assert_contains(read_file(server.log), "is taken");
    ck_assert_str_ne(secret_of(url_of(data)), secret);
    ck_assert(answers(url_of(data), SC_SUBJECT_JOBS_LIST));
    stop(server);
    close(squatter);
}

TEST(processes_on_one_folder_share_it_and_the_last_keeps_it)
{
    const char *data = scratch_folder();
    struct background first = start(data, "compute"), second = start(data, "scheduler");
    const char *url = url_of(data);
    ck_assert_int_eq(broker_of(second), 0);
    ck_assert(answers(url, SC_SUBJECT_JOBS_LIST));
    stop(first);
    WAIT_UNTIL(broker_of(second) && answers(url, SC_SUBJECT_JOBS_LIST));
    stop(second);
}

static void put_on_path(const char *script)
{
    const char *folder = scratch_folder();
    ck_assert_int_eq(chmod(write_file(textf("%s/nats-server", folder), script), 0700), 0);
    g_setenv("PATH", textf("%s:%s", folder, g_getenv("PATH")), true);
}

TEST(one_that_cannot_start_ends_the_server)
{
    put_on_path("#!/bin/sh\nexit 3\n");
    assert_ended(background_wait(launch(scratch_folder(), "scheduler")), 1,
                 "nats-server ended with status 3; its log is");
}

TEST(a_signal_stops_the_server_while_its_broker_starts)
{
    put_on_path("#!/bin/sh\necho $$ > \"$5/pid\"\nexec sleep 600\n");
    const char *data = scratch_folder(), *pid_path = textf("%s/nats/pid", data);
    write_file(pid_path, "");
    struct background server = launch(data, "scheduler");
    WAIT_UNTIL(*read_file(pid_path));
    stop(server);
    ck_assert(!is_running((GPid)g_ascii_strtoll(read_file(pid_path), NULL, 10)));
}

TEST(its_url_goes_when_the_folder_uses_another_broker_and_comes_back_the_same)
{
    g_autoptr(world_t) world = world_open_broker(NULL);
    stop(start(world->data, "scheduler"));
    const char *url = url_of(world->data);
    world_start_server(world, NULL);
    ck_assert_ptr_null(private_url(world->data));
    world_stop_server(world);
    stop(start(world->data, "scheduler"));
    ck_assert_str_eq(url_of(world->data), url);
}
