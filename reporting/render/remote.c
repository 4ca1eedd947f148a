#include "reporting/render/remote.h"

#include "proto/answer.h"
#include "proto/reports.h"

enum { PAGE_ROWS = 10000 };

bool remote_pages(const struct remote *remote, const char *table, int64_t count, page_taker *take,
                  void *taker, struct sc_error *error)
{
    g_autofree char *cursor = NULL;
    do {
        SC_ARENA(arena);
        cJSON *body = cJSON_CreateObject();
        sc_add_json(body, "report_instance_id",
                    sc_json_member(remote->instance, "report_instance_id"));
        sc_add_text(body, "table", table);
        sc_add_text(body, "cursor", cursor);
        sc_add_integer(body, "limit", CLAMP(count, 1, PAGE_ROWS));
        struct sc_span page =
            remote->ask(remote->context, SC_REPORT_SUBJECT_RESULTS_GET, body, &arena, error);
        if (!page.text || !take(taker, page, error))
            return false;
        count -= (int64_t)sc_json_count(sc_json_member(page, "rows"));
        g_free(cursor);
        cursor = g_strdup(sc_json_text(sc_json_member(page, "cursor"), &arena));
    } while (cursor && count > 0);
    return true;
}

bool page_hand_over(struct sc_span page, row_taker *take, void *taker, struct sc_error *error)
{
    for (struct sc_json_walk row = sc_json_walk(sc_json_member(page, "rows"));
         sc_json_next(&row);) {
        if (!take(taker, row.value, error))
            return false;
    }
    return true;
}

struct row_by_row {
    row_taker *take;
    void *taker;
};

static bool take_page(void *context, struct sc_span page, struct sc_error *error)
{
    const struct row_by_row *rows = context;
    return page_hand_over(page, rows->take, rows->taker, error);
}

static bool read_rows(void *remote, const char *table, int64_t count, row_taker *take, void *taker,
                      struct sc_error *error)
{
    return remote_pages(remote, table, count, take_page, &(struct row_by_row){take, taker}, error);
}

struct document *remote_document(struct remote *remote, struct sc_span tables, unsigned formats,
                                 struct sc_arena *arena, struct sc_error *error)
{
    struct document_parts parts = {remote->instance, tables, .rows = {read_rows, remote}};
    if (formats & (FORMAT_BIT(FILE_XLSX) | FORMAT_BIT(FILE_HTML))) {
        cJSON *body = cJSON_CreateObject();
        sc_add_json(body, "name", sc_json_member(remote->instance, "definition"));
        sc_add_json(body, "version", sc_json_member(remote->instance, "version"));
        struct sc_span answer =
            remote->ask(remote->context, SC_REPORT_SUBJECT_DEFINITIONS_GET, body, arena, error);
        if (!answer.text)
            return NULL;
        parts.definition = sc_json_member(answer, "definition");
    }
    return document_open(parts, error);
}
