/* instants.h: instants in SQL. They are RFC 3339 text, as on the wire, and are compared as times,
 * since as text they would not compare rightly with what datetime() gives. */
#pragma once

#include "tools/introspection/reading.h"

#define INSTANT_COLLATION "instant"

/* Takes RFC 3339, and SQLite's own forms in UTC: a date, or a date with a space or T and a time.
 * Other text fails the reading. */
bool instant_read(struct reading *reading, struct sc_span text, int64_t *instant_ns);

/* Installs the collation, and ago(). */
bool instants_install(struct reading *reading);
