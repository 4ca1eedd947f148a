/* spool.h: the items of an answer that may need many pages, in a file that has no name. It is
 * written once, and then read by one thread at a time. */
#pragma once

#include "engine/runtime/page.h"
#include "reporting/artifacts/store.h"

enum { SPOOL_ITEMS_MAX = 1000000, SPOOL_MIB_MAX = 256 };

typedef struct spool spool_t;

struct spool *spool_new(struct artifact_store *store, struct sc_error *error);

/* Takes JSON on one line. Fails with `too_large` past either limit. */
SC_MUST_CHECK bool spool_add(struct spool *spool, struct sc_span item, struct sc_error *error);

/* Whether the cursor is one that this spool gave. */
bool spool_knows(const struct spool *spool, const char *cursor);

/* Fills the page: from the start, or from its cursor, which the spool must know. */
SC_MUST_CHECK bool spool_read(struct spool *spool, struct page *page);

/* Whether the last page that was read left any items. */
bool spool_has_more(const struct spool *spool);

/* Accepts NULL. */
void spool_free(struct spool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(spool_t, spool_free)
