#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/chaos/chaos.h"

enum { OPEN_FOLDERS_MAX = 16 };

void workplace_enter(void)
{
    g_autofree char *folder = g_dir_make_tmp("stepchain-chaos-XXXXXX", NULL);
    REQUIRE(folder && chdir(folder) == 0 && mkdir("sources", 0700) == 0 &&
                mkdir("deliveries", 0700) == 0 && mkdir("collected", 0700) == 0,
            "cannot make a folder to work in");
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED)
{
    return remove(path);
}

int workplace_remove(void)
{
    g_autofree char *folder = g_get_current_dir();
    return nftw(folder, remove_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS);
}
