#include <stdio.h>
#include <stepchain.h>

int main(void)
{
    struct sc_client *client;
    struct sc_start start = {.type = "doubling", .instance_id = "from-c", .request = "1"};
    struct sc_run *run = NULL;
    if (sc_connect(NULL, &client) || sc_start(client, &start, 5000, NULL) ||
        sc_await(client, start.instance_id, 60000, &run))
        fprintf(stderr, "%s\n", sc_last_error());
    else
        puts(sc_run_completed(run) ? sc_run_result(run) : sc_run_status(run));
    bool completed = run && sc_run_completed(run);
    sc_run_free(run);
    sc_close(client);
    return !completed;
}
