/* infer.h: the columns of a CSV file that nothing declares. Its first row names them, and its
 * values show their types. */
#pragma once

#include "reporting/artifacts/file.h"
#include "reporting/sources/source.h"

/* Fills in the source's columns, which the arena owns. Refuses a column that has both numbers and
 * text, which SQL would sum to nonsense. */
SC_MUST_CHECK bool csv_infer(file_t file, struct sc_arena *arena, struct source *source,
                             struct sc_error *error);
