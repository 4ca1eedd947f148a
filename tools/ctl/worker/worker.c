/* The verb `worker`: serves a subject with a program, until it is told to stop. */
#include <unistd.h>

#include "tools/ctl/input.h"
#include "tools/ctl/interrupt.h"
#include "tools/ctl/output.h"
#include "tools/ctl/verbs.h"
#include "tools/ctl/worker/program.h"

#define GRACE_NS (5 * SC_SECOND)

/* A slot holds four files open, and a process commonly may hold 1,024. */
enum { SLOTS_MAX = 128, NAP_MS = 100 };

static const char *slots_fault(const char *text)
{
    return g_ascii_string_to_signed(text, 10, 1, SLOTS_MAX, NULL, NULL)
               ? NULL
               : "must be a whole number from 1 to 128; for more, run more workers";
}

static bool refuse_program(const char *name, struct sc_error *error)
{
    const char *cause = "there is no such program on the PATH";
    if (g_file_test(name, G_FILE_TEST_IS_DIR))
        cause = "it is a folder";
    else if (access(name, F_OK) == 0)
        cause = strchr(name, '/') ? "it is not executable; use chmod +x"
                                  : "it is not on the PATH; put ./ before it";
    else if (strpbrk(name, " |;"))
        cause = "no shell reads this; give each argument by itself, or use sh -c";
    else if (strchr(name, '/'))
        cause = "there is no such file";
    return sc_fail(error, SC_CODE_INVALID, "cannot run \"%.200s\": %s", name, cause);
}

/* NULL on failure. */
static GStrv find_command(const struct ctl *ctl, struct sc_error *error)
{
    g_autofree char *file = g_find_program_in_path(ctl_operand(ctl, 1));
    if (!file) {
        refuse_program(ctl_operand(ctl, 1), error);
        return NULL;
    }
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add(command, file);
    for (unsigned i = 1; ctl_operand(ctl, i); i++)
        g_strv_builder_add(command, ctl_operand(ctl, i));
    return g_strv_builder_end(command);
}

static GStrv pass_variable(GStrv environment, const char *name, const char *value)
{
    return value ? g_environ_setenv(environment, name, value, true)
                 : g_environ_unsetenv(environment, name);
}

/* These hold the broker's secrets, and a program that prints its environment would leave them in
 * the step's log. */
static GStrv environment_for(const struct ctl *ctl, const char *url)
{
    bool passes = ctl_flag(ctl, "pass-nats-url");
    struct sc_access access = passes ? ctl->session->broker.access : (struct sc_access){0};
    GStrv environment = pass_variable(g_get_environ(), "NATS_URL", passes ? url : NULL);
#define PASS(member, option, variable, ...)                                                        \
    environment = pass_variable(environment, variable, access.member);
    SC_ACCESS_SETTINGS(PASS)
    return environment;
}

/* libstepchain outlasts any outage, but a private broker may come back at another address. */
static bool has_moved(struct broker *broker, const char *url)
{
    struct sc_error ignored;
    return broker->data_dir && broker_reach(broker, &ignored) && strcmp(broker->url, url) != 0;
}

static bool serve(struct ctl *ctl, GStrv command, struct sc_error *error)
{
    const char *subject = ctl_operand(ctl, 0);
    g_autofree char *url = g_strdup(ctl->session->broker.url);
    g_auto(GStrv) environment = environment_for(ctl, url);
    struct program program = {command, environment, flag_duration(ctl, "grace", GRACE_NS)};
    struct sc_serve_options options = {
        .slots = (int)flag_count(ctl, "slots", MIN(g_get_num_processors(), SLOTS_MAX)),
        .takes_firings_and_notices = true,
    };
    struct sc_client *client;
    bool serving = (sc_connect_as(url, &ctl->session->broker.access, &client) == SC_OK &&
                    sc_serve(client, subject, program_serve, &program, &options, NULL) == SC_OK) ||
                   sc_fail(error, SC_CODE_UNAVAILABLE, "%s", sc_last_error());
    if (serving)
        remark("Serving %s with %s, %d at a time.", subject, command[1], options.slots);
    while (serving && !interrupted() && !has_moved(&ctl->session->broker, url)) {
        nats_Sleep(NAP_MS);
        /* A worker that may not answer would do each step's work again and again. */
        serving = sc_check(client) == SC_OK || ctl->session->broker.data_dir ||
                  sc_fail(error, SC_CODE_UNAVAILABLE, "%s", sc_last_error());
    }
    sc_close(client);
    return serving;
}

static bool worker(struct ctl *ctl, struct sc_error *error)
{
    const char *fault = sc_command_subject_fault(ctl_operand(ctl, 0));
    if (fault)
        return misuse(ctl, error, "SUBJECT \"%.200s\": %s", ctl_operand(ctl, 0), fault);
    g_auto(GStrv) command = find_command(ctl, error);
    if (!command || !session_connect(ctl->session, error))
        return false;
    interrupt_defer();
    while (!interrupted()) {
        if (!serve(ctl, command, error))
            return false;
    }
    return true;
}

const struct verb worker_verbs[] = {
    {
        .name = "worker",
        .operands = "SUBJECT PROGRAM [ARGUMENT...]",
        .summary = "serve a step's subject with any program",
        .details = LINES(
            "Put the options first, and -- before PROGRAM. It runs once for each command, with no",
            "shell: the input is on standard input, the result is its standard output, in JSON,",
            "and its standard error is the step's log. STEPCHAIN_RUN_ID, STEPCHAIN_STEP_ID and",
            "STEPCHAIN_ATTEMPT are in its environment.", "",
            "It exits with 0 for completed, 79 for completed with warnings, 75 for busy, and 65",
            "for failed for good. Any other end is a failure that is retried.", "",
            "It also takes alerts' notices, schedules' firings and reports' announcements."),
        .examples = LINES("engine-ctl worker stock.reserve -- ./reserve.sh",
                          "engine-ctl worker maths.twice --slots 8 -- jq '2 * .'"),
        .flags =
            FLAGS({"slots", "N", slots_fault, "programs at once (default: one for each processor)"},
                  {"grace", "DURATION", duration_fault, "from SIGTERM to SIGKILL (default: 5s)"},
                  {"pass-nats-url", NULL, NULL, "give the program NATS_URL and the credentials"}),
        .run = worker,
    },
    {0},
};
