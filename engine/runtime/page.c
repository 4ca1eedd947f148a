#include "engine/runtime/page.h"

#include "proto/bounds.h"

/* For the envelope, the list's name and a cursor. */
enum { PAGE_OVERHEAD_BYTES = 1024 };

struct page page_open(struct request *request, const char *list_name)
{
    return page_open_up_to(request, list_name, SC_PAGE_DEFAULT, SC_PAGE_MAX);
}

struct page page_open_up_to(struct request *request, const char *list_name, int64_t limit_default,
                            int64_t limit_max)
{
    struct page page = {.request = request};
    page.items_left = sc_read_integer(&request->reader, "limit", 1, limit_max, limit_default);
    page.cursor = sc_read_text(&request->reader, "cursor", SC_OPTIONAL, NULL);
    page.items = cJSON_AddArrayToObject(request->answer, list_name);
    page.room = MAX(request->answer_bytes_max, PAGE_OVERHEAD_BYTES) - PAGE_OVERHEAD_BYTES;
    cJSON_AddNullToObject(request->answer, "cursor");
    return page;
}

void page_end_at(const struct page *page, const char *cursor)
{
    cJSON_ReplaceItemInObjectCaseSensitive(page->request->answer, "cursor",
                                           cJSON_CreateString(cursor));
}

bool page_add(struct page *page, cJSON *item, const char *cursor)
{
    g_autofree char *text = sc_json_finish(item);
    size_t bytes = strlen(text) + 1;
    /* A first item that is too large goes in, and the answer is refused: to leave it out would
     * give the same page for ever. */
    if (page->last_cursor && (page->items_left == 0 || bytes > page->room)) {
        page_end_at(page, page->last_cursor);
        return false;
    }
    cJSON_AddItemToArray(page->items, cJSON_CreateRaw(text));
    page->items_left--;
    page->room -= MIN(bytes, page->room);
    page->last_cursor = sc_arena_copy(&page->request->arena, sc_span_of(cursor));
    return true;
}

bool page_refuse_cursor(const struct page *page)
{
    return sc_fail(&page->request->error, SC_CODE_INVALID,
                   "cursor: must be the cursor of an earlier page, not \"%.80s\"", page->cursor);
}

void add_payload_within(cJSON *object, const char *name, struct sc_span json, size_t *room)
{
    if (json.length + PAYLOAD_OVERHEAD_BYTES <= *room || !json.text) {
        sc_add_json(object, name, json);
        *room -= json.length;
        return;
    }
    g_autofree char *flag = g_strconcat(name, "_omitted", NULL);
    cJSON_AddTrueToObject(object, flag);
}
