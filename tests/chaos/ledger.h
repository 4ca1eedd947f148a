/* ledger.h: the workers' own database, in which a row is an effect. It is idempotent by step id and
 * by nothing else, so an effect that the engine asks for under two ids shows twice. */
#pragma once

#include "tests/chaos/chaos.h"

#define LEDGER_FILE "ledger.db"

void ledger_create(void);

/* Does nothing for a repeat, nor for a late copy of a command that has been undone. `undone_id` is
 * NULL but for an undo. */
void ledger_enter(const char *step_id, const char *saga, const char *effect, const char *undone_id);

/* A saga's effects in order, each followed by a blank, with "-" before one that is undone. An undo
 * of what never took effect is left out. The caller frees it. */
char *ledger_story(const char *saga);

/* The first value of a query on any SQLite file, which is only read. The caller frees it. */
char *database_value(const char *path, const char *sql);
