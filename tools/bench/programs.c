#include "tools/bench/programs.h"

#include <time.h>

#include "proto/times.h"

char *built_path(const char *program)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self);
    return g_build_filename(folder, program, NULL);
}

char *output_of(const char *const *arguments, struct sc_error *error)
{
    g_autoptr(GError) fault = NULL;
    g_autofree char *output = NULL, *complaint = NULL;
    int status;
    if (g_spawn_sync(NULL, (char **)arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                     &complaint, &status, &fault) &&
        g_spawn_check_wait_status(status, &fault))
        return g_steal_pointer(&output);
    sc_error_set(error, SC_CODE_UNAVAILABLE, "%s: %s %s%s", arguments[0], fault->message,
                 output ? output : "", complaint ? complaint : "");
    return NULL;
}

bool run_program(const char *const *arguments, struct sc_error *error)
{
    g_autofree char *output = output_of(arguments, error);
    return output != NULL;
}

double peak_mb_of(GPid process)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", process);
    g_autofree char *status = NULL;
    const char *line =
        g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, "VmHWM:") : NULL;
    return line ? g_ascii_strtod(line + strlen("VmHWM:"), NULL) * 1024 / 1e6 : 0;
}

double peak_mb_with_children(GPid process)
{
    double megabytes = peak_mb_of(process);
    g_autofree char *folder = g_strdup_printf("/proc/%d/task", process);
    g_autoptr(GDir) threads = g_dir_open(folder, 0, NULL);
    for (const char *thread; threads && (thread = g_dir_read_name(threads));) {
        g_autofree char *path = g_build_filename(folder, thread, "children", NULL);
        g_autofree char *list = NULL;
        char *at = g_file_get_contents(path, &list, NULL, NULL) ? list : NULL;
        for (GPid child; at && (child = (GPid)g_ascii_strtoll(at, &at, 10)) > 0;)
            megabytes += peak_mb_of(child);
    }
    return megabytes;
}

int64_t cpu_ns_of(GPid process)
{
    clockid_t clock;
    struct timespec used = {0};
    if (clock_getcpuclockid(process, &clock) == 0)
        clock_gettime(clock, &used);
    return used.tv_sec * SC_SECOND + used.tv_nsec;
}
