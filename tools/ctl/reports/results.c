#include "tools/ctl/reports/results.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "proto/answer.h"
#include "proto/reports.h"
#include "tools/ctl/interrupt.h"
#include "tools/ctl/output.h"
#include "tools/ctl/reports/csv.h"
#include "tools/ctl/table.h"

enum { PAGE_ROWS = 10000 };

struct page {
    struct sc_span columns, rows;
    size_t rows_before;
    bool first;
};

typedef bool page_taker(const struct page *page, void *context, struct sc_error *error);

static bool fetch_table(struct ctl *ctl, struct sc_span instance, struct sc_span table,
                        page_taker *take, void *context, struct sc_error *error)
{
    struct page page = {.first = true};
    for (const char *cursor = NULL; page.first || cursor; page.first = false) {
        if (interrupted())
            return sc_fail(error, SC_CODE_UNAVAILABLE, "interrupted");
        SC_ARENA(arena);
        cJSON *body = body_with("cursor", cursor);
        sc_add_json(body, "report_instance_id", sc_json_member(instance, "report_instance_id"));
        sc_add_json(body, "table", sc_json_member(table, "name"));
        sc_add_integer(body, "limit", PAGE_ROWS);
        struct sc_span answer =
            session_ask(ctl->session, SC_REPORT_SUBJECT_RESULTS_GET, body, &arena, error);
        page.columns = array_in(answer, "/columns");
        page.rows = array_in(answer, "/rows");
        if (!answer.text || !take(&page, context, error))
            return false;
        page.rows_before += sc_json_count(page.rows);
        cursor = sc_json_text(sc_json_member(answer, "cursor"), &ctl->arena);
    }
    return true;
}

/* A file that is written under a hidden name, beside the one that it will replace. */
struct draft {
    char *path, *hidden_path;
    FILE *file;
};

static void draft_discard(void *draft)
{
    struct draft *self = draft;
    if (self->hidden_path)
        unlink(self->hidden_path);
    g_free(self->hidden_path);
    g_free(self->path);
    g_free(self);
}

static bool fail_to_write(const char *path, struct sc_error *error)
{
    return sc_fail(error, SC_CODE_UNAVAILABLE, "cannot write %s: %s", path, strerror(errno));
}

static bool write_page(const struct page *page, void *draft, struct sc_error *error)
{
    const struct draft *self = draft;
    g_autoptr(GString) text = g_string_new(NULL);
    if (page->first)
        csv_append_row(text, page->columns);
    for (struct sc_json_walk row = sc_json_walk(page->rows); sc_json_next(&row);)
        csv_append_row(text, row.value);
    return fwrite(text->str, 1, text->len, self->file) == text->len ||
           fail_to_write(self->path, error);
}

static bool draft_open(struct draft *draft, const char *folder, const char *name,
                       struct sc_error *error)
{
    if (strchr(name, '/'))
        return sc_fail(error, SC_CODE_INVALID,
                       "the table \"%s\" cannot name a file; get it with --json", name);
    g_autofree char *file_name = g_strconcat(name, ".csv", NULL);
    draft->path = g_build_filename(folder, file_name, NULL);
    if (g_file_test(draft->path, G_FILE_TEST_IS_DIR))
        return sc_fail(error, SC_CODE_CONFLICT, "cannot write %s: it is a folder", draft->path);
    g_autofree char *hidden_path = g_build_filename(folder, ".engine-ctl-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(hidden_path, O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return fail_to_write(draft->path, error);
    draft->hidden_path = g_steal_pointer(&hidden_path);
    draft->file = fdopen(descriptor, "w");
    return draft->file || fail_to_write(draft->path, error);
}

static bool draft_table(struct ctl *ctl, struct sc_span instance, struct sc_span table,
                        const char *folder, struct draft *draft, struct sc_error *error)
{
    if (!draft_open(draft, folder, text_in(table, "/name", &ctl->arena), error))
        return false;
    bool written = fetch_table(ctl, instance, table, write_page, draft, error);
    if (written && (fflush(draft->file) != 0 || fsync(fileno(draft->file)) != 0))
        written = fail_to_write(draft->path, error);
    fclose(draft->file);
    return written;
}

bool write_results(struct ctl *ctl, struct sc_span instance, struct sc_span tables,
                   const char *folder, struct sc_error *error)
{
    interrupt_defer();
    g_autoptr(GPtrArray) drafts = g_ptr_array_new_with_free_func(draft_discard);
    for (struct sc_json_walk table = sc_json_walk(tables); sc_json_next(&table);) {
        struct draft *draft = g_new0(struct draft, 1);
        g_ptr_array_add(drafts, draft);
        if (!draft_table(ctl, instance, table.value, folder, draft, error))
            return false;
    }
    struct sc_json_walk table = sc_json_walk(tables);
    for (unsigned i = 0; sc_json_next(&table); i++) {
        struct draft *draft = drafts->pdata[i];
        if (rename(draft->hidden_path, draft->path) != 0)
            return fail_to_write(draft->path, error);
        g_clear_pointer(&draft->hidden_path, g_free);
        if (!ctl->json)
            say("Wrote %s (%s)", draft->path,
                count_text(integer_in(table.value, "/rows"), "row", &ctl->arena));
    }
    return true;
}

/* Each page is aligned by itself, so that no table need fit in memory. */
static bool print_page(const struct page *page, void *unused G_GNUC_UNUSED, struct sc_error *error)
{
    print_grid(page->columns, page->rows);
    return output_flush(error);
}

static bool print_page_as_json(const struct page *page, void *unused G_GNUC_UNUSED,
                               struct sc_error *error)
{
    if (page->first) {
        print_prepared(":{\"columns\":");
        print_json_part(page->columns);
        print_prepared(",\"rows\":[");
    }
    if (page->rows_before > 0 && sc_json_count(page->rows) > 0)
        print_prepared(",");
    print_json_part((struct sc_span){page->rows.text + 1, page->rows.length - 2});
    return output_flush(error);
}

static bool print_as_json(struct ctl *ctl, struct sc_span instance, struct sc_span tables,
                          struct sc_error *error)
{
    print_prepared("{\"success\":true,\"instance\":");
    print_json_part(instance);
    print_prepared(",\"tables\":{");
    const char *separator = "";
    for (struct sc_json_walk table = sc_json_walk(tables); sc_json_next(&table); separator = ",") {
        print_prepared(separator);
        print_json_part(sc_json_member(table.value, "name"));
        if (!fetch_table(ctl, instance, table.value, print_page_as_json, NULL, error))
            return false;
        print_prepared("]}");
    }
    print_prepared("}}\n");
    return true;
}

bool print_results(struct ctl *ctl, struct sc_span instance, struct sc_span tables,
                   struct sc_error *error)
{
    if (ctl->json)
        return print_as_json(ctl, instance, tables, error);
    for (struct sc_json_walk table = sc_json_walk(tables); sc_json_next(&table);) {
        say_nothing();
        say("%s (%s)", text_in(table.value, "/name", &ctl->arena),
            count_text(integer_in(table.value, "/rows"), "row", &ctl->arena));
        if (!fetch_table(ctl, instance, table.value, print_page, NULL, error))
            return false;
    }
    return true;
}
