/* errands.h: what reporting asks of the engine, the scheduler and listeners. An errand commits with
 * the turn that makes it, and is repeated until answered. */
#pragma once

#include "reporting/role.h"

enum errand {
    ERRAND_DEFINE_WORKFLOW,
    ERRAND_START,
    ERRAND_START_AGAIN,
    ERRAND_CHECK_RUN,
    ERRAND_CANCEL_RUN,
    ERRAND_TELL_CALLER,
    ERRAND_PULSE_CALLER,
    ERRAND_CHECK_CALLER,
    ERRAND_KEEP_JOB,
    ERRAND_ANNOUNCE,
    ERRAND_CHECK_PAUSE,
};

/* Within a turn. `about` is the id or name that the errand concerns; an unanswered errand of the
 * same kind about the same thing is replaced. Takes `body`. */
void errand_put(struct reporting *reporting, enum errand errand, const char *about,
                const char *subject, cJSON *body);

/* The same with headers, as for sc_message_new(), in place of its kind's. */
void errand_put_headed(struct reporting *reporting, enum errand errand, const char *about,
                       const char *subject, const char *const *headers, cJSON *body);

/* Stops repeating an errand, if there is one. It may have been heard already. */
void errand_withdraw(struct reporting *reporting, enum errand errand, const char *about);

/* Before the outbox opens: drops all of that kind that an earlier process left. */
void errands_forget(struct db *db, enum errand errand);

/* Hears the answer to one kind of errand; the last two arguments are as for outbox_answered. */
typedef void errand_listener(struct reporting *reporting, const char *about, struct sc_span answer,
                             const struct sc_error *refusal);

/* For the outbox, with the role as its context. */
outbox_answered errand_answered;
