/* usage.h: what the benchmark costs the server, as the server tells it. */
#pragma once

#include "tools/ctl/ctl.h"

struct usage {
    int64_t cpu_ns, memory_bytes, database_bytes, free_bytes;
    int64_t retention_ns;
};

struct meter {
    struct ctl *ctl;
    const char *started_at; /* the server's */
    struct usage first, latest;
    int64_t peak_memory_bytes;
};

/* Takes the first reading. */
SC_MUST_CHECK bool meter_open(struct meter *meter, struct ctl *ctl, struct sc_error *error);

/* Takes another. Fails if the runs cannot or should not go on: dispatch is paused, the server has
 * restarted, or its disk has lost a quarter of the room that it had. */
SC_MUST_CHECK bool meter_read(void *meter, struct sc_error *error);

/* Whether that much more would stay within the quarter. */
SC_MUST_CHECK bool meter_has_room_for(const struct meter *meter, int64_t bytes,
                                      struct sc_error *error);
