#include "tools/ctl/server/ui.h"

#include "tools/common/places.h"
#include "tools/dashboard/door.h"

enum { NAP_MS = 50 };

/* It reads the data folder, and does not ask on NATS, where any worker could ask the same. */
bool ui(struct ctl *ctl, struct sc_error *error)
{
    const char *given = ctl_flag(ctl, "data");
    g_autofree char *data_dir = given ? g_strdup(given) : default_data_dir();
    g_autofree char *link = NULL;
    for (int64_t began_ns = sc_monotonic_ns(); !(link = door_link(data_dir)); nats_Sleep(NAP_MS)) {
        if (sc_monotonic_ns() - began_ns > SESSION_GRACE_NS)
            return sc_fail(error, SC_CODE_UNAVAILABLE,
                           "no dashboard serves from %s. Run this on the server's machine, as its "
                           "user and with its --data; if it is running, its log says why",
                           data_dir);
    }
    return say_outcome(ctl, json_of(body_with("link", link), &ctl->arena), "%s", link);
}
