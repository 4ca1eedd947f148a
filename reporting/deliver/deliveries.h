/* deliveries.h: what a completed instance owes to each of its targets, as rows. They commit with
 * the completion, and courier.h works them off. Call these within a turn, unless it says otherwise.
 *
 *     waiting: rendered -> staged -> placed --+--> announcing --> delivered or refused
 *                                             +--> delivered
 *
 * An open one is superseded as soon as its instance is not the current one. */
#pragma once

#include "reporting/errands.h"
#include "reporting/instance.h"

enum delivery_state {
    DELIVERY_WAITING,
    DELIVERY_ANNOUNCING,
    DELIVERY_DELIVERED,
    DELIVERY_REFUSED,
    DELIVERY_SUPERSEDED,
};
extern const struct sc_vocabulary delivery_states;

/* For an instance that has just completed. */
void deliveries_add(struct reporting *reporting, const struct instance *instance);

/* Before the outbox opens: makes every open one wait with that cause, even if it was announcing. */
void deliveries_recall(struct db *db, const char *cause);

/* For instances.get; also within a query. The caller owns it. */
cJSON *deliveries_view(struct db *db, const struct instance *instance);

errand_listener deliveries_hear_answer;

/* A query, with the role as its context: a part of a delivered file. */
request_handler deliveries_get_file;

/* ---- For the courier ---- */

/* A waiting delivery. */
struct delivery {
    const char *id;
    struct instance instance;
    const char *instance_view, *definition; /* JSON */
    const char *folder, *subject;           /* either may be NULL */
    unsigned formats;
    const char *manifest; /* NULL until it has been rendered */
    bool staged;          /* its draft was whole, and may have been placed since */
    int64_t failures;
    const char *cause; /* of the last failure, or NULL */
};

/* Makes all that wait due at once: their times are on the monotonic clock of another process. */
void deliveries_resume(struct db *db);

/* When the first is due, or TIMER_NEVER. If that is now, gives it, with text in the arena. */
int64_t deliveries_next(struct db *db, struct sc_arena *arena, struct delivery *delivery);

/* Stores its manifest, `staged`, failures and cause, and when it is due. False, and nothing is
 * stored, if it has been superseded. */
bool delivery_save(struct db *db, const struct delivery *delivery, int64_t due_ns);

/* Once its files are in any folder that it has: ends it, or begins its announcement. */
void delivery_dispatch(struct reporting *reporting, const struct delivery *delivery);

/* Ends one whose folder has a later delivery that this database never knew of. */
void delivery_give_way(struct db *db, const struct delivery *delivery);
