/* outputs.h: what ORE left. It exits with 0 when an analytic has failed or a trade could not be
 * built, so only its files can tell. */
#pragma once

#include "reporting/compute/batch.h"
#include "reporting/compute/join.h"
#include "reporting/compute/ore/config.h"

/* What the workunits of a batch were asked for. */
typedef struct ore_findings ore_findings_t;

struct ore_findings *ore_findings_new(struct compute_batch *batch);
void ore_findings_free(struct ore_findings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ore_findings_t, ore_findings_free)

/* For a folder with a workunit's Input/ and Output/. Adds the files that the active analytics name
 * to the join, and fails if one is missing. */
SC_MUST_CHECK bool ore_outputs_add(struct ore_findings *findings, struct scratch *folder,
                                   struct join *join, struct sc_error *error);

/* Warns of the errors that ORE logged, and of the trades that have no value in the joined tables,
 * which are at `path`. */
SC_MUST_CHECK bool ore_findings_tell(struct ore_findings *findings, const char *path,
                                     struct sc_error *error);
