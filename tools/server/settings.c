#include "tools/server/settings.h"

#include <inttypes.h>

#include "proto/times.h"

static void *keep(GPtrArray *kept, void *memory)
{
    g_ptr_array_add(kept, memory);
    return memory;
}

/* No shell has expanded the ~ of a file's path, nor that of --flag=~/path. */
static char *absolute(const char *path, const char *folder)
{
    if (g_str_has_prefix(path, "~/"))
        return g_canonicalize_filename(path + strlen("~/"), g_get_home_dir());
    return g_canonicalize_filename(path, folder);
}

static bool read_number(const struct setting *setting, const char *text, int *field,
                        struct sc_error *error)
{
    gint64 number = 0;
    if (!g_ascii_string_to_signed(text, 10, setting->min, setting->max, &number, NULL))
        return sc_fail(error, SC_CODE_INVALID, "must be from %" PRId64 " to %" PRId64 ", not %s",
                       setting->min, setting->max, text);
    *field = (int)number;
    return true;
}

static bool read_duration(const struct setting *setting, const char *text, int64_t *field,
                          struct sc_error *error)
{
    return (sc_duration_parse(text, field) && *field >= setting->min && *field <= setting->max) ||
           sc_fail(error, SC_CODE_INVALID,
                   "must be from %s to %s, as a whole number and one of ms, s, m, h and d, not %s",
                   sc_duration_text(setting->min).text, sc_duration_text(setting->max).text, text);
}

static bool read_words(const char *text, char ***field, GPtrArray *kept, struct sc_error *error)
{
    if (!g_shell_parse_argv(text, NULL, field, NULL))
        return sc_fail(error, SC_CODE_INVALID, "has no words, or a quote that is not closed");
    for (char **word = keep(kept, *field); *word; word++)
        keep(kept, *word);
    return true;
}

static bool read_value(const struct setting *setting, const char *text, const char *folder,
                       void *field, GPtrArray *kept, struct sc_error *error)
{
    /* Mostly a script's variable that was not set. */
    if (*text == '\0')
        return sc_fail(error, SC_CODE_INVALID, "is empty");
    if (setting->kind == SETTING_NUMBER)
        return read_number(setting, text, field, error);
    if (setting->kind == SETTING_DURATION)
        return read_duration(setting, text, field, error);
    if (setting->kind == SETTING_WORDS)
        return read_words(text, field, kept, error);

    bool is_path = setting->kind == SETTING_PROGRAM ? strchr(text, '/') != NULL
                                                    : setting->kind != SETTING_TEXT;
    char *value = keep(kept, is_path ? absolute(text, folder) : g_strdup(text));
    *(const char **)field = value;
    return setting->kind != SETTING_FOLDER || g_file_test(value, G_FILE_TEST_IS_DIR) ||
           sc_fail(error, SC_CODE_INVALID, "must name a folder, and there is no folder %s", value);
}

bool setting_assign(const struct setting *setting, const char *text, struct setting_origin origin,
                    void *target, GPtrArray *kept, struct sc_error *error)
{
    return read_value(setting, text, origin.folder, (char *)target + setting->offset, kept,
                      error) ||
           sc_fail(error, SC_CODE_INVALID, "%s%s %s", origin.dashes, setting->name, error->message);
}

char *setting_describe(const struct setting *setting, const void *target)
{
    const void *field = (const char *)target + setting->offset;
    if (setting->otherwise)
        return g_strdup_printf("%s (%s)", setting->help, setting->otherwise);
    if (setting->kind == SETTING_DURATION)
        return g_strdup_printf("%s (%s)", setting->help,
                               sc_duration_text(*(const int64_t *)field).text);
    g_assert(setting->kind == SETTING_NUMBER);
    return g_strdup_printf("%s (%d)", setting->help, *(const int *)field);
}
