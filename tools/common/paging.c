#include "tools/common/paging.h"

#include "proto/bounds.h"

static cJSON *next_question(const struct paging *paging, int64_t rows_seen)
{
    cJSON *body = paging->filter ? cJSON_Duplicate(paging->filter, true) : cJSON_CreateObject();
    if (paging->limit > 0)
        sc_add_integer(body, "limit", MIN(paging->limit - rows_seen, SC_PAGE_MAX));
    if (paging->limit > 0 || paging->cursor)
        sc_add_text(body, "cursor", paging->cursor);
    return body;
}

bool paging_visit(struct paging *paging, row_visitor *visit, void *context, struct sc_arena *arena,
                  struct sc_error *error)
{
    int64_t seen = 0;
    do {
        SC_ARENA(page_arena);
        struct sc_span page = paging->ask(paging->asker, paging->subject,
                                          next_question(paging, seen), &page_arena, error);
        if (!page.text)
            return false;
        struct sc_span rows = array_in(sc_json_member(page, paging->member), "");
        for (struct sc_json_walk row = sc_json_walk(rows); sc_json_next(&row); seen++)
            visit(context, row.value);
        paging->cursor = sc_json_text(sc_json_member(page, "cursor"), arena);
    } while (paging->cursor && (paging->limit == 0 || seen < paging->limit));
    return true;
}

static void append_row(void *context, struct sc_span row)
{
    GString *rows = context;
    if (rows->len > 0)
        g_string_append_c(rows, ',');
    g_string_append_len(rows, row.text, (gssize)row.length);
}

struct sc_span paging_gather(struct paging *paging, struct sc_arena *arena, struct sc_error *error)
{
    g_autoptr(GString) rows = g_string_new(NULL);
    if (!paging_visit(paging, append_row, rows, arena, error))
        return SC_NO_SPAN;
    return sc_span_of(sc_arena_printf(arena, "[%s]", rows->str));
}
