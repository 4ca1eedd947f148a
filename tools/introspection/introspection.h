/* introspection.h: one SELECT over the relations of a data folder and its running engine. */
#pragma once

#include <cjson/cJSON.h>
#include <stdint.h>

#include "proto/arena.h"
#include "proto/buffer.h"

struct introspection_limits {
    int64_t time_ns, rows;
    int64_t log_growth_bytes; /* a snapshot keeps the writer from reusing its write-ahead log */
};

struct introspection {
    const char *sql;
    struct introspection_limits limits;

    /* Each is called only if a relation needs it, and gives NULL or the absent span on failure.
     * The second takes the body. */
    const char *(*data_dir)(void *context, struct sc_error *error);
    struct sc_span (*ask)(void *context, const char *subject, cJSON *body, struct sc_arena *arena,
                          struct sc_error *error);
    void *context;
};

/* Writes {"columns": [NAME], "rows": [[VALUE]]}. Nothing is held open when it returns. It limits
 * the memory of all of SQLite in the process, so it is not for a server. */
SC_MUST_CHECK bool introspect(const struct introspection *asked, struct sc_buffer *answer,
                              struct sc_error *error);
