/* The dashboard's server, as any HTTP client meets it. */
#include <arpa/inet.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "proto/reports.h"
#include "proto/subjects.h"
#include "tests/support/doc.h"
#include "tests/support/responder.h"
#include "tools/dashboard/http.h"

#define PAGE "doc/dashboard.org"
#define HOST "Host: localhost\r\n"
#define STATUS_PATH "/api/" SC_SUBJECT_STATUS

static const char *kept_path(const struct world *world, const char *name)
{
    return textf("%s/dashboard/%s", world->data, name);
}

static const char *kept(const struct world *world, const char *name)
{
    return read_file(kept_path(world, name));
}

static int port_of(const struct world *world)
{
    return (int)strtol(strrchr(kept(world, "url"), ':') + 1, NULL, 10);
}

static struct sockaddr_in loopback(int port)
{
    return (struct sockaddr_in){AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}, {0}};
}

static int dial(const struct world *world)
{
    struct sockaddr_in at = loopback(port_of(world));
    int line = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    ck_assert_int_eq(connect(line, (struct sockaddr *)&at, sizeof at), 0);
    return line;
}

static int occupy(int port)
{
    struct sockaddr_in at = loopback(port);
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    ck_assert(bind(listener, (struct sockaddr *)&at, sizeof at) == 0 && listen(listener, 1) == 0);
    return listener;
}

struct response {
    int status;
    const char *whole, *body;
};

static int send_request(const struct world *world, const char *method_and_path, const char *headers,
                        const char *body)
{
    const char *length = body ? textf("Content-Length: %zu\r\n", strlen(body)) : "";
    const char *text = textf("%s HTTP/1.1\r\nConnection: close\r\n%s%s\r\n%s", method_and_path,
                             headers, length, body ? body : "");
    int line = dial(world);
    ck_assert_int_gt(send(line, text, strlen(text), MSG_NOSIGNAL), 0);
    return line;
}

static struct response response_on(int line)
{
    GString *read = g_string_new(NULL);
    char part[4096];
    for (ssize_t size; (size = recv(line, part, sizeof part, 0)) > 0;)
        g_string_append_len(read, part, size);
    close(line);
    const char *whole = keep(g_string_free(read, false)), *gap = strstr(whole, "\r\n\r\n");
    ck_assert_msg(gap, "there was no response");
    return (struct response){(int)strtol(strchr(whole, ' '), NULL, 10), whole, gap + 4};
}

static struct response request(const struct world *world, const char *method_and_path,
                               const char *headers, const char *body)
{
    return response_on(send_request(world, method_and_path, headers, body));
}

static const char *bearing(const char *secret)
{
    return textf(HOST "Authorization: Bearer %s\r\n", secret);
}

static struct response post(const struct world *world, const char *path, const char *body)
{
    return request(world, textf("POST %s", path), bearing(kept(world, "secret")), body);
}

static const char *scrape(const struct world *world)
{
    struct response response =
        request(world, "GET /metrics", bearing(kept(world, "metrics-secret")), NULL);
    ck_assert_int_eq(response.status, 200);
    return response.body;
}

static int health(const struct world *world)
{
    return request(world, "GET /healthz", HOST, NULL).status;
}

/* ---- Who may ask ---- */

TEST(each_path_needs_the_secret_that_the_manual_says)
{
    g_autoptr(world_t) world = world_open("engine,dashboard");
    const char *const *paths = doc_column(PAGE, "paths", 0);
    const char *const *needs = doc_column(PAGE, "paths", 1);
    const char *secret = kept(world, "secret");
    const char *offers[] = {HOST, bearing(""), bearing(textf("%.63sx", secret)),
                            bearing(kept(world, "metrics-secret")), bearing(secret)};
    for (int i = 0; paths[i]; i++) {
        size_t least = g_str_equal(needs[i], "nothing")  ? 0
                       : g_str_equal(needs[i], "secret") ? 4
                                                         : 3;
        for (size_t offer = 0; offer < G_N_ELEMENTS(offers); offer++)
            ck_assert_msg((request(world, paths[i], offers[offer], NULL).status == 401) ==
                              (offer < least),
                          "%s with offer %zu", paths[i], offer);
    }
}

TEST(only_the_folders_owner_can_learn_a_secret)
{
    g_autoptr(world_t) world = world_open("engine,dashboard");
    for (const char *const *name = ARGS("secret", "metrics-secret"); *name; name++) {
        struct stat about;
        ck_assert_int_eq(stat(kept_path(world, *name), &about), 0);
        ck_assert_int_eq(about.st_mode & 077, 0);
        ck_assert_ptr_null(strstr(world_server_log(world), kept(world, *name)));
    }
    const char *const *ui = ARGS(build_path("tools/engine-ctl"), "ui", "--data", world->data);
    ck_assert_str_eq(process_run(ui).out, textf("http://127.0.0.1:%d/#secret=%s\n", port_of(world),
                                                kept(world, "secret")));
    world_kill_server(world);
    assert_contains(process_run(ui).err, "no dashboard serves from");
}

TEST(another_sites_name_or_page_is_turned_away_even_with_the_secret)
{
    static const struct {
        const char *headers;
        int status;
    } cases[] = {
        {"Host: 127.0.0.1:9\r\nOrigin: http://127.0.0.1:9", 200},
        {"Host: [::1]:9", 200},
        {"Host: OPS.example\r\nOrigin: https://ops.example", 200},
        {"Host: other.example", 421},
        {"Host: localhost.other.example", 421},
        {"Host: 127.0.0.1.other.example:9", 421},
        {"Host: 127.0.0.1:9\r\nOrigin: http://127.0.0.1:10", 403},
        {"Host: localhost\r\nOrigin: http://other.example", 403},
        {"Host: localhost\r\nOrigin: null", 403},
    };
    g_autoptr(world_t) world = world_open_broker(NULL);
    world_start_server(world,
                       ARGS("--role", "engine,dashboard", "--dashboard-host", "ops.example"));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *headers =
            textf("%s\r\nAuthorization: Bearer %s\r\n", cases[i].headers, kept(world, "secret"));
        struct response response = request(world, "POST " STATUS_PATH, headers, NULL);
        ck_assert_msg(response.status == cases[i].status, "%s: %s", cases[i].headers,
                      response.whole);
        assert_contains(response.whole, "Content-Security-Policy: default-src 'none'");
        ck_assert_ptr_null(strstr(response.whole, "Access-Control"));
    }
}

TEST(it_relays_the_subjects_that_the_pages_use_and_no_other)
{
    g_autoptr(world_t) world = world_open("dashboard");
    const char *used = read_file(source_path("tools/dashboard/web/wire.d.ts"));
    struct responder *role = responder_open(world, "workflow.v1.start");
    const char *const *subjects =
        args_join(args_join(header_texts("proto/subjects.h", "SC_SUBJECT_", "workflow.v1."),
                            header_texts("proto/reports.h", "SC_REPORT_SUBJECT_", "reporting.v1.")),
                  args_join(header_texts("proto/schedules.h", "SC_SUBJECT_", "scheduler.v1."),
                            header_texts("proto/alerts.h", "SC_ALERT_SUBJECT_", "alerts.v1.")));
    for (const char *const *subject = subjects; *subject; subject++) {
        int status = post(world, textf("/api/%s", *subject), "{}").status;
        ck_assert_msg(status == (strstr(used, textf("'%s'", *subject)) ? 503 : 404), "%s",
                      *subject);
    }
    ck_assert_int_eq(post(world, STATUS_PATH "%20workflow.v1.start", "{}").status, 404);
    ck_assert_int_eq(calls_waiting(role), 0);
}

/* ---- Bounds ---- */

TEST(bad_requests_are_refused_with_their_cause)
{
    g_autoptr(world_t) world = world_open("engine,reporting,dashboard");
    const char *signed_in = bearing(kept(world, "secret"));
    const char *too_long = textf("%sContent-Length: %d\r\n", signed_in, HTTP_BODY_BYTES_MAX + 1);
    ck_assert_int_eq(request(world, "POST " STATUS_PATH, too_long, NULL).status, 413);
    const char *chunked = textf("%sTransfer-Encoding: chunked\r\n", signed_in);
    ck_assert_int_eq(request(world, "POST " STATUS_PATH, chunked, NULL).status, 411);
    ck_assert_int_eq(request(world, "GET /", HOST "Content-Length: 1\r\n", NULL).status, 413);
    const char *long_head = textf(HOST "Cookie: %*s\r\n", HTTP_HEAD_BYTES_MAX, "x");
    ck_assert_int_eq(request(world, "GET /", long_head, NULL).status, 431);
    ck_assert_int_eq(request(world, "GET " STATUS_PATH, signed_in, NULL).status, 400);
    ck_assert_int_eq(request(world, "GET /%ff", HOST, NULL).status, 400);
    ck_assert_int_eq(request(world, "GET /../dashboard/secret", HOST, NULL).status, 404);
    ck_assert_int_eq(post(world, STATUS_PATH, textf("%*s", HTTP_BODY_BYTES_MAX, "{}")).status, 200);
    assert_contains(post(world, STATUS_PATH, json("{'typo':1}")).body, "typo");
    for (const char *const *body = ARGS("", "[]", "{", "{'format':'csv','report_instance_id':'a'}",
                                        "{'format':'html','report_instance_id':7}");
         *body; body++)
        ck_assert_int_eq(post(world, "/download", json("%s", *body)).status, 400);
    ck_assert_int_eq(
        post(world, "/download", json("{'format':'html','report_instance_id':'a'}")).status, 404);
}

TEST(downloads_from_a_silent_role_keep_others_out_only_until_they_are_given_up)
{
    g_autoptr(world_t) world = world_open("dashboard");
    struct responder *role = responder_open(world, SC_REPORT_SUBJECT_INSTANCES_GET);
    const char *order = json("{'format':'html','report_instance_id':'a'}");
    int lines[2];
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        lines[i] = send_request(world, "POST /download", bearing(kept(world, "secret")), order);
        next_call(role);
    }
    struct response third = post(world, "/download", order);
    ck_assert_int_eq(third.status, 503);
    assert_contains(third.body, "2 downloads are being made");
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        assert_contains(response_on(lines[i]).body, "no answer came");
    responder_leave(role);
    assert_contains(post(world, "/download", order).body, "its role is not running");
}

TEST(a_gauge_has_only_so_many_series)
{
    g_autoptr(world_t) world = world_open("dashboard");
    struct responder *engine = responder_open(world, SC_SUBJECT_STATUS);
    int line = send_request(world, "GET /metrics", bearing(kept(world, "metrics-secret")), NULL);
    g_autoptr(GString) subjects = g_string_new("");
    for (int i = 1; i <= 1000; i++)
        g_string_append_printf(subjects, "{'subject':'s%d','waiting':1},", i);
    call_complete(
        next_call(engine),
        json("{'success':true,'subjects':[%s{'subject':'extra','waiting':1}]}", subjects->str));
    const char *metrics = response_on(line).body;
    assert_contains(metrics, "commands_waiting{subject=\"s1000\"} 1");
    ck_assert_ptr_null(strstr(metrics, "extra"));
}

TEST(connections_that_ask_nothing_give_way)
{
    g_autoptr(world_t) world = world_open("engine,dashboard");
    int first = dial(world);
    for (int i = 0; i < HTTP_CONNECTIONS_MAX + 8; i++)
        ck_assert_int_eq(send(dial(world), "GET /", 5, MSG_NOSIGNAL), 5);
    ck_assert_int_eq(health(world), 200);
    ck_assert_int_eq(recv(first, &(char){0}, 1, MSG_DONTWAIT), 0);
}

/* ---- The address ---- */

TEST(the_link_outlasts_a_kill_unless_the_port_is_taken)
{
    g_autoptr(world_t) world = world_open("engine,dashboard");
    const char *const *options = ARGS("--role", "engine,dashboard");
    int port = port_of(world);
    const char *secret = kept(world, "secret");
    ck_assert_int_eq(health(world), 200);
    world_kill_server(world);
    world_start_server(world, options);
    ck_assert_int_eq(port_of(world), port);
    ck_assert_int_eq(request(world, "POST " STATUS_PATH, bearing(secret), NULL).status, 200);

    world_kill_server(world);
    int squatter = occupy(port);
    world_start_server(world, options);
    ck_assert_int_ne(port_of(world), port);
    ck_assert_int_eq(request(world, "POST " STATUS_PATH, bearing(secret), NULL).status, 401);
    ck_assert_int_eq(post(world, STATUS_PATH, "{}").status, 200);
    close(squatter);
}

TEST(a_fixed_address_that_is_taken_stops_nothing_and_is_had_later)
{
    g_autoptr(world_t) world = world_open("engine,dashboard");
    int port = port_of(world);
    ck_assert_int_eq(health(world), 200);
    world_stop_server(world);
    int squatter = occupy(port);
    world_start_server(
        world, ARGS("--role", "engine,dashboard", "--dashboard", textf("127.0.0.1:%d", port)));
    world_ok(world, SC_SUBJECT_STATUS, "{}");
    assert_contains(world_server_log(world), "Address already in use");
    close(squatter);
    WAIT_UNTIL(g_file_test(kept_path(world, "url"), G_FILE_TEST_EXISTS));
    ck_assert_int_eq(port_of(world), port);
    ck_assert_int_eq(health(world), 200);
}

TEST(an_address_that_is_none_is_wrong_usage)
{
    for (const char *const *address = ARGS("8080", ":8080", "localhost:8080", "127.0.0.1",
                                           "127.0.0.1:65536", "http://127.0.0.1:8080");
         *address; address++) {
        assert_ended(process_run(ARGS(build_path("tools/engine-server"), "--data", scratch_folder(),
                                      "--dashboard", *address)),
                     2, "as in 127.0.0.1:8080");
    }
}

/* ---- Monitoring ---- */

TEST(health_and_metrics_tell_of_an_engine_that_is_out_of_reach)
{
    g_autoptr(world_t) world = world_open("engine,dashboard");
    assert_contains(scrape(world), "\nstepchain_engine_up 1\n");
    world_kill_broker(world);
    WAIT_UNTIL(health(world) == 503);
    assert_contains(scrape(world), "\nstepchain_engine_up 0\n");
    ck_assert_ptr_null(strstr(scrape(world), "stepchain_open_runs"));
    world_start_broker(world);
    WAIT_UNTIL(health(world) == 200);
}

static void assert_promtool_accepts(const struct world *world, const char *metrics)
{
    g_autofree char *promtool = g_find_program_in_path("promtool");
    if (!promtool) {
        puts("promtool is not on the PATH, so its check is skipped; tools/check provides it");
        return;
    }
    const char *file = write_file(textf("%s/metrics", world->folder), metrics);
    struct finished lint = process_run(ARGS("sh", "-c", "promtool check metrics <\"$0\"", file));
    ck_assert_msg(lint.status == 0, "%s%s", lint.out, lint.err);
}

TEST(a_retry_takes_a_failure_out_of_the_gauge_and_not_out_of_the_counter)
{
    g_autoptr(world_t) world = world_open("engine,dashboard");
    struct responder *worker = responder_open(world, "pay.*");
    world_ok(
        world, SC_SUBJECT_DEFINITIONS_PUT,
        json("{'type':'pay','on_failure':'stop','steps':[{'name':'a','subject':'pay.card'}]}"));
    world_ok(world, SC_SUBJECT_START, json("{'type':'pay','instance_id':'p'}"));
    const struct call *call = next_call(worker);
    const char *busy = scrape(world);
    assert_contains(busy, json("stepchain_commands_unanswered{subject='pay.card'} 1\n"));
    assert_promtool_accepts(world, busy);
    call_answer(call, "failed", "declined");
    const char *failure =
        json("_ends_total{type='pay',status='failed',failure_reason='step_failed'} 1\n");
    WAIT_UNTIL(strstr(scrape(world), failure));
    assert_contains(scrape(world), json("stepchain_runs{type='pay',status='failed'} 1\n"));

    world_ok(world, SC_SUBJECT_INSTANCES_RETRY, json("{'instance_id':'p'}"));
    call_complete(next_call(worker), "1");
    WAIT_UNTIL(
        strstr(scrape(world), json("{type='pay',status='completed',failure_reason=''} 1\n")));
    const char *metrics = scrape(world);
    assert_contains(metrics, failure);
    ck_assert_ptr_null(strstr(metrics, "stepchain_runs{"));
    assert_promtool_accepts(world, metrics);

    assert_table_lists(PAGE, "metrics", captures("^# TYPE stepchain_(\\w+)", metrics));
}

TEST(the_counter_has_the_ends_before_a_scrape_and_begins_at_0_after_a_restart)
{
    g_autoptr(world_t) world = world_open("engine,dashboard");
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             json("{'type':'t','steps':[{'name':'a','fail':'no'}]}"));
    world_ok(world, SC_SUBJECT_START, json("{'type':'t','instance_id':'r'}"));
    world_publish(world, SC_FINISHED_PREFIX "t", json("{'type':'t','status':'completed'}"));
    const char *series = json("_ends_total{type='t',status='failed',failure_reason='step_failed'}");
    assert_contains(scrape(world), textf("%s 1\n", series));
    ck_assert_ptr_null(strstr(scrape(world), "completed"));
    world_kill_server(world);
    world_start_server(world, ARGS("--role", "engine,dashboard"));
    assert_contains(scrape(world), textf("%s 0\n", series));
}
