#include "proto/stats.h"

#include <stddef.h>

static const char *const ofs[] = {[SC_OF_RUNS] = "runs", [SC_OF_STEPS] = "steps"};
const struct sc_vocabulary sc_stats_ofs = SC_VOCABULARY(ofs);

static const char *const run_dimensions[SC_DIMENSION_COUNT] = {
    [SC_BY_TYPE] = "type",        [SC_BY_STATUS] = "status", [SC_BY_REASON] = "failure_reason",
    [SC_BY_STEP] = "failed_step", [SC_BY_LABEL] = "label",
};
static const char *const step_dimensions[SC_DIMENSION_COUNT] = {
    [SC_BY_TYPE] = "type", [SC_BY_STATUS] = "status", [SC_BY_REASON] = "failure_reason",
    [SC_BY_STEP] = "step", [SC_BY_KIND] = "kind",     [SC_BY_SUBJECT] = "subject",
};
const struct sc_vocabulary sc_dimensions[2] = {
    [SC_OF_RUNS] = SC_VOCABULARY(run_dimensions),
    [SC_OF_STEPS] = SC_VOCABULARY(step_dimensions),
};

static const char *const kinds[] = {
    [SC_KIND_COMMAND] = "command",
    [SC_KIND_SLEEP] = "sleep",
    [SC_KIND_WAIT] = "wait",
    [SC_KIND_WORKFLOW] = "workflow",
    [SC_KIND_FAIL] = "fail",
    [SC_KIND_FOR_EACH] = "for_each",
    [SC_KIND_COMPENSATION] = "compensation",
};
const struct sc_vocabulary sc_kinds = SC_VOCABULARY(kinds);

static const char *const metrics[] = {
    [SC_METRIC_COUNT] = "count",
    [SC_METRIC_OPEN] = "open",
    [SC_METRIC_FAILED] = "failed",
    [SC_METRIC_WARNED] = "warned",
    [SC_METRIC_FAILURE_RATE] = "failure_rate",
    [SC_METRIC_WARNING_RATE] = "warning_rate",
    [SC_METRIC_RETRIES] = "retries",
    [SC_METRIC_P50] = "p50_ns",
    [SC_METRIC_P90] = "p90_ns",
    [SC_METRIC_P95] = "p95_ns",
    [SC_METRIC_P99] = "p99_ns",
    [SC_METRIC_MAX] = "max_ns",
    [SC_METRIC_HISTOGRAM] = "duration_histogram",
};
const struct sc_vocabulary sc_metrics = SC_VOCABULARY(metrics);

static const char *const tiers[] = {
    [SC_TIER_RAW] = "raw",
    [SC_TIER_MINUTE] = "minute",
    [SC_TIER_HOUR] = "hour",
};
const struct sc_vocabulary sc_tiers = SC_VOCABULARY(tiers);
