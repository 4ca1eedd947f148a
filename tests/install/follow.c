#include "tests/install/follow.h"

#include "tests/tools/ctl/ctl.h"

const char *follow(const char *page, const char *const *blocks, const char *afterwards)
{
    const char *path = textf("PATH=%s:%s", build_path("tools"), g_getenv("PATH"));
    struct finished shell = process_run(
        args_join(ARGS("env", path, "sh", "-c", "printf '%s\\n' \"$0\" | timeout 55 \"$@\"",
                       afterwards, source_path("tests/install/follow"), page),
                  blocks));
    ck_assert_msg(shell.status == 0, "%.6000s", shell.err);
    return squeezed(shell.out);
}
