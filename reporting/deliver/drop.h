/* drop.h: a delivery's folder, which is built under a hidden name beside its place, as a draft,
 * and then takes that place in one step. No symbolic link is followed on the way to it. */
#pragma once

#include "proto/arena.h"
#include "reporting/artifacts/store.h"

typedef struct drop drop_t;

/* Makes the folders above `place`, which is from target_place(). Borrows `place` and `manifest`. */
struct drop *drop_open(const char *deliveries_dir, const char *place, const char *manifest,
                       struct sc_error *error);
void drop_close(struct drop *drop);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(drop_t, drop_close)

/* The id of the instance whose delivery is in the place, unless that ended before this one's. The
 * arena owns it. Otherwise NULL. */
const char *drop_later_instance(const struct drop *drop, struct sc_arena *arena);

/* Makes the draft anew. On success it is whole, and on disk for good. */
SC_MUST_CHECK bool drop_stage(struct drop *drop, struct artifact_store *store, struct wanted wanted,
                              struct sc_error *error);

/* Puts a whole draft in its place. If it is gone it has been placed, and is not placed again,
 * whatever has become of the files since. */
SC_MUST_CHECK bool drop_place(struct drop *drop, struct sc_error *error);

/* Whether this delivery's draft is known to be there still. */
bool drop_has_draft(const struct drop *drop);

/* Removes any draft, and any delivery that was replaced. What people have added to that is moved to
 * the place. */
SC_MUST_CHECK bool drop_tidy(struct drop *drop, struct sc_error *error);
