/* stats.h: the words of workflow.v1.stats.query. */
#pragma once

#include "proto/vocabulary.h"

enum sc_stats_of { SC_OF_RUNS, SC_OF_STEPS };
extern const struct sc_vocabulary sc_stats_ofs;

enum sc_dimension {
    SC_BY_TYPE,
    SC_BY_STATUS,
    SC_BY_REASON,
    SC_BY_STEP, /* a run's failed step, or a step's own name */
    SC_BY_KIND,
    SC_BY_SUBJECT,
    SC_BY_LABEL, /* grouped by as label.NAME */
    SC_DIMENSION_COUNT,
};

/* By enum sc_stats_of. Runs have no kind and no subject, and steps no label. */
extern const struct sc_vocabulary sc_dimensions[2];
#define SC_LABEL_DIMENSION_PREFIX "label."

/* What a step is. Each item of a for_each is a command or a workflow of its own. */
enum sc_kind {
    SC_KIND_COMMAND,
    SC_KIND_SLEEP,
    SC_KIND_WAIT,
    SC_KIND_WORKFLOW,
    SC_KIND_FAIL,
    SC_KIND_FOR_EACH,
    SC_KIND_COMPENSATION,
};
extern const struct sc_vocabulary sc_kinds;

enum sc_metric {
    SC_METRIC_COUNT,
    SC_METRIC_OPEN,
    SC_METRIC_FAILED,
    SC_METRIC_WARNED,
    SC_METRIC_FAILURE_RATE,
    SC_METRIC_WARNING_RATE,
    SC_METRIC_RETRIES,
    /* From here on, those of durations. */
    SC_METRIC_P50,
    SC_METRIC_P90,
    SC_METRIC_P95,
    SC_METRIC_P99,
    SC_METRIC_MAX,
    SC_METRIC_HISTOGRAM, /* only when asked for */
};
extern const struct sc_vocabulary sc_metrics;

/* Finest first. */
enum sc_tier { SC_TIER_RAW, SC_TIER_MINUTE, SC_TIER_HOUR, SC_TIER_COUNT };
extern const struct sc_vocabulary sc_tiers;

enum {
    SC_FILTER_VALUES_MAX = 100,
    SC_STATS_BUCKETS_MAX = 2000,
    SC_TRACKED_LABELS_MAX = 100, /* names; and values of each */
};
