/* For tests/formats/store: leaves open work of every role in the data folder $OPEN_WORK. */
#include "proto/alerts.h"
#include "proto/schedules.h"
#include "tests/reporting/reports.h"

#define STEP(name)                                                                                 \
    "{'name':'" name "','subject':'do." name "','compensation':{'subject':'undo." name "'}}"

static const struct call *start(struct responder *worker, struct world *world, const char *id)
{
    world_ok(world, SC_SUBJECT_START, json("{'type':'saga','instance_id':'%s'}", id));
    call_complete(command_for(worker, id), json("'kept'"));
    return command_for(worker, id);
}

static void leave_runs(struct world *world)
{
    struct responder *worker = responder_open(world, "do.*");
    struct responder *undoer = responder_open(world, "undo.*");
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             json("{'type':'saga','steps':[" STEP("a") "," STEP("b") "]}"));
    call_complete(start(worker, world, "ended"), "2");
    start(worker, world, "forward");
    call_answer(start(worker, world, "undoing"), "failed", "synthetic");
    command_for(undoer, "undoing");
}

TEST(work_is_left_open)
{
    g_autoptr(world_t) world = world_open_broker(NULL);
    world->data = g_getenv("OPEN_WORK");
    world_start_server(world, ARGS("--role", "engine,scheduler,alerts"));
    leave_runs(world);

    struct responder *target = responder_open(world, "to.job");
    world_ok(world, SC_SUBJECT_JOBS_PUT,
             json("{'name':'job','cron':'0 0 29 2 *','subject':'to.job','body':{'n':1}}"));
    world_ok(world, SC_SUBJECT_JOBS_BACKFILL,
             json("{'name':'job','from':'2024-02-01T00:00:00Z','until':'2024-03-01T00:00:00Z'}"));
    next_call(target);
    world_ok(
        world, SC_ALERT_SUBJECT_RULES_PUT,
        json("{'name':'backlog','signal':'backlog','above':500,'notify':[{'subject':'ops'}]}"));
    world_stop_server(world);

    /* One instance is running, of a type that is paused, and one is queued behind it. */
    world_start_server(world, ARGS("--role", "engine,reporting"));
    define(world, "{'name':'sum'," TRADES "," TOTAL "}");
    world_ok(world, SC_SUBJECT_DISPATCH_PAUSE, json("{'type':'saga'}"));
    WAIT_UNTIL(stored(world, "SELECT count(*) FROM outbox") == 0);
    world_ok(world, SC_SUBJECT_DISPATCH_PAUSE, json("{'type':'report_execution'}"));
    const char *first = trigger(world, "sum");
    trigger(world, "sum");
    WAIT_UNTIL(g_str_equal(state_of(world, first), "running"));
}
