/* rollups.h: keeps the minutely and hourly tiers equal to the facts, within the transaction that
 * stores those. The writer's thread alone uses it. */
#pragma once

#include "engine/analytics/fact.h"
#include "engine/store/catalog.h"

struct rollups;

/* Borrows both. */
struct rollups *rollups_new(struct db *db, struct catalog *catalog);
void rollups_free(struct rollups *rollups);

/* `sign` is 1, or -1 to take the fact back out. A run counts as its `stored` outline says. */
void rollups_count_run(struct rollups *rollups, const struct run *run, int sign);
void rollups_count_task(struct rollups *rollups, const struct task *task, int sign);

/* Retention has deleted runs that ended before this. */
void rollups_note_purge(struct rollups *rollups, int64_t before_ns);

/* Begins to count anew every hour whose runs are all still kept. No run may be purged meanwhile. */
void rollups_rebuild(struct rollups *rollups);
bool rollups_are_rebuilding(const struct rollups *rollups);

/* Before each commit, once every run is stored. It also does a slice of any rebuilding or expiry:
 * while there is more of that, the next turn should follow at once. */
void rollups_end_turn(struct rollups *rollups);
bool rollups_have_more_to_do(const struct rollups *rollups);
