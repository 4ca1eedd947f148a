#include "tests/reporting/render/sample.h"

#include <archive.h>
#include <archive_entry.h>
#include <inttypes.h>
#include <libxml/HTMLparser.h>
#include <libxml/xpathInternals.h>

static bool give_rows(void *rows, const char *table G_GNUC_UNUSED, int64_t count, row_taker *take,
                      void *taker, struct sc_error *error)
{
    while (count > 0) {
        for (struct sc_json_walk row = sc_json_walk(sc_span_of(rows));
             count > 0 && sc_json_next(&row); count--) {
            if (!take(taker, row.value, error))
                return false;
        }
    }
    return true;
}

const char *try_to_render(struct sample sample, enum file_format format, struct sc_error *error)
{
    const char *rows = textf("[%s]", sample.rows);
    const char *tables = json("[{'name':'t','columns':[%s],'rows':%" PRId64 "}]", sample.columns,
                              count_at(rows, "") * MAX(sample.repeats, 1));
    const char *instance = json("{%s%s'definition':'day_end','version':3,'as_of':'2026-03-31',"
                                "'ended_at':'2026-03-31T18:30:05.25Z'}",
                                sample.more ? sample.more : "", sample.more ? "," : "");
    const char *definition =
        json("{'presentation':{'tables':{'t':{%s}}}}", sample.look ? sample.look : "");
    struct document_parts parts = {sc_span_of(instance),
                                   sc_span_of(tables),
                                   sc_span_of(definition),
                                   {give_rows, (void *)rows}};
    g_autoptr(document_t) document = document_open(parts, error);
    if (!document)
        return NULL;
    const struct rendition *rendition = document_renditions(document, FORMAT_BIT(format));
    const char *path = textf("%s/%s", scratch_folder(), rendition->name);
    return render_to_file(document, rendition, path, error) ? path : NULL;
}

const char *rendered(struct sample sample, enum file_format format)
{
    struct sc_error error = {0};
    const char *path = try_to_render(sample, format, &error);
    ck_assert_msg(path, "%s", error.message);
    return path;
}

xmlDoc *page_of(struct sample sample)
{
    /* This parser knows neither HTML5's elements nor SVG's, and would complain of each. */
    xmlDoc *page = htmlReadFile(rendered(sample, FILE_HTML), "UTF-8",
                                HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING | HTML_PARSE_NONET);
    ck_assert_ptr_nonnull(page);
    return page;
}

const char *part_text(const char *workbook, const char *name)
{
    struct archive *zip = archive_read_new();
    archive_read_support_format_zip(zip);
    ck_assert_int_eq(archive_read_open_filename(zip, workbook, BUFSIZ), ARCHIVE_OK);
    struct archive_entry *entry;
    do {
        ck_assert_msg(archive_read_next_header(zip, &entry) == ARCHIVE_OK, "no part %s", name);
    } while (strcmp(archive_entry_pathname(entry), name) != 0);
    size_t size = (size_t)archive_entry_size(entry);
    char *text = g_malloc0(size + 1);
    ck_assert_int_eq(archive_read_data(zip, text, size), archive_entry_size(entry));
    archive_read_free(zip);
    return keep(text);
}

xmlDoc *part_of(const char *workbook, const char *name)
{
    xmlDoc *part =
        xmlReadDoc((const xmlChar *)part_text(workbook, name), name, NULL, XML_PARSE_NONET);
    ck_assert_msg(part, "%s is not well formed", name);
    return part;
}

static GPtrArray *texts_found(xmlDoc *document, const char *path)
{
    xmlXPathContext *context = xmlXPathNewContext(document);
    xmlXPathRegisterNs(
        context, (const xmlChar *)"x",
        (const xmlChar *)"http://schemas.openxmlformats.org/spreadsheetml/2006/main");
    xmlXPathObject *result = xmlXPathEval((const xmlChar *)path, context);
    ck_assert_ptr_nonnull(result);
    GPtrArray *texts = g_ptr_array_new_null_terminated(1, xmlFree, true);
    for (int i = 0; result->nodesetval && i < result->nodesetval->nodeNr; i++)
        g_ptr_array_add(texts, xmlNodeGetContent(result->nodesetval->nodeTab[i]));
    xmlXPathFreeObject(result);
    xmlXPathFreeContext(context);
    return texts;
}

const char *found(xmlDoc *document, const char *path)
{
    g_autoptr(GPtrArray) texts = texts_found(document, path);
    return keep(g_strjoinv("|", (char **)texts->pdata));
}

int count_found(xmlDoc *document, const char *path)
{
    g_autoptr(GPtrArray) texts = texts_found(document, path);
    return (int)texts->len;
}

const char *numbered_rows(int count, const char *(*row)(int number))
{
    GString *rows = g_string_new(NULL);
    for (int number = 0; number < count; number++)
        g_string_append_printf(rows, "%s%s", number > 0 ? "," : "", row(number));
    return keep(g_string_free(rows, false));
}
