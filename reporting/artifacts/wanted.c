#include "reporting/artifacts/wanted.h"

#include "engine/runtime/host.h"

static bool ask_step(const void *step)
{
    return sc_step_wanted(step);
}

struct wanted wanted_by_step(const struct sc_step *step)
{
    return (struct wanted){ask_step, step};
}

bool wanted_is_step(struct wanted wanted)
{
    return wanted.ask == ask_step;
}

static bool ask_host(const void *host)
{
    return !host_wait((struct host *)host, 0);
}

struct wanted wanted_by_host(struct host *host)
{
    return (struct wanted){ask_host, host};
}

bool still_wanted(struct wanted wanted, struct sc_error *error)
{
    return !wanted.ask || wanted.ask(wanted.context) ||
           sc_fail(error, SC_CODE_UNAVAILABLE, "stopped, as the work is no longer wanted");
}
