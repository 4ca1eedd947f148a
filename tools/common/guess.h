/* guess.h: which word a mistyped one was meant to be. */
#pragma once

#include <stddef.h>

struct guess {
    const char *typed;
    const char *best; /* NULL until a near one has been offered */
    size_t distance;
};

/* Borrows the candidate. Of two that are equally near, the first stays. */
void guess_offer(struct guess *guess, const char *candidate);
