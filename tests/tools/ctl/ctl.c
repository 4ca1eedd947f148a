#include "tests/tools/ctl/ctl.h"

struct finished ctl_alone(const char *const *arguments)
{
    const char *home = textf("XDG_DATA_HOME=%s", scratch_folder());
    return process_run(args_join(ARGS("env", home, build_path("tools/engine-ctl")), arguments));
}

const char *ctl_ok(struct world *world, const char *const *arguments)
{
    struct finished finished = world_ctl(world, arguments);
    ck_assert_msg(finished.status == 0 && !*finished.err, "%s ended with %d: %.3000s", arguments[0],
                  finished.status, finished.err);
    return finished.out;
}

void assert_ended_at(struct finished finished, int status, const char *words, const char *file,
                     int line)
{
    ck_assert_msg(finished.status == status, "%s:%d: ended with %d, not %d: %.3000s", file, line,
                  finished.status, status, finished.err);
    assert_contains_at(finished.err, words, file, line);
    ck_assert_msg(!strstr(finished.err, "Sanitizer"), "%s:%d: %.9000s", file, line, finished.err);
}

struct background background_start(const char *const *arguments)
{
    const char *log = textf("%s/log", scratch_folder());
    return (struct background){process_start(arguments, log), log};
}

struct background ctl_start(struct world *world, const char *const *arguments)
{
    return background_start(
        args_join(ARGS(build_path("tools/engine-ctl"), "--nats", world->url), arguments));
}

bool background_said(struct background background, const char *words)
{
    return strstr(read_file(background.log), words) != NULL;
}

struct finished background_wait(struct background background)
{
    int status = process_wait(background.process);
    const char *log = read_file(background.log);
    return (struct finished){status, log, log};
}

const char *world_file(const struct world *world, const char *name, const char *content)
{
    return write_file(textf("%s/%s", world->folder, name), content);
}

const char *squeezed(const char *text)
{
    g_autoptr(GRegex) spaces = g_regex_new(" +", 0, 0, NULL);
    return keep(g_regex_replace_literal(spaces, text, -1, 0, " ", 0, NULL));
}
