/* chance.h: whether work depended on more than its input, and so might come out otherwise if it
 * were done again. That is seen as it happens: the text of a query cannot tell, as 'now' may be a
 * parameter or a cell.
 *
 *     unsigned before = chance_count();
 *     work();
 *     bool is_repeatable = chance_count() == before;
 */
#pragma once

#include <sqlite3.h>

/* Each thread has its own count. */
unsigned chance_count(void);
void chance_note(void);

enum chance_locks { WITH_LOCKS, WITHOUT_LOCKS };

/* sqlite3_open_v2(), for a connection whose SQL notes each look at the clock and each random
 * number. */
int chance_open(const char *path, sqlite3 **db, int flags, enum chance_locks locks);
