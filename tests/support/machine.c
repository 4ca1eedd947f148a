#include "tests/support/machine.h"

#include <ftw.h>
#include <glib.h>
#include <stdio.h>
#include <unistd.h>

enum { OPEN_FOLDERS_MAX = 16 };

const char *own_address(void)
{
    unsigned pid = (unsigned)getpid();
    g_autofree char *address =
        g_strdup_printf("127.%u.%u.%u", 64 + (pid >> 16), (pid >> 8) & 255, pid & 255);
    return g_intern_string(address);
}

const char *broker_program(void)
{
    g_autofree char *found = g_find_program_in_path("nats-server");
    return found ? g_intern_string(found) : "/usr/sbin/nats-server";
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED)
{
    return remove(path);
}

bool remove_tree(const char *folder)
{
    return nftw(folder, remove_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS) == 0;
}
