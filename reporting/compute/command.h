/* command.h: what a compute node is asked, and what it answers.
 *
 *     {"package": KEY, "app": "sql", "as_of": "2026-03-31", "queries": {NAME: SQL, …},
 *      "tables": {"trades": SOURCE, …}}
 *
 * is answered {"output": KEY, "bytes": N} (output.h). `tables` is optional: the definition's
 * sources, which give the columns of a prepared package's CSV files. A fault of the package or of
 * a query fails the step for good; a fault of the machine leaves it to be retried. */
#pragma once

#include <cjson/cJSON.h>

#include "reporting/sources/source.h"

#define COMPUTE_SUBJECT_SUBMIT "compute.v1.submit"

enum { QUERIES_MAX = 256, QUERIES_BYTES_MAX = 128 * 1024 };

struct query {
    const char *name, *sql;
};

/* The members `app` and `queries`, of a definition and of a command alike. */
struct computation {
    const char *app;
    struct query *queries; /* in the order written */
    size_t query_count;
};

/* Asks the reader for both members, and refuses an unknown app. Its arena owns the result. */
struct computation computation_read(struct sc_reader *reader);

struct compute_command {
    const char *package, *as_of;
    struct computation computation;
    const struct source *const *tables; /* a NULL among them is passed over */
    size_t table_count;
};

/* The caller owns the object. */
cJSON *compute_command_json(const struct compute_command *command);

/* The arena owns what does not point into `text`. */
SC_MUST_CHECK bool compute_command_read(struct sc_span text, struct sc_arena *arena,
                                        struct compute_command *command, struct sc_error *error);

/* Reads an object of sources by table name, which is at `member` of the reader's object. */
const struct source *const *compute_tables_read(const struct sc_reader *reader, const char *member,
                                                struct sc_span object, size_t *count);
