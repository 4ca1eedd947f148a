/* digits.h: a JSON number, respelled. All work is on its digits: a double would change a long
 * integer, and round 2.675 down where a spreadsheet rounds it up. */
#pragma once

#include <stdbool.h>

/* Returned by value, so that `digits_exact(number).text` serves as an argument. */
struct digits {
    char text[96];
};

/* With no ".0", and an exponent only if it is extreme. */
struct digits digits_exact(const char *number);

struct digits_style {
    int shift;    /* the power of ten to multiply by */
    int decimals; /* at most 20 */
    bool thousands;
};

/* Rounds half away from zero, and never gives "-0". What is too large to spell has an exponent. */
struct digits digits_rounded(const char *number, struct digits_style style);

/* How many decimals spell it, leaving out what lies past the 15 digits that a double is sure of. */
int digits_decimals(const char *number);

/* A finite double as a JSON number, to that many significant digits. */
struct digits digits_of(double value, int significant);
