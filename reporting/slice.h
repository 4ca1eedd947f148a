/* slice.h: carries an app's output into the result tables a part at a time, so that the writer is
 * never held for long. Nobody sees any of the tables until the last part is in. */
#pragma once

#include "reporting/compute/output.h"
#include "reporting/instance.h"

/* What has been read and not yet written. One thread at a time uses it. */
typedef struct slice slice_t;

struct slice *slice_new(const struct instance *instance);
void slice_free(struct slice *slice);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(slice_t, slice_free)

/* Reads on from where the last call stopped. True if the slice is full, and there may be more. */
bool slice_fill(struct slice *slice, struct output *output);

/* Within a turn. Each empties the slice; the second is for the last one, and shows the tables. The
 * first returns false, and writes nothing, if the instance has ended or has its results already. */
bool slice_write(struct slice *slice, struct db *db);
void slice_write_last(struct slice *slice, struct db *db);
