/* log.h: the errors in ORE's structured log, which has a JSON object on each line. A trade whose
 * cash flows or sensitivities cannot be worked out is left out of that file, and named only here.
 */
#pragma once

/* The errors of all the workunits of a batch. */
struct ore_log;

struct ore_log *ore_log_new(void);
void ore_log_free(struct ore_log *log);

/* ORE may have left no such file. An error that is known already counts once. */
void ore_log_read(struct ore_log *log, const char *path);

/* Their number and the first few; NULL for none. The caller frees it. */
char *ore_log_warning(const struct ore_log *log);
