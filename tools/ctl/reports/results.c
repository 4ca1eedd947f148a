#include "tools/ctl/reports/results.h"

#include "reporting/render/remote.h"
#include "tools/ctl/interrupt.h"
#include "tools/ctl/output.h"
#include "tools/ctl/reports/export.h"
#include "tools/ctl/table.h"

static struct sc_span ask(void *session, const char *subject, cJSON *body, struct sc_arena *arena,
                          struct sc_error *error)
{
    if (!interrupted())
        return session_ask(session, subject, body, arena, error);
    cJSON_Delete(body);
    sc_error_set(error, SC_CODE_UNAVAILABLE, "interrupted");
    return SC_NO_SPAN;
}

struct document *open_results(struct ctl *ctl, struct sc_span instance, struct sc_span tables,
                              unsigned formats, struct sc_error *error)
{
    struct remote *remote = sc_arena_alloc(&ctl->arena, sizeof *remote);
    *remote = (struct remote){instance, ask, ctl->session};
    return remote_document(remote, tables, formats, &ctl->arena, error);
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
        int64_t count = sc_json_integer_at(table.value, "/rows");
        say_nothing();
        say("%s (%s)", name, count_text(count, "row", &ctl->arena));
        if (!remote_pages(&(struct remote){instance, ask, ctl->session}, name, count, print_page,
                          NULL, error))
            return false;
    }
    return true;
}

static bool give_rows(void *answer, const char *table G_GNUC_UNUSED, int64_t count G_GNUC_UNUSED,
                      row_taker *take, void *taker, struct sc_error *error)
{
    return page_hand_over(*(struct sc_span *)answer, take, taker, error);
}

/* As a report's table is written, so that a spreadsheet takes no text for a formula. */
static bool print_as_csv(struct sc_span answer, struct sc_error *error)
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

bool print_selection(const struct ctl *ctl, struct sc_span answer, bool as_csv,
                     struct sc_error *error)
{
    if (as_csv)
        return print_as_csv(answer, error);
    if (ctl->json)
        print_json(answer);
    else if (sc_json_count(array_in(answer, "/rows")) == 0)
        remark("The query gives no rows.");
    else
        print_grid(array_in(answer, "/columns"), array_in(answer, "/rows"));
    return true;
}
