/* scenario.h: short words for tests of the engine over NATS. JSON is spelled as for json(). */
#pragma once

#include "proto/subjects.h"
#include "tests/support/responder.h"

/* The step NAME, served on do.NAME; and the same, undone on undo.NAME. `more` continues the object.
 */
#define STEP_WITH(name, more) "{'name':'" name "','subject':'do." name "'" more "}"
#define STEP(name) STEP_WITH(name, "")
#define UNDONE_WITH(name, more) STEP_WITH(name, ",'compensation':{'subject':'undo." name "'}" more)
#define UNDONE(name) UNDONE_WITH(name, "")
#define TERMINAL ",'terminal_compensation':{'subject':'undo.all'}"
#define STOP ",'on_failure':'stop'"

/* Defines the type t; `more` continues the definition. */
void define(struct world *world, const char *steps, const char *more);

/* Starts a run of t, and returns the answer. */
const char *start(struct world *world, const char *id, const char *request);
const char *start_body(const char *id, const char *request);

/* {"instance_id": id}, and {"step_id": the call's}. */
const char *about_run(const char *id);
const char *about_step(const struct call *call);

/* An answer by event; `more` continues its object. */
const char *event_for(const struct call *call, const char *outcome, const char *more);

/* Waits for the run's end, which must be this; `reason` may be NULL. Returns the run. */
const char *expect_end(struct world *world, const char *id, const char *status, const char *reason);

/* Waits until the run has that JSON at that pointer. */
void await_run(struct world *world, const char *id, const char *pointer, const char *expected);

/* Returns once the engine has handled, and acted on, all that this client has sent. */
void settle(struct world *world);

void restart_engine(struct world *world);

/* A JSON string of that many bytes, quotes included. */
const char *big_string(size_t bytes);
