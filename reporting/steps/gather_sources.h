/* gather_sources.h: what the two gathering steps share. The result of each is
 *
 *     tables   {NAME: the key of an artifact with that one table}
 *     inputs   [{source, file, sha256, bytes, modified_at, rows, left_out}]; a table of another
 *              report has {report, report_instance_id, table} in place of `file`
 */
#pragma once

#include "reporting/sources/gather.h"
#include "reporting/steps/step.h"

/* Reads the sources into `gathered`, which has room for each, and fills in the step's result. */
SC_MUST_CHECK bool gather_sources(struct step *step, const struct source *const *sources,
                                  size_t count, struct gathered *gathered);
