#include "reporting/artifacts/s3/settings.h"

#include <glib.h>

#define SCHEME "s3://"

static bool matches(const char *pattern, const char *text)
{
    return g_str_is_ascii(text) && g_regex_match_simple(pattern, text, G_REGEX_DOLLAR_ENDONLY, 0);
}

bool s3_settings_check(const struct s3_settings *settings, struct sc_error *error)
{
    if (!settings->bucket)
        return !(settings->endpoint || settings->region || settings->credentials_file) ||
               sc_fail(error, SC_CODE_INVALID, "the other s3- settings need an s3-bucket");
    /* Neither value is quoted, as a mistaken one may be a URL with a secret in it. */
    if (!matches("^(" SCHEME ")?\\w[\\w.-]*(/[\\w-][\\w.-]*)*/?$", settings->bucket))
        return sc_fail(error, SC_CODE_INVALID,
                       "s3-bucket must be a name, or a name and a prefix, such as risk/stepchain, "
                       "made of A-Z a-z 0-9 . _ -");
    if (!settings->endpoint ||
        !matches("^https?://([\\w.-]+|\\[[\\da-fA-F:.]+\\])(:\\d{1,5})?/?$", settings->endpoint))
        return sc_fail(error, SC_CODE_INVALID,
                       "s3-bucket needs an s3-endpoint of the form https://HOST or "
                       "http://HOST:PORT, with no user, bucket or path in it");
    return matches("^[\\w-]{1,64}$", s3_region(settings)) ||
           sc_fail(error, SC_CODE_INVALID,
                   "s3-region, or else $AWS_REGION, must be a name such as eu-west-1");
}

const char *s3_region(const struct s3_settings *settings)
{
    const char *const choices[] = {settings->region, g_getenv("AWS_REGION"),
                                   g_getenv("AWS_DEFAULT_REGION")};
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
        if (choices[i] && *choices[i])
            return choices[i];
    }
    /* What a server that has no regions expects. */
    return "us-east-1";
}

char **s3_name_and_prefix(const struct s3_settings *settings)
{
    const char *path = settings->bucket;
    path += g_str_has_prefix(path, SCHEME) ? strlen(SCHEME) : 0;
    g_autofree char *closed = g_strconcat(path, g_str_has_suffix(path, "/") ? "" : "/", NULL);
    return g_strsplit(closed, "/", 2);
}
