#include "tools/common/places.h"

#include <glib.h>

char *default_data_dir(void)
{
    /* The convention takes a relative $XDG_DATA_HOME for none. GLib does not, and each working
     * folder would have its own state. */
    if (!g_path_is_absolute(g_get_user_data_dir()))
        return g_build_filename(g_get_home_dir(), ".local", "share", "stepchain", NULL);
    return g_build_filename(g_get_user_data_dir(), "stepchain", NULL);
}

char *private_url_path(const char *data_dir)
{
    return g_build_filename(data_dir, "nats.url", NULL);
}

char *private_url(const char *data_dir)
{
    g_autofree char *path = private_url_path(data_dir);
    char *url = NULL;
    return g_file_get_contents(path, &url, NULL, NULL) ? g_strstrip(url) : NULL;
}

bool is_private_url(const char *url)
{
    return url && g_str_has_prefix(url, "nats://" PRIVATE_BROKER_USER ":");
}

char *restore_staging_path(const char *data_dir)
{
    return g_build_filename(data_dir, "restoring", NULL);
}

bool check_not_restoring(const char *data_dir, struct sc_error *error)
{
    g_autofree char *path = restore_staging_path(data_dir);
    return !g_file_test(path, G_FILE_TEST_EXISTS) ||
           sc_fail(
               error, SC_CODE_CONFLICT,
               "a restore to %s has not finished; if it was cut short, run `engine-ctl restore` "
               "again",
               data_dir);
}
