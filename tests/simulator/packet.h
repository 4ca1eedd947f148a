/* packet.h: a message on its way, and what it means to the model. All are the trial's. */
#pragma once

#include "tests/simulator/sim.h"

enum deed {
    DEED_NONE,
    /* A worker's or the broker's answer to a command. */
    DEED_COMPLETE,
    DEED_WARN,
    DEED_FAIL,
    DEED_ACCEPT,
    DEED_GARBLE,
    DEED_REBUFF,
    /* A client's or an operator's request. */
    DEED_START,
    DEED_SIGNAL,
    DEED_CANCEL,
    DEED_RETRY,
    DEED_RESOLVE,
    DEED_PAUSE,
    DEED_RESUME,
};

struct packet {
    const char *subject, *reply, *body;
    const char *header, *header_value; /* may be NULL */

    enum deed deed;
    const char *about; /* the step's id, the run's, or the type */
    int attempt;
    int value; /* the result, the signal's value, or the request's number */

    bool was_heard; /* in a turn that committed; it or its copy */
};

/* As the engine sent it. */
struct command {
    const char *subject, *reply, *step_id, *run_id;
    struct sc_span body;
    int attempt;
};
