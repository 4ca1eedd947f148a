/* POST /download {report_instance_id, format, table?}: a report's results as one file. It is made
 * whole before any of it is sent, so that a failure cannot pass for a short file. */
#include "proto/reports.h"
#include "reporting/artifacts/file.h"
#include "reporting/artifacts/scratch.h"
#include "reporting/render/remote.h"
#include "tools/common/json.h"
#include "tools/dashboard/site.h"

enum { DOWNLOADS_MAX = 2, ORDER_DEPTH_MAX = 1 };

struct download {
    struct site *site;
    struct sc_span id, table; /* JSON strings; the second may be absent */
    enum file_format format;
    struct remote remote;
    struct sc_arena *arena;
};

static bool read_order(struct download *download, struct sc_span body, struct sc_error *error)
{
    if (!sc_json_validate(&body, ORDER_DEPTH_MAX, error))
        return false;
    download->id = sc_json_member(body, "report_instance_id");
    download->table = sc_json_member(body, "table");
    int format =
        sc_word_value(&file_formats, sc_json_text(sc_json_member(body, "format"), download->arena));
    if (!download->id.text || format < 0 || (format == FILE_CSV && !download->table.text))
        return sc_fail(error, SC_CODE_INVALID,
                       "give a report_instance_id, a format (%s), and for csv a table",
                       sc_word_list(&file_formats).text);
    download->format = (enum file_format)format;
    return true;
}

static struct sc_span ask(void *site, const char *subject, cJSON *body, struct sc_arena *arena,
                          struct sc_error *error)
{
    return site_ask(site, subject, json_of(body, arena), arena, error);
}

static struct sc_span choose_tables(const struct download *download, struct sc_span instance,
                                    struct sc_error *error)
{
    struct sc_span tables = sc_json_member(instance, "tables");
    for (struct sc_json_walk table = sc_json_walk(tables); sc_json_next(&table);) {
        if (!download->table.text)
            return tables;
        if (sc_json_equal(sc_json_member(table.value, "name"), download->table))
            return sc_span_of(
                sc_arena_printf(download->arena, "[%.*s]", SC_SPAN_ARGS(table.value)));
    }
    sc_error_set(error, SC_CODE_NOT_FOUND, "the instance has no such results");
    return SC_NO_SPAN;
}

static struct document *open_document(struct download *download, struct sc_error *error)
{
    cJSON *body = cJSON_CreateObject();
    sc_add_json(body, "report_instance_id", download->id);
    struct sc_span answer =
        ask(download->site, SC_REPORT_SUBJECT_INSTANCES_GET, body, download->arena, error);
    if (!answer.text)
        return NULL;
    download->remote = (struct remote){sc_json_member(answer, "instance"), ask, download->site};
    struct sc_span tables = choose_tables(download, download->remote.instance, error);
    return tables.text ? remote_document(&download->remote, tables, FORMAT_BIT(download->format),
                                         download->arena, error)
                       : NULL;
}

static bool send_file(struct download *download, struct exchange *exchange, struct sc_error *error)
{
    g_autoptr(document_t) document = open_document(download, error);
    g_autofree char *parent = g_build_filename(download->site->data_dir, "scratch", NULL);
    g_autoptr(scratch_t) scratch =
        document && folder_make(parent, error) ? scratch_new(parent, error) : NULL;
    if (!scratch)
        return false;
    const struct rendition *rendition = document_renditions(document, FORMAT_BIT(download->format));
    const char *path = scratch_path(scratch, "download");
    file_t file = render_to_file(document, rendition, path, error) ? file_open(path, error) : -1;
    if (file >= 0)
        http_respond_with_file(exchange, file, rendition->name);
    return file >= 0;
}

bool serve_download(struct site *site, struct exchange *exchange, struct sc_error *error)
{
    SC_ARENA(arena);
    struct download download = {.site = site, .arena = &arena};
    if (!read_order(&download, exchange->body, error))
        return false;
    bool sent = ++site->downloads <= DOWNLOADS_MAX
                    ? send_file(&download, exchange, error)
                    : sc_fail(error, SC_CODE_UNAVAILABLE,
                              "%d downloads are being made; try again after those", DOWNLOADS_MAX);
    site->downloads--;
    return sent;
}
