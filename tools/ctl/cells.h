/* cells.h: the values of an answer, as people read them. */
#pragma once

#include "tools/common/json.h"

/* Takes any JSON value, or the absent span. Gives "" for nothing, and never NULL. */
typedef const char *cell_format(struct sc_span value, struct sc_arena *arena);

cell_format as_text;     /* a string's text, or else JSON on one line */
cell_format as_brief;    /* the same, cut to fit a table */
cell_format as_payload;  /* JSON, indented if it is long and cut if it is very long */
cell_format as_number;   /* as_text(), but with no ".0", and to 15 digits unless it is whole */
cell_format as_nonzero;  /* a whole number, unless it is 0 */
cell_format as_time;     /* an instant, in the local zone */
cell_format as_duration; /* nanoseconds */
cell_format as_list;     /* "a, b" of an array, and "a=1, b=2" of an object */

/* as_text() of what a JSON Pointer leads to. */
const char *text_in(struct sc_span value, const char *pointer, struct sc_arena *arena);

/* From `started_at` to `ended_at`, or to now; `duration_ns` if the object has one. */
cell_format as_time_taken;

const char *duration_text(int64_t duration_ns, struct sc_arena *arena);

/* At most that many characters, of which the last is an ellipsis if any are left out. */
const char *shortened(const char *text, long characters, struct sc_arena *arena);

/* "1 row", "2 rows". */
const char *count_text(int64_t count, const char *noun, struct sc_arena *arena);

/* Both, with the separator between them, or whichever is not empty. */
const char *joined(const char *first, const char *separator, const char *second,
                   struct sc_arena *arena);
