/* Firings on the real clock, while the server and the broker are killed. */
#include "tests/scheduler/helpers.h"

#define EVERY_SECOND "* * * * * *"

static void restart_server(struct world *world)
{
    world_kill_server(world);
    world_start_server(world, ARGS("--role", "scheduler"));
}

/* Leaves no message from before. */
static struct responder *reopen(struct world *world, struct responder *responder)
{
    responder_leave(responder);
    return responder_open(world, "to.job");
}

TEST(an_unanswered_firing_outlives_the_server)
{
    g_autoptr(world_t) world = world_open("scheduler");
    struct responder *responder = responder_open(world, "to.job");
    const char *next_at = text_at(put_job(world, "job", EVERY_SECOND), "/next_at");
    const struct call *firing = next_call(responder);
    ck_assert_str_eq(scheduled_at(firing), next_at);
    restart_server(world);
    ck_assert_str_eq(id_of(next_call(reopen(world, responder))), id_of(firing));
}

TEST(an_unanswered_firing_outlives_the_broker)
{
    g_autoptr(world_t) world = world_open("scheduler");
    struct responder *responder = responder_open(world, "to.job");
    put_job(world, "job", EVERY_SECOND);
    const struct call *firing = next_call(responder);
    world_kill_broker(world);
    world_start_broker(world);
    responder = reopen(world, responder);
    const struct call *repeat = next_call(responder);
    ck_assert_str_eq(id_of(repeat), id_of(firing));
    call_complete(repeat, "");
    ck_assert_str_gt(scheduled_at(firing_after(responder, firing)), scheduled_at(firing));
}

TEST(each_instant_has_one_id_and_none_comes_back_across_kills)
{
    g_autoptr(world_t) world = world_open("scheduler");
    struct responder *responder = responder_open(world, "to.job");
    put_job(world, "job", EVERY_SECOND);
    const char *latest = "";
    for (int instants = 0; instants < 4;) {
        const struct call *firing = next_call(responder);
        ck_assert_str_eq(id_of(firing), textf("job@%s", scheduled_at(firing)));
        ck_assert_str_ge(scheduled_at(firing), latest);
        call_complete(firing, "");
        if (!g_str_equal(scheduled_at(firing), latest)) {
            latest = scheduled_at(firing);
            instants++;
            restart_server(world);
        }
    }
}
