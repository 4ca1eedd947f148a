/* guarded.h: worlds whose broker lets only some in. Such a world has no client of its own. */
#pragma once

#include "tests/tools/ctl/ctl.h"

/* A world with no broker yet, whose folder is now the working one. */
struct world *guarded_world(void);

/* Starts the broker with those options beside its address. */
void guard_with(struct world *world, const char *const *options);

/* Those of the script `certificates`, with broker.pem for the world's address and elsewhere.pem for
 * another host. */
void make_certificates(const struct world *world);
#define BROKER_TLS "--tls", "--tlscert", "broker.pem", "--tlskey", "broker.key"

/* Of t, whose one step is on tasks.echo. */
const char *echo_definition(const struct world *world);
