/* interrupt.h: Ctrl-C and SIGTERM, for work that has something to clear up or to say first. */
#pragma once

#include <stdbool.h>

/* From now on the first such signal is only noted; a second of its kind ends the program. */
void interrupt_defer(void);
bool interrupted(void);

/* Ends the program by the signal that was noted, if any, so that a calling shell stops too. */
void interrupt_deliver(void);
