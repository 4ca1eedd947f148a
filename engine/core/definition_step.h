/* definition_step.h: reading one step of a definition. All is allocated in the reader's arena, and
 * faults go to the reader. */
#pragma once

#include "engine/core/definition.h"

struct step *read_step(struct sc_reader *reader, const struct branch *within);

/* NULL if the member is absent. `if_warned` is NULL where that member has no meaning. */
const struct policy *read_compensation(struct sc_reader *parent, const char *member,
                                       bool *if_warned);

const struct pointer *read_pointer(struct sc_reader *reader, const char *member, enum sc_need need);
