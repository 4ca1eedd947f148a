/* filter.h: finds the runs that a list asks for.
 *
 * Each condition has a walk through the runs that meet it. The walks take turns, each going on from
 * where the last one stopped, and what they meet is held against the other conditions. So a search
 * costs about what its rarest condition would, and nothing has to be counted first. Where even that
 * is much, the search pauses, so that other queries need not wait for it. */
#pragma once

#include "engine/query/walk.h"
#include "proto/bounds.h"

struct label {
    const char *name, *value;
};

struct filter {
    const char *type, *status, *reason, *failed_step; /* its kind; each may be NULL */
    struct label labels[SC_LABELS_MAX];
    int label_count;

    bool by_end; /* the order and the bounds go by a run's end, and not by its start */
    int64_t since_ns;
    struct standing after; /* where the page begins */
};

typedef struct search search_t;

/* Borrows the filter. The search pauses after about the work of looking up that many runs. */
struct search *search_new(struct db *db, const struct filter *filter, int lookups);
void search_free(struct search *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(search_t, search_free)

enum search_outcome {
    SEARCH_FOUND,  /* `reached` is the next run that matches, newest first */
    SEARCH_PAUSED, /* a new search goes on after `reached`; never for a filter without labels */
    SEARCH_ENDED,
};

enum search_outcome search_next(struct search *search, struct standing *reached);
