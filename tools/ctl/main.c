/* engine-ctl: runs one verb, and turns its outcome into an exit status. */
#include <locale.h>

#include "proto/client/link.h"
#include "tools/common/secrets.h"
#include "tools/ctl/command_line.h"
#include "tools/ctl/interrupt.h"
#include "tools/ctl/output.h"
#include "tools/ctl/verbs.h"

enum { EXIT_MISUSE = 2 };

static bool run(struct ctl *ctl, int argc, char **argv, struct sc_error *error)
{
    if (!command_line_parse(ctl, argc, argv, error))
        return false;
    ctl_open_session(ctl);
    return ctl->verb->run(ctl, error) && output_flush(error);
}

static void explain(struct ctl *ctl, const struct sc_error *error)
{
    complain("%s", error->message);
    if (ctl->misused && ctl->verb) {
        remark("Usage: %s", verb_usage(ctl->verb, &ctl->arena));
        remark("`engine-ctl help %s` has the options and examples.", ctl->verb->name);
    } else if (ctl->misused) {
        remark("`engine-ctl help` lists the verbs.");
    } else if (error->code == SC_CODE_NOT_FOUND && ctl->verb->finder) {
        remark("`engine-ctl %s` shows what there is.", ctl->verb->finder);
    }
}

int main(int argc, char **argv)
{
    /* The wire is UTF-8 whatever the user's locale, and a column's width must be counted in it. */
    setlocale(LC_CTYPE, "C.UTF-8");
    struct ctl ctl = ctl_empty();
    struct sc_error error;
    g_auto(GStrv) typed = conceal_arguments(argv);
    bool succeeded = run(&ctl, argc, typed, &error);
    if (!succeeded)
        explain(&ctl, &error);

    ctl_release(&ctl);
    sc_link_shut_down();
    interrupt_deliver();
    if (ctl.misused)
        return EXIT_MISUSE;
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
