/* vocabulary.h: the closed sets of words on the wire. Storage, filters and help use these. */
#pragma once

#include <stdbool.h>

/* The words of an enumeration, by value. A value that the wire spells as null has none. */
struct sc_vocabulary {
    const char *const *words;
    int count;
};

#define SC_VOCABULARY(array)                                                                       \
    {                                                                                              \
        (array), (int)(sizeof(array) / sizeof *(array))                                            \
    }

const char *sc_word(const struct sc_vocabulary *vocabulary, int value);

/* -1 for NULL or an unknown word. */
int sc_word_value(const struct sc_vocabulary *vocabulary, const char *word);

/* "a, b or c", for messages and help; cut to fit. */
struct sc_word_list {
    char text[512];
};
struct sc_word_list sc_word_list(const struct sc_vocabulary *vocabulary);

enum sc_run_status {
    SC_RUN_QUEUED,
    SC_RUN_IN_PROGRESS,
    SC_RUN_COMPENSATING,
    SC_RUN_COMPLETED,
    SC_RUN_COMPLETED_WITH_WARNINGS,
    SC_RUN_FAILED,
    SC_RUN_COMPENSATED,
    SC_RUN_COMPENSATION_FAILED,
    SC_RUN_CANCELLED,
};
extern const struct sc_vocabulary sc_run_statuses;

static inline bool sc_run_is_open(enum sc_run_status status)
{
    return status < SC_RUN_COMPLETED;
}

/* Ended for good: no operator can reopen it. */
static inline bool sc_run_is_finished(enum sc_run_status status)
{
    return !sc_run_is_open(status) && status != SC_RUN_FAILED &&
           status != SC_RUN_COMPENSATION_FAILED;
}

static inline bool sc_run_succeeded(enum sc_run_status status)
{
    return status == SC_RUN_COMPLETED || status == SC_RUN_COMPLETED_WITH_WARNINGS;
}

enum sc_step_status {
    SC_STEP_PENDING,
    SC_STEP_IN_PROGRESS,
    SC_STEP_COMPLETED,
    SC_STEP_COMPLETED_WITH_WARNINGS,
    SC_STEP_FAILED,
    SC_STEP_SKIPPED,
};
extern const struct sc_vocabulary sc_step_statuses;

enum sc_reason {
    SC_REASON_NONE,
    SC_REASON_STEP_FAILED,
    SC_REASON_NO_WORKER,
    SC_REASON_NO_HEARTBEAT,
    SC_REASON_DEADLINE_EXCEEDED,
    SC_REASON_INPUT_MISSING,
    SC_REASON_INVALID_ANSWER,
    SC_REASON_PAYLOAD_TOO_LARGE,
    SC_REASON_CANCELLED,
};
extern const struct sc_vocabulary sc_reasons;

enum sc_outcome {
    SC_OUTCOME_COMPLETED,
    SC_OUTCOME_COMPLETED_WITH_WARNINGS,
    SC_OUTCOME_FAILED,
    SC_OUTCOME_ACCEPTED,
    SC_OUTCOME_BUSY,
};
extern const struct sc_vocabulary sc_outcomes;

/* What a run's history tells. */
enum sc_event {
    SC_EVENT_STARTED,
    SC_EVENT_BEGAN,
    SC_EVENT_SENT,
    SC_EVENT_NO_RESPONDER,
    SC_EVENT_BUSY,
    SC_EVENT_ACCEPTED,
    SC_EVENT_SILENT,
    SC_EVENT_UNLISTED,
    SC_EVENT_COMPLETED,
    SC_EVENT_SKIPPED,
    SC_EVENT_FAILED,
    SC_EVENT_ENDED,
    SC_EVENT_LATE_ANSWER,
    /* From here on, those that a run's steps do not show, which instances.get lists. */
    SC_EVENT_ATTEMPT_FAILED,
    SC_EVENT_TIMED_OUT,
    SC_EVENT_LATE_SUCCESS,
    SC_EVENT_SIGNALLED,
    SC_EVENT_CANCELLED,
    SC_EVENT_RETRIED,
    SC_EVENT_RESOLVED,
};
extern const struct sc_vocabulary sc_events;

/* Of enum sc_code. */
extern const struct sc_vocabulary sc_codes;
