/* step_id.h: the name of a task, inside the engine and on the wire. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "proto/span.h"

enum { NO_ITEM = -1, NONCE_DIGITS = 32 };

/* Within its run. The terminal compensation is the undo of the step after the last. */
struct task_key {
    int step;
    int item;
    bool undo;
};

/* The nonce, 128 random bits for each run, is what makes an id unique: a fresh or restored
 * database uses run numbers again. The number only says where to look. */
struct step_id {
    char nonce[NONCE_DIGITS + 1];
    int64_t run;
    struct task_key key;
};

struct step_id_text {
    char text[72];
};
struct step_id_text step_id_text(const struct step_id *id);

/* False for text that step_id_text() cannot have made. */
bool step_id_parse(struct sc_span text, struct step_id *id);
