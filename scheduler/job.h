/* job.h: a stored job, as it stands. */
#pragma once

#include "engine/runtime/request.h"
#include "engine/runtime/schedule.h"
#include "scheduler/timetable.h"

struct job {
    struct db *db;
    const char *name, *subject;
    struct schedule schedule;
    int64_t settled_ns;
    int64_t paused_ns; /* 0 unless it is paused */

    /* The timetable knows the job's holidays. It is of no use if there is a fault, as when the
     * system has lost the zone. */
    struct timetable timetable;
    const char *fault;
};

/* The arena owns the job. NULL if there is none of that name. */
struct job *job_find(struct db *db, const char *name, struct sc_arena *arena);

/* Reads `name` as the request's last member, finishes its reader, and finds that job or fails. */
struct job *job_of_request(struct request *request);

struct sc_span job_body(const struct job *job, struct sc_arena *arena);

/* The first of its cron's instants that is not settled; TIMETABLE_NEVER with a fault. */
int64_t job_first_owed(const struct job *job);

/* holidays_doubt() for the job's date at that instant. */
char *job_doubt(const struct job *job, int64_t instant_ns);
