/* remote.h: an instance's results for a program that has to ask reporting for them. */
#pragma once

#include <cjson/cJSON.h>

#include "reporting/render/render.h"

struct remote {
    struct sc_span instance; /* as instances.get gives it */
    /* Takes the body. Gives an answer that is a success, in the arena; or the absent span. */
    struct sc_span (*ask)(void *context, const char *subject, cJSON *body, struct sc_arena *arena,
                          struct sc_error *error);
    void *context;
};

/* Takes an object with `columns` and `rows`, which lasts only for the call. */
typedef bool page_taker(void *taker, struct sc_span page, struct sc_error *error);

/* Up to `count` rows. A table with none still gives a page, which has its columns. */
SC_MUST_CHECK bool remote_pages(const struct remote *remote, const char *table, int64_t count,
                                page_taker *take, void *taker, struct sc_error *error);

SC_MUST_CHECK bool page_hand_over(struct sc_span page, row_taker *take, void *taker,
                                  struct sc_error *error);

/* Of those of the instance's tables, ready for those formats. It borrows `remote` and the arena. */
struct document *remote_document(struct remote *remote, struct sc_span tables, unsigned formats,
                                 struct sc_arena *arena, struct sc_error *error);
