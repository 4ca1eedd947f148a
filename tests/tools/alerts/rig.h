/* rig.h: the alerts role in the test's own process, on a wall clock that stands wherever the test
 * puts it. Where a function speaks of a rule, it is the one named "r", which tells "to.me". */
#pragma once

#include <stdatomic.h>

#include "proto/alerts.h"
#include "proto/subjects.h"
#include "tests/support/responder.h"

#define DAY "2030-01-01T" /* a Tuesday */

extern struct world *world;

/* With a server that runs those roles, or none for NULL. */
void begin(const char *roles, const char *instant);
void end(void);

/* Each moves the clock, and returns once the rule has been evaluated there or has gone blind. The
 * instant is a tick. The role is down until that of the last. */
void tick(void);
void jump_to(const char *instant);
void restart_at(const char *instant);

/* `members` are as for json(), without braces. Both wait for the evaluation. */
void put_rule(const char *members);
const char *put_rule_named(const char *name, const char *members);

const char *rule_at(const char *pointer);

/* The events of all notices so far, oldest first, with spaces between; and the newest notice. */
const char *events(void);
const char *last_notice(void);

/* Answers a subject in place of a role. Its answer is spelled as for json(). */
struct stand_in {
    _Atomic(const char *) answer;
    atomic_int questions;
    char last_question[1024];
};
struct stand_in *stand_in_on(const char *subject, const char *answer);
void answer_with(struct stand_in *stand_in, const char *answer);
