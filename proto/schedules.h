/* schedules.h: the scheduler's subjects, and the headers of a firing. */
#pragma once

#define SC_SCHEDULER_PREFIX "scheduler.v1."

/* Jobs with such names are reporting's: to put or remove one, a request must state that owner. */
#define SC_REPORT_JOB_PREFIX "report:"

enum {
    SC_HISTORY_ENTRIES_MAX = 2000, /* that a job keeps, beside older firings that are unanswered */
    SC_BACKFILL_FIRINGS_MAX = 1000,
    SC_CALENDAR_DATES_MAX = 10000,
};

/* {name, cron, time_zone?, catch_up?, catch_up_limit?, calendars?, subject, body?, owner?}
 * -> {created, changed} and the job
 *
 * `name` is as for sc_id_fault(), `cron` as in cron.h, and `time_zone` an IANA name, by default
 * UTC. `body` is a payload, by default {}. The same content again changes nothing, not even the
 * next firing. The job in this answer, and in those to a pause and a resume, has no body. */
#define SC_SUBJECT_JOBS_PUT SC_SCHEDULER_PREFIX "jobs.put"

/* {name, owner?} -> {removed}, which is false if there was no such job. */
#define SC_SUBJECT_JOBS_REMOVE SC_SCHEDULER_PREFIX "jobs.remove"

/* {name} -> {changed} and the job */
#define SC_SUBJECT_JOBS_PAUSE SC_SCHEDULER_PREFIX "jobs.pause"
#define SC_SUBJECT_JOBS_RESUME SC_SCHEDULER_PREFIX "jobs.resume"

/* {name} -> {job}. A job is as it was put, with {paused_at, next_at, unanswered, warning,
 * last_firing}, where `unanswered` counts firings, and `last_firing` is null or as in a history. */
#define SC_SUBJECT_JOBS_GET SC_SCHEDULER_PREFIX "jobs.get"

/* {prefix?, limit?, cursor?} -> {jobs, cursor}, by name; a null cursor ends any list. */
#define SC_SUBJECT_JOBS_LIST SC_SCHEDULER_PREFIX "jobs.list"

/* {name, limit?, cursor?} -> {history, cursor}, the last recorded first. An entry is a firing, or a
 * run of instants that were passed over: {id, scheduled_at, last_scheduled_at, count, as_of, state,
 * reason, note, answered_at, answer, code, message}. */
#define SC_SUBJECT_JOBS_HISTORY SC_SCHEDULER_PREFIX "jobs.history"

/* {name, from, until?, dry_run?} -> {count, first, last, made_before, on_holidays, warning}
 *
 * `from` and `until` are instants, or dates in the job's zone, and are both included. */
#define SC_SUBJECT_JOBS_BACKFILL SC_SCHEDULER_PREFIX "jobs.backfill"

/* {name} -> {cancelled}, the number of its backfilled firings that had no answer yet. */
#define SC_SUBJECT_JOBS_CANCEL_BACKFILL SC_SCHEDULER_PREFIX "jobs.cancel_backfill"

/* {name, holidays: [{date, name?}]} -> {name, dates, first, last, jobs}; replaces its namesake. */
#define SC_SUBJECT_CALENDARS_PUT SC_SCHEDULER_PREFIX "calendars.put"

/* {name, limit?, cursor?} -> {holidays: [{date, name}], cursor}, by date */
#define SC_SUBJECT_CALENDARS_GET SC_SCHEDULER_PREFIX "calendars.get"

/* {limit?, cursor?} -> {calendars: [{name, dates, first, last, jobs}], cursor}, by name */
#define SC_SUBJECT_CALENDARS_LIST SC_SCHEDULER_PREFIX "calendars.list"

/* {name} -> {removed}; a `conflict` while a job names it. */
#define SC_SUBJECT_CALENDARS_REMOVE SC_SCHEDULER_PREFIX "calendars.remove"

#define SC_SUBJECT_SCHEDULER_PRESENCE SC_SCHEDULER_PREFIX "presence"

/* A firing is a request on the job's subject with the job's body, repeated until it gets any answer
 * but an `unavailable` refusal.
 *
 * Its id is its idempotency key, and passes sc_id_fault(). Only the job's name and the scheduled
 * instant go into it, so not even a lost database fires one instant under two keys.
 * The next two are that instant, in UTC, and its date in the job's zone. */
#define SC_HEADER_FIRING_ID "X-Schedule-Firing-Id"
#define SC_HEADER_SCHEDULED_AT "X-Schedule-Scheduled-At"
#define SC_HEADER_AS_OF "X-Schedule-As-Of"

/* Only on a firing that is late. */
#define SC_HEADER_FIRING_REASON "X-Schedule-Reason"
#define SC_FIRING_CATCH_UP "catch_up"
#define SC_FIRING_BACKFILL "backfill"
