/* `engine-ctl worker`, with real programs on the real engine. */
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>

#include "proto/alerts.h"
#include "proto/bounds.h"
#include "proto/schedules.h"
#include "proto/subjects.h"
#include "tests/support/doc.h"
#include "tests/tools/ctl/ctl.h"

#define PAGE "doc/workers.org"

/* Leaves a grandchild behind that ignores SIGTERM, and says which in the file "$0". */
#define STUBBORN "(trap '' TERM; exec sleep 600) & echo $! >\"$0\"; "

static struct world *world;
static const char *note;

static void begin(void)
{
    world = world_open("engine");
    note = world_file(world, "note", "");
    world_ok(
        world, SC_SUBJECT_DEFINITIONS_PUT,
        json("{'type':'t','on_failure':'stop','steps':[{'name':'a','subject':'do.work',"
             "'input':'$/request','heartbeat':'2s','retry':{'attempts':2,'backoff':'1ms'}}]}"));
}

static struct background serve_with(const char *const *arguments)
{
    struct background worker = ctl_start(world, args_join(ARGS("worker", "do.work"), arguments));
    WAIT_UNTIL(background_said(worker, "Serving do.work"));
    return worker;
}

static struct background serve(const char *script)
{
    return serve_with(ARGS("--grace", "200ms", "--slots", "3", "--", "sh", "-c", script, note));
}

static void start(const char *id, const char *request)
{
    world_ok(world, SC_SUBJECT_START,
             textf("{\"type\":\"t\",\"instance_id\":\"%s\",\"request\":%s}", id, request));
}

static const char *run(const char *id, const char *request)
{
    start(id, request);
    return world_ended_run(world, id);
}

static void stop(struct background worker)
{
    ck_assert_int_eq(process_end(worker.process, SIGTERM), 128 + SIGTERM);
}

static void end(struct background worker)
{
    stop(worker);
    world_close(world);
}

static const char *grandchild(void)
{
    WAIT_UNTIL(g_str_has_suffix(read_file(note), "\n"));
    return keep(g_strchomp(g_strdup(read_file(note))));
}

static bool is_dead(const char *pid)
{
    g_autofree char *status = NULL;
    return !g_file_get_contents(textf("/proc/%s/stat", pid), &status, NULL, NULL) ||
           strstr(status, ") Z ");
}

TEST(input_and_result_pass_unchanged_and_standard_error_is_the_log)
{
    begin();
    struct background worker =
        serve("read -r input || exit; printf 'one\\r\\n\\n\"two\\377' >&2; printf %s \"$input\"");
    const char *payload = "[9007199254740993,0.10,\"a\\u0000b\",\"$(id)\"]";
    const char *ended = run("r", payload);
    ck_assert_str_eq(json_at(ended, "/result"), payload);
    assert_json(ended, "/steps/0/log",
                "[{'level':'info','message':'one'},{'level':'info','message':'\\'two\\ufffd'}]");
    end(worker);
}

TEST(the_environment_has_what_the_manual_lists_and_no_secret)
{
    begin();
    g_setenv("NATS_URL", world->url, true);
    g_setenv("INHERITED", "yes", true);
    struct background worker = serve("env >\"$0\"");
    world_ask(world, SC_SUBJECT_START,
              json("{'type':'t','instance_id':'r 1','correlation_id':'c'}"),
              ARGS(SC_HEADER_TRACEPARENT, "00-1"));
    const char *step_id = text_at(world_ended_run(world, "r 1"), "/steps/0/step_id");
    const char *const *values = ARGS("r 1", step_id, "1", "c", "00-1");
    for (const char *const *name = doc_column(PAGE, "environment", 0); *values; name++, values++)
        assert_contains(read_file(note), textf("%s=%s\n", *name, *values));
    assert_contains(read_file(note), "INHERITED=yes");
    ck_assert_ptr_null(strstr(read_file(note), world->url));
    stop(worker);

    worker = serve_with(ARGS("--pass-nats-url", "--", "sh", "-c", "echo \"\\\"$NATS_URL\\\"\""));
    ck_assert_str_eq(text_at(run("second", "0"), "/result"), world->url);
    end(worker);
}

/* The engine wants no such step, so a heartbeat to it would stop the program. */
TEST(a_firing_or_a_notice_runs_the_program_once_and_the_engine_hears_nothing_of_it)
{
    begin();
    struct responder *events = responder_open(world, SC_WORKFLOW_PREFIX "events.*");
    struct background worker = serve("echo $STEPCHAIN_STEP_ID $STEPCHAIN_AS_OF >>\"$0\";"
                                     " echo logged >&2; sleep 0.1; cat");
    for (int i = 0; i < 2; i++) {
        ck_assert_str_eq(world_ask(world, "do.work", "1",
                                   ARGS(SC_HEADER_FIRING_ID, "job@7", SC_HEADER_AS_OF, "2030-01-01",
                                        SC_HEADER_HEARTBEAT_MS, "20")),
                         "1");
        ck_assert_str_eq(world_ask(world, "do.work", "2", ARGS(SC_HEADER_NOTICE_ID, "n")), "2");
    }
    ck_assert_str_eq(read_file(note), "job@7 2030-01-01\nn\n");
    world_publish(world, SC_WORKFLOW_PREFIX "events.marker", "");
    expect_call(events, SC_WORKFLOW_PREFIX "events.marker");
    end(worker);
}

static const struct {
    const char *script, *status, *attempts, *member, *words;
} ends[] = {
    {"echo", "completed", "1", "/result", "null"},
    {"echo 1; echo thin >&2; exit 79", "completed_with_warnings", "1", "/steps/0/warning", "thin"},
    {"echo 1; echo first >&2; echo last >&2; exit 1", "failed", "2", "/error", "last"},
    {"exit 3", "failed", "2", "/error", "exited with status 3"},
    {"echo declined >&2; exit 65", "failed", "1", "/error", "declined"},
    {"kill -9 $$", "failed", "2", "/error", "signal 9"},
    {"[ -s $0 ] || { echo >$0; exit 75; }; echo 7", "completed", "1", "/result", "7"},
    {"[ $STEPCHAIN_ATTEMPT = 2 ] && echo 8", "completed", "2", "/result", "8"},
    {"echo done", "failed", "1", "/failure_reason", "invalid_answer"},
    {"echo why >&2; echo done", "failed", "1", "/steps/0/log/0/message", "why"},
    {"printf '1\\0002'", "failed", "1", "/failure_reason", "invalid_answer"},
    {"printf '['; yes 1,", "failed", "1", "/failure_reason", "payload_too_large"},
    {"echo 1; yes ''", "failed", "1", "/failure_reason", "payload_too_large"},
    {"exec >&- 2>&-; sleep 0.1; exit 65", "failed", "1", "/error", "status 65"},
    {"(sleep 0.05; echo 9) &", "completed", "1", "/result", "9"},
};

TEST(the_way_that_a_program_ends_decides_the_outcome)
{
    begin();
    struct background worker = serve("eval \"$(jq -r .)\"");
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        g_autofree char *script = g_strescape(ends[i].script, NULL);
        const char *ended = run(textf("r%zu", i), textf("\"%s\"", script));
        ck_assert_msg(g_str_equal(text_at(ended, "/status"), ends[i].status), "%s", ended);
        assert_json(ended, "/steps/0/attempts", ends[i].attempts);
        assert_contains(json_at(ended, ends[i].member), ends[i].words);
    }
    assert_table_lists(PAGE, "statuses", ARGS("0", "79", "75", "65", "any other", "a signal"));
    end(worker);
}

TEST(the_largest_payload_passes_whether_or_not_it_is_read)
{
    begin();
    struct background worker = serve("[ $STEPCHAIN_RUN_ID = unread ] || cat");
    const char *largest = textf("\"%s\"", keep(g_strnfill(SC_PAYLOAD_BYTES_MAX - 2, 'x')));
    assert_json(run("unread", largest), "/status", "'completed'");
    ck_assert(g_str_equal(json_at(run("read", largest), "/result"), largest));
    end(worker);
}

TEST(a_long_log_keeps_its_end_and_counts_the_rest)
{
    begin();
    struct background worker = serve("seq 20000 >&2; head -c 99999 /dev/zero | tr '\\0' x >&2");
    const char *log = json_at(run("r", "0"), "/steps/0/log");
    int count = count_at(log, "");
    ck_assert_uint_lt(strlen(log), 17 * 1024);
    ck_assert_str_eq(text_at(log, "/0/message"),
                     textf("earlier entries left out: %d", 20001 - (count - 1)));
    ck_assert_str_eq(text_at(log, textf("/%d/message", count - 2)), "20000");
    ck_assert_uint_eq(strlen(text_at(log, textf("/%d/message", count - 1))), 2048);
    end(worker);
}

TEST(slots_run_together)
{
    begin();
    struct background worker =
        serve("echo >>\"$0\"; until [ $(wc -l <\"$0\") = 3 ]; do sleep 0.02; done");
    start("a", "0");
    start("b", "0");
    assert_json(run("c", "0"), "/status", "'completed'");
    end(worker);
}

TEST(a_grandchild_that_holds_the_pipes_neither_delays_the_answer_for_ever_nor_survives)
{
    begin();
    struct background worker = serve(STUBBORN "echo 1");
    assert_json(run("r", "0"), "/result", "1");
    WAIT_UNTIL(is_dead(grandchild()));
    end(worker);
}

TEST(a_cancel_asks_the_group_to_stop_and_then_kills_it)
{
    begin();
    const char *script = "trap 'touch \"$0.asked\"' TERM; " STUBBORN "wait; wait";
    struct background worker = serve_with(ARGS("--grace", "1s", "--", "sh", "-c", script, note));
    start("r", "0");
    const char *pid = grandchild();
    world_ok(world, SC_SUBJECT_INSTANCES_CANCEL, json("{'instance_id':'r'}"));
    WAIT_UNTIL(is_dead(pid));
    ck_assert(g_file_test(textf("%s.asked", note), G_FILE_TEST_EXISTS));
    end(worker);
}

/* By a signal of its own, and by its worker's stop. */
TEST_ROUNDS(a_program_that_was_cut_short_is_undone_and_its_worker_is_named, 2)
{
    begin();
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             json("{'type':'t','on_failure':'stop','steps':[{'name':'a','subject':'do.work',"
                  "'compensation':{'subject':'undo'}}]}"));
    g_setenv("STEPCHAIN_WORKER", "east", true);
    struct background worker = serve(_i ? STUBBORN "wait" : "echo $$ >\"$0\"; kill -9 $$");
    start("r", "0");
    grandchild();
    if (_i == 0)
        assert_json(world_ended_run(world, "r"), "/steps/0/worker", "'east'");
    stop(worker);
    WAIT_UNTIL(!json_is(world_run(world, "r"), "/steps/0/waiting_for", "'answer'"));
    assert_json(world_ok(world, SC_SUBJECT_INSTANCES_CANCEL, json("{'instance_id':'r'}")),
                "/status", "'compensating'");
    world_close(world);
}

TEST_ROUNDS(no_program_outlives_its_worker_and_the_next_worker_has_the_same_attempt, 2)
{
    begin();
    struct background worker = serve("trap 'exit 0' TERM; " STUBBORN "wait");
    start("r", "0");
    const char *pid = grandchild();
    process_end(worker.process, _i ? SIGKILL : SIGTERM);
    WAIT_UNTIL(is_dead(pid));
    worker = serve("echo $STEPCHAIN_ATTEMPT");
    assert_json(world_ended_run(world, "r"), "/result", "1");
    end(worker);
}

TEST(a_script_that_cannot_start_fails_the_step_with_the_likely_cause)
{
    begin();
    chmod(write_file(note, "#!/bin/sh\r\necho 1\r\n"), 0700);
    struct background worker = serve_with(ARGS("--", note));
    assert_contains(text_at(run("r", "0"), "/error"), "its line ends");
    end(worker);
}

TEST(the_worker_follows_a_private_broker_to_its_new_address)
{
    const char *folder = scratch_folder(), *data = textf("%s/data", folder);
    const char *definition =
        write_file(textf("%s/t.json", folder),
                   json("{'type':'t','steps':[{'name':'a','subject':'do.work'}]}"));
    struct background worker = {0};
    for (int life = 0; life < 2; life++) {
        struct background server = background_start(
            ARGS(build_path("tools/engine-server"), "--data", data, "--role", "engine"));
        WAIT_UNTIL(ctl_alone(ARGS("--data", data, "define", definition)).status == 0);
        if (life == 0)
            worker = background_start(
                ARGS(build_path("tools/engine-ctl"), "--data", data, "worker", "do.work", "cat"));
        assert_ended(ctl_alone(ARGS("--data", data, "start", "t", "--timeout", "20s")), 0, "");
        ck_assert_int_eq(process_end(server.process, SIGTERM), 0);
        ck_assert_int_eq(rename(data, textf("%s.%d", data, life)), 0);
    }
    stop(worker);
}

TEST(what_cannot_be_served_is_refused_at_once)
{
    const char *plain = write_file(textf("%s/plain", scratch_folder()), "");
    assert_ended(ctl_alone(ARGS("worker", "a", "--", "no-such-program")), 1, "on the PATH");
    assert_ended(ctl_alone(ARGS("worker", "a", "--", plain)), 1, "chmod +x");
    assert_ended(ctl_alone(ARGS("worker", "a", "--", "jq .a")), 1, "no shell");
    assert_ended(ctl_alone(ARGS("worker", "a.*", "--", "cat")), 2, "wildcard");
    assert_ended(ctl_alone(ARGS("worker", "a", "--slots", "129", "cat")), 2, "1 to 128");
    assert_ended(ctl_alone(ARGS("worker", "a")), 2, "needs PROGRAM");
}
