/* engine-ctl: runs one verb, and turns its outcome into an exit status. */
#include <locale.h>

#include "proto/client/link.h"
#include "tools/common/secrets.h"
#include "tools/ctl/command_line.h"
#include "tools/ctl/interrupt.h"
#include "tools/ctl/output.h"
#include "tools/ctl/verbs.h"

enum { EXIT_MISUSE = 2 };

static void choose_access(const struct ctl *ctl, struct sc_access *access)
{
#define TAKE_FLAG(member, option, ...) access->member = ctl_flag(ctl, option);
    SC_ACCESS_SETTINGS(TAKE_FLAG)
    sc_access_fill_from_environment(access);
}

static bool run(struct ctl *ctl, int argc, char **argv, struct sc_error *error)
{
    if (!command_line_parse(ctl, argc, argv, error))
        return false;
    ctl->session = session_new(ctl_flag(ctl, "nats"), ctl_flag(ctl, "data"));
    if (!ctl->session->broker.data_dir)
        choose_access(ctl, &ctl->session->broker.access);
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
    struct ctl ctl = {
        .operands = g_ptr_array_new(),
        .flags =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
    };
    struct sc_error error;
    g_auto(GStrv) typed = conceal_arguments(argv);
    bool succeeded = run(&ctl, argc, typed, &error);
    if (!succeeded)
        explain(&ctl, &error);

    session_free(ctl.session);
    sc_link_shut_down();
    g_ptr_array_unref(ctl.operands);
    g_hash_table_unref(ctl.flags);
    sc_arena_release(&ctl.arena);
    interrupt_deliver();
    if (ctl.misused)
        return EXIT_MISUSE;
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
