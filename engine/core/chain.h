/* chain.h: what a request decides at the start: its steps, and its queue. */
#pragma once

#include "engine/core/definition.h"

/* The caller frees `steps` with g_free(); the definition owns the steps themselves. */
struct chain {
    const struct step **steps;
    int length;
};

/* Which of its type's runs a request competes with: *key is NULL if the type has no limit, and the
 * caller frees it otherwise. */
SC_MUST_CHECK bool concurrency_key_of(const struct definition *definition, struct sc_span request,
                                      char **key, struct sc_error *error);

SC_MUST_CHECK bool chain_build(struct chain *chain, const struct definition *definition,
                               struct sc_span request, struct sc_error *error);
