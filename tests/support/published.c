#include "tests/support/published.h"

#include "tests/support/suite.h"

const char *published_path(const char *relative)
{
    const char *folder = g_getenv("PUBLISHED_DATA");
    const char *path = keep(g_canonicalize_filename(
        textf("%s/%s", folder ? folder : source_path("../shared/data"), relative), NULL));
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return path;
    g_printerr("skipped: there is no %s; set PUBLISHED_DATA to the folder with %s\n", path,
               relative);
    return NULL;
}
