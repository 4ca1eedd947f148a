/* median.h: the figure that the benchmarks give for several rounds. */
#pragma once

/* Sorts them. There must be one. */
double median_of(double *values, int count);
