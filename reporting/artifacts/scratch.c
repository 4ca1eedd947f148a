#include "reporting/artifacts/scratch.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/file.h>

#include "reporting/artifacts/file.h"

enum { OPEN_FOLDERS_MAX = 16 };

struct scratch {
    char *folder;
    file_t lock;
    GPtrArray *paths;
};

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED)
{
    /* What cannot be removed now is met again by the next sweep. */
    (void)remove(path);
    return 0;
}

static void remove_tree(const char *path)
{
    nftw(path, remove_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS);
}

static void sweep(const char *parent)
{
    g_autoptr(GDir) entries = g_dir_open(parent, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(parent, name, NULL);
        struct sc_error in_use;
        g_auto(file_t) lock = folder_lock(path, LOCK_EX | LOCK_NB, &in_use);
        if (lock >= 0)
            remove_tree(path);
    }
}

struct scratch *scratch_new(const char *parent, struct sc_error *error)
{
    /* Keeps other sweeps away between the making of the folder and its locking. */
    g_auto(file_t) turn = folder_lock(parent, LOCK_EX, error);
    if (turn < 0)
        return NULL;
    sweep(parent);

    g_autofree char *folder = g_build_filename(parent, "XXXXXX", NULL);
    if (!g_mkdtemp(folder) && !fail_errno(error, "make a folder in", parent))
        return NULL;
    file_t lock = folder_lock(folder, LOCK_EX, error);
    if (lock < 0)
        return NULL;
    struct scratch *scratch = g_new(struct scratch, 1);
    *scratch =
        (struct scratch){g_steal_pointer(&folder), lock, g_ptr_array_new_with_free_func(g_free)};
    return scratch;
}

const char *scratch_path(struct scratch *scratch, const char *name)
{
    char *path = g_build_filename(scratch->folder, name, NULL);
    g_ptr_array_add(scratch->paths, path);
    return path;
}

void scratch_free(struct scratch *scratch)
{
    if (!scratch)
        return;
    remove_tree(scratch->folder);
    close(scratch->lock);
    g_ptr_array_unref(scratch->paths);
    g_free(scratch->folder);
    g_free(scratch);
}
