/* filter.h: finds the runs that a list asks for, by the index that leaves the fewest to look at. */
#pragma once

#include "engine/runtime/db.h"
#include "proto/bounds.h"

struct label {
    const char *name, *value;
};

struct filter {
    const char *type, *status, *reason, *failed_step; /* each may be NULL */
    struct label labels[SC_LABELS_MAX];
    int label_count;

    bool by_end; /* the order and the bounds go by a run's end, and not by its start */
    int64_t since_ns;
    int64_t before_ns, before_id; /* the place in the order at which the page begins */
};

/* Rows of a run's time and its id, newest first. They borrow the filter's text. */
db_rows filter_runs(struct db *db, const struct filter *filter);
