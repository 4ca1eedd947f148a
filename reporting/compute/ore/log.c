#include "reporting/compute/ore/log.h"

#include <cjson/cJSON.h>
#include <glib.h>
#include <stdbool.h>

enum { QUOTED_ERRORS_MAX = 3, LINE_BYTES_MAX = 1 << 20 };

struct ore_log {
    GHashTable *digests; /* of the errors' lines */
    GString *quoted;
};

struct ore_log *ore_log_new(void)
{
    struct ore_log *log = g_new(struct ore_log, 1);
    *log = (struct ore_log){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                            g_string_new("")};
    return log;
}

void ore_log_free(struct ore_log *log)
{
    g_hash_table_unref(log->digests);
    g_string_free(log->quoted, true);
    g_free(log);
}

static const char *text_of(const cJSON *object, const char *member)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, member));
    return text ? text : "";
}

static void quote_field(GString *quoted, const cJSON *entry, const char *name)
{
    const cJSON *fields = cJSON_GetObjectItemCaseSensitive(entry, "sub_fields");
    for (const cJSON *field = fields ? fields->child : NULL; field; field = field->next) {
        if (g_str_equal(text_of(field, "name"), name)) {
            g_string_append_printf(quoted, "%.60s: ", text_of(field, "value"));
            return;
        }
    }
}

/* ORE leaves tabs unescaped, which cJSON allows and proto/json.h does not. */
static void read_line(struct ore_log *log, const char *line, size_t length)
{
    cJSON *entry = cJSON_ParseWithLength(line, MIN(length, LINE_BYTES_MAX));
    if (g_str_equal(text_of(entry, "category"), "Error") &&
        g_hash_table_add(log->digests,
                         g_compute_checksum_for_string(G_CHECKSUM_SHA256, line, (gssize)length)) &&
        g_hash_table_size(log->digests) <= QUOTED_ERRORS_MAX) {
        g_string_append(log->quoted, log->quoted->len > 0 ? "; " : "");
        quote_field(log->quoted, entry, "tradeId");
        quote_field(log->quoted, entry, "exceptionType");
        g_string_append_printf(log->quoted, "%.160s", text_of(entry, "message"));
    }
    cJSON_Delete(entry);
}

void ore_log_read(struct ore_log *log, const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    for (size_t at = 0, length; at < size; at += length + 1) {
        const char *line = g_mapped_file_get_contents(file) + at;
        const char *end = memchr(line, '\n', size - at);
        length = end ? (size_t)(end - line) : size - at;
        read_line(log, line, length);
    }
}

char *ore_log_warning(const struct ore_log *log)
{
    guint count = g_hash_table_size(log->digests);
    if (count == 0)
        return NULL;
    g_autofree char *quoted = g_utf8_make_valid(log->quoted->str, -1);
    return g_strdup_printf("ORE logged %u error%s, so its tables may lack rows%s: %s", count,
                           count == 1 ? "" : "s",
                           count > QUOTED_ERRORS_MAX ? "; the first are" : "", quoted);
}
