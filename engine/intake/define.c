#include "engine/intake/intake.h"

#include <assert.h>
#include <inttypes.h>

#include "engine/drive/controls.h"
#include "engine/runtime/log.h"
#include "proto/client/message.h"
#include "proto/subjects.h"

static void store(struct runner *runner, const struct definition *definition, cJSON *answer)
{
    bool changed;
    int64_t version = catalog_put(runner->catalog, runner->db, definition,
                                  runner->decision.now.wall_ns, &changed);
    if (changed)
        log_info("engine", "defined %s, version %" PRId64, definition->type, version);
    if (changed && version == 1 && controls_all_paused(runner))
        controls_set_paused(runner, definition->type, true);
    if (!answer)
        return;
    sc_add_text(answer, "type", definition->type);
    sc_add_integer(answer, "version", version);
    cJSON_AddBoolToObject(answer, "changed", changed);
}

static bool keeps_owner(struct runner *runner, const struct definition *definition,
                        struct request *request)
{
    const struct definition *newest = catalog_peek(runner->catalog, runner->db, definition->type);
    const char *claimed = sc_foreign_header(request->message, SC_HEADER_OWNER, &request->arena);
    return !newest || !newest->owner || g_strcmp0(newest->owner, definition->owner) == 0 ||
           g_strcmp0(newest->owner, claimed) == 0 ||
           sc_fail(&request->error, SC_CODE_CONFLICT,
                   "owner: \"%s\" belongs to \"%s\"; to change that, send the header %s: %s",
                   definition->type, newest->owner, SC_HEADER_OWNER, newest->owner);
}

void define_built_in(struct runner *runner, const char *text)
{
    struct sc_error error;
    struct definition *definition = definition_parse(sc_span_of(text), &error);
    assert(definition);
    store(runner, definition, NULL);
    definition_free(definition);
}

bool take_definition(void *context, struct request *request)
{
    struct runner *runner = ((struct engine *)context)->runner;
    struct definition *definition =
        definition_parse(sc_message_body(request->message), &request->error);
    bool sound = definition && keeps_owner(runner, definition, request) &&
                 catalog_check_children(runner->catalog, runner->db, definition, &request->error);
    if (sound)
        store(runner, definition, request->answer);
    definition_free(definition);
    return sound;
}
