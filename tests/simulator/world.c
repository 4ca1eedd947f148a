/* All that the engine learns from the machine, replaced by the linker's --wrap. */
#include "proto/client/message.h"
#include "tests/simulator/bare_service.h"
#include "tests/simulator/sim.h"

WRAP(int64_t, sc_monotonic_ns, void)
{
    return sim.now_ns;
}

WRAP(int64_t, sc_wall_clock_ns, void)
{
    return sim_wall_ns();
}

WRAP(void, sc_random_hex, char *text, size_t size)
{
    for (size_t i = 0; i + 1 < size; i++)
        text[i] = "0123456789abcdef"[below(256) % 16];
    text[size - 1] = '\0';
}

WRAP(void, log_line, const char *level, const char *role G_GNUC_UNUSED, const char *format, ...)
{
    trace("the engine logs: %s: %s", level, format);
}

/* These read the bytes that came from a broker, which a message that was made here lacks. */
WRAP(const char *, sc_foreign_header, natsMsg *message, const char *name,
     struct sc_arena *arena G_GNUC_UNUSED)
{
    return sc_message_header(message, name);
}

WRAP(bool, sc_is_no_responders, natsMsg *message)
{
    return sc_message_header(message, "Status") != NULL;
}
