/* The real roles, in this process and on a real broker, over a disk that fails and loses power. */
#include <stdio.h>

#include "engine/engine.h"
#include "engine/runtime/db.h"
#include "proto/alerts.h"
#include "proto/reports.h"
#include "proto/schedules.h"
#include "proto/subjects.h"
#include "reporting/reporting.h"
#include "scheduler/scheduler.h"
#include "tests/disk/power_loss.h"
#include "tests/support/database.h"
#include "tests/support/world.h"
#include "tools/alerts/alerts.h"

enum { LIST_MAX = 8, TRY_MS = 50, WRITE_STRIDE = 23, RECOVERIES = 3 };
enum role { ENGINE, REPORTING, SCHEDULER, ALERTS, ROLE_COUNT };

#define START(id)                                                                                  \
    {                                                                                              \
        SC_SUBJECT_START, "{'type':'t','instance_id':'" id "'}", "/success", "true"                \
    }
#define AWAIT(id)                                                                                  \
    {                                                                                              \
        SC_SUBJECT_INSTANCES_GET, "{'instance_id':'" id "'}", "/instance/status", "'completed'"    \
    }
#define RUN(id) "runs WHERE instance_id = '" id "'"

static const struct story {
    const char *name;
    /* Each is asked until its answer has that value. One with no subject is a clean restart. */
    struct question {
        const char *subject, *body, *pointer, *expected;
    } questions[LIST_MAX];
    /* Once a message like this has been sent, there are such rows, whatever comes. */
    struct promise {
        const char *sent, *rows;
    } promises[LIST_MAX];
} stories[ROLE_COUNT] = {
    {"engine",
     {{SC_SUBJECT_DEFINITIONS_PUT,
       "{'type':'t','steps':[{'name':'one','subject':'do.one'},{'name':'two','subject':'do.two'}]}",
       "/success", "true"},
      START("a"),
      AWAIT("a"),
      {.body = "restart"},
      START("b"),
      AWAIT("b")},
     {{"_INBOX.*\"version\":1*", "definitions"},
      {"*\"instance_id\":\"a\",\"duplicate\"*", RUN("a")},
      {"do.one a *", RUN("a")},
      {"do.two a *", "tasks WHERE result LIKE '%do.one%'"},
      {SC_FINISHED_PREFIX "*\"a\"*", RUN("a") " AND status = 'completed'"},
      {"*\"instance_id\":\"b\",\"duplicate\"*", RUN("b")},
      {SC_FINISHED_PREFIX "*\"b\"*", RUN("b") " AND status = 'completed'"}}},
    {"reporting",
     {{SC_REPORT_SUBJECT_DEFINITIONS_PUT,
       "{'name':'r','trades':{'file':'t.csv','columns':{'A':'text'}},"
       "'app':'sql','queries':{'q':'select 1'}}",
       "/success", "true"},
      {SC_REPORT_SUBJECT_TRIGGER, "{'definition':'r','as_of':'2026-03-31'}", "/success", "true"}},
     {{"_INBOX.*\"version\":1*", "definitions"},
      {"_INBOX.*report_instance_id*", "instances"},
      {SC_SUBJECT_START " *", "instances"}}},
    {"scheduler",
     {{SC_SUBJECT_JOBS_PUT, "{'name':'j','cron':'* * * * * *','subject':'do.fire'}", "/success",
       "true"}},
     {{"_INBOX.*\"created\"*", "jobs"}, {"do.fire *", "history"}}},
    {"alerts",
     {{SC_ALERT_SUBJECT_RULES_PUT, "{'name':'w','signal':'no_worker','notify':[{'subject':'ops'}]}",
       "/success", "true"}},
     {{"_INBOX.*\"success\":true*\"w\"*", "rules"}}},
};

/* ---- A role ---- */

static struct world *world;
static enum role role;
static struct host host;
static struct engine *engine;
static struct reporting *reporting;
static struct scheduler *scheduler;
static struct alerts *alerts;

static bool open_role(const char *folder, struct sc_error *error)
{
    static const struct webhooks no_webhooks;
    static struct reporting_settings places;
    places = (struct reporting_settings){.sources_dir = world->sources,
                                         .deliveries_dir = world->sources};
    host.data_dir = folder;
    host.nats_url = world->url;
    return (role == ENGINE && (engine = engine_open(&host, &ENGINE_DEFAULTS, error))) ||
           (role == REPORTING && (reporting = reporting_open(&host, &places, error))) ||
           (role == SCHEDULER && (scheduler = scheduler_open(&host, error))) ||
           (role == ALERTS && (alerts = alerts_open(&host, &no_webhooks, error)));
}

static bool start_role(struct sc_error *error)
{
    return engine      ? engine_start(engine, error)
           : reporting ? reporting_start(reporting, error)
           : scheduler ? scheduler_start(scheduler, error)
                       : alerts_start(alerts, error);
}

static void close_role(void)
{
    engine_close(g_steal_pointer(&engine));
    reporting_close(g_steal_pointer(&reporting));
    scheduler_close(g_steal_pointer(&scheduler));
    alerts_close(g_steal_pointer(&alerts));
}

/* As engine-server does after a fault of the disk. */
static void restart(const char *folder)
{
    struct sc_error error;
    do {
        close_role();
        vfs_mend();
        ck_assert_msg(host_resume(&host, &error) || !host.halted, "%s", host.fault.message);
        if (open_role(folder, &error) && start_role(&error))
            return;
    } while (error.code == SC_CODE_UNAVAILABLE && vfs_has_failed());
    ck_abort_msg("%s", error.message);
}

static void answer(natsConnection *nats, natsSubscription *subscription G_GNUC_UNUSED,
                   natsMsg *message, void *unused G_GNUC_UNUSED)
{
    natsConnection_PublishString(nats, natsMsg_GetReply(message),
                                 json("{'success':true,'by':'%s'}", natsMsg_GetSubject(message)));
    natsMsg_Destroy(message);
}

static void set_stage(int which)
{
    static natsSubscription *subscriptions[3];
    const char *const *subjects = ARGS("do.*", SC_SUBJECT_START, SC_SUBJECT_DEFINITIONS_PUT);
    role = (enum role)which;
    world = world_open_broker(ARGS(NULL));
    for (int i = 0; i < (role == REPORTING ? 3 : 1); i++)
        natsConnection_Subscribe(&subscriptions[i], world->nats, subjects[i], answer, NULL);
    ck_assert_int_eq(natsConnection_Flush(world->nats), NATS_OK);
}

static bool is_answered(const struct question *question, const char *folder)
{
    if (host_wait(&host, 0))
        restart(folder);
    natsMsg *reply = NULL;
    if (natsConnection_RequestString(&reply, world->nats, question->subject,
                                     json("%s", question->body), TRY_MS) != NATS_OK)
        return false;
    const char *text = textf("%.*s", SC_SPAN_ARGS(sc_message_body(reply)));
    natsMsg_Destroy(reply);
    ck_assert_msg(!json_is(text, "/code", "'invalid'"), "%s", text);
    return json_is(text, question->pointer, question->expected);
}

/* Leaves the role open. */
static void tell_story(const char *folder)
{
    restart(folder);
    for (const struct question *question = stories[role].questions; question->body; question++) {
        if (question->subject)
            WAIT_UNTIL(is_answered(question, folder));
        else
            restart(folder);
    }
}

static GPtrArray *trace_of_story(void)
{
    vfs_record(world->data);
    tell_story(world->data);
    for (const struct promise *promise = stories[role].promises; promise->sent; promise++)
        WAIT_UNTIL(vfs_has_sent(promise->sent));
    close_role();
    return vfs_stop();
}

/* ---- The audit ---- */

/* A bit for each promise that the event makes. */
static unsigned promises_of(const struct event *event)
{
    unsigned made = 0;
    for (unsigned i = 0; event->deed == DEED_SEND && stories[role].promises[i].sent; i++)
        made |= (unsigned)g_pattern_match_simple(stories[role].promises[i].sent, event->name) << i;
    return made;
}

/* The role recovers from the folder, and has kept those promises. */
static void audit(const char *folder, unsigned owed, const char *when)
{
    struct sc_error error;
    ck_assert_msg(open_role(folder, &error), "%s: %s", when, error.message);
    const struct story *story = &stories[role];
    const char *path = textf("%s/%s.db", folder, story->name);
    const char *verdict = sql_rows(path, "PRAGMA integrity_check");
    ck_assert_msg(g_str_equal(verdict, "ok"), "%s: %s", when, verdict);
    for (unsigned i = 0; story->promises[i].sent; i++) {
        const char *sql = textf("SELECT count(*) FROM %s", story->promises[i].rows);
        ck_assert_msg(!(owed >> i & 1) || sql_number(path, sql) > 0,
                      "%s: %s was sent, but there are no %s", when, story->promises[i].sent,
                      story->promises[i].rows);
    }
    close_role();
}

/* Loses all that is unsynced just after each new promise and each sync; with `luck`, also tears it
 * at each I/O. Gives the number of power losses. */
static int audit_trace(const GPtrArray *trace, unsigned owed, GRand *luck)
{
    const char *folder = scratch_folder();
    int losses = 0;
    bool has_begun = false;
    for (unsigned done = 1; done <= trace->len; done++) {
        const struct event *event = trace->pdata[done - 1];
        const char *when = textf("power lost after event %u, on %.80s", done, event->name);
        bool promises_more = promises_of(event) & ~owed;
        owed |= promises_of(event);
        has_begun |= event->deed == DEED_SEND;
        if (has_begun &&
            (promises_more || done == trace->len || (luck && event->deed == DEED_SYNC))) {
            lose_power(trace, done, NULL, folder);
            audit(folder, owed, when);
            losses++;
        }
        if (has_begun && luck && event->deed != DEED_SEND && event->deed != DEED_SYNC) {
            lose_power(trace, done, luck, folder);
            audit(folder, owed, when);
            losses++;
        }
    }
    return losses;
}

static void end_stage(const char *what, int count)
{
    printf("%s: %d %s\n", stories[role].name, count, what);
    ck_assert_int_gt(count, 3);
    world_close(world);
}

TEST_ROUNDS(what_was_sent_outlasts_a_power_loss_at_any_io, ROLE_COUNT)
{
    set_stage(_i);
    g_autoptr(GPtrArray) trace = trace_of_story();
    g_autoptr(GRand) luck = g_rand_new_with_seed(1);
    end_stage("power losses", audit_trace(trace, 0, luck));
}

TEST(a_power_loss_during_recovery_loses_nothing_and_the_runs_then_end)
{
    set_stage(ENGINE);
    g_autoptr(GPtrArray) trace = trace_of_story();
    g_autoptr(GRand) luck = g_rand_new_with_seed(2);
    int losses = 0;
    unsigned owed = 0;
    for (unsigned done = 1, recoveries = 0; recoveries < RECOVERIES; done++) {
        const struct event *event = trace->pdata[done - 1];
        owed |= promises_of(event);
        if (!g_str_has_prefix(event->name, "do."))
            continue;
        recoveries++;
        const char *folder = scratch_folder();
        lose_power(trace, done, luck, folder);
        vfs_record(folder);
        audit(folder, owed, "the first recovery");
        g_autoptr(GPtrArray) recovery = vfs_stop();
        losses += audit_trace(recovery, owed, luck);
        lose_power(recovery, recovery->len - 2, luck, folder);
        tell_story(folder);
        close_role();
    }
    end_stage("power losses during recovery", losses);
}

/* False once the story has no such deed left to fail. */
static bool rides_out(struct fault fault)
{
    const char *folder = scratch_folder();
    vfs_record(folder);
    vfs_plan(fault);
    tell_story(folder);
    close_role();
    host_resume(&host, &(struct sc_error){0});
    g_autoptr(GPtrArray) trace = vfs_stop();
    audit_trace(trace, 0, NULL);
    return vfs_has_failed();
}

TEST_ROUNDS(a_failed_sync_breaks_no_promise_and_work_goes_on, 2 * ROLE_COUNT)
{
    set_stage(_i / 2);
    struct fault fault = {DEED_SYNC, 0, _i % 2};
    while (rides_out(fault))
        fault.after++;
    end_stage("failed syncs", fault.after);
}

TEST_ROUNDS(a_write_that_finds_no_room_breaks_no_promise_and_work_goes_on, 2)
{
    set_stage(ENGINE);
    struct fault fault = {DEED_WRITE, 0, _i};
    int stride = g_getenv("EVERY_WRITE") ? 1 : WRITE_STRIDE;
    while (rides_out(fault))
        fault.after += stride;
    end_stage("failed writes", fault.after / stride);
}

TEST(a_power_loss_during_a_migration_leaves_the_old_format_or_the_new)
{
    const char *first = "CREATE TABLE owners (id INTEGER PRIMARY KEY, note);"
                        "CREATE TABLE things (owner REFERENCES owners ON DELETE CASCADE);"
                        "INSERT INTO owners SELECT value, zeroblob(3000)"
                        " FROM json_each('[1,2,3,4,5,6]');"
                        "INSERT INTO things SELECT id FROM owners";
    const char *const *all = ARGS(first,
                                  "CREATE TABLE next (id INTEGER PRIMARY KEY, note, n);"
                                  "INSERT INTO next SELECT *, id FROM owners;"
                                  "DROP TABLE owners; ALTER TABLE next RENAME TO owners",
                                  "UPDATE owners SET n = n * 10");
    const char *folder = scratch_folder(), *path = textf("%s/rig.db", folder);
    struct sc_error error;
    db_close(db_open_writer(path, ARGS(first), &error));
    vfs_record(folder);
    db_close(db_open_writer(path, all, &error));
    g_autoptr(GPtrArray) trace = vfs_stop();
    g_autoptr(GRand) luck = g_rand_new_with_seed(3);
    unsigned formats_seen = 0, done = 0;
    while (((const struct event *)trace->pdata[done])->deed != DEED_SEND)
        done++;
    for (; done <= trace->len; done++) {
        lose_power(trace, done, luck, folder);
        struct db *db = db_open_reader(path, &error);
        formats_seen |= 1U << db_scalar(db, "PRAGMA user_version", DB_NO_VALUES);
        db_close(db);
        db = db_open_writer(path, all, &error);
        ck_assert_msg(db, "%s", error.message);
        ck_assert_int_eq(
            db_scalar(db, "SELECT sum(n) FROM things JOIN owners ON id = owner", DB_NO_VALUES),
            210);
        db_close(db);
    }
    ck_assert_uint_eq(formats_seen, 1 << 1 | 1 << 3);
}
