/* ascii.h: the stretches of a JSON string that need no attention, which are most of most payloads.
 */
#pragma once

#include <stdint.h>

#include "proto/span.h"

static inline bool sc_is_plain_ascii(char byte)
{
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

/* The same for eight bytes. Each term sets the top bit of some byte exactly if there is one that is
 * too low, too high, a quote or a backslash; or else one that has that bit already. */
static inline bool sc_are_plain_ascii(const char bytes[static 8])
{
    const uint64_t each = 0x0101010101010101;
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    uint64_t marks = word | (word - each * ' ') | (word + each) | ((word ^ each * '"') - each) |
                     ((word ^ each * '\\') - each);
    return (marks & each * 0x80) == 0;
}

/* How many bytes at the start are printable ASCII, other than a quote and a backslash. */
static inline size_t sc_plain_ascii_length(struct sc_span text)
{
    size_t length = 0;
    while (text.length - length >= 8 && sc_are_plain_ascii(text.text + length))
        length += 8;
    while (length < text.length && sc_is_plain_ascii(text.text[length]))
        length++;
    return length;
}
