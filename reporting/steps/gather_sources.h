/* gather_sources.h: what the two gathering steps share. The result of each is
 *
 *     tables   {NAME: the key of an artifact with that table}
 *     inputs   [{source, file, sha256, bytes, modified_at, rows, left_out, out_of_scope,
 *                passed_over, passed_over_lines}]. A table of another report has {report,
 *              report_instance_id, table} in place of `file`, and a SQLite file may add wal_sha256
 */
#pragma once

#include "reporting/sources/gather.h"
#include "reporting/steps/step.h"

struct gathering step_gathering(struct step *step);

/* Reads the sources into `gathered`, which has room for each, and fills in the step's result. */
SC_MUST_CHECK bool gather_sources(struct step *step, const struct source *const *sources,
                                  size_t count, struct gathered *gathered);

/* ---- gather_wait.c ---- */

/* Says whether all the sources can be read now. If not, and one is worth waiting for, the step is
 * early: it gives up its slot, and the engine sends it again. */
SC_MUST_CHECK bool gather_await(struct step *step, const struct source *const *sources,
                                size_t count);

/* For a source that could not be read, with the cause in step->error. Returns false. */
bool gather_wait_or_fail(struct step *step, const struct source *source);

/* The same for a file that is no source, which is awaited only while it is being written. */
bool gather_wait_for_writer(struct step *step);

/* Whether a file has the same name every day, and was last written before the report's. */
bool gather_is_left_over(const struct step *step, const struct source *source, int64_t modified_ns);

/* ---- gather_report.c ---- */

/* The instance whose table the source reads. Fails with `not_found`. */
SC_MUST_CHECK bool gather_find_report(struct step *step, const struct source *source,
                                      struct instance *upstream, int64_t *ended_ns);

/* Also says in `input` which instance that was. */
SC_MUST_CHECK bool gather_report(struct step *step, const struct source *source,
                                 struct gathered *gathered, cJSON *input);
