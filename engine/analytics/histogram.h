/* histogram.h: durations, counted in bins that add and subtract exactly.
 *
 * Each doubling of the microseconds is cut into 32 bins, so a bin's middle is within 1.6%, or a
 * microsecond, of all that it holds. The bins are part of the stored format. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "proto/buffer.h"

/* A zeroed one is empty. */
struct histogram {
    int64_t *counts; /* of the bins from `first` on */
    int first, length;
};

void histogram_release(struct histogram *histogram);
typedef struct histogram histogram_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(histogram_t, histogram_release)

/* Empties it, and keeps its memory. */
void histogram_clear(struct histogram *histogram);

/* A negative `count` or `sign` takes away. */
void histogram_add(struct histogram *histogram, int64_t duration_ns, int64_t count);
void histogram_merge(struct histogram *histogram, const struct histogram *other);

/* The duration that this many thousandths of them do not pass; -1 if it is empty. */
int64_t histogram_quantile(const struct histogram *histogram, int thousandths);

/* [[FROM_NS, BELOW_NS, COUNT], …], for each bin that is not empty. */
void histogram_write_json(const struct histogram *histogram, struct sc_buffer *json);

/* Stored, it is a pair of LEB128 numbers for each bin that is not empty: how far it is past the one
 * before, and its count. Writing replaces what `bytes` held. Merging is false for other bytes. */
void histogram_write(const struct histogram *histogram, GString *bytes);
SC_MUST_CHECK bool histogram_merge_stored(struct histogram *histogram, struct sc_span bytes,
                                          int sign);
