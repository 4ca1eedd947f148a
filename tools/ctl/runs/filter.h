/* filter.h: the options that choose runs, for a list or for an operation on many. */
#pragma once

#include "tools/ctl/input.h"

#define FILTER_FLAGS                                                                               \
    {"type", "TYPE", sc_name_fault, "only runs of this workflow"},                                 \
        {"status", "STATUS", run_status_fault, "only runs with this status"},                      \
        {"reason", "REASON", failure_reason_fault, "only runs that failed for this reason"},       \
        {"step", "STEP", sc_name_fault, "only runs that failed at this step"},                     \
        {"label", "KEY=VALUE", label_fault, "only runs with this label; may repeat"},              \
        {"ended", NULL, NULL, "go by when runs ended, not by when they started"},                  \
        {"since", "WHEN", moment_fault, "only runs started since then"},                           \
    {                                                                                              \
        "until", "WHEN", moment_fault, "only runs started before then"                             \
    }

sc_text_check run_status_fault, failure_reason_fault;

bool has_filter(const struct ctl *ctl);

/* A body for instances.list, which the caller owns, or NULL. `type` is an operand that stands for
 * --type, or NULL. */
cJSON *read_filter(struct ctl *ctl, const char *type, struct sc_error *error);
