/* A handler, where sigwait() would need the signals blocked in every thread of the host. */
#include <semaphore.h>
#include <signal.h>
#include <stddef.h>

#include "proto/client/stepchain.h"

static sem_t signalled;

static void note_signal(int number)
{
    (void)number;
    sem_post(&signalled);
}

void sc_wait_for_signal(void)
{
    struct sigaction noting = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    struct sigaction interrupt, terminate;
    sem_init(&signalled, 0, 0);
    sigaction(SIGINT, &noting, &interrupt);
    sigaction(SIGTERM, &noting, &terminate);
    while (sem_wait(&signalled) != 0)
        continue;
    sigaction(SIGINT, &interrupt, NULL);
    sigaction(SIGTERM, &terminate, NULL);
}
