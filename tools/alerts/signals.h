/* signals.h: reads a rule's signal from the other roles, by the subjects that any client uses. */
#pragma once

#include "tools/alerts/asker.h"
#include "tools/alerts/reading.h"

/* One rule at one tick. */
struct evaluation {
    struct rule rule;
    const char *content; /* of the rule, as it was when the evaluation began */
    int64_t watched_since_ns;
    struct reading reading; /* begins with its tick, no samples, and the last `completed_as_of` */
    struct sc_arena arena;  /* owns the text of all of these */
};

/* Each fills in the reading. The first chooses by the rule's signal. */
void signal_read(struct evaluation *evaluation, struct asker *asker);
void signal_read_report(struct evaluation *evaluation, struct asker *asker);
