/* The configuration file: `key = value` lines, and then sections headed [KIND NAME]. */
#include "tools/common/guess.h"
#include "tools/server/settings.h"

/* GKeyFile wants every key below a heading, so the file is read as if it began with this one. */
#define TOP "server"

struct reading {
    const struct settings *settings;
    GKeyFile *file;
    struct setting_origin origin;
};

static const struct setting *find(const struct setting *table, const char *key)
{
    for (; table->name; table++) {
        if (strcmp(table->name, key) == 0)
            return table;
    }
    return NULL;
}

static bool refuse_key(const struct reading *reading, const struct setting *table, const char *key,
                       struct sc_error *error)
{
    if (find(reading->settings->table, key))
        return sc_fail(error, SC_CODE_INVALID, "%s belongs above the first section", key);
    struct guess guess = {.typed = key};
    g_autoptr(GString) names = g_string_new(NULL);
    for (; table->name; table++) {
        guess_offer(&guess, table->name);
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", table->name);
    }
    if (guess.best)
        return sc_fail(error, SC_CODE_INVALID, "unknown key \"%s\"; did you mean %s?", key,
                       guess.best);
    return sc_fail(error, SC_CODE_INVALID, "unknown key \"%s\"; the keys are %s", key, names->str);
}

/* As a shell would take it: without a comment after it, or quotes around it. */
static bool bare_value(char *value, struct sc_error *error)
{
    char quote = value[0];
    if (quote != '"' && quote != '\'') {
        for (char *mark = strchr(value, '#'); mark; mark = strchr(mark + 1, '#')) {
            if (mark == value || g_ascii_isspace(mark[-1])) {
                *mark = '\0';
                break;
            }
        }
        g_strchomp(value);
        return true;
    }
    char *end = strchr(value + 1, quote);
    const char *rest = end ? end + 1 + strspn(end + 1, " \t") : NULL;
    if (!rest || (*rest != '\0' && *rest != '#'))
        return sc_fail(error, SC_CODE_INVALID, "a value that begins with a quote must end with it");
    *end = '\0';
    memmove(value, value + 1, (size_t)(end - value));
    return true;
}

static bool read_keys(const struct reading *reading, const char *heading,
                      const struct setting *table, void *target, struct sc_error *error)
{
    g_auto(GStrv) keys = g_key_file_get_keys(reading->file, heading, NULL, NULL);
    for (char **key = keys; *key; key++) {
        const struct setting *setting = find(table, *key);
        if (!setting)
            return refuse_key(reading, table, *key, error);
        if (g_strv_contains((const char *const *)key + 1, *key))
            return sc_fail(error, SC_CODE_INVALID, "%s is set twice", *key);
        g_autofree char *value = g_key_file_get_value(reading->file, heading, *key, NULL);
        if (setting->kind != SETTING_WORDS && !bare_value(value, error))
            return sc_fail_within(error, "%s", *key);
        if (!setting_assign(setting, value, reading->origin, target, reading->settings->kept,
                            error))
            return false;
    }
    return true;
}

static bool read_section(const struct reading *reading, const char *heading, struct sc_error *error)
{
    const struct settings *settings = reading->settings;
    g_autofree char *kind = g_strndup(heading, strcspn(heading, " "));
    char *name = g_strstrip(g_strdup(heading + strlen(kind)));
    g_ptr_array_add(settings->kept, name);

    struct guess guess = {.typed = kind};
    for (const struct setting_section *section = settings->sections; section->kind; section++) {
        guess_offer(&guess, section->kind);
        if (strcmp(section->kind, kind) == 0 && *name) {
            void *target = section->add(settings->target, name, error);
            return target && read_keys(reading, heading, section->table, target, error);
        }
    }
    if (guess.best)
        return sc_fail(error, SC_CODE_INVALID, "unknown section; did you mean [%s %s]?", guess.best,
                       *name ? name : "NAME");
    return sc_fail(error, SC_CODE_INVALID, "unknown section; the server's own keys need none");
}

static bool load(GKeyFile *file, const char *path, struct sc_error *error)
{
    g_autoptr(GError) fault = NULL;
    g_autofree char *text = NULL;
    size_t length = 0;
    if (!g_file_get_contents(path, &text, &length, &fault))
        return sc_fail(error, SC_CODE_INVALID, "%s", fault->message);
    if (!g_utf8_validate_len(text, length, NULL))
        return sc_fail(error, SC_CODE_INVALID, "%s is not UTF-8 text; save it as that", path);

    /* After a lone CR, GKeyFile would take all the rest for part of a comment. */
    g_strdelimit(text, "\r", '\n');
    const char *lines = g_str_has_prefix(text, "\uFEFF") ? text + strlen("\uFEFF") : text;
    g_autofree char *headed = g_strconcat("[" TOP "]\n", lines, "\n", NULL);
    return g_key_file_load_from_data(file, headed, strlen(headed), G_KEY_FILE_KEEP_TRANSLATIONS,
                                     &fault) ||
           sc_fail(error, SC_CODE_INVALID, "%s: %s", path, fault->message);
}

static bool read_file(const struct settings *settings, const char *path, struct sc_error *error)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (!load(file, path, error))
        return false;
    g_autofree char *whole_path = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(whole_path);
    const struct reading reading = {settings, file, {.dashes = "", .folder = folder}};
    if (!read_keys(&reading, TOP, settings->table, settings->target, error))
        return sc_fail_within(error, "%s", path);

    g_auto(GStrv) headings = g_key_file_get_groups(file, NULL);
    for (char **heading = headings + 1; *heading; heading++) {
        if (!read_section(&reading, *heading, error))
            return sc_fail_within(error, "%s: [%s]", path, *heading);
    }
    return true;
}

/* A message may quote a line that went wrong, which may hold a secret. */
bool settings_read_file(const struct settings *settings, const char *path, struct sc_error *error)
{
    if (read_file(settings, path, error))
        return true;
    g_autoptr(GRegex) secret = g_regex_new(
        "(?:://|\\b(?:bearer|basic) |[“\"](?:password|token)[: \t])\\K(?:(?!”|\"|\\]:).)+",
        G_REGEX_CASELESS, 0, NULL);
    g_autofree char *told = g_regex_replace_literal(secret, error->message, -1, 0, "…", 0, NULL);
    return sc_fail(error, error->code, "%s", told);
}
