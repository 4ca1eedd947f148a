#include "tests/engine/scenario.h"

void define(struct world *world, const char *steps, const char *more)
{
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT, json("{'type':'t','steps':[%s]%s}", steps, more));
}

const char *start_body(const char *id, const char *request)
{
    return json("{'type':'t','instance_id':'%s','request':%s}", id, request);
}

const char *start(struct world *world, const char *id, const char *request)
{
    return world_ok(world, SC_SUBJECT_START, start_body(id, request));
}

const char *about_run(const char *id)
{
    return json("{'instance_id':'%s'}", id);
}

const char *about_step(const struct call *call)
{
    return json("{'step_id':'%s'}", call->step_id);
}

const char *event_for(const struct call *call, const char *outcome, const char *more)
{
    return json("{'step_id':'%s','outcome':'%s'%s}", call->step_id, outcome, more);
}

const char *expect_end(struct world *world, const char *id, const char *status, const char *reason)
{
    const char *run = world_ended_run(world, id);
    assert_json(run, "/status", textf("'%s'", status));
    assert_json(run, "/failure_reason", reason ? textf("'%s'", reason) : "null");
    return run;
}

void await_run(struct world *world, const char *id, const char *pointer, const char *expected)
{
    WAIT_UNTIL(json_is(world_run(world, id), pointer, expected));
}

void settle(struct world *world)
{
    WAIT_UNTIL(!json_is(world_ok(world, SC_SUBJECT_STATUS, "{}"), "/catch", "'catching_up'"));
}

void restart_engine(struct world *world)
{
    if (world->server)
        world_kill_server(world);
    world_start_server(world, ARGS("--role", "engine"));
}

const char *big_string(size_t bytes)
{
    return textf("\"%s\"", keep(g_strnfill(bytes - 2, 'x')));
}
