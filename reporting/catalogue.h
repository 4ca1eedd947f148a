/* catalogue.h: the stored definitions, with their versions. */
#pragma once

#include "reporting/definition.h"
#include "reporting/overrides.h"
#include "reporting/role.h"

/* The newest version of a definition. Fails with `not_found`, also if it has been removed. */
SC_MUST_CHECK bool catalogue_newest(struct db *db, const char *name, int64_t *version,
                                    struct sc_error *error);

/* Settles `given` against a report's last version, even if the report has been removed, as its
 * instances stay. The arena owns the result. */
SC_MUST_CHECK bool catalogue_settle(struct db *db, const char *name, struct sc_span given,
                                    struct sc_arena *arena, struct settled_parameters *settled,
                                    struct sc_error *error);

/* A stored version. The arena owns what the definition holds. */
SC_MUST_CHECK bool catalogue_load(struct db *db, const char *name, int64_t version,
                                  struct sc_arena *arena, struct report_definition *definition,
                                  struct sc_error *error);

/* Within a turn. Puts every job again, for a scheduler whose database is new. */
void catalogue_renew_jobs(struct reporting *reporting);

/* Within a turn, with the role as their context. */
request_handler catalogue_put, catalogue_remove;

/* Queries. */
request_handler catalogue_get, catalogue_list;
