/* roster.h: how each worker has answered on each subject since this process started. Workers come
 * and go with their process ids, so this is kept in memory only, for those heard most recently. */
#pragma once

#include "engine/analytics/histogram.h"
#include "engine/core/task.h"

enum { ROSTER_ENTRIES_MAX = 10000 };

struct roster_entry {
    char *key; /* SUBJECT, and then a space and the name of a worker that gave one */
    const char *subject;
    const char *worker; /* NULL for all that give no name */
    int64_t first_heard_at_ns, last_heard_at_ns;
    int64_t answers[ANSWER_UNUSABLE + 1];
    struct histogram durations; /* from a send to its outcome */
    GList by_recency;
};

struct roster;

struct roster *roster_new(void);

/* Accepts NULL. */
void roster_free(struct roster *roster);

/* Before the task is given the answer. */
void roster_hear(struct roster *roster, const struct task *task, const struct answer *answer,
                 int64_t now_ns);

/* The first whose key comes after that one, which may be NULL; or NULL. */
const struct roster_entry *roster_next(const struct roster *roster, const char *key);
