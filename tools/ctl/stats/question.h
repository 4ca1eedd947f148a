/* question.h: from options to a body for stats.query. */
#pragma once

#include "proto/stats.h"
#include "tools/ctl/input.h"

/* Adds `since` and `until`. With no --since, the window is that long, back to a whole minute; or
 * for 0, has no beginning. */
SC_MUST_CHECK bool add_window(struct ctl *ctl, cJSON *body, int64_t length_ns,
                              struct sc_error *error);

/* Adds the values of a flag, which may repeat and have commas between them, as a list. Says whether
 * the flag was given. */
bool add_list(const struct ctl *ctl, const char *flag, cJSON *body, const char *member);

/* Adds `labels`, if there is a --label. */
SC_MUST_CHECK bool add_label(struct ctl *ctl, cJSON *body, struct sc_error *error);

/* Of the options of `stats`. The caller owns it; NULL on failure. */
cJSON *read_question(struct ctl *ctl, enum sc_stats_of of, struct sc_error *error);

/* Names on standard error each --type that is no workflow, and the answer's unknown reasons. */
void remark_on_unknown_names(struct ctl *ctl, struct sc_span answer);
