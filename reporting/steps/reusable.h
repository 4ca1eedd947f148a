/* reusable.h: the accounts of work that later instances may reuse (artifacts/reuse.h).
 *
 * A step's result lists what it reused: reused: [{work, report_instance_id}]. */
#pragma once

#include "reporting/artifacts/reuse.h"
#include "reporting/steps/step.h"

/* What is kept through it counts only once the step commits. */
struct reuse step_reuse(struct step *step);

/* Work that depends on `input`, and on the instance's definition, date and parameters. */
struct work step_work(struct step *step, const char *kind, const char *input);

/* Within the turn of that commit. */
void reusable_record(const struct step *step, struct db *db);

/* Puts back the warning that an account has under that name. */
void step_warn_again(struct step *step, struct sc_span account);
