#include "tools/ctl/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_int noted;

static void note(int number)
{
    noted = number;
}

/* A shell has its background jobs ignore SIGINT, and that must hold. */
static void defer(int number)
{
    struct sigaction before;
    struct sigaction noting = {.sa_handler = note, .sa_flags = (int)SA_RESETHAND | SA_RESTART};
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(number, &noting, NULL);
}

void interrupt_defer(void)
{
    defer(SIGINT);
    defer(SIGTERM);
}

bool interrupted(void)
{
    return noted != 0;
}

void interrupt_deliver(void)
{
    if (!interrupted())
        return;
    signal(noted, SIG_DFL);
    raise(noted);
}
