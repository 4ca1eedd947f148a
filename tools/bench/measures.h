/* measures.h: each takes a folder that fill() has made, and prints what it finds. */
#pragma once

#include "proto/error.h"

/* The latency of the questions that the dashboard, alerts and `failures` ask, over NATS. */
SC_MUST_CHECK bool measure_queries(const char *data_dir, int rounds, struct sc_error *error);

/* The engine's throughput with and without rollups, in a copy of the folder. */
SC_MUST_CHECK bool measure_rollups(const char *data_dir, int rounds, int runs,
                                   struct sc_error *error);

/* Whether all levels off under a steady load. This one takes a folder that is not there yet. */
SC_MUST_CHECK bool measure_retention(const char *data_dir, struct sc_error *error);

/* Sorts them. */
double median_of(double *values, int count);
