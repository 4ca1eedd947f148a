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

/* The same with every role, and that configuration file. */
struct world *open_with_apps(const char *configuration);

/* Writes a file in the sources folder, and gives its path. */
const char *put_source(const struct world *world, const char *name, const char *content);

/* `options` are as for world_start_server(). */
void restart_after_stop(struct world *world, const char *const *options);
void restart_after_kill(struct world *world, const char *const *options);

/* On the world's broker, and ready. The caller ends it. */
GPid start_other_server(const struct world *world, const char *program, const char *const *options);

/* Each gives the version. The second defines the sum above, with more members or none (NULL). */
int define(struct world *world, const char *definition);
int define_total(struct world *world, const char *name, const char *more);

/* The message with which a definition of those members is refused as invalid. */
const char *definition_fault(struct world *world, const char *members);

/* Of an instance, or of an answer that names one. */
const char *id_in(const char *answer);

/* Each gives the instance's id. `parameters` are an object's members. The second is as of AS_OF. */
const char *trigger_with(struct world *world, const char *name, const char *as_of,
                         const char *parameters);
const char *trigger(struct world *world, const char *name);

/* An instance: now, and once it has ended. */
const char *report(struct world *world, const char *id);
const char *ended_report(struct world *world, const char *id);
const char *state_of(struct world *world, const char *id);

/* Each gives the id. The first insists on that end, and the second triggers and insists on
 * `completed`. */
const char *await_end(struct world *world, const char *id, const char *state);
const char *complete_report(struct world *world, const char *name);

/* Defines the report `r` with those members, triggers it, and gives the instance once it has ended.
 */
const char *run_report(struct world *world, const char *members);

/* The rows of a table's first page: by an id, and of an instance, which must have succeeded. */
const char *rows_of(struct world *world, const char *id, const char *table);
const char *table_of(struct world *world, const char *instance, const char *table);

/* The names of an instance's tables, with a space between them. */
const char *tables_in(const char *instance);

/* The message of an instance, which must have failed at that step. */
const char *failure_of(const char *instance, const char *step);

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
