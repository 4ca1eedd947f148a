/* trigger.h: the way in which an instance comes to be. People, the scheduler and other workflows
 * all call it. */
#pragma once

#include "reporting/instance.h"
#include "reporting/role.h"

/* With the role as its context. */
service_listener trigger_hear;

/* ---- What a rerun shares with it ---- */

/* Fills in the definition, by its newest version unless the origin has one, and the parameters.
 * The request owns them. */
SC_MUST_CHECK bool trigger_prepare(struct request *request, const char *definition,
                                   struct sc_span parameters, struct origin *origin);

/* For a key that made `instance`, and now comes with something else. Returns false. */
bool trigger_refuse_key(const char *key, const struct instance *instance, struct sc_error *error);

void trigger_answer(struct request *request, const struct instance *instance, bool duplicate);
