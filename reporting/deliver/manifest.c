#include "reporting/deliver/manifest.h"

#include "reporting/render/render.h"
#include "reporting/results.h"

struct stored_rows {
    struct results *results;
    struct wanted wanted;
};

static bool read_rows(void *context, const char *name, int64_t count, row_taker *take, void *taker,
                      struct sc_error *error)
{
    const struct stored_rows *rows = context;
    bool going = results_table(rows->results, name, error) != NULL;
    SC_BUFFER(row);
    for (; going && count > 0 && results_next_row(rows->results); count--) {
        sc_buffer_clear(&row);
        results_add_row(rows->results, &row);
        going = still_wanted(rows->wanted, error) && take(taker, sc_buffer_span(&row), error);
    }
    return going && results_finish(rows->results, error);
}

static bool add_files(cJSON *files, struct artifact_store *store, struct document *document,
                      unsigned formats, struct wanted wanted, struct sc_error *error)
{
    g_autoptr(scratch_t) scratch = artifact_scratch(store, error);
    if (!scratch)
        return false;
    for (const struct rendition *next = document_renditions(document, formats); next->name;
         next++) {
        const char *path = scratch_path(scratch, next->name);
        struct artifact artifact;
        if (!render_to_file(document, next, path, error) ||
            !artifact_put(store, path, wanted, &artifact, error))
            return false;
        cJSON *file = sc_add_object_item(files);
        sc_add_text(file, "name", next->name);
        sc_add_text(file, "format", sc_word(&file_formats, (int)next->format));
        sc_add_integer(file, "bytes", artifact.bytes);
        sc_add_text(file, "sha256", artifact.key);
    }
    return true;
}

char *manifest_make(const struct reporting *reporting, const struct delivery *delivery,
                    struct wanted wanted, struct sc_error *error)
{
    static const char *const told[] = {
        "report_instance_id", "definition", "version", "as_of", "state",
        "overridden",         "rerun_of",   "ended_at"};
    struct sc_span view = sc_span_of(delivery->instance_view);
    g_autoptr(results_t) results = results_open(reporting, &delivery->instance, wanted, error);
    struct stored_rows rows = {results, wanted};
    struct document_parts parts = {
        view, sc_json_member(view, "tables"), sc_span_of(delivery->definition), {read_rows, &rows}};
    g_autoptr(document_t) document = results ? document_open(parts, error) : NULL;
    if (!document)
        return NULL;
    cJSON *manifest = cJSON_CreateObject();
    sc_add_text(manifest, "delivery_id", delivery->id);
    for (size_t i = 0; i < G_N_ELEMENTS(told); i++)
        sc_add_json(manifest, told[i], sc_json_member(view, told[i]));
    sc_add_text(manifest, "folder", delivery->folder);
    bool made = add_files(cJSON_AddArrayToObject(manifest, "files"), reporting->store, document,
                          delivery->formats, wanted, error);
    g_autofree char *text = sc_json_finish(manifest);
    return made ? g_steal_pointer(&text) : NULL;
}
