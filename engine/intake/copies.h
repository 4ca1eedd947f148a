/* copies.h: what the catch has the writer do. Each runs within a turn. */
#pragma once

#include "engine/intake/catch_stream.h"
#include "engine/state.h"

/* Judges those of struct copy that are past the stored position, and moves that on. Stops at a copy
 * past the sequence number `ripe_to` whose original has not been heard, and says how many it is
 * done with. */
unsigned copies_judge(struct engine *engine, const GArray *copies, int64_t ripe_to);

/* All that was published before that link came up has been judged: runs may go on. */
void copies_caught_up(struct engine *engine, unsigned link);

/* The stream has been read to its end since that monotonic instant. */
void copies_all_read(struct engine *engine, int64_t began_ns);
