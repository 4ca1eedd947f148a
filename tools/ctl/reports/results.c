#include "tools/ctl/reports/results.h"

#include "proto/answer.h"
#include "proto/reports.h"
#include "tools/ctl/interrupt.h"
#include "tools/ctl/output.h"
#include "tools/ctl/reports/export.h"
#include "tools/ctl/table.h"

enum { PAGE_ROWS = 10000 };

struct origin {
    struct ctl *ctl;
    struct sc_span instance;
};

typedef bool page_taker(void *taker, struct sc_span page, struct sc_error *error);

/* Up to `count` rows. A table with none still gives a page, which has its columns. */
static bool fetch_pages(const struct origin *origin, const char *table, int64_t count,
                        page_taker *take, void *taker, struct sc_error *error)
{
    const char *cursor = NULL;
    do {
        if (interrupted())
            return sc_fail(error, SC_CODE_UNAVAILABLE, "interrupted");
        SC_ARENA(arena);
        cJSON *body = body_with("cursor", cursor);
        sc_add_json(body, "report_instance_id",
                    sc_json_member(origin->instance, "report_instance_id"));
        sc_add_text(body, "table", table);
        sc_add_integer(body, "limit", CLAMP(count, 1, PAGE_ROWS));
        struct sc_span page =
            session_ask(origin->ctl->session, SC_REPORT_SUBJECT_RESULTS_GET, body, &arena, error);
        if (!page.text || !take(taker, page, error))
            return false;
        count -= (int64_t)sc_json_count(array_in(page, "/rows"));
        cursor = sc_json_text(sc_json_member(page, "cursor"), &origin->ctl->arena);
    } while (cursor && count > 0);
    return true;
}

struct row_by_row {
    row_taker *take;
    void *taker;
};

static bool take_each_row(void *context, struct sc_span page, struct sc_error *error)
{
    const struct row_by_row *rows = context;
    for (struct sc_json_walk row = sc_json_walk(array_in(page, "/rows")); sc_json_next(&row);) {
        if (!rows->take(rows->taker, row.value, error))
            return false;
    }
    return true;
}

static bool fetch_rows(void *origin, const char *table, int64_t count, row_taker *take, void *taker,
                       struct sc_error *error)
{
    return fetch_pages(origin, table, count, take_each_row, &(struct row_by_row){take, taker},
                       error);
}

struct document *open_results(struct ctl *ctl, struct sc_span instance, struct sc_span tables,
                              unsigned formats, struct sc_error *error)
{
    struct origin *origin = sc_arena_alloc(&ctl->arena, sizeof *origin);
    *origin = (struct origin){ctl, instance};
    struct document_parts parts = {instance, tables, .rows = {fetch_rows, origin}};
    if (formats & (FORMAT_BIT(FILE_XLSX) | FORMAT_BIT(FILE_HTML))) {
        cJSON *body = body_with("name", text_in(instance, "/definition", &ctl->arena));
        sc_add_integer(body, "version", integer_in(instance, "/version"));
        struct sc_span answer = ctl_ask(ctl, SC_REPORT_SUBJECT_DEFINITIONS_GET, body, error);
        if (!answer.text)
            return NULL;
        parts.definition = sc_json_member(answer, "definition");
    }
    return document_open(parts, error);
}

/* Each page is aligned by itself, so that no table need fit in memory. */
static bool print_page(void *unused G_GNUC_UNUSED, struct sc_span page, struct sc_error *error)
{
    print_grid(array_in(page, "/columns"), array_in(page, "/rows"));
    return output_flush(error);
}

bool print_results(struct ctl *ctl, struct sc_span instance, struct sc_span tables,
                   struct sc_error *error)
{
    for (struct sc_json_walk table = sc_json_walk(tables); sc_json_next(&table);) {
        const char *name = text_in(table.value, "/name", &ctl->arena);
        int64_t count = integer_in(table.value, "/rows");
        say_nothing();
        say("%s (%s)", name, count_text(count, "row", &ctl->arena));
        if (!fetch_pages(&(struct origin){ctl, instance}, name, count, print_page, NULL, error))
            return false;
    }
    return true;
}

static bool give_rows(void *answer, const char *table G_GNUC_UNUSED, int64_t count G_GNUC_UNUSED,
                      row_taker *take, void *taker, struct sc_error *error)
{
    return take_each_row(&(struct row_by_row){take, taker}, *(struct sc_span *)answer, error);
}

bool print_as_csv(struct sc_span answer, struct sc_error *error)
{
    struct sc_span columns = array_in(answer, "/columns");
    g_autofree char *tables =
        g_strdup_printf("[{\"name\":\"query\",\"columns\":%.*s,\"rows\":%zu}]",
                        SC_SPAN_ARGS(columns), sc_json_count(array_in(answer, "/rows")));
    struct document_parts parts = {SC_LITERAL("{\"definition\":\"query\"}"), sc_span_of(tables),
                                   .rows = {give_rows, &answer}};
    g_autoptr(document_t) document = document_open(parts, error);
    return document &&
           export_to_output(document, document_renditions(document, FORMAT_BIT(FILE_CSV)), error);
}
