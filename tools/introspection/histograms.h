/* histograms.h: histogram_of(), histogram_merge() and histogram_percentile(), over the JSON form of
 * the engine's histograms. */
#pragma once

#include <sqlite3.h>
#include <stdbool.h>

bool histograms_install(sqlite3 *db);

/* The columns of a relation that tell of durations, given SQL for its histogram. */
#define DURATION_FIELDS(histogram)                                                                 \
    {"p50_ns", FIELD_DURATION, "the median duration", PERCENTILE(histogram, 0.5), 0},              \
        {"p90_ns", FIELD_DURATION, "the 90th percentile", PERCENTILE(histogram, 0.9), 0},          \
        {"p95_ns", FIELD_DURATION, "the 95th", PERCENTILE(histogram, 0.95), 0},                    \
        {"p99_ns", FIELD_DURATION, "the 99th", PERCENTILE(histogram, 0.99), 0},                    \
        {"max_ns", FIELD_DURATION, "the longest", PERCENTILE(histogram, 1), 0},                    \
    {                                                                                              \
        "duration_histogram", FIELD_HISTOGRAM, "all the durations", histogram, FIELD_BULKY         \
    }
#define PERCENTILE(histogram, fraction) "histogram_percentile(" histogram ", " #fraction ")"
