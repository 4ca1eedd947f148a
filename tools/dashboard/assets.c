#include "tools/dashboard/assets.h"

#include "proto/reports.h"
#include "tools/dashboard/site.h"

static const char *type_of(const char *path)
{
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".svg", "image/svg+xml"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (g_str_has_suffix(path, types[i][0]))
            return types[i][1];
    }
    g_assert_not_reached();
}

bool serve_asset(struct site *site G_GNUC_UNUSED, struct exchange *exchange, struct sc_error *error)
{
    const char *path = g_str_equal(exchange->path, "/") ? "/index.html" : exchange->path;
    for (const struct asset *asset = assets; asset->path; asset++) {
        if (g_str_equal(asset->path, path)) {
            http_respond(exchange, 200, type_of(path), sc_span_of(asset->text));
            return true;
        }
    }
    return sc_fail(error, SC_CODE_NOT_FOUND, "there is no such page");
}

static void add_words(GString *module, const char *name, const struct sc_vocabulary *vocabulary)
{
    g_string_append_printf(module, "export const %s = [", name);
    for (int value = 0; value < vocabulary->count; value++) {
        if (sc_word(vocabulary, value))
            g_string_append_printf(module, "'%s', ", sc_word(vocabulary, value));
    }
    g_string_append(module, "];\n");
}

/* So that the pages' filters offer a word as soon as proto has it. */
bool serve_vocabulary(struct site *site G_GNUC_UNUSED, struct exchange *exchange,
                      struct sc_error *error G_GNUC_UNUSED)
{
    g_autoptr(GString) module = g_string_new(NULL);
    add_words(module, "runStatuses", &sc_run_statuses);
    add_words(module, "failureReasons", &sc_reasons);
    add_words(module, "reportStates", &sc_report_states);
    http_respond(exchange, 200, type_of(exchange->path), sc_span_of(module->str));
    return true;
}
