/* volley.h: the same request for many runs, hundreds at a time, so that they share the engine's
 * commits. No request is sent twice. */
#pragma once

#include "tools/ctl/session.h"

enum shot_fate { SHOT_UNSENT, SHOT_UNANSWERED, SHOT_DONE, SHOT_REFUSED, SHOT_FATE_COUNT };

struct shot {
    const char *instance_id;
    enum shot_fate fate;
    const char *refusal; /* the arena's */
};

/* On a connected session. Fails if it is interrupted or the engine falls silent; each shot then
 * says how far it came. */
SC_MUST_CHECK bool volley_fire(struct session *session, const char *subject, struct shot *shots,
                               size_t count, struct sc_arena *arena, struct sc_error *error);
