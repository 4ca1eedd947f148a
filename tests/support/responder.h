/* responder.h: a subscriber that the test drives by hand, one message at a time, so that a scenario
 * reads from top to bottom. The world owns responders and their calls. */
#pragma once

#include "tests/support/world.h"

struct responder;

struct call {
    const char *subject, *body;
    const char *step_id; /* NULL, and 0, unless it is a command */
    int attempt;
    natsMsg *message;
    struct world *world;
};

/* The subject may have wildcards. Returns once the broker knows of it. */
struct responder *responder_open(struct world *world, const char *subject);

/* Leaves the subject with no responder. */
void responder_leave(struct responder *responder);

/* Waits for the next message. The second insists on its subject. */
const struct call *next_call(struct responder *responder);
const struct call *expect_call(struct responder *responder, const char *subject);

/* How many have reached the broker and have not been taken. */
int calls_waiting(struct responder *responder);

/* Each returns once the broker has the reply. `headers` are as for sc_message_new(). */
void call_reply(const struct call *call, const char *body, const char *const *headers);
void call_complete(const struct call *call, const char *result);
void call_answer(const struct call *call, const char *outcome, const char *message);

/* For the world. */
void responder_free(void *responder);
