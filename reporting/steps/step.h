/* step.h: what every step of a report has in common.
 *
 * A command may come again, at once or after a crash. So a step does its work on a worker's thread,
 * where it makes nothing but artifacts, which are named by their content. Then it commits its rows
 * together with a record of its answer. The first record wins, and answers every later delivery. */
#pragma once

#include "reporting/instance.h"
#include "reporting/role.h"

/* One delivery of a command. All of it lasts until the step's function returns. */
struct step {
    struct reporting *reporting;
    const char *name, *id;
    struct wanted wanted;
    struct instance instance;
    struct report_definition definition;

    struct sc_arena arena;
    struct sc_reader input; /* the function reads what it needs beside the instance, and finishes */
    struct sc_error error;  /* the reader's too; only `unavailable` is retried */

    /* For the function to fill in before it commits. */
    cJSON *result;       /* an empty object at first */
    const char *warning; /* belongs to the arena */
    const char *artifact_name;
    struct artifact artifact;
    cJSON *accounts; /* by recipe; see reusable.h */

    bool is_early; /* with a failure: not one, but a wish to be sent the command again */

    const char *recorded_result; /* once there is a record */
};

/* Does the work and calls step_commit(). Returns false, with step->error set, to fail. */
typedef bool step_function(struct step *step);

step_function gather_trades, gather_market_data, assemble_bundle, prepare_ore_package,
    resolve_prepared_input, collect_compute_results, ignore_compute_results, finalise;

/* Runs within a turn. Returns false, with step->error set, to leave the step without a record. */
typedef bool step_writer(struct step *step, struct db *db, void *argument);

/* Runs `write`, which may be NULL, and records the step, in one commit. Does neither if the step
 * has a record already, and fails if it has none and its instance has ended. */
SC_MUST_CHECK bool step_commit(struct step *step, step_writer *write, void *argument);

/* service_call(), for writes that come before the commit. */
SC_MUST_CHECK bool step_call(struct step *step, service_work *work, void *argument);

/* Fails unless the store holds it, so that no record names what is not there. */
SC_MUST_CHECK bool step_check_artifact(struct step *step, const char *key);

/* Adds to the step's warning. */
void step_warn(struct step *step, const char *format, ...) SC_PRINTF(2, 3);

/* Serves one delivery. */
void step_serve(struct reporting *reporting, const char *name, step_function *function,
                struct sc_step *command);
