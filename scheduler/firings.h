/* firings.h: records a firing when a job is due, and sends each job's firings, one at a time and in
 * order, until they are answered. All but firing_id() runs within a turn. */
#pragma once

#include "engine/runtime/service.h"
#include "proto/bounds.h"

/* With this many unanswered, a job makes no more until one is answered. */
enum { FIRINGS_UNANSWERED_MAX = 16 };

struct firings;

/* Carries on from whatever an earlier process left. */
struct firings *firings_open(struct service *service);

/* After service_stop(). Accepts NULL. */
void firings_close(struct firings *firings);

/* Fires the jobs that are due, as many as suit one turn. */
void firings_fire_due(struct firings *firings, int64_t now_ns);

/* The instant at which a job is next due, which may have passed; INT64_MAX if none ever is. */
int64_t firings_next_due(const struct firings *firings);

/* Before a job's row changes: fires what the job owes as it stands. */
void firings_settle(struct firings *firings, const char *job, int64_t now_ns);

/* After a job's row is added or changed: works out when it is due, and sends its unanswered
 * firings as it now says. */
void firings_follow_edit(struct firings *firings, const char *job);

/* After a job's row is removed. */
void firings_abandon(struct firings *firings, const char *job);

/* NAME@INSTANT, with the SHA-256 of a name that is too long for that. */
struct firing_id {
    char text[SC_ID_BYTES_MAX + 1];
};
struct firing_id firing_id(const char *job, int64_t scheduled_ns);
