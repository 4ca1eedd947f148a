/* helpers.h: jobs and firings, as the scheduler's suites speak of them. */
#pragma once

#include "proto/schedules.h"
#include "tests/support/responder.h"

/* Puts a job in UTC that fires on "to.NAME", and returns the answer. */
const char *put_job(struct world *world, const char *name, const char *cron);

/* What a JSON Pointer finds in the job's entry in the list, as text_at() gives it. */
const char *job_at(struct world *world, const char *name, const char *pointer);

/* The dates end in NULL. */
void put_calendar(struct world *world, const char *name, const char *const *dates);

/* Oldest first, a line for each entry: its instant, state, reason and, if above 1, count. */
const char *history_of(struct world *world, const char *name);

const char *id_of(const struct call *firing);
const char *scheduled_at(const struct call *firing);

/* The next firing that is no repeat of `previous`, which may be NULL. */
const struct call *firing_after(struct responder *responder, const struct call *previous);
