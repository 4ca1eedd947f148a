#include "tests/chaos/clock.h"

#include <semaphore.h>
#include <sys/mman.h>

#define CLOCK_FILE "clock"

/* 2001-01-01. Files keep their true times, so on a later date they would all seem long abandoned.
 */
enum { DAY_0_S = 978307200, DAY_S = 86400 };

static char *library;
static int64_t offset_s;
static int last_day;

static void set_offset(int64_t seconds)
{
    offset_s = seconds;
    g_autofree char *text = g_strdup_printf("%+" G_GINT64_FORMAT "\n", offset_s);
    REQUIRE(
        g_file_set_contents_full(CLOCK_FILE, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL),
        "cannot set the clock");
}

void clock_start(void)
{
    REQUIRE(g_spawn_command_line_sync("gcc -print-file-name=faketime/libfaketimeMT.so.1", &library,
                                      NULL, NULL, NULL) &&
                g_path_is_absolute(g_strchomp(library)),
            "the package libfaketime is not installed");
    clock_advance(0, DAY_S / 2);
}

GStrv clock_impose(GStrv environment)
{
    g_autofree char *path = g_canonicalize_filename(CLOCK_FILE, NULL);
    g_autofree char *asan = g_strconcat(
        "verify_asan_link_order=0:", g_environ_getenv(environment, "ASAN_OPTIONS"), NULL);
    const char *const variables[][2] = {
        {"LD_PRELOAD", library},
        {"ASAN_OPTIONS", asan},
        {"FAKETIME_TIMESTAMP_FILE", path},
        {"FAKETIME_CACHE_DURATION", "1"},
        {"FAKETIME_DONT_FAKE_MONOTONIC", "1"},
        {"NO_FAKE_STAT", "1"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        environment = g_environ_setenv(environment, variables[i][0], variables[i][1], true);
    return environment;
}

void clock_forget(GPid process)
{
    g_autofree char *semaphore = g_strdup_printf("/faketime_sem_%d", process);
    g_autofree char *memory = g_strdup_printf("/faketime_shm_%d", process);
    sem_unlink(semaphore);
    shm_unlink(memory);
}

void clock_advance(int days, int seconds)
{
    last_day += days;
    set_offset(DAY_0_S + (int64_t)last_day * DAY_S + seconds - time(NULL));
}

void clock_go_back(int seconds)
{
    set_offset(offset_s - seconds);
}

int clock_last_day(void)
{
    return last_day;
}

struct sc_time_text day_text(int day)
{
    struct sc_time_text date;
    time_t midnight = DAY_0_S + (time_t)day * DAY_S;
    strftime(date.text, sizeof date.text, "%F", gmtime_r(&midnight, &(struct tm){0}));
    return date;
}
