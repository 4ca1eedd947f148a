/* scenes.h: what is done to the site while sagas and reports run. Each leaves it whole, with every
 * report that is owed completed. */
#pragma once

struct scene {
    const char *name, *promise;
    void (*play)(void);
};

/* Up to a row of zeroes. */
extern const struct scene scenes[];
