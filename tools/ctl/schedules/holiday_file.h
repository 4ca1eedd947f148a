/* holiday_file.h: holidays as people keep them: a date on each line, perhaps with a name after it,
 * or a CSV file with a column of dates. Cells and dates are read as those of a report's sources. */
#pragma once

#include <cjson/cJSON.h>

#include "reporting/sources/source.h"

struct holiday_file {
    const char *path;
    const char *column; /* the heading above the dates; NULL to find them */
    enum date_order order;
};

/* [{date, name}], which the caller owns, or NULL. It remarks on lines that it leaves out. */
cJSON *holiday_file_read(struct holiday_file file, struct sc_error *error);
