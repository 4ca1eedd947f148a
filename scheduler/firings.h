/* firings.h: settles each instant at which a job is due, by firing it or passing it over, and sends
 * each lane's firings, one at a time and in order, until they are answered. All but firing_id()
 * runs within a turn. */
#pragma once

#include "proto/bounds.h"
#include "scheduler/history.h"
#include "scheduler/role.h"

/* With this many unanswered, a job makes no more until it has fewer. */
enum { FIRINGS_UNANSWERED_MAX = 16 };

/* Opens the outbox, and carries on from whatever an earlier process left. */
void firings_resume(struct scheduler *scheduler);

/* After a restore: passes over what fell due before this start and may have been made by the
 * scheduler that was lost, unless its receiver is known to tell a repeat. */
void firings_pass_over_doubtful(struct scheduler *scheduler);

/* Fires the jobs that are due, as many as suit one turn. */
void firings_fire_due(struct scheduler *scheduler, int64_t now_ns);

/* The instant at which a job is next due, which may have passed; INT64_MAX if none ever is. */
int64_t firings_next_due(const struct scheduler *scheduler);

/* Before a job or a calendar of its changes: settles all up to now as things stand, so that the
 * change cannot reach into the past. The second takes a query's names, and closes its rows. */
void firings_settle(struct scheduler *scheduler, struct job *job, int64_t now_ns);
void firings_settle_each(struct scheduler *scheduler, db_rows names, int64_t now_ns);

/* After a job's row is added or changed: works out when it is due. */
void firings_replan(const struct job *job);

/* Sends the lane's first unanswered firing, if there is one, as the job now says. */
void firings_send(struct scheduler *scheduler, const struct job *job, enum lane lane);

/* Stops sending that firing, which may have been heard already. False if there was none. */
bool firings_withdraw(struct scheduler *scheduler, const char *job, enum lane lane);

/* After a job's row is removed. */
void firings_abandon(struct scheduler *scheduler, const char *job);

/* NAME@INSTANT, with the SHA-256 of a name that is too long for that. */
struct firing_id {
    char text[SC_ID_BYTES_MAX + 1];
};
struct firing_id firing_id(const char *job, int64_t scheduled_ns);
