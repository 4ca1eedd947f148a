/* rig.h: the scheduler in the test's own process, on a wall clock that stands wherever the test
 * puts it. Where a function speaks of a job, it is the one named "job". */
#pragma once

#include <stdatomic.h>

#include "tests/scheduler/helpers.h"

#define DAY "2030-01-01T"

extern struct world *world;
extern struct responder *responder; /* on "to.job" */
extern _Atomic int64_t wall_clock_ns;

/* At 08:59:30 on the day, with the log in a file. */
void begin(void);
void end(void);

/* A running scheduler has read the clock when this returns. */
void set_clock(const char *instant);

/* The scheduler is down until then. */
void start_at(const char *instant);

/* `members` are as for json(), without braces. Both return the answer. */
const char *put_job_with(const char *cron, const char *members);
const char *ask_about_job(const char *subject);

/* Passes over repeats of the last one that it returned. */
const struct call *expect_firing(const char *instant);

void wait_for_answers(void);
void accept_last_firing(const char *instant);
void assert_idle_until(const char *instant);
