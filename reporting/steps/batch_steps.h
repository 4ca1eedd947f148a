/* batch_steps.h: a step's view of its instance's computation (reporting/compute/batch.h). */
#pragma once

#include "reporting/compute/batch.h"
#include "reporting/steps/step.h"

#define PACKAGE_ARTIFACT "package"

/* It lasts as long as the step, and its warnings are the step's. */
struct compute_batch step_batch(struct step *step);
