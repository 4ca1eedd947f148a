/* Many starts at once, half as requests and half as plain publishes, against a worker that cannot
 * keep up. FLOOD_STARTS says how many: see tests/overload/flood for a million. */
#include <sqlite3.h>
#include <stdatomic.h>
#include <stdio.h>

#include "tests/engine/scenario.h"

enum {
    SHORT_FORM_STARTS = 4000,
    PEAK_MIB_MAX = 256,
    SLOW_ANSWER_US = 10000,
    OPERATOR_PAUSE_US = 100000
};

enum worker { WORKER_SLOW, WORKER_ABSENT, WORKER_STALLED };
static const char *const worker_names[] = {"slow", "absent", "stalled"};

static struct {
    struct world *world;
    enum worker worker;
    int starts;
    atomic_bool *acknowledged;
    int64_t slowest_answer_ns;
    const char *slowest_subject;
    long peak_mib;
} flood;

/* ---- The other programs ---- */

static natsConnection *another_client(void)
{
    struct sc_error error;
    natsOptions *options = sc_link_options(flood.world->url, "flood", &error);
    natsOptions_SetWriteDeadline(options, 0);
    natsConnection *nats = sc_link_connect(options, flood.world->url, &error);
    natsOptions_Destroy(options);
    ck_assert_msg(nats, "%s", error.message);
    return nats;
}

static void work(natsConnection *nats, natsSubscription *subscription G_GNUC_UNUSED,
                 natsMsg *command, void *context G_GNUC_UNUSED)
{
    if (flood.worker == WORKER_SLOW) {
        g_usleep(SLOW_ANSWER_US);
        natsConnection_PublishString(nats, natsMsg_GetReply(command), "1");
    }
    natsMsg_Destroy(command);
}

static void note_answer(natsConnection *nats G_GNUC_UNUSED,
                        natsSubscription *subscription G_GNUC_UNUSED, natsMsg *answer,
                        void *context G_GNUC_UNUSED)
{
    if (g_str_has_prefix(sc_message_body(answer).text, "{\"success\":true"))
        flood.acknowledged[strtol(strchr(natsMsg_GetSubject(answer), '.') + 1, NULL, 10)] = true;
    natsMsg_Destroy(answer);
}

/* As fast as the broker reads them. */
static void *send_starts(void *nats)
{
    for (int i = 0; i < flood.starts; i++) {
        char body[200], reply[32];
        snprintf(body, sizeof body,
                 "{\"type\":\"t\",\"instance_id\":\"r%d\",\"labels\":{\"desk\":\"d%d\"},"
                 "\"request\":{\"order\":%d,\"note\":\"%080d\"}}",
                 i, i % 10, i, i);
        snprintf(reply, sizeof reply, "answers.%d", i);
        natsStatus status =
            i % 2 ? natsConnection_PublishString(nats, SC_SUBJECT_START, body)
                  : natsConnection_PublishRequestString(nats, SC_SUBJECT_START, reply, body);
        if (status != NATS_OK)
            ck_abort_msg("the broker did not take a start: %s", natsStatus_GetText(status));
    }
    ck_assert_int_eq(natsConnection_Flush(nats), NATS_OK);
    return NULL;
}

/* ---- The operator ---- */

static const char *ask(const char *subject, const char *body)
{
    int64_t asked_ns = sc_monotonic_ns();
    const char *answer = world_ok(flood.world, subject, json("%s", body));
    if (sc_monotonic_ns() - asked_ns > flood.slowest_answer_ns) {
        flood.slowest_answer_ns = sc_monotonic_ns() - asked_ns;
        flood.slowest_subject = subject;
    }
    return answer;
}

/* Looks and acts as one would in an incident, and gives the number of the flood's runs so far. */
static int operate(void)
{
    ask(SC_SUBJECT_STATUS, "{}");
    ask(SC_SUBJECT_INSTANCES_GET, "{'instance_id':'early'}");
    ask(SC_SUBJECT_INSTANCES_WHY, "{'instance_id':'early'}");
    ask(SC_SUBJECT_INSTANCES_LIST, "{'status':'in_progress','limit':20}");
    ask(SC_SUBJECT_DISPATCH_RATE, "{'subject':'elsewhere','rate':'1/s'}");
    const char *count =
        json_at(ask(SC_SUBJECT_STATS_QUERY, "{'metrics':['count']}"), "/rows/0/count");
    return (int)strtol(count, NULL, 10) - 1;
}

static void operate_until(int runs)
{
    int64_t progressed_ns = sc_monotonic_ns();
    for (int before = 0, now; (now = operate()) < runs; before = now) {
        if (now > before)
            progressed_ns = sc_monotonic_ns();
        g_usleep(OPERATOR_PAUSE_US);
        keep_waiting(progressed_ns, "more starts to be taken", __FILE__, __LINE__);
    }
}

/* ---- What became of it ---- */

static void kill_server(void)
{
    long peak_mib = process_peak_mib(flood.world->server);
    flood.peak_mib = MAX(flood.peak_mib, peak_mib);
    world_kill_server(flood.world);
}

/* With the server down. Gives how many were acknowledged. */
static int assert_stored(bool only_the_acknowledged)
{
    sqlite3 *db;
    sqlite3_stmt *count;
    sqlite3_open_v2(textf("%s/engine.db", flood.world->data), &db, SQLITE_OPEN_READONLY, NULL);
    ck_assert_int_eq(sqlite3_exec(db, "BEGIN", NULL, NULL, NULL), SQLITE_OK);
    sqlite3_prepare_v2(db, "SELECT count(*) FROM runs WHERE instance_id = 'r' || ?", -1, &count,
                       NULL);
    int acknowledged = 0;
    for (int i = 0; i < flood.starts; i++) {
        acknowledged += flood.acknowledged[i];
        if (only_the_acknowledged && !flood.acknowledged[i])
            continue;
        sqlite3_bind_int(count, 1, i);
        if (sqlite3_step(count) != SQLITE_ROW || sqlite3_column_int(count, 0) != 1)
            ck_abort_msg("the start r%d has not made one run", i);
        sqlite3_reset(count);
    }
    sqlite3_finalize(count);
    sqlite3_close(db);
    return acknowledged;
}

/* No start is lost, though the server is killed on the way, and operators are served throughout. */
static void flood_against(enum worker kind, const char *more_definition)
{
    const char *wanted = g_getenv("FLOOD_STARTS");
    g_autoptr(world_t) world = flood.world = world_open("engine");
    flood.worker = kind;
    flood.starts = wanted ? (int)strtol(wanted, NULL, 10) : SHORT_FORM_STARTS;
    flood.acknowledged = g_new0(atomic_bool, (size_t)flood.starts);
    define(world, STEP_WITH("a", ",'deadline':'1h'"), more_definition);
    start(world, "early", "{'note':''}");

    natsConnection *worker = another_client(), *caller = another_client();
    natsSubscription *commands = NULL, *answers = NULL;
    if (kind != WORKER_ABSENT)
        natsConnection_Subscribe(&commands, worker, "do.a", work, NULL);
    natsConnection_Subscribe(&answers, caller, "answers.*", note_answer, NULL);
    ck_assert_int_eq(natsConnection_Flush(worker), NATS_OK);

    int64_t began_ns = sc_monotonic_ns();
    GThread *sender = g_thread_new("starts", send_starts, caller);
    operate_until(flood.starts * 3 / 4);
    g_thread_join(sender);
    WAIT_UNTIL(flood.acknowledged[0]);
    kill_server();
    int acknowledged = assert_stored(true);

    world_start_server(world, ARGS("--role", "engine"));
    operate_until(flood.starts);
    int64_t took_ns = sc_monotonic_ns() - began_ns;
    kill_server();
    assert_stored(false);
    ck_assert_msg(!strstr(world_server_log(world), ".echo come faster"), "it floods itself");

    printf("%s worker: %d runs in %s, %d acknowledged, %ld MiB at most, slowest answer %s (%s)\n",
           worker_names[kind], flood.starts, sc_duration_rough(took_ns).text, acknowledged,
           flood.peak_mib, sc_duration_rough(flood.slowest_answer_ns).text, flood.slowest_subject);
    fflush(stdout);
    /* The sanitizers' own memory would drown the server's. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    ck_assert_int_le(flood.peak_mib, PEAK_MIB_MAX);
#endif
    natsSubscription_Destroy(commands);
    natsSubscription_Destroy(answers);
    natsConnection_Destroy(worker);
    natsConnection_Destroy(caller);
}

TEST(a_flood_is_borne_with_a_slow_worker)
{
    flood_against(WORKER_SLOW, "");
}

TEST(a_flood_is_borne_with_an_absent_worker)
{
    flood_against(WORKER_ABSENT, "");
}

TEST(a_flood_is_borne_with_a_stalled_worker)
{
    flood_against(WORKER_STALLED, "");
}

TEST(a_flood_is_borne_when_each_run_has_its_own_concurrency_key)
{
    flood_against(WORKER_ABSENT, ",'concurrency':{'limit':1,'key':'$/request/note'}");
}
