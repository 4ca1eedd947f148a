/* ration.h: holds one thread to an amount of SQLite's memory. SQLite's own limit binds the whole
 * process, writers included, and its progress handler is not called within a row. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Until the end, a large allocation fails if it would leave the thread holding that much more than
 * now. Small ones always succeed, so code that does not expect a failure may run meanwhile. */
void ration_begin(int64_t bytes);

/* False if one has failed. A value may then have read as NULL, whatever SQLite returned. */
bool ration_end(void);
