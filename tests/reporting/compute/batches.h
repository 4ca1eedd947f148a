/* batches.h: whole reports on a server that has apps. JSON is spelled as for json(). */
#pragma once

#include "tests/reporting/artifacts/helpers.h"
#include "tests/reporting/reports.h"

/* A server with that configuration file, and the two CSV files of reports_open(). */
struct world *open_with_apps(const char *configuration);

/* Writes a file in the sources folder. */
void put_source(const struct world *world, const char *name, const char *content);

/* Defines a report with those members beside its name, and runs it as of AS_OF. Gives the instance
 * once it has ended. */
const char *run_report(struct world *world, const char *members);

/* The rows of a table of an instance, which must have succeeded. */
const char *table_of(struct world *world, const char *instance, const char *table);

/* The message of an instance, which must have failed at that step. */
const char *failure_of(const char *instance, const char *step);

/* The names of its tables, with a space between them. */
const char *tables_in(const char *instance);

int workunits_of(struct world *world, const char *instance);
