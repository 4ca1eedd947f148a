#include "engine/intake/intake.h"

#include <inttypes.h>

#include "engine/runtime/log.h"
#include "proto/client/link.h"

bool take_definition(void *context, struct request *request)
{
    struct runner *runner = ((struct engine *)context)->runner;
    struct definition *definition =
        definition_parse(sc_message_body(request->message), &request->error);
    if (!definition)
        return false;
    bool changed;
    int64_t version = catalog_put(runner->catalog, runner->db, definition,
                                  runner->decision.now.wall_ns, &changed);
    if (changed)
        log_info("engine", "defined %s, version %" PRId64, definition->type, version);
    sc_add_text(request->answer, "type", definition->type);
    sc_add_integer(request->answer, "version", version);
    cJSON_AddBoolToObject(request->answer, "changed", changed);
    definition_free(definition);
    return true;
}
