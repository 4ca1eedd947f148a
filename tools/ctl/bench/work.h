/* work.h: the benchmark's synthetic workflow. Every command adds one to the number that ends its
 * input, so a run's result shows that each was carried out once, on the right data. */
#pragma once

#include <glib.h>

#include "proto/buffer.h"

#define WORK_TYPE_PREFIX "stepchain-bench-"
#define WORK_SUBJECT "stepchain.bench.step"

enum {
    WORK_BYTES_MIN = 64,
    WORK_ITEMS_MAX = 50000, /* more would not fit in a payload */
    WORK_PARALLEL = 64,
    WORK_ID_BYTES = 32,
};

struct work {
    int steps, items, bytes; /* a chain with payloads of that size, or one for_each if `items` */
    bool labelled;
    char *type;
    char *noise; /* what the payloads are cut from */
};

/* The caller releases it. */
struct work work_of_steps(int steps, int bytes);
struct work work_of_items(int items);
void work_release(struct work *work);
typedef struct work work_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(work_t, work_release)

int work_commands(const struct work *work);         /* in a run */
int64_t work_stored_bytes(const struct work *work); /* for a run, roughly */
void work_write_definition(const struct work *work, struct sc_buffer *definition);

/* Each replaces what the buffer held. The id, of WORK_ID_BYTES, decides the content. */
void work_write_request(const struct work *work, const char *id, struct sc_buffer *request);
void work_write_result(const struct work *work, const char *id, struct sc_buffer *result);

/* A JSON object, or empty text if the runs have none. */
struct work_labels {
    char text[96];
};
struct work_labels work_labels(const struct work *work, const char *id);

/* What a worker answers. */
void work_do(struct sc_span input, struct sc_buffer *output);
