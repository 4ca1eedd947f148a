/* sql_app.h: the built-in app. The compute role runs it as a child: this same program, started
 * again with this one argument. */
#pragma once

#include <stdint.h>

#include "reporting/sql/sandbox.h"

#define SQL_APP_ARGUMENT "--sql-app"

/* The file beside Input/ that holds the command (command.h). */
#define SQL_APP_COMMAND "command.json"

/* Beside it, where the queries come after a join: tables that hide the package's own. */
#define SQL_APP_JOINED "joined.sqlite"

/* Beside it, left by queries in which chance had no part. */
#define SQL_APP_REPEATABLE "repeatable"

/* The variables of its environment that hold its limits. */
#define SQL_APP_TIME "SQL_TIME_NS"
#define SQL_APP_MEMORY "SQL_MEMORY_BYTES"

#define SQL_OUTPUT_BYTES_MAX (INT64_C(1) << 30)

/* For all of a command's queries together. */
struct sql_limits {
    struct sandbox_limits sandbox;
    int64_t output_bytes;
};

/* Reads Input/ and writes Output/ in the working folder. The limit of memory binds the whole
 * process from then on. */
SC_MUST_CHECK bool sql_app_run(const struct sql_limits *limits, struct sc_error *error);

/* The same as a program: prints any fault, and returns the exit status. */
int sql_app_main(void);
