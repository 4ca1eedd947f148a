/* sql_input.h: makes the tables of an unpacked package (package.h) visible to queries. */
#pragma once

#include "reporting/artifacts/tables.h"
#include "reporting/compute/command.h"

/* Reads Input/ in the working folder, and may make files beside it. */
SC_MUST_CHECK bool sql_input_attach(sqlite3 *db, const struct compute_command *command,
                                    struct sc_error *error);
