/* ends.h: how many runs have ended since this process started. The rollups hold each run's latest
 * state, so a retry takes a failure back out of them; these counts only go up, as a monitor needs.
 * The writer's thread alone uses them. */
#pragma once

#include "engine/analytics/fact.h"
#include "engine/runtime/db.h"

/* Past this many tallies, one that is new has ENDS_OTHER for its type. So all fit in one answer. */
enum { ENDS_TALLIES_MAX = 900 };
#define ENDS_OTHER "(other)"

struct tally {
    struct traits traits; /* first, to be its key; a type, a status and a reason */
    int64_t count;
};

struct ends;

/* Ways in which runs have ended before are there from 0, so that the next shows as an increase. */
struct ends *ends_new(struct db *db);
void ends_free(struct ends *ends);

void ends_count(struct ends *ends, const struct run *run);

/* Of struct tally. */
const GPtrArray *ends_tallies(const struct ends *ends);
