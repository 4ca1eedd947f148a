/* watch.h: hands the notice of a run's end to all that wait for it. Not installed.
 *
 * Everything here happens under the client's lock. */
#pragma once

#include "proto/client/client.h"

struct sc_watch {
    struct sc_entry entry;                                          /* its id is the run's */
    void (*noticed)(struct sc_watch *watch, struct sc_span notice); /* valid JSON */
};

/* Borrows the watch until its end. Fails with sc_last_error(). */
SC_MUST_CHECK bool sc_watch_begin(struct sc_client *client, struct sc_watch *watch);
void sc_watch_end(struct sc_client *client, struct sc_watch *watch);
