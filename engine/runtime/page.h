/* page.h: keeping an answer within the broker's max_payload. */
#pragma once

#include "engine/runtime/request.h"

/* One page of a list. It ends at the request's `limit`, or sooner if no more would fit.
 *
 *     struct page page = page_open(request, "jobs");   // before sc_reader_finish()
 *     while (db_next(&rows) && page_add(&page, job_of(&rows), db_text(&rows, 0)))
 *         continue;
 *
 * The answer's `cursor` is null unless an item was turned down or the page was ended early. */
struct page {
    struct request *request;
    const char *cursor; /* the request's, which says where the page before ended; or NULL */
    cJSON *items;
    int64_t items_left;
    size_t room;
    const char *last_cursor;
};

struct page page_open(struct request *request, const char *list_name);

/* The same, for a list with limits of its own. */
struct page page_open_up_to(struct request *request, const char *list_name, int64_t limit_default,
                            int64_t limit_max);

/* Takes the item, and copies the cursor that would continue after it. False if the page is full. */
bool page_add(struct page *page, cJSON *item, const char *cursor);

/* Ends the page, however few items it has, with a cursor from which the list goes on. */
void page_end_at(const struct page *page, const char *cursor);

/* Refuses the request's cursor as none of ours. Returns false. */
bool page_refuse_cursor(const struct page *page);

/* Adds the JSON if it fits in *room, which it then spends, and otherwise NAME_omitted: true. Either
 * way it adds up to PAYLOAD_OVERHEAD_BYTES that it does not count. */
enum { PAYLOAD_OVERHEAD_BYTES = 24 };
void add_payload_within(cJSON *object, const char *name, struct sc_span json, size_t *room);
