#include "tools/common/places.h"

#include <glib.h>

char *default_data_dir(void)
{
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
