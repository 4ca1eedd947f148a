/* The way of a notice from a real server to a subject or a webhook, and the verbs around it. */
#include <arpa/inet.h>
#include <poll.h>
#include <unistd.h>

#include "proto/alerts.h"
#include "tests/tools/ctl/ctl.h"

#define SECRET "hunter2"

/* A webhook on loopback, which the test answers one POST at a time. */
struct hook {
    int listener, peer, port;
    const char *head, *body;
};

static struct hook hook_open(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    ck_assert(listener >= 0 && bind(listener, (struct sockaddr *)&address, size) == 0 &&
              listen(listener, 4) == 0 &&
              getsockname(listener, (struct sockaddr *)&address, &size) == 0);
    return (struct hook){.listener = listener, .port = ntohs(address.sin_port)};
}

static void next_post(struct hook *hook)
{
    struct pollfd waiting = {hook->listener, POLLIN, 0};
    ck_assert_int_eq(poll(&waiting, 1, (int)(PATIENCE_NS / SC_MILLISECOND)), 1);
    hook->peer = accept4(hook->listener, NULL, NULL, SOCK_CLOEXEC);
    for (hook->head = ""; !g_str_has_suffix(hook->head, "}");) {
        char part[4096];
        ssize_t length = read(hook->peer, part, sizeof part);
        ck_assert_int_gt(length, 0);
        hook->head = textf("%s%.*s", hook->head, (int)length, part);
    }
    hook->body = strstr(hook->head, "\r\n\r\n") + strlen("\r\n\r\n");
}

static void answer_post(const struct hook *hook, const char *status)
{
    const char *answer = textf("HTTP/1.1 %s\r\nContent-Length: 0\r\n\r\n", status);
    ck_assert_int_eq(write(hook->peer, answer, strlen(answer)), (ssize_t)strlen(answer));
    close(hook->peer);
}

static const char *const *options_for(struct world *world, const struct hook *hook,
                                      const char *more)
{
    g_setenv("no_proxy", "*", true);
    const char *file = world_file(
        world, "server.conf",
        textf("[webhook ops]\nurl = http://127.0.0.1:%d/" SECRET "\n%s\n", hook->port, more));
    return args_join(ARGS("--role", "alerts", "--config", file), NULL);
}

static void put_rule_for(struct world *world, const char *target)
{
    world_ok(world, SC_ALERT_SUBJECT_RULES_PUT,
             json("{'name':'r','signal':'no_worker','notify':[%s],"
                  "'description':'<!channel> @all [a](b)'}",
                  target));
}

static const char *send_test(struct world *world)
{
    return text_at(world_ok(world, SC_ALERT_SUBJECT_RULES_TEST, json("{'name':'r'}")), "/id");
}

static const char *delivery_at(struct world *world, const char *id, const char *member)
{
    return text_at(world_ok(world, SC_ALERT_SUBJECT_HISTORY, json("{'id':'%s'}", id)),
                   textf("/history/0/deliveries/0/%s", member));
}

TEST(a_webhook_gets_each_notice_in_order_until_it_takes_it_across_a_kill)
{
    g_autoptr(world_t) world = world_open_broker(ARGS(NULL));
    struct hook hook = hook_open();
    const char *const *options = options_for(world, &hook, "authorization = Bearer " SECRET);
    world_start_server(world, options);
    put_rule_for(world, "{'webhook':'ops'}");
    const char *first = send_test(world), *second = send_test(world);

    next_post(&hook);
    assert_contains(hook.head, "POST /" SECRET " ");
    assert_contains(hook.head, "Authorization: Bearer " SECRET);
    assert_contains(hook.head, textf(SC_HEADER_NOTICE_ID ": %s", first));
    answer_post(&hook, textf("307 Moved\r\nLocation: http://127.0.0.1:%d/other", hook.port));
    next_post(&hook);
    assert_contains(hook.head, "POST /" SECRET " ");
    assert_contains(delivery_at(world, first, "cause"), "status 307, and no redirect is followed");
    world_kill_server(world);
    close(hook.peer);

    world_start_server(world, options);
    for (const char *const *id = ARGS(first, second); *id; id++) {
        next_post(&hook);
        ck_assert_str_eq(text_at(hook.body, "/id"), *id);
        answer_post(&hook, "204 No Content");
    }
    WAIT_UNTIL(g_str_equal(delivery_at(world, second, "state"), "taken"));
    world_kill_server(world);
    world_start_server(world, options);
    const char *third = send_test(world);
    next_post(&hook);
    ck_assert_str_eq(text_at(hook.body, "/id"), third);
    answer_post(&hook, "200 OK");

    ck_assert_ptr_null(strstr(world_server_log(world), SECRET));
    for (const char *const *subject =
             ARGS(SC_ALERT_SUBJECT_HISTORY, SC_ALERT_SUBJECT_STATUS, SC_ALERT_SUBJECT_RULES_LIST);
         *subject; subject++)
        ck_assert_ptr_null(strstr(world_ok(world, *subject, "{}"), SECRET));
}

TEST(a_chat_gets_text_that_is_no_markup)
{
    g_autoptr(world_t) world = world_open_broker(ARGS(NULL));
    struct hook hook = hook_open();
    world_start_server(world, options_for(world, &hook, "body = text"));
    put_rule_for(world, "{'webhook':'ops'}");
    send_test(world);
    next_post(&hook);
    answer_post(&hook, "200 OK");
    ck_assert_int_eq(count_at(hook.body, ""), 1);
    assert_contains(text_at(hook.body, "/text"), "\n&lt;!channel&gt; @\u200Ball [a]\u200B(b)");
}

static const char *id_of(const struct call *call)
{
    return sc_message_header(call->message, SC_HEADER_NOTICE_ID);
}

TEST(a_subject_gets_each_notice_in_order_until_it_replies_across_a_kill)
{
    g_autoptr(world_t) world = world_open("alerts");
    put_rule_for(world, "{'subject':'to.me'}");
    const char *first = send_test(world), *second = send_test(world);
    world_kill_server(world);
    struct responder *me = responder_open(world, "to.me");
    world_start_server(world, ARGS("--role", "alerts"));
    ck_assert_str_eq(id_of(next_call(me)), first);
    const struct call *call = next_call(me);
    ck_assert_str_eq(text_at(call->body, "/id"), first);
    call_reply(call, "", NULL);
    while (g_str_equal(id_of(call), first))
        call = next_call(me);
    ck_assert_str_eq(id_of(call), second);
    ck_assert_str_eq(delivery_at(world, first, "state"), "taken");
}

static const struct {
    const char *section, *words;
} bad_sections[] = {
    {"[webhook a]\nbody = text", "[webhook a]: needs a url"},
    {"[webhook a]\nurl = ftp://127.0.0.1/" SECRET, "http or https"},
    {"[webhook a]\nurl = 127.0.0.1/" SECRET, "http or https"},
    {"[webhook a]\nurl = http://127.0.0.1/" SECRET "\nbody = html", "notice or text"},
    {"[webhook a]\nhttp://127.0.0.1/" SECRET, "not a key-value pair"},
    {"[webhook a]\nurl: http://127.0.0.1/" SECRET "?a=b", "unknown key"},
    {"[webhook a]\nAuthorization: Bearer " SECRET, "not a key-value pair"},
    {"[webhook http://127.0.0.1/" SECRET "]", "its name must be"},
};

TEST_ROUNDS(a_faulty_webhook_stops_the_server_without_its_secret, G_N_ELEMENTS(bad_sections))
{
    const char *folder = scratch_folder();
    struct finished finished =
        process_run(ARGS(build_path("tools/engine-server"), "--data", folder, "--config",
                         write_file(textf("%s/server.conf", folder), bad_sections[_i].section)));
    assert_ended(finished, 2, bad_sections[_i].words);
    ck_assert_ptr_null(strstr(finished.err, SECRET));
}

TEST(a_rule_is_checked_stored_shown_tested_backed_up_and_removed)
{
    g_autoptr(world_t) world = world_open("engine,alerts");
    const char *file = world_file(world, "quiet.json",
                                  json("{'name':'quiet','metric':'count','below':1,'over':'1h',"
                                       "'notify':[{'subject':'to.me'}]}"));
    assert_contains(ctl_alone(ARGS("check", file)).out, "the alert rule quiet is valid");
    ck_assert_str_eq(ctl_ok(world, ARGS("alert", "define", file)), "quiet is stored\n");
    WAIT_UNTIL(
        strstr(squeezed(ctl_ok(world, ARGS("alert", "list"))),
               "quiet firing 0 warning count of runs over 1h is below 1 1 undelivered notice"));
    assert_contains(ctl_ok(world, ARGS("alert", "show", "quiet")), "count of runs was 0 in the 1h");
    assert_contains(ctl_ok(world, ARGS("alert", "history")), "subject:to.me waiting");
    assert_contains(ctl_ok(world, ARGS("status")), "1 rule, 1 firing, 1 with undelivered notices");
    assert_contains(squeezed(world_ctl(world, ARGS("doctor")).out), "warning alerts 1 rule");
    assert_ended(world_ctl(world, ARGS("alert", "test", "quiet", "--timeout", "1ms")), 1,
                 "1 target did not take the notice");

    const char *backup = textf("%s/backup", world->folder);
    ck_assert_int_eq(ctl_alone(ARGS("backup", backup, "--data", world->data)).status, 0);
    assert_contains(
        ctl_alone(ARGS("restore", backup, "--data", textf("%s/new", world->folder))).out,
        "alerts.db");

    ctl_ok(world, ARGS("alert", "remove", "quiet"));
    assert_ended(world_ctl(world, ARGS("alert", "remove", "quiet")), 1, "no alert rule is named");
    assert_contains(ctl_ok(world, ARGS("alert", "history", "quiet")), "WITHDRAWN quiet");
}

TEST(a_test_succeeds_once_every_target_has_taken_it)
{
    g_autoptr(world_t) world = world_open("alerts");
    assert_contains(
        world_refused(world, SC_ALERT_SUBJECT_RULES_PUT,
                      json("{'name':'r','signal':'no_worker','notify':[{'webhook':'x'}]}"),
                      "invalid"),
        "has no [webhook x]");
    put_rule_for(world, "{'subject':'to.me'}");
    struct responder *me = responder_open(world, "to.me");
    struct background test = ctl_start(world, ARGS("alert", "test", "r"));
    call_reply(next_call(me), "", NULL);
    struct finished finished = background_wait(test);
    ck_assert_int_eq(finished.status, 0);
    assert_contains(squeezed(finished.out), "subject:to.me taken");
}
