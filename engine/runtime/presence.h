/* presence.h: one process serves a role on a NATS account.
 *
 * Each claimant states its claim on the role's subject, at its start and then every second, and
 * answers each worse claim with its own. One that is serving beats one that is starting, and of
 * two that are serving, which a stall or a partition can bring about, the earlier wins. */
#pragma once

#include "engine/runtime/host.h"

struct presence;

/* Waits for the broker. Fails with `conflict` if another process serves the role; if one turns up
 * later and wins, halts the host. Borrows `role` and `subject` until the release. */
struct presence *presence_claim(struct host *host, const char *role, const char *subject,
                                struct sc_error *error);

/* Accepts NULL. */
void presence_release(struct presence *presence);
