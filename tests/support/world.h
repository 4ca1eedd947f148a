/* world.h: a real nats-server, a real engine-server and a client, on loopback, for one test.
 * Whatever goes wrong in here fails the test. All text is kept until the test ends (suite.h). */
#pragma once

#include "proto/client/link.h"
#include "proto/client/message.h"
#include "tests/support/json.h"
#include "tests/support/process.h"

struct world {
    const char *folder, *data, *sources; /* the last two are inside the first */
    const char *url;
    natsConnection *nats;
    GPid broker, server; /* 0 while not running */

    int port;
    const char *const *broker_options;
    GPtrArray *responders;
};

/* A broker with JetStream, and a server that runs those roles, or all of them for NULL. */
struct world *world_open(const char *roles);

/* Only a broker, with those options beside its address; for NULL, with JetStream. */
struct world *world_open_broker(const char *const *options);

/* For a world that a test puts together itself: connects its client to its URL. */
void world_connect(struct world *world);

/* Stops the server with SIGTERM, which must end it cleanly, so its leaks fail the test too. */
void world_close(struct world *world);
typedef struct world world_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(world_t, world_close)

/* Waits until the server logs that it is ready. `options` may be NULL. */
void world_start_server(struct world *world, const char *const *options);
void world_kill_server(struct world *world);
void world_stop_server(struct world *world);

/* What world_start_server() runs. */
const char *const *world_server_command(const struct world *world, const char *const *options);

/* Starts any command as the world's server, and does not wait. */
void world_launch_server(struct world *world, const char *const *command);

/* Of every server that has run in this world. */
const char *world_server_log(const struct world *world);

/* On the same port and store. Waits until the world's own client is back. */
void world_start_broker(struct world *world);
void world_kill_broker(struct world *world);

/* `body` is sent as it is, and `headers` are as for sc_message_new(). Any answer will do. */
const char *world_ask(struct world *world, const char *subject, const char *body,
                      const char *const *headers);

/* The same, but NULL if there is no answer within a second: for waiting on a service. */
const char *world_try(struct world *world, const char *subject, const char *body);

/* The answer, which must be a success. */
const char *world_ok(struct world *world, const char *subject, const char *body);

/* The message of the answer, which must be a refusal with that code. */
const char *world_refused(struct world *world, const char *subject, const char *body,
                          const char *code);

/* Returns once the broker has the message. */
void world_publish(struct world *world, const char *subject, const char *body);

/* The `instance` of a workflow run: now, and once it has ended. */
const char *world_run(struct world *world, const char *instance_id);
const char *world_ended_run(struct world *world, const char *instance_id);

/* Runs engine-ctl against this world. */
struct finished world_ctl(struct world *world, const char *const *arguments);
