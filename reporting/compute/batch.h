/* batch.h: one instance's computation, as the steps before and after submit_compute see it. */
#pragma once

#include "reporting/artifacts/reuse.h"
#include "reporting/artifacts/store.h"
#include "reporting/compute/computation.h"

struct compute_batch {
    const struct computation *computation;
    struct bindings bindings;
    bool is_substituted; /* by a prepared package */
    struct artifact_store *store;
    const char *sources_dir;
    struct wanted wanted;
    struct reuse reuse;
    struct sc_arena *arena;

    cJSON *result; /* the step's, which gets its members as the work goes on */
    void (*warn)(void *context, const char *message);
    void *context;
};

/* Makes the workunits from a bundle's tables, {NAME: KEY}, and gives the key of the first one's
 * package. The result is
 *
 *     package     that one's key
 *     workunits   the commands for compute nodes (command.h)
 *     recipe      of those commands, under which their outputs may be kept
 *     inputs      [{source, file, sha256, bytes}], for each of the user's files that was read
 *     tables      the bundle's, and
 *     queries     those that run on the joined outputs; both only where there are any
 */
SC_MUST_CHECK bool batch_prepare(struct compute_batch *batch, struct sc_span tables,
                                 struct artifact *package, struct sc_error *error);

/* The same for a package that someone else made, which is one workunit (package_adopt()). */
SC_MUST_CHECK bool batch_adopt(struct compute_batch *batch, const char *name,
                               struct artifact *package, struct sc_error *error);

/* Joins the outputs, one for each workunit of that result, checks them, and runs the queries. Gives
 * an output such as the sql app makes (output.h). */
SC_MUST_CHECK bool batch_join(struct compute_batch *batch, struct sc_span prepared,
                              const char *const *outputs, struct artifact *joined,
                              struct sc_error *error);

/* ---- batch_reuse.c ---- */

/* Adds the recipe to the result, and to each workunit the output that it gave before, if any. Only
 * the node can tell whether its own app would give that again. Does nothing unless that
 * fits in so many bytes. */
void batch_offer_outputs(struct compute_batch *batch, size_t room);

/* Given the nodes' answers, each with an output, keeps those for later batches if all can be
 * repeated, or tells that they were reused. */
void batch_keep_outputs(struct compute_batch *batch, struct sc_span prepared,
                        struct sc_span answers);

/* ---- batch_inputs.c ---- */

/* Copies a file of the sources folder, and lists it among the inputs under the name `source`.
 * Fails with `conflict` while it is being written. */
SC_MUST_CHECK bool batch_copy_input(struct compute_batch *batch, const char *source,
                                    const char *file, int64_t bytes_max, const char *path,
                                    struct sc_error *error);

void batch_list_input(struct compute_batch *batch, const char *source, const char *file,
                      const struct artifact *digest);
