/* history.h: the record of what a job fired and what it passed over. Its unanswered firings are
 * also the job's queue. Each addition drops what is past SC_HISTORY_ENTRIES_MAX. */
#pragma once

#include "scheduler/job.h"

/* Why a firing is late, or why instants were passed over. */
enum history_reason {
    REASON_NONE,
    REASON_CATCH_UP,
    REASON_BACKFILL,
    REASON_MISSED,
    REASON_HOLIDAY,
    REASON_PAUSED,
};
extern const struct sc_vocabulary history_reasons;

/* Backfilled firings queue apart, so that they do not hold up today's. */
enum lane { LANE_SCHEDULE, LANE_BACKFILL };

/* `note` may be NULL. */
void history_add_firing(const struct job *job, int64_t scheduled_ns, enum history_reason reason,
                        const char *note);

/* Records the cron's instants from `first_ns`, which is one, to `until_ns`, and returns the last.
 * They join the newest entry if that says the same, so no length of time needs more room. */
int64_t history_pass_over(const struct job *job, int64_t first_ns, int64_t until_ns,
                          enum history_reason reason, const char *note);

int64_t history_unanswered(const struct job *job, enum lane lane);

struct pending {
    int64_t number; /* 0 if the lane is empty */
    int64_t scheduled_ns;
    struct sc_time_text as_of;
    const char *reason; /* one of history_reasons, or NULL if it was on time */
};
struct pending history_first_unanswered(const struct job *job, enum lane lane);

/* The last two arguments are as for outbox_answered. */
void history_record_answer(const struct job *job, int64_t number, struct sc_span answer,
                           const struct sc_error *refusal);

/* Empties the lane, and returns how many firings that was. */
int64_t history_cancel(const struct job *job, enum lane lane);

/* The set of the instants, as int64_t, whose firings are on record and were neither refused nor
 * cancelled. The caller frees it. */
GHashTable *history_fired(const struct job *job);
