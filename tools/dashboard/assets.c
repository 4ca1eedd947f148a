#include "tools/dashboard/assets.h"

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
