/* catalog.h: the stored definitions, parsed once. One thread uses a catalog, which owns what it
 * returns until it is freed. A stored version never changes. */
#pragma once

#include "engine/core/definition.h"
#include "engine/runtime/db.h"

struct catalog;

struct catalog *catalog_new(void);

/* Accepts NULL. */
void catalog_free(struct catalog *catalog);

/* NULL, and a poisoned transaction, if it is not there. */
const struct definition *catalog_by_id(struct catalog *catalog, struct db *db, int64_t id);

/* Version 0 is the newest. Fails with `not_found`. */
const struct definition *catalog_find(struct catalog *catalog, struct db *db, const char *type,
                                      int64_t version, struct sc_error *error);

/* The newest version, or NULL. It lasts only until the next such call or put, so that versions
 * which no run uses take no memory. */
const struct definition *catalog_peek(struct catalog *catalog, struct db *db, const char *type);

/* Fails with `invalid` if, as its type's newest version, it would close a cycle of child types. */
SC_MUST_CHECK bool catalog_check_children(struct catalog *catalog, struct db *db,
                                          const struct definition *definition,
                                          struct sc_error *error);

/* Stores a new version unless the newest has the same content, and returns the version. */
int64_t catalog_put(struct catalog *catalog, struct db *db, const struct definition *definition,
                    int64_t now_ns, bool *changed);
