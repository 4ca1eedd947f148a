/* virtual_tables.h: the relations, as SQLite sees them. */
#pragma once

#include "tools/introspection/reading.h"

/* Into the reading's connection, which must be closed before the reading ends. */
SC_MUST_CHECK bool virtual_tables_install(struct reading *reading, struct sc_error *error);
