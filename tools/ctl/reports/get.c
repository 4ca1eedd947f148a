#include "tools/ctl/reports/get.h"

#include <errno.h>
#include <unistd.h>

#include "tools/ctl/output.h"
#include "tools/ctl/reports/export.h"
#include "tools/ctl/reports/find.h"
#include "tools/ctl/reports/report_view.h"
#include "tools/ctl/reports/results.h"
#include "tools/ctl/verbs.h"
#include "tools/ctl/watch.h"

/* What --out and --format ask for. */
struct order {
    unsigned formats;   /* none, for tables that people read on a terminal */
    const char *folder; /* NULL for standard output */
    const char *file;   /* its path; NULL unless --out names one */
};

/* No formats if any word is unknown. */
static unsigned formats_in(const char *list)
{
    g_auto(GStrv) words = g_strsplit(list, ",", -1);
    unsigned formats = 0;
    for (char **word = words; *word; word++) {
        g_autofree char *lower = g_ascii_strdown(g_strstrip(*word), -1);
        int format = sc_word_value(&file_formats, lower);
        if (format < 0)
            return 0;
        formats |= FORMAT_BIT(format);
    }
    return formats;
}

const char *formats_fault(const char *text)
{
    return formats_in(text) ? NULL : "must be any of csv, json, xlsx and html, with commas between";
}

bool wants_results(const struct ctl *ctl)
{
    return ctl_flag(ctl, "out") || ctl_flag(ctl, "format");
}

/* Whoever asks for such a file does not want a folder of that name, full of CSV. */
static bool is_other_document(const char *extension)
{
    return g_regex_match_simple("^(pdf|xls[bm]?|ods|htm|tsv|txt|xml|docx?|zip|parquet)$", extension,
                                G_REGEX_CASELESS, 0);
}

static bool read_order(struct ctl *ctl, struct order *order, struct sc_error *error)
{
    const GPtrArray *lists = ctl_flag_values(ctl, "format");
    const char *out = ctl_flag(ctl, "out"), *dot = out ? strrchr(out, '.') : NULL;
    *order = (struct order){.folder = out};
    for (unsigned i = 0; lists && i < lists->len; i++)
        order->formats |= formats_in(lists->pdata[i]);
    bool may_be_file = dot && !g_file_test(out, G_FILE_TEST_IS_DIR);
    if (may_be_file && is_other_document(dot + 1))
        return misuse(ctl, error, "--out: a file ends in .csv, .json, .xlsx or .html, not %s", dot);
    unsigned by_name = may_be_file ? formats_in(dot + 1) : 0;
    if (by_name && order->formats && order->formats != by_name)
        return misuse(ctl, error, "--out names one %s file, and --format asks for others", dot + 1);
    if (by_name) {
        g_autofree char *folder = g_path_get_dirname(out);
        *order = (struct order){by_name, sc_arena_copy(&ctl->arena, sc_span_of(folder)), out};
    }
    if (!order->formats && (out || ctl->json))
        order->formats = FORMAT_BIT(out ? FILE_CSV : FILE_JSON);
    bool several = order->formats & (order->formats - 1);
    if (!out && (several || order->formats == FORMAT_BIT(FILE_XLSX) ||
                 (ctl->json && order->formats != FORMAT_BIT(FILE_JSON))))
        return misuse(ctl, error, "standard output takes one of csv, json and html; add --out DIR");
    return true;
}

bool prepare_out(struct ctl *ctl, struct sc_error *error)
{
    struct order order;
    if (!read_order(ctl, &order, error))
        return false;
    return !order.folder ||
           (g_mkdir_with_parents(order.folder, 0777) == 0 && access(order.folder, W_OK) == 0) ||
           sc_fail(error, SC_CODE_INVALID, "cannot write in %s: %s; give --out another folder",
                   order.folder, strerror(errno));
}

/* An array of all the report's tables, or of the one that is named. Absent on failure. */
static struct sc_span choose_tables(struct sc_span report, const char *name, struct sc_arena *arena,
                                    struct sc_error *error)
{
    struct sc_span tables = array_in(report, "/tables");
    if (!name)
        return tables;
    const char *others = "";
    for (struct sc_json_walk table = sc_json_walk(tables); sc_json_next(&table);) {
        const char *other = text_in(table.value, "/name", arena);
        if (g_ascii_strcasecmp(other, name) == 0)
            return sc_span_of(sc_arena_printf(arena, "[%.*s]", SC_SPAN_ARGS(table.value)));
        others = joined(others, ", ", other, arena);
    }
    sc_error_set(error, SC_CODE_INVALID, "the report has no table \"%s\"; it has %s", name,
                 *others ? others : "none");
    return SC_NO_SPAN;
}

static bool export(struct ctl *ctl, struct sc_span report, struct sc_span tables,
                   const struct order *order, struct sc_error *error)
{
    g_autoptr(document_t) document = open_results(ctl, report, tables, order->formats, error);
    if (!document)
        return false;
    const struct rendition *files = document_renditions(document, order->formats);
    if ((order->file || !order->folder) && (!files[0].name || files[1].name))
        return sc_fail(error, SC_CODE_INVALID,
                       "one CSV file holds one table, and the report has %zu; name one with "
                       "`engine-ctl report get INSTANCE TABLE`, or give --out a folder",
                       sc_json_count(tables));
    return order->folder ? export_files(ctl, document, files, order->folder, order->file, error)
                         : export_to_output(document, files, error);
}

bool give_results(struct ctl *ctl, struct sc_span answer, const char *table_name,
                  struct sc_error *error)
{
    struct sc_span report = sc_json_member(answer, "instance");
    if (!judge_report(ctl, report, error)) {
        if (ctl->json)
            print_json(answer);
        return false;
    }
    struct order order;
    struct sc_span tables = choose_tables(report, table_name, &ctl->arena, error);
    if (!tables.text || !read_order(ctl, &order, error))
        return false;
    if (!ctl->json && (order.folder || !order.formats)) {
        print_report_heading(report);
        if (sc_json_count(tables) == 0)
            say("It loaded no tables; `engine-ctl report show` lists its artifacts.");
    }
    if (!order.formats)
        return print_results(ctl, report, tables, error);
    bool exported = export(ctl, report, tables, &order, error);
    if (exported && ctl->json && order.folder)
        print_json(answer);
    return exported;
}

static bool get(struct ctl *ctl, struct sc_error *error)
{
    struct sc_span answer =
        prepare_out(ctl, error) ? find_instance(ctl, CURRENT_INSTANCE, error) : SC_NO_SPAN;
    return answer.text && give_results(ctl, answer, ctl_operand(ctl, 1), error);
}

const struct verb result_verbs[] = {
    {
        .name = "report get",
        .operands = "INSTANCE [TABLE]",
        .summary = "print a report's result tables, or write them as CSV, JSON, XLSX or HTML",
        .details = LINES(INSTANCE_EXPLAINED),
        .examples = LINES("engine-ctl report get exposure by_currency",
                          "engine-ctl report get exposure --as-of 2026-03-31 --out results",
                          "engine-ctl report get exposure --format xlsx,html --out results",
                          "engine-ctl report get exposure --out exposure.html"),
        .flags = FLAGS({"as-of", "DATE", sc_date_fault, "the current instance about this day"},
                       OUT_FLAGS, WAIT_FLAGS),
        .finder = "report list",
        .run = get,
    },
    {0},
};
