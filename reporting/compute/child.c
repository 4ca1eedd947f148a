#include "reporting/compute/child.h"

#include <sys/wait.h>
#include <sysexits.h>

#include "engine/runtime/subprocess.h"
#include "proto/times.h"

enum { HEARD_BYTES_MAX = 4 * CHILD_TAIL_BYTES_MAX };

struct watch {
    const struct child *child;
    struct wanted wanted;
    int64_t deadline_ns;
    GString *tail;
    struct sc_error *error;
};

static void hear(void *context, enum subprocess_stream stream G_GNUC_UNUSED, struct sc_span bytes)
{
    GString *tail = ((struct watch *)context)->tail;
    g_string_append_len(tail, bytes.text, (gssize)bytes.length);
    if (tail->len > HEARD_BYTES_MAX)
        g_string_erase(tail, 0, (gssize)(tail->len - HEARD_BYTES_MAX));
}

static bool may_go_on(void *context)
{
    const struct watch *watch = context;
    return still_wanted(watch->wanted, watch->error) &&
           (sc_monotonic_ns() < watch->deadline_ns ||
            sc_fail(watch->error, SC_CODE_TOO_LARGE, "the app ran past its limit of %s",
                    sc_duration_text(watch->child->time_ns).text));
}

void child_tidy_tail(GString *tail)
{
    if (tail->len > CHILD_TAIL_BYTES_MAX) {
        const char *from = tail->str + tail->len - CHILD_TAIL_BYTES_MAX;
        const char *line_end = memchr(from, '\n', CHILD_TAIL_BYTES_MAX / 2);
        g_string_erase(tail, 0, (line_end ? line_end : from) - tail->str);
    }
    for (size_t i = 0; i < tail->len; i++) {
        if (g_ascii_iscntrl(tail->str[i]) && tail->str[i] != '\n')
            tail->str[i] = ' ';
    }
    g_autofree char *valid = g_utf8_make_valid(tail->str, -1);
    g_string_assign(tail, g_strstrip(valid));
}

static GStrv environment_of(const struct child *child)
{
    GStrv variables = g_environ_setenv(NULL, "PATH", "/usr/local/bin:/usr/bin:/bin", true);
    variables = g_environ_setenv(variables, "LANG", "C.UTF-8", true);
    variables = g_environ_setenv(variables, "HOME", child->folder, true);
    variables = g_environ_setenv(variables, "TMPDIR", child->folder, true);
    for (const char *const *each = child->environment; each && *each; each++) {
        g_auto(GStrv) parts = g_strsplit(*each, "=", 2);
        variables = g_environ_setenv(variables, parts[0], parts[1], true);
    }
    return variables;
}

static bool judge(int status, struct sc_error *error)
{
    if (WIFSIGNALED(status))
        return sc_fail(error, SC_CODE_UNAVAILABLE, "the app was ended by signal %d (%s)",
                       WTERMSIG(status), g_strsignal(WTERMSIG(status)));
    int code = WEXITSTATUS(status);
    return code == 0 || sc_fail(error, code == EX_TEMPFAIL ? SC_CODE_UNAVAILABLE : SC_CODE_INVALID,
                                "the app exited with status %d", code);
}

bool child_run(const struct child *child, struct wanted wanted, GString *tail,
               struct sc_error *error)
{
    g_auto(GStrv) environment = environment_of(child);
    struct watch watch = {child, wanted, sc_monotonic_ns() + child->time_ns, tail, error};
    const struct subprocess program = {
        .command = child->command,
        .environment = (const char *const *)environment,
        .folder = child->folder,
        .memory_bytes = child->memory_bytes,
        .grace_ns = SC_SECOND,
        .hear = hear,
        .wanted = may_go_on,
        .context = &watch,
    };
    struct subprocess_end end;
    if (!subprocess_run(&program, &end, error))
        return sc_fail_within(error, "cannot start the app");
    child_tidy_tail(tail);
    return (!end.stopped && judge(end.status, error)) ||
           sc_fail(error, error->code, "%s%s%s", error->message, tail->len ? ": " : "", tail->str);
}
