#include "reporting/artifacts/build.h"

#include <link.h>

#include "reporting/artifacts/file.h"

struct start {
    GPtrArray *paths;
    char *state;
};

static char *state_of(const GPtrArray *paths)
{
    GString *state = g_string_new(g_getenv("TZ"));
    for (guint i = 0; i < paths->len; i++) {
        struct stat status = {0};
        (void)stat(paths->pdata[i], &status);
        g_autofree char *stamp = file_stamp(&status);
        g_string_append_printf(state, "\n%s", stamp);
    }
    return g_string_free(state, false);
}

static int add_library(struct dl_phdr_info *library, size_t size G_GNUC_UNUSED, void *paths)
{
    if (strchr(library->dlpi_name, '/'))
        g_ptr_array_add(paths, g_strdup(library->dlpi_name));
    return 0;
}

static void *look_at_start(void *unused G_GNUC_UNUSED)
{
    static struct start start;
    start.paths = g_ptr_array_new();
    g_ptr_array_add(start.paths, (char *)"/proc/self/exe");
    g_ptr_array_add(start.paths, (char *)"/etc/localtime");
    dl_iterate_phdr(add_library, start.paths);
    start.state = state_of(start.paths);
    return &start;
}

/* This process runs the files as they were, and a child of it as they are. */
struct build_id build_id(void)
{
    static GOnce once = G_ONCE_INIT;
    const struct start *start = g_once(&once, look_at_start, NULL);
    g_autofree char *now = state_of(start->paths);
    g_autofree char *both = g_strconcat(start->state, now, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, both, -1);
    struct build_id id;
    g_strlcpy(id.text, digest, sizeof id.text);
    return id;
}
