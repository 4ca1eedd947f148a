/* paging.h: a list that a role gives in pages. */
#pragma once

#include "tools/common/json.h"

/* Takes the body. Gives an answer that is a success, which lasts at least as long as the arena; or
 * the absent span. */
typedef struct sc_span ask_function(void *asker, const char *subject, cJSON *body,
                                    struct sc_arena *arena, struct sc_error *error);

#define ALL_ROWS INT64_MAX

struct paging {
    ask_function *ask;
    void *asker;
    const char *subject;
    const char *member;  /* of an answer, with the rows */
    const cJSON *filter; /* may be NULL */
    int64_t limit;       /* of all pages together; 0 for all, where the subject takes no `limit` */
    const char *cursor;  /* where to begin, and afterwards where to go on; NULL at either end */
};

/* A row lasts only for its call. The arena owns the cursor. */
typedef void row_visitor(void *context, struct sc_span row);
SC_MUST_CHECK bool paging_visit(struct paging *paging, row_visitor *visit, void *context,
                                struct sc_arena *arena, struct sc_error *error);

/* All the rows as one array, in the arena; absent on failure. */
struct sc_span paging_gather(struct paging *paging, struct sc_arena *arena, struct sc_error *error);
