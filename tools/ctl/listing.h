/* listing.h: the verbs that print a list, which the server gives in pages. */
#pragma once

#include "tools/ctl/input.h"
#include "tools/ctl/table.h"

#define PAGING_FLAGS(fallback)                                                                     \
    {"limit", "N", count_fault, "at most this many (default " G_STRINGIFY(fallback) ")"},          \
    {                                                                                              \
        "cursor", "TEXT", NULL, "go on from the cursor in an earlier list's JSON"                  \
    }

/* The default limits: of what happened, newest first, and of what is stored, by name. */
#define RECENT_ROWS 20
#define STORED_ROWS 1000

struct listing {
    const char *subject;
    const char *member; /* of the answer, with the rows */
    int64_t limit;      /* where --limit is not given */
    const struct column *columns;
    const char *if_empty;
};

/* Takes the filter, which may be NULL. As JSON, the pages are joined into one answer. */
SC_MUST_CHECK bool print_listing(struct ctl *ctl, const struct listing *listing, cJSON *filter,
                                 struct sc_error *error);
