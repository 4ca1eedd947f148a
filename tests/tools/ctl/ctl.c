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

struct background ctl_start(struct world *world, const char *const *arguments)
{
    return background_start(
        args_join(ARGS(build_path("tools/engine-ctl"), "--nats", world->url), arguments));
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
