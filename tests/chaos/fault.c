#include <stdio.h>
#include <stdlib.h>

#include "tests/chaos/chaos.h"

void fault(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *folder = g_get_current_dir();
    fprintf(stderr, "FAULT: %s\nThe data and the logs are in %s\n", message, folder);
    fflush(stdout);
    /* Other threads are still at work. The processes die with this one. */
    _Exit(EXIT_FAILURE);
}
