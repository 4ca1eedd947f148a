/* sql_query.h: runs a report's queries, which can read the connection's tables and do no more. */
#pragma once

#include "reporting/artifacts/tables.h"
#include "reporting/compute/command.h"
#include "reporting/compute/sql_app.h"

/* Leaves each kept query's rows as a table of its name in the main schema. */
SC_MUST_CHECK bool sql_queries_run(sqlite3 *db, const struct compute_command *command,
                                   const struct sql_limits *limits, struct sc_error *error);
