/* host.h: what the roles of one process share: where things are, and the decision to stop.
 * A zeroed host is ready once its two paths are set. It outlives every role. */
#pragma once

#include <glib.h>
#include <nats/nats.h>

#include "proto/client/access.h"

struct host {
    const char *data_dir;
    const char *nats_url; /* may be set after the roles open, but before they start */
    struct sc_access access;

    /* Of natsMsg: the starts and answers by event that came while the roles were suspended. Those
     * that have a reply subject were refused. The engine takes them when it next starts. */
    GQueue missed;

    GMutex lock;
    GCond changed;
    bool halted, only_suspended;
    struct sc_error fault; /* the first, if the halt was one; read it once the roles are closed */
};

/* Asks the process to stop, from any thread: for a fault, or cleanly if that is NULL. */
void host_halt(struct host *host, const struct sc_error *fault);

/* A halt for a fault of the disk, which may pass: the roles are to be closed, and opened again from
 * what is on disk. A later host_halt() without a fault makes it final. */
void host_suspend(struct host *host, const struct sc_error *fault);

/* Once the roles are closed: if the host was only suspended, lifts the halt and gives its cause. */
bool host_resume(struct host *host, struct sc_error *cause);

void host_forget_missed(struct host *host);

/* Waits that long for a halt, and says whether there has been one. */
bool host_wait(struct host *host, int64_t timeout_ns);

/* Connects, waiting for a broker that is not up yet until the host halts. The caller destroys
 * the connection. */
natsConnection *host_connect(struct host *host, const char *role, natsOptions *options,
                             struct sc_error *error);

/* A handler of libnats's errors, whose context is the name of a role. */
void host_log_complaint(natsConnection *nats, natsSubscription *subscription, natsStatus status,
                        void *role);

/* As host_connect(), for a client of libstepchain, which the caller closes. `role` is static. */
struct sc_client *host_connect_client(struct host *host, const char *role, struct sc_error *error);
