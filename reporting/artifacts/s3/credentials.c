#include "reporting/artifacts/s3/credentials.h"

#define KEY_ID "AWS_ACCESS_KEY_ID"
#define SECRET "AWS_SECRET_ACCESS_KEY"
#define TOKEN "AWS_SESSION_TOKEN"
#define DEFAULT_PROFILE "default"

/* A section's heading, or a key with its value, as AWS's tools write them and as a shell would. */
static const char line_pattern[] =
    "^\\h*(?:\\[\\h*(?<section>[^\\]]*?)\\h*\\]"
    "|(?:export\\h+)?(?<key>\\w+)\\h*[=:]\\h*([\"']?)(?<value>.*?)\\3)\\h*(?:\\h[#;].*)?$";

static const char *variable(const char *name)
{
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

static void assign(struct credentials *credentials, const char *key, const char *value)
{
    char **field = g_ascii_strcasecmp(key, KEY_ID) == 0   ? &credentials->key_id
                   : g_ascii_strcasecmp(key, SECRET) == 0 ? &credentials->secret
                   : g_ascii_strcasecmp(key, TOKEN) == 0  ? &credentials->token
                                                          : NULL;
    if (field && value && *value) {
        g_free(*field);
        *field = g_strdup(value);
    }
}

/* Not GKeyFile, which knows no `;` comments, and quotes the line that it stumbles on. */
static void read_profile(struct credentials *credentials, char *text, const char *profile)
{
    g_autoptr(GRegex) pattern = g_regex_new(line_pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) line = NULL;
    text += g_str_has_prefix(text, "\uFEFF") ? strlen("\uFEFF") : 0;
    g_regex_match(pattern, g_strdelimit(text, "\r", '\n'), 0, &line);
    bool within = g_str_equal(profile, DEFAULT_PROFILE);
    for (; g_match_info_matches(line); g_match_info_next(line, NULL)) {
        g_autofree char *section = g_match_info_fetch_named(line, "section");
        g_autofree char *key = g_match_info_fetch_named(line, "key");
        g_autofree char *value = g_match_info_fetch_named(line, "value");
        if (!key || !*key)
            within = g_strcmp0(section, profile) == 0;
        else if (within)
            assign(credentials, key, value);
    }
}

static bool read_file(struct credentials *credentials, const char *path, struct sc_error *error)
{
    g_autoptr(GError) fault = NULL;
    g_autofree char *text = NULL;
    size_t length = 0;
    if (!g_file_get_contents(path, &text, &length, &fault))
        return sc_fail(error, SC_CODE_UNAVAILABLE, "%s", fault->message);
    if (!g_utf8_validate_len(text, length, NULL))
        return sc_fail(error, SC_CODE_UNAVAILABLE, "%s is not UTF-8 text; save it as that", path);
    const char *profile = variable("AWS_PROFILE") ? variable("AWS_PROFILE") : DEFAULT_PROFILE;
    read_profile(credentials, text, profile);
    return (credentials->key_id && credentials->secret) ||
           sc_fail(error, SC_CODE_UNAVAILABLE,
                   "%s needs the lines aws_access_key_id = … and aws_secret_access_key = … under "
                   "[%s]",
                   path, profile);
}

static bool read_usual_places(struct credentials *credentials, struct sc_error *error)
{
    if (variable(KEY_ID) || variable(SECRET)) {
        for (const char *const *name = (const char *[]){KEY_ID, SECRET, TOKEN, NULL}; *name; name++)
            assign(credentials, *name, variable(*name));
        return (credentials->key_id && credentials->secret) ||
               sc_fail(error, SC_CODE_UNAVAILABLE,
                       "only one of $" KEY_ID " and $" SECRET " is set");
    }
    const char *shared = variable("AWS_SHARED_CREDENTIALS_FILE");
    g_autofree char *own = g_build_filename(g_get_home_dir(), ".aws", "credentials", NULL);
    if (!shared && !g_file_test(own, G_FILE_TEST_EXISTS))
        return sc_fail(error, SC_CODE_UNAVAILABLE,
                       "set $" KEY_ID " and $" SECRET ", or name a file with s3-credentials");
    return read_file(credentials, shared ? shared : own, error);
}

/* Two of the three go into headers. */
static bool is_one_word(const char *text)
{
    while (text && g_ascii_isgraph(*text))
        text++;
    return !text || *text == '\0';
}

bool credentials_find(struct credentials *credentials, const char *file, struct sc_error *error)
{
    if (!(file ? read_file(credentials, file, error) : read_usual_places(credentials, error)))
        return sc_fail_within(error, "no credentials for S3");
    return (is_one_word(credentials->key_id) && is_one_word(credentials->secret) &&
            is_one_word(credentials->token)) ||
           sc_fail(error, SC_CODE_UNAVAILABLE,
                   "the credentials for S3 have a blank, a line end or a character outside ASCII");
}

void credentials_clear(struct credentials *credentials)
{
    g_free(credentials->key_id);
    g_free(credentials->secret);
    g_free(credentials->token);
}
