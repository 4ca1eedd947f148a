/* schedules.h: the scheduler's subjects, and the headers of a firing. */
#pragma once

#define SC_SCHEDULER_PREFIX "scheduler.v1."

/* {name, cron, time_zone?, subject, body?} -> {name, changed, next_at}
 *
 * `name` is as for sc_id_fault(), `cron` as in cron.h, and `time_zone` an IANA name, by default
 * UTC. `body` is a payload, by default {}. The same content again changes nothing, not even the
 * next firing. */
#define SC_SUBJECT_JOBS_PUT SC_SCHEDULER_PREFIX "jobs.put"

/* {name} -> {removed}, which is false if there was no such job. */
#define SC_SUBJECT_JOBS_REMOVE SC_SCHEDULER_PREFIX "jobs.remove"

/* {prefix?, limit?, cursor?} -> {jobs, cursor}, by name; a null cursor ends the list.
 *
 * A job is {name, cron, time_zone, subject, body, next_at, unanswered, last_firing}, where
 * `unanswered` counts firings. `last_firing` is null, or {id, scheduled_at, as_of, state,
 * answered_at, code, message}: `state` is "unanswered", "accepted" or "refused", and the last two
 * members are null unless it was refused. */
#define SC_SUBJECT_JOBS_LIST SC_SCHEDULER_PREFIX "jobs.list"

#define SC_SUBJECT_SCHEDULER_PRESENCE SC_SCHEDULER_PREFIX "presence"

/* A firing is a request on the job's subject with the job's body, repeated until it gets any answer
 * but an `unavailable` refusal.
 *
 * Its id is its idempotency key, and passes sc_id_fault(). Only the job's name and the scheduled
 * instant go into it, so not even a lost database fires one instant under two keys.
 * The other two are that instant, in UTC, and its date in the job's zone. */
#define SC_HEADER_FIRING_ID "X-Schedule-Firing-Id"
#define SC_HEADER_SCHEDULED_AT "X-Schedule-Scheduled-At"
#define SC_HEADER_AS_OF "X-Schedule-As-Of"
