/* figures.h: shares, bars and windows of time, as people read them. The arena owns the text. */
#pragma once

#include "tools/ctl/cells.h"

/* "12.5%". Never rounds some to none, or most to all. */
const char *share_text(double share, struct sc_arena *arena);
cell_format as_share;

/* Of at most 20 cells. Anything above 0 shows. */
const char *bar_text(double value, double largest, struct sc_arena *arena);

/* "from … until now", of an answer's `since` and `until`. */
const char *window_text(struct sc_span answer, struct sc_arena *arena);
