#include "tools/common/guess.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

enum { WORD_BYTES_MAX = 64, SLIPS_MAX = 2 };

/* The least number of insertions, deletions, replacements and swaps of neighbours. */
static size_t slips_between(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t slips[WORD_BYTES_MAX + 1][WORD_BYTES_MAX + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                slips[i][j] = i + j;
                continue;
            }
            size_t replaced = slips[i - 1][j - 1] + (g_ascii_tolower(a[i - 1]) != b[j - 1]);
            slips[i][j] = MIN(replaced, MIN(slips[i - 1][j], slips[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                slips[i][j] = MIN(slips[i][j], slips[i - 2][j - 2] + 1);
        }
    }
    return slips[a_length][b_length];
}

void guess_offer(struct guess *guess, const char *candidate)
{
    size_t typed_length = strlen(guess->typed), length = strlen(candidate);
    if (typed_length == 0 || typed_length > WORD_BYTES_MAX || length > WORD_BYTES_MAX)
        return;
    size_t distance = slips_between(guess->typed, typed_length, candidate, length);
    bool near = distance <= MIN(SLIPS_MAX, length / 2) || g_str_has_prefix(candidate, guess->typed);
    if (near && (!guess->best || distance < guess->distance)) {
        guess->best = candidate;
        guess->distance = distance;
    }
}
