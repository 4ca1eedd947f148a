/* results_noted.h: small result tables that a step wrote into the database within its own commit,
 * such as the rows that failed a check. They are there even if the instance never collects its
 * app's tables; if it does, its file has them too. */
#pragma once

#include "reporting/artifacts/tables.h"
#include "reporting/instance.h"
#include "reporting/role.h"

/* Makes them tables of the connection. Not on the writer's thread. */
SC_MUST_CHECK bool results_copy_noted(const struct reporting *reporting,
                                      const struct instance *instance, sqlite3 *target,
                                      struct sc_error *error);

/* Of all their rows, for the instance with that serial. The caller frees it. */
char *results_noted_digest(struct db *db, int64_t instance);
