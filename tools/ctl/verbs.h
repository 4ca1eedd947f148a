/* verbs.h: every verb, by topic. Each table ends in a zeroed row. */
#pragma once

#include "tools/ctl/ctl.h"

extern const struct verb project_verbs[], definition_verbs[], authoring_verbs[], worker_verbs[],
    run_verbs[], repair_verbs[], dispatch_verbs[], report_verbs[], result_verbs[], inquiry_verbs[],
    schedule_verbs[], sql_verbs[], stats_verbs[], alert_verbs[], server_verbs[], bench_verbs[],
    help_verbs[];

struct topic {
    const char *title;
    const struct verb *verbs;
};
extern const struct topic topics[];

/* What every verb takes, before or after its name. */
extern const struct flag common_flags[];

/* Any verb takes these too. */
extern const struct flag access_flags[];

/* NULL if there is none. */
const struct verb *verb_named(const char *name);

/* Whether `word` is the first of some verbs' two. */
bool verb_group_exists(const char *word);
bool verb_in_group(const struct verb *verb, const char *word);

/* Fails as misuse, naming the verb that was most likely meant. */
bool verb_unknown(struct ctl *ctl, const char *typed, struct sc_error *error);

/* "engine-ctl start TYPE [REQUEST] [OPTIONS]". */
const char *verb_usage(const struct verb *verb, struct sc_arena *arena);
