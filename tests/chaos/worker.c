/* The sagas' worker. With "serve" it runs on libstepchain; with "once" it is the program of
 * `engine-ctl worker`. */
#include <stdio.h>
#include <stdlib.h>
#include <sysexits.h>

#include "tests/chaos/ledger.h"
#include "tests/chaos/line.h"

/* Time between an effect and its answer, for a kill to fall in. */
enum { LINGER_US = 15000 };

/* Gives the exit status that `engine-ctl worker` takes for the outcome. */
static int work(const char *input, const char *step_id, int attempt)
{
    g_autoptr(cJSON) command = cJSON_Parse(input);
    const cJSON *request = member(command, "request");
    const char *saga = text_of(request, "saga"), *effect = text_of(command, "effect");
    if (member(command, "step_id"))
        ledger_enter(step_id, saga, NULL, text_of(command, "step_id"));
    else if (member(command, "failure"))
        ledger_enter(step_id, saga, "apology", NULL);
    else if (g_str_equal(effect, text_of(request, "fails_at")))
        return EX_DATAERR;
    else if (g_str_equal(effect, text_of(request, "stumbles_at")) && attempt == 1)
        return EXIT_FAILURE;
    else
        ledger_enter(step_id, saga, effect, NULL);
    g_usleep(LINGER_US);
    return EXIT_SUCCESS;
}

static bool is_to_hang(const char *input)
{
    g_autoptr(cJSON) command = cJSON_Parse(input);
    return g_str_equal(text_of(command, "effect"), "hang");
}

static void handle(struct sc_step *step, void *unused G_GNUC_UNUSED)
{
    int status = work(sc_step_input(step), sc_step_id(step), sc_step_attempt(step));
    while (is_to_hang(sc_step_input(step)) && sc_step_wanted(step))
        g_usleep(NAP_US);
    if (status == EXIT_SUCCESS)
        sc_step_complete(step, NULL);
    else
        (status == EX_DATAERR ? sc_step_fail_for_good : sc_step_fail)(step, "as planned");
}

G_NORETURN static void serve(void)
{
    for (struct line line = {0};; g_usleep(NAP_US)) {
        if (line_refresh(&line) &&
            sc_serve(line.client, "chaos.library", handle, NULL, NULL, NULL) != SC_OK)
            line_close(&line);
    }
}

int main(int argc, char **argv)
{
    if (argc == 2 && g_str_equal(argv[1], "serve"))
        serve();
    char input[4096];
    const char *attempt = g_getenv("STEPCHAIN_ATTEMPT");
    REQUIRE(attempt && fgets(input, sizeof input, stdin), "the worker got no command");
    /* A leak check that is cut short by a kill would be reported as a finding. */
    _Exit(work(input, g_getenv("STEPCHAIN_STEP_ID"), (int)strtol(attempt, NULL, 10)));
}
