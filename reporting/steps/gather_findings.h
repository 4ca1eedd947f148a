/* gather_findings.h: what was found wrong with a report's input, as result tables that people read
 * beside the app's. Each is there only if it has rows.
 *
 *     rows_left_out    source, file, line, reason, row
 *     check_findings   check, level, rows, row
 */
#pragma once

#include "reporting/steps/step.h"

typedef struct findings findings_t;

/* Lists the rows that the sources left out, and runs the checks, warning of those that only warn.
 * `keys` has the artifact of each source. NULL at a fault, which a check's rows are not. */
struct findings *findings_gather(struct step *step, const char *const *keys);

/* Fails if a check whose level is `fail` found rows. */
SC_MUST_CHECK bool findings_pass(const struct findings *findings, struct sc_error *error);

/* A service_work, for findings. A second time changes nothing. */
void findings_write(void *argument, struct db *db);

void findings_free(struct findings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(findings_t, findings_free)
