/* batch.h: the items of a for_each step. It opens them, counts their ends, and ends the step.
 * No item's end costs a pass over the others. */
#pragma once

#include "engine/core/task.h"

struct batch {
    size_t count;
    struct sc_span *values; /* in the request or in an earlier result */
    struct task **items;    /* NULL before an item's turn */

    /* For each piece of the input, what its pointer finds, unless that depends on the item:
     * following it anew for each would scan the whole array each time. */
    struct sc_span *shared;

    size_t next; /* no item before it waits for its turn */
    size_t open, completed, warned, failed;
    size_t result_bytes;
};

/* Gives the step its batch, or else says why it can have none. */
enum sc_reason batch_attach(struct task *step, struct sc_error *error);

/* Accepts NULL. */
void batch_free(struct batch *batch);

/* Counts afresh, after the items were loaded or forgiven. */
void batch_recount(struct batch *batch);

/* Opens a pending step, and then its next items. Either may end the step. */
void batch_open(struct task *step, struct decision *decision);
void batch_advance(struct task *step, struct decision *decision);

/* Ends the step if that was one failure too many. */
void batch_on_item_ended(struct task *step, struct task *item, struct decision *decision);

/* Ends the items that are open, as no longer wanted. */
void batch_abandon(struct batch *batch, const char *why, struct decision *decision);
