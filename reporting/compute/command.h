/* command.h: what a compute node is asked, and what it answers.
 *
 *     {"package": KEY, "app": "sql", "as_of": "2026-03-31", "parameters": {NAME: VALUE, …},
 *      "queries": {NAME: SQL, …}, "tables": {"trades": SOURCE, …}}
 *
 * is answered {"output": KEY, "bytes": N} (output.h). The last two members are the sql app's.
 * `tables` is optional: the definition's sources, which give the columns of a prepared package's
 * CSV files. A fault of the package or of a query fails the step for good; a fault of the machine
 * leaves it to be retried.
 *
 * The answer has the node's "build" if the same command would give the same output there again. A
 * later command may then offer it, as "earlier": {"output": KEY, "build": BUILD}, and a node of
 * that build answers with it and "reused": true. */
#pragma once

#include "reporting/compute/computation.h"

#define COMPUTE_SUBJECT_SUBMIT "compute.v1.submit"

/* Every node answers {host, pid, serving_since, slots, apps}. */
#define COMPUTE_SUBJECT_NODES "compute.v1.nodes"

/* Followed by an app's name. The nodes that have the app serve its commands here. */
#define COMPUTE_APP_PREFIX "compute.v1.apps."

struct compute_command {
    const char *package, *app;
    struct bindings bindings;
    struct queries queries;
    const struct source *const *tables;
    size_t table_count;
    const char *earlier_output, *earlier_build; /* both or neither */
};

/* The caller owns the object. */
cJSON *compute_command_json(const struct compute_command *command);

/* The arena owns what does not point into `text`. */
SC_MUST_CHECK bool compute_command_read(struct sc_span text, struct sc_arena *arena,
                                        struct compute_command *command, struct sc_error *error);

/* Reads an object of sources by table name, which is at `member` of the reader's object. */
const struct source *const *compute_tables_read(const struct sc_reader *reader, const char *member,
                                                struct sc_span object, size_t *count);
