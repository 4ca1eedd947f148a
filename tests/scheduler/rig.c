#include "tests/scheduler/rig.h"

#include <stdio.h>

#include "scheduler/scheduler.h"

struct world *world;
struct responder *responder;
static struct host host;
static struct scheduler *scheduler;
_Atomic int64_t wall_clock_ns;

int64_t read_wall_clock(void) __asm__("__wrap_sc_wall_clock_ns");
int64_t read_wall_clock(void)
{
    return wall_clock_ns;
}

/* The second request cannot share the first one's turn, which may have begun already. */
void set_clock(const char *instant)
{
    int64_t instant_ns;
    ck_assert(sc_instant_parse(instant, &instant_ns));
    wall_clock_ns = instant_ns;
    for (int i = 0; scheduler && i < 2; i++)
        world_ok(world, SC_SUBJECT_JOBS_REMOVE, json("{'name':'none'}"));
}

void start_at(const char *instant)
{
    g_clear_pointer(&scheduler, scheduler_close);
    set_clock(instant);
    struct sc_error error;
    scheduler = scheduler_open(&host, &error);
    ck_assert_msg(scheduler && scheduler_start(scheduler, &error), "%s", error.message);
}

void begin(void)
{
    world = world_open_broker(ARGS(NULL));
    responder = responder_open(world, "to.job");
    host.data_dir = world->data;
    host.nats_url = world->url;
    stderr = fopen(textf("%s/server.log", world->folder), "ae");
    setvbuf(stderr, NULL, _IONBF, 0);
    start_at(DAY "08:59:30Z");
}

void end(void)
{
    scheduler_close(scheduler);
    ck_assert_msg(!host.halted, "%s", host.fault.message);
    world_close(world);
}

const struct call *expect_firing(const char *instant)
{
    static const struct call *last;
    last = firing_after(responder, last);
    ck_assert_str_eq(scheduled_at(last), instant);
    return last;
}

void wait_for_answers(void)
{
    WAIT_UNTIL(g_str_equal(job_at(world, "job", "/unanswered"), "0"));
}

void accept_last_firing(const char *instant)
{
    call_complete(expect_firing(instant), "");
    wait_for_answers();
}

void assert_idle_until(const char *instant)
{
    ck_assert_str_eq(job_at(world, "job", "/unanswered"), "0");
    ck_assert_str_eq(job_at(world, "job", "/next_at"), instant);
}

const char *put_job_with(const char *cron, const char *members)
{
    return world_ok(world, SC_SUBJECT_JOBS_PUT,
                    json("{'name':'job','subject':'to.job','cron':'%s',%s}", cron, members));
}

const char *ask_about_job(const char *subject)
{
    return world_ok(world, subject, json("{'name':'job'}"));
}
