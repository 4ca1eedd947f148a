/* reference.h: the relations, described. */
#pragma once

#include <cjson/cJSON.h>

#include "tools/introspection/relation.h"

/* {name, row, lifetime, across_workers, notes, columns: [{name, type, use, meaning}]}. The caller
 * owns it. */
cJSON *relation_describe(const struct relation *relation);

/* All of doc/relations.org. The caller frees it. */
char *reference_page(void);
