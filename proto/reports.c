#include "proto/reports.h"

static const char *const states[] = {
    [SC_REPORT_PENDING] = "pending",
    [SC_REPORT_QUEUED] = "queued",
    [SC_REPORT_RUNNING] = "running",
    [SC_REPORT_COMPLETED] = "completed",
    [SC_REPORT_COMPLETED_WITH_WARNINGS] = "completed_with_warnings",
    [SC_REPORT_FAILED] = "failed",
    [SC_REPORT_SKIPPED] = "skipped",
    [SC_REPORT_CANCELLED] = "cancelled",
};
const struct sc_vocabulary sc_report_states = SC_VOCABULARY(states);

static const char *const policies[] = {
    [SC_REPORT_POLICY_QUEUE] = "queue",
    [SC_REPORT_POLICY_SKIP] = "skip",
    [SC_REPORT_POLICY_FAIL] = "fail",
    [SC_REPORT_POLICY_ALLOW] = "allow",
};
const struct sc_vocabulary sc_report_policies = SC_VOCABULARY(policies);

static const char *const reasons[] = {
    [SC_REPORT_REASON_START_REFUSED] = "start_refused",
    [SC_REPORT_REASON_CONCURRENCY_POLICY] = "concurrency_policy",
    [SC_REPORT_REASON_QUEUE_FULL] = "queue_full",
    [SC_REPORT_REASON_RESULTS_LOST] = "results_lost",
};
const struct sc_vocabulary sc_report_reasons = SC_VOCABULARY(reasons);
