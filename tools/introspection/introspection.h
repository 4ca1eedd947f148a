/* introspection.h: one SELECT over the relations of a data folder and its running engine. */
#pragma once

#include "proto/buffer.h"
#include "tools/common/paging.h"

struct introspection_limits {
    int64_t time_ns, rows;
    int64_t log_growth_bytes; /* a snapshot keeps the writer from reusing its write-ahead log */
};

struct introspection {
    const char *sql;
    struct introspection_limits limits;

    /* Each is called only if a relation needs it. The first gives NULL on failure. */
    const char *(*data_dir)(void *context, struct sc_error *error);
    ask_function *ask;
    void *context;
};

/* Writes {"columns": [NAME], "rows": [[VALUE]]}. Nothing is held open when it returns. It limits
 * the memory of all of SQLite in the process, so it is not for a server. */
SC_MUST_CHECK bool introspect(const struct introspection *asked, struct sc_buffer *answer,
                              struct sc_error *error);
