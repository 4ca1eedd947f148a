#include <stdio.h>
#include <stdlib.h>
#include <stepchain.h>
#include <unistd.h>

static void twice(struct sc_step *step, void *log)
{
    char *end, result[32];
    snprintf(result, sizeof result, "%.17g", 2 * strtod(sc_step_input(step), &end));
    usleep(500000); /* stands for the real work */
    fprintf(log, "%s -> %s\n", sc_step_input(step), result);
    if (*end == '\0')
        sc_step_complete(step, result);
    else
        sc_step_fail_for_good(step, "the input must be a number");
}

int main(void)
{
    struct sc_client *client;
    if (sc_connect(NULL, &client) || sc_serve(client, "maths.twice", twice, stderr, NULL, NULL)) {
        fprintf(stderr, "%s\n", sc_last_error());
        return 1;
    }
    sc_wait_for_signal();
    sc_close(client);
}
