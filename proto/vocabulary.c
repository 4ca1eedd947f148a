#include "proto/vocabulary.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "proto/error.h"

static const char *const run_statuses[] = {
    [SC_RUN_QUEUED] = "queued",
    [SC_RUN_IN_PROGRESS] = "in_progress",
    [SC_RUN_COMPENSATING] = "compensating",
    [SC_RUN_COMPLETED] = "completed",
    [SC_RUN_COMPLETED_WITH_WARNINGS] = "completed_with_warnings",
    [SC_RUN_FAILED] = "failed",
    [SC_RUN_COMPENSATED] = "compensated",
    [SC_RUN_COMPENSATION_FAILED] = "compensation_failed",
    [SC_RUN_CANCELLED] = "cancelled",
};
const struct sc_vocabulary sc_run_statuses = SC_VOCABULARY(run_statuses);

static const char *const step_statuses[] = {
    [SC_STEP_PENDING] = "pending",
    [SC_STEP_IN_PROGRESS] = "in_progress",
    [SC_STEP_COMPLETED] = "completed",
    [SC_STEP_COMPLETED_WITH_WARNINGS] = "completed_with_warnings",
    [SC_STEP_FAILED] = "failed",
    [SC_STEP_SKIPPED] = "skipped",
};
const struct sc_vocabulary sc_step_statuses = SC_VOCABULARY(step_statuses);

static const char *const reasons[] = {
    [SC_REASON_STEP_FAILED] = "step_failed",
    [SC_REASON_NO_WORKER] = "no_worker",
    [SC_REASON_NO_HEARTBEAT] = "no_heartbeat",
    [SC_REASON_DEADLINE_EXCEEDED] = "deadline_exceeded",
    [SC_REASON_INPUT_MISSING] = "input_missing",
    [SC_REASON_INVALID_ANSWER] = "invalid_answer",
    [SC_REASON_PAYLOAD_TOO_LARGE] = "payload_too_large",
    [SC_REASON_CANCELLED] = "cancelled",
};
const struct sc_vocabulary sc_reasons = SC_VOCABULARY(reasons);

static const char *const outcomes[] = {
    [SC_OUTCOME_COMPLETED] = "completed",
    [SC_OUTCOME_COMPLETED_WITH_WARNINGS] = "completed_with_warnings",
    [SC_OUTCOME_FAILED] = "failed",
    [SC_OUTCOME_ACCEPTED] = "accepted",
    [SC_OUTCOME_BUSY] = "busy",
};
const struct sc_vocabulary sc_outcomes = SC_VOCABULARY(outcomes);

static const char *const events[] = {
    [SC_EVENT_STARTED] = "started",
    [SC_EVENT_BEGAN] = "began",
    [SC_EVENT_SENT] = "sent",
    [SC_EVENT_NO_RESPONDER] = "no_responder",
    [SC_EVENT_BUSY] = "busy",
    [SC_EVENT_ACCEPTED] = "accepted",
    [SC_EVENT_SILENT] = "silent",
    [SC_EVENT_UNLISTED] = "unlisted",
    [SC_EVENT_COMPLETED] = "completed",
    [SC_EVENT_SKIPPED] = "skipped",
    [SC_EVENT_FAILED] = "failed",
    [SC_EVENT_ENDED] = "ended",
    [SC_EVENT_LATE_ANSWER] = "late_answer",
    [SC_EVENT_ATTEMPT_FAILED] = "attempt_failed",
    [SC_EVENT_TIMED_OUT] = "timed_out",
    [SC_EVENT_LATE_SUCCESS] = "late_success",
    [SC_EVENT_SIGNALLED] = "signalled",
    [SC_EVENT_CANCELLED] = "cancelled",
    [SC_EVENT_RETRIED] = "retried",
    [SC_EVENT_RESOLVED] = "resolved",
};
const struct sc_vocabulary sc_events = SC_VOCABULARY(events);

static const char *const codes[] = {
    [SC_CODE_INVALID] = "invalid",         [SC_CODE_NOT_FOUND] = "not_found",
    [SC_CODE_CONFLICT] = "conflict",       [SC_CODE_TOO_LARGE] = "too_large",
    [SC_CODE_UNAVAILABLE] = "unavailable",
};
const struct sc_vocabulary sc_codes = SC_VOCABULARY(codes);

const char *sc_word(const struct sc_vocabulary *vocabulary, int value)
{
    assert(value >= 0 && value < vocabulary->count);
    return vocabulary->words[value];
}

int sc_word_value(const struct sc_vocabulary *vocabulary, const char *word)
{
    for (int value = 0; word && value < vocabulary->count; value++) {
        if (vocabulary->words[value] && strcmp(vocabulary->words[value], word) == 0)
            return value;
    }
    return -1;
}

struct sc_word_list sc_word_list(const struct sc_vocabulary *vocabulary)
{
    struct sc_word_list list = {""};
    int last = vocabulary->count - 1;
    while (last > 0 && !vocabulary->words[last])
        last--;
    for (int value = 0; value <= last; value++) {
        size_t used = strlen(list.text);
        const char *joint = used == 0 ? "" : value < last ? ", " : " or ";
        if (vocabulary->words[value])
            snprintf(list.text + used, sizeof list.text - used, "%s%s", joint,
                     vocabulary->words[value]);
    }
    return list;
}
