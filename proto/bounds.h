/* bounds.h: the limits of the workflow contract. doc/protocol.org states them for users. */
#pragma once

enum {
    SC_PAYLOAD_BYTES_MAX = 256 * 1024,
    SC_PAYLOAD_DEPTH_MAX = 64,
    /* A message wraps a payload, and a definition nests selects around one. */
    SC_MESSAGE_DEPTH_MAX = 4 * SC_PAYLOAD_DEPTH_MAX,

    SC_NAME_BYTES_MAX = 64,
    SC_ID_BYTES_MAX = 200,
    SC_SUBJECT_BYTES_MAX = 255,
    SC_MESSAGE_BYTES_MAX = 4096, /* of a worker's words about a step; longer ones are cut */
    SC_LOG_BYTES_MAX = 64 * 1024,

    SC_STEPS_MAX = 2000,
    SC_ITEMS_MAX = 100000,
    SC_PRIORITY_MAX = 1000,     /* and its negative */
    SC_STRAY_SIGNALS_MAX = 100, /* a run with this many takes only those that it waits for */
    SC_LABELS_MAX = 32,
    SC_LABEL_BYTES_MAX = 256,
    SC_PAGE_DEFAULT = 100,
    SC_PAGE_MAX = 1000,
};
