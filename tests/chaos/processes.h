/* processes.h: the machine's living processes, as /proc lists them. */
#pragma once

#include <glib.h>

struct process {
    GPid id, parent;
    char name[16];
};

/* Of struct process. The caller frees it. */
GArray *read_processes(void);
