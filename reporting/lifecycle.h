/* lifecycle.h: how an instance is admitted and how it ends, with all that follows in the same
 * commit: the start of its run, the notice, its caller's answer, and the turn of the next in the
 * queue. Call these within a turn. */
#pragma once

#include "reporting/instance.h"
#include "reporting/role.h"

/* Starts a new instance, or if another is open, does as the policy says. */
void lifecycle_admit(struct reporting *reporting, struct instance *instance,
                     enum sc_report_policy policy);

/* Each does nothing to an instance that has ended: the first writer wins. */

/* Completes it, with warnings if a step gave any; or fails it, if it has no results. */
void lifecycle_complete(struct reporting *reporting, struct instance *instance);

/* Fails it, or cancels it if that is the reason. */
void lifecycle_fail(struct reporting *reporting, struct instance *instance, struct failure failure);

/* Cancels it now, and its run, if it has one, as soon as the engine hears. */
void lifecycle_cancel(struct reporting *reporting, struct instance *instance, const char *why);

/* With the role as its context. */
request_handler lifecycle_hear_cancel;
