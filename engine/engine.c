#include "engine/engine.h"

struct engine {
    struct host *host;
};

struct engine *engine_open(struct host *host, const struct engine_settings *settings G_GNUC_UNUSED,
                           struct sc_error *error G_GNUC_UNUSED)
{
    struct engine *engine = g_new0(struct engine, 1);
    engine->host = host;
    return engine;
}

bool engine_start(struct engine *engine, struct sc_error *error G_GNUC_UNUSED)
{
    return engine->host != NULL;
}

void engine_close(struct engine *engine)
{
    g_free(engine);
}
