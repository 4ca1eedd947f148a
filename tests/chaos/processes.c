#include "tests/chaos/processes.h"

#include <stdbool.h>

GArray *read_processes(void)
{
    GArray *all = g_array_new(false, false, sizeof(struct process));
    g_autoptr(GDir) entries = g_dir_open("/proc", 0, NULL);
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_strdup_printf("/proc/%s/stat", name);
        g_autofree char *status = NULL;
        if (!g_ascii_isdigit(*name) || !g_file_get_contents(path, &status, NULL, NULL))
            continue;
        /* PID (NAME) STATE PARENT */
        char *name_end = strrchr(status, ')');
        if (!name_end || strchr("ZX", name_end[2]))
            continue;
        struct process one = {.id = (GPid)strtol(name, NULL, 10),
                              .parent = (GPid)strtol(name_end + 3, NULL, 10)};
        *name_end = '\0';
        g_strlcpy(one.name, strchr(status, '(') + 1, sizeof one.name);
        g_array_append_val(all, one);
    }
    return all;
}
