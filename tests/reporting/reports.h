/* reports.h: what the reporting suites share. JSON arguments are spelled as for json(). All text is
 * kept until the test ends. */
#pragma once

#include "proto/reports.h"
#include "proto/subjects.h"
#include "tests/support/responder.h"

#define AS_OF "2026-03-31"

/* The members of a definition that sums trades.csv, which has three rows, to the table `total`. */
#define TRADES "'trades':{'file':'trades.csv','columns':{'Book':'text','Amount':'number'}}"
#define TOTAL "'app':'sql','queries':{'total':'select count(*) n, sum(amount) amount from trades'}"
#define TOTAL_ROWS "[[3,60.5]]"

/* As world_open(), with trades.csv, the same as prepared.tar.gz, and fx.csv in its sources. */
struct world *reports_open(const char *roles);

/* Each gives the version. The second defines the sum above, with more members or none (NULL). */
int define(struct world *world, const char *definition);
int define_total(struct world *world, const char *name, const char *more);

/* As of AS_OF. Gives the instance's id. */
const char *trigger(struct world *world, const char *name);

/* An instance: now, and once it has ended. */
const char *report(struct world *world, const char *id);
const char *ended_report(struct world *world, const char *id);
const char *state_of(struct world *world, const char *id);

/* The rows of a table's first page. */
const char *rows_of(struct world *world, const char *id, const char *table);

/* The names of the steps of a run, once it has ended, with a space between them. */
const char *chain_of(struct world *world, const char *id);

/* One number from reporting's database. */
int64_t stored(const struct world *world, const char *query);

/* ---- Standing between the engine and a step ---- */

const char *step_subject(const char *step);

/* Runs that start from now until the server restarts send this step's commands to the test. */
struct responder *intercept(struct world *world, const char *step);

/* The next command for that instance, passing over repeats for others. */
const struct call *command_for(struct responder *responder, const char *id);

struct delivered {
    const char *result, *outcome, *message;
};

/* Sends the command to the step's real worker under that step id, and waits for the answer. */
struct delivered deliver(const struct call *command, const char *step, const char *step_id);

/* The same without waiting: the answer goes to `reply`. */
void deliver_to(const struct call *command, const char *step, const char *step_id,
                const char *reply);

/* Gives the engine the answer, whether or not it has restarted since the command. */
void pass_back(const struct call *command, struct delivered answer);

/* Lets the instance through the intercepted step, and gives it once it has ended. */
const char *release(struct responder *responder, const char *step, const char *id);
