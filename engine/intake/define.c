#include "engine/intake/intake.h"

#include <inttypes.h>

#include "engine/drive/controls.h"
#include "engine/runtime/log.h"
#include "proto/client/link.h"

static void store(struct runner *runner, const struct definition *definition, cJSON *answer)
{
    bool changed;
    int64_t version = catalog_put(runner->catalog, runner->db, definition,
                                  runner->decision.now.wall_ns, &changed);
    if (changed)
        log_info("engine", "defined %s, version %" PRId64, definition->type, version);
    if (changed && version == 1 && controls_all_paused(runner))
        controls_set_paused(runner, definition->type, true);
    sc_add_text(answer, "type", definition->type);
    sc_add_integer(answer, "version", version);
    cJSON_AddBoolToObject(answer, "changed", changed);
}

bool take_definition(void *context, struct request *request)
{
    struct runner *runner = ((struct engine *)context)->runner;
    struct definition *definition =
        definition_parse(sc_message_body(request->message), &request->error);
    bool sound = definition &&
                 catalog_check_children(runner->catalog, runner->db, definition, &request->error);
    if (sound)
        store(runner, definition, request->answer);
    definition_free(definition);
    return sound;
}
