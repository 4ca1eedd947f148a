/* results_store.h: makes an app's output the result tables of an instance.
 *
 * They are one SQLite file in the artifact store, written off the writer's thread and never
 * changed. So a large result costs the writer one small commit, appears whole or not at all, and is
 * removed by removing a file. */
#pragma once

#include "reporting/compute/output.h"
#include "reporting/steps/step.h"

struct stored_results {
    struct artifact artifact;
    const char *tables; /* a JSON array of {name, columns, rows} */
};

/* Reads the output to its end. The step owns the text, and has the error. */
SC_MUST_CHECK bool results_store(struct step *step, struct results *output,
                                 struct stored_results *stored);

/* Within a turn. */
void results_record(struct db *db, const struct instance *instance,
                    const struct stored_results *stored);
