#include "engine/query/query.h"

#include "engine/runtime/page.h"

static cJSON *describe(const db_rows *row, size_t body_bytes_max)
{
    cJSON *refusal = cJSON_CreateObject();
    sc_add_instant(refusal, "at", db_int(row, 1));
    sc_add_text(refusal, "subject", db_text(row, 2));
    sc_add_text(refusal, "code", db_text(row, 3));
    sc_add_text(refusal, "message", db_text(row, 4));
    sc_add_text(refusal, "instance_id", db_text(row, 5));
    struct sc_span body = db_span(row, 6);
    g_autofree char *text =
        g_utf8_make_valid(body.text ? body.text : "", (gssize)MIN(body.length, body_bytes_max));
    sc_add_text(refusal, "body", text);
    sc_add_integer(refusal, "body_bytes", (int64_t)body.length);
    return refusal;
}

bool list_refusals(void *context G_GNUC_UNUSED, struct request *request)
{
    struct page page = page_open(request, "refused");
    if (!sc_reader_finish(&request->reader))
        return false;
    int64_t before = INT64_MAX;
    if (page.cursor && !g_ascii_string_to_signed(page.cursor, 10, 0, INT64_MAX, &before, NULL))
        return page_refuse_cursor(&page);

    /* A byte can take six in JSON, and one refusal must always fit. */
    size_t body_bytes_max = request->answer_bytes_max / 8;
    g_auto(db_rows) rows = db_query(request->db,
                                    "SELECT id, at, subject, code, message, instance_id, body"
                                    " FROM refusals WHERE id < ? ORDER BY id DESC",
                                    DB_INT(before));
    while (db_next(&rows) && page_add(&page, describe(&rows, body_bytes_max), db_text(&rows, 0)))
        continue;
    return true;
}
