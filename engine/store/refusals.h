/* refusals.h: the starts and answers that were refused, kept whole so that nothing is lost. */
#pragma once

#include "engine/runtime/db.h"

/* The newest are kept: this many bytes of them, with each counted as at least the second. */
enum { REFUSALS_BYTES_MAX = 64 * 1024 * 1024, REFUSAL_BYTES_MIN = 1024 };

void store_refusal(struct db *db, const char *subject, struct sc_span body,
                   const struct sc_error *cause, int64_t now_ns);
