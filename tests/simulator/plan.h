/* plan.h: a random workflow, as the model knows it and as a definition. */
#pragma once

#include "tests/simulator/sim.h"

enum { STEPS_MAX = 4, ITEMS = 3, SLEEP_MS = 400, OTHERWISE = 0 };

enum plan_kind { PLAN_COMMAND, PLAN_SLEEP, PLAN_WAIT, PLAN_FAIL, PLAN_CHILD };

struct step_plan {
    enum plan_kind kind;
    int attempts, deadline_ms; /* no deadline is 0 */
    bool has_items, is_skipped, lacks_input, has_otherwise;
    bool has_undo, undoes_if_warned;
};

/* Step N is named sN, and is served on do.sN and undone on undo.sN. */
struct plan {
    const char *type, *definition;
    struct step_plan steps[STEPS_MAX];
    int length;
    int at_once; /* 0 for no limit */
    bool stops, has_terminal, has_deadline;
};

/* The type p may start children, which are of the type c. */
struct plan plan_at_random(const char *type);

/* A request that any plan takes; they differ by their number. */
const char *plan_request(int number);
