#include "tests/access/guarded.h"

#include <unistd.h>

struct world *guarded_world(void)
{
    struct world *world = world_open_broker((const char *const[]){NULL});
    world_kill_broker(world);
    g_clear_pointer(&world->nats, natsConnection_Destroy);
    ck_assert_int_eq(chdir(world->folder), 0);
    return world;
}

void guard_with(struct world *world, const char *const *options)
{
    world->broker_options = args_join(options, NULL);
    world_start_broker(world);
}

void make_certificates(const struct world *world)
{
    const char *host = world->url + strlen("nats://");
    const char *broker = textf("broker=IP:%.*s", (int)strcspn(host, ":"), host);
    const char *script = source_path("tests/access/certificates");
    assert_ended(process_run(ARGS(script, broker, "elsewhere=DNS:elsewhere.invalid")), 0, "");
}

const char *echo_definition(const struct world *world)
{
    return world_file(
        world, "t.json",
        json("{'type':'t','steps':[{'name':'a','subject':'tasks.echo','input':'$/request'}]}"));
}
