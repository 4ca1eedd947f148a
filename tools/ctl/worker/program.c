#include "tools/ctl/worker/program.h"

#include <sys/wait.h>
#include <sysexits.h>

#include "engine/runtime/subprocess.h"
#include "proto/bounds.h"
#include "proto/client/log.h"
#include "proto/schedules.h"
#include "proto/subjects.h"
#include "tools/ctl/output.h"

/* No shell or runtime ends with the first by accident: it is the one after those of sysexits.h. */
enum { EXIT_WARNED = 79, EXIT_FOR_GOOD = EX_DATAERR, EXIT_BUSY = EX_TEMPFAIL };

/* With room for white space around the largest result. */
enum { OUTPUT_BYTES_MAX = SC_PAYLOAD_BYTES_MAX + 1024 };

struct attempt {
    struct sc_step *step;
    GString *output;
    GString *line;      /* of standard error, so far */
    GString *last_line; /* that was not blank */
};

/* ---- What it says ---- */

static bool has_overflowed(const struct attempt *attempt)
{
    return attempt->output->len > OUTPUT_BYTES_MAX;
}

static void end_line(struct attempt *attempt)
{
    if (*g_strchomp(attempt->line->str)) {
        sc_step_log(attempt->step, "info", attempt->line->str);
        g_string_assign(attempt->last_line, attempt->line->str);
    }
    g_string_truncate(attempt->line, 0);
}

/* A NUL would end the text early, and might make JSON of what is none. ASCII's substitute cannot.
 */
static void add_byte(GString *text, char byte, size_t length_max)
{
    if (text->len <= length_max)
        g_string_append_c(text, byte == '\0' ? '\032' : byte);
}

static void hear(void *context, enum subprocess_stream stream, struct sc_span bytes)
{
    struct attempt *attempt = context;
    for (const char *at = bytes.text; at < bytes.text + bytes.length; at++) {
        if (stream == SUBPROCESS_OUT)
            add_byte(attempt->output, *at, OUTPUT_BYTES_MAX);
        else if (*at == '\n')
            end_line(attempt);
        else
            add_byte(attempt->line, *at, SC_LOG_MESSAGE_BYTES_MAX);
    }
}

static bool is_wanted(void *context)
{
    const struct attempt *attempt = context;
    return sc_step_wanted(attempt->step) && !has_overflowed(attempt);
}

/* ---- What its end means ---- */

static void fail(struct sc_step *step, bool for_good, const char *message)
{
    if (*sc_step_instance_id(step))
        complain("run %s, attempt %d: %s", sc_step_instance_id(step), sc_step_attempt(step),
                 message);
    else
        complain("%s: %s", sc_step_id(step), message);
    (for_good ? sc_step_fail_for_good : sc_step_fail)(step, message);
}

/* It may have had its effect, so the step must not end as a plain failure, which is not undone.
 * What was kept is no JSON, being cut short; these digits are, and so get the right reason. */
static void answer_too_much(struct sc_step *step)
{
    g_autofree char *digits = g_strnfill(SC_PAYLOAD_BYTES_MAX + 1, '9');
    sc_step_log(step, "error", "the program wrote more to standard output than a result may hold");
    sc_step_complete(step, digits);
}

static void answer_exit(struct attempt *attempt, int status)
{
    const char *result = g_strchomp(attempt->output->str);
    g_autofree char *bare = g_strdup_printf("the program exited with status %d", status);
    const char *message = attempt->last_line->len > 0 ? attempt->last_line->str : bare;
    if (status == EXIT_SUCCESS)
        sc_step_complete(attempt->step, result);
    else if (status == EXIT_WARNED)
        sc_step_warn(attempt->step, result, message);
    else if (status == EXIT_BUSY)
        sc_step_busy(attempt->step);
    else
        fail(attempt->step, status == EXIT_FOR_GOOD, message);
}

static void answer(struct attempt *attempt, struct subprocess_end end)
{
    end_line(attempt);
    if (has_overflowed(attempt)) {
        answer_too_much(attempt->step);
    } else if (end.stopped) {
        sc_step_busy(attempt->step);
    } else if (WIFSIGNALED(end.status)) {
        g_autofree char *message =
            g_strdup_printf("the program was ended by signal %d (%s)", WTERMSIG(end.status),
                            g_strsignal(WTERMSIG(end.status)));
        sc_step_may_have_acted(attempt->step);
        fail(attempt->step, false, message);
    } else {
        answer_exit(attempt, WEXITSTATUS(end.status));
    }
}

/* ---- Running it ---- */

static GStrv environment_of(const struct program *program, const struct sc_step *step)
{
    static const struct {
        const char *variable, *header;
    } passed[] = {
        {"STEPCHAIN_RUN_ID", SC_HEADER_INSTANCE_ID},
        {"STEPCHAIN_CORRELATION_ID", SC_HEADER_CORRELATION_ID},
        {"STEPCHAIN_AS_OF", SC_HEADER_AS_OF},
        {"TRACEPARENT", SC_HEADER_TRACEPARENT},
    };
    /* A held command's header may be that of an earlier attempt. */
    g_autofree char *attempt = g_strdup_printf("%d", sc_step_attempt(step));
    GStrv environment =
        g_environ_setenv(g_strdupv(program->environment), "STEPCHAIN_ATTEMPT", attempt, true);
    environment = g_environ_setenv(environment, "STEPCHAIN_STEP_ID", sc_step_id(step), true);
    for (size_t i = 0; i < G_N_ELEMENTS(passed); i++) {
        const char *value = sc_step_header(step, passed[i].header);
        environment = value ? g_environ_setenv(environment, passed[i].variable, value, true)
                            : g_environ_unsetenv(environment, passed[i].variable);
    }
    return environment;
}

void program_serve(struct sc_step *step, void *context)
{
    const struct program *program = context;
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(GString) last_line = g_string_new(NULL);
    struct attempt attempt = {step, output, line, last_line};
    g_auto(GStrv) environment = environment_of(program, step);
    /* Without the line's end, a shell's `read` would fail. */
    g_autofree char *input = g_strconcat(sc_step_input(step), "\n", NULL);
    struct subprocess subprocess = {
        .command = (const char *const *)program->command,
        .environment = (const char *const *)environment,
        .input = sc_span_of(input),
        .grace_ns = program->grace_ns,
        .hear = hear,
        .wanted = is_wanted,
        .context = &attempt,
    };
    struct subprocess_end end;
    struct sc_error error;
    if (subprocess_run(&subprocess, &end, &error)) {
        answer(&attempt, end);
        return;
    }
    bool is_there = g_file_test(program->command[0], G_FILE_TEST_EXISTS);
    sc_error_set(&error, error.code, "cannot start the program: %s%s", error.message,
                 is_there ? "; if it is a script, check its #! line and its line ends" : "");
    fail(step, false, error.message);
}
