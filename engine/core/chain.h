/* chain.h: the steps that one request selects from a definition. */
#pragma once

#include "engine/core/definition.h"

/* The caller frees `steps` with g_free(); the definition owns the steps themselves. */
struct chain {
    const struct step **steps;
    int length;
};

SC_MUST_CHECK bool chain_build(struct chain *chain, const struct definition *definition,
                               struct sc_span request, struct sc_error *error);
