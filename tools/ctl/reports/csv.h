/* csv.h: rows of JSON as CSV that is safe to open in a spreadsheet. */
#pragma once

#include <glib.h>

#include "proto/span.h"

/* Adds an array of nulls, numbers and strings as one record, with its line end. */
void csv_append_row(GString *out, struct sc_span row);
