/* run.h: what the engine tells of a run. Not installed. */
#pragma once

#include "proto/client/client.h"

/* Insists. The caller frees *run, which may still be open, and is NULL on failure. */
enum sc_status sc_run_fetch(struct sc_client *client, const char *instance_id, int64_t deadline_ns,
                            struct sc_run **run);

/* Of valid JSON. NULL unless it tells all there is to know: a failure's notice lacks the error, and
 * a large result is left out. */
struct sc_run *sc_run_from_notice(struct sc_span notice);

bool sc_run_has_ended(const struct sc_run *run);
