/* groups.h: the sums of one bucket of time, by the traits that a question groups by. */
#pragma once

#include "engine/analytics/histogram.h"
#include "engine/analytics/question.h"

struct sums {
    int64_t count, open, failed, warned, retries;
    struct histogram durations;
};

struct group {
    struct traits traits; /* NULL where it is not grouped by */
    struct sums sums;
    bool is_touched;
};

/* Where facts of the same traits go, and how they count there. */
struct share {
    struct group *group; /* NULL if the question leaves them out */
    bool is_open, has_failed, has_warned;
};

struct groups;

/* Borrows the question. */
struct groups *groups_new(const struct question *question);
void groups_free(struct groups *groups);
typedef struct groups groups_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(groups_t, groups_free)

/* It lasts as long as the groups. */
struct share groups_share(struct groups *groups, const struct traits *traits);

/* Either number may be negative. The caller adds the durations to the group's. */
void groups_add(struct groups *groups, const struct share *share, int64_t count, int64_t retries);

/* Gives each group that has facts, largest first, and empties them all for the next bucket. */
typedef void group_taker(void *context, const struct group *group);
void groups_take(struct groups *groups, group_taker *take, void *context);

/* Of all that have been taken. */
const struct sums *groups_total(const struct groups *groups);
