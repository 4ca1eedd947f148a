/* instance.h: one execution of a report, as a row, and the states that it may pass through.
 * lifecycle.h has what follows from a change of state. */
#pragma once

#include "engine/runtime/db.h"
#include "proto/bounds.h"
#include "reporting/artifacts/store.h"
#include "reporting/definition.h"
#include "reporting/overrides.h"

enum { INSTANCE_PARAMETERS_BYTES_MAX = 8 * 1024 };

struct instance {
    int64_t serial;
    char id[sizeof "00000000-0000-4000-8000-000000000000"];
    char definition[SC_NAME_BYTES_MAX + 1];
    int64_t version;
    char as_of[sizeof "YYYY-MM-DD"];
    char parameters[INSTANCE_PARAMETERS_BYTES_MAX + 1]; /* a JSON object, with every declared one */
    bool has_overrides;                                 /* see overrides.h */
    bool has_prepared_input, ignores_results;
    enum sc_report_state state;
    char results[ARTIFACT_KEY_LENGTH + 1]; /* the key of its result tables; "" if it has none */
};

/* Why an instance ended without completing. */
struct failure {
    const char *step; /* NULL where no step is at fault */
    const char *reason, *message;
};

sc_text_check as_of_fault;

bool instance_may_move(enum sc_report_state from, enum sc_report_state to);

/* What an instance is made from. */
struct origin {
    struct report_definition definition;
    int64_t version;
    const char *as_of;
    struct settled_parameters parameters;
    const char *key, *rerun_of; /* each may be NULL; the second is an instance's id */
    bool backlog;               /* it is a firing of a backfill, or of a catch-up on all */
};

/* Stores a new instance, which is pending. */
struct instance instance_create(struct db *db, const struct origin *origin);

/* Changes the state, if that is legal, and says whether it was. `failure` may be NULL. */
bool instance_move(struct db *db, struct instance *instance, enum sc_report_state to,
                   const struct failure *failure);

/* Each says whether there is one. A step's key finds its latest try. */
bool instance_find(struct db *db, const char *id, struct instance *instance);
bool instance_find_by_key(struct db *db, const char *key, struct instance *instance);
bool instance_find_first_queued(struct db *db, const char *definition, struct instance *instance);
bool instance_find_current(struct db *db, const char *definition, const char *overrides,
                           const char *as_of, struct instance *instance);

/* The same as instance_find(), but fails with `not_found`. */
SC_MUST_CHECK bool instance_get(struct db *db, const char *id, struct instance *instance,
                                struct sc_error *error);

/* An instance of the definition that is pending or running, other than `self`. */
bool instance_find_rival(struct db *db, const struct instance *self, struct instance *rival);

int64_t instances_queued(struct db *db, const char *definition);

/* How many of the definition's open instances are of a backlog, or how many are not. */
int64_t instances_open(struct db *db, const char *definition, bool backlog);
