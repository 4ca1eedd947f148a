#include "tests/reporting/compute/batches.h"

struct world *open_with_apps(const char *configuration)
{
    struct world *world = world_open_broker(NULL);
    put_source(world, "trades.csv", "Book,Amount\nA,10\nA,20.5\nB,30\n");
    put_source(world, "fx.csv", "Currency,Rate\nUSD,1.1\n");
    const char *path = write_file(textf("%s/stepchain.conf", world->folder), configuration);
    world_start_server(world, ARGS("--config", path));
    return world;
}

void put_source(const struct world *world, const char *name, const char *content)
{
    write_file(textf("%s/%s", world->sources, name), content);
}

const char *run_report(struct world *world, const char *members)
{
    define(world, textf("{'name':'r',%s}", members));
    return ended_report(world, trigger(world, "r"));
}

const char *table_of(struct world *world, const char *instance, const char *table)
{
    assert_json(instance, "/failure", "null");
    return rows_of(world, text_at(instance, "/instance_id"), table);
}

const char *failure_of(const char *instance, const char *step)
{
    assert_json(instance, "/state", "'failed'");
    ck_assert_msg(g_str_equal(text_at(instance, "/failure/step"), step), "%s",
                  json_at(instance, "/failure"));
    return text_at(instance, "/failure/message");
}

const char *tables_in(const char *instance)
{
    assert_json(instance, "/failure", "null");
    const char *names = text_at(instance, "/tables/0/name");
    for (int i = 1; i < count_at(instance, "/tables"); i++)
        names = textf("%s %s", names, text_at(instance, textf("/tables/%d/name", i)));
    return names;
}

int workunits_of(struct world *world, const char *instance)
{
    return (int)stored(world,
                       textf("SELECT json_array_length(result, '$.workunits') FROM finished_steps"
                             " JOIN instances ON instances.serial = instance"
                             " WHERE id = '%s' AND name = 'prepare_ore_package'",
                             text_at(instance, "/instance_id")));
}
