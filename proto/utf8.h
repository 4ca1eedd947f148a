/* utf8.h: the little of UTF-8 that the wire needs where GLib may not be used. */
#pragma once

#include <stdint.h>

#include "proto/span.h"

/* The length of the character that begins `text`, or 0 if it is malformed or cut short. */
size_t sc_utf8_decode(struct sc_span text, uint32_t *code_point);

/* Returns the number of bytes written. */
size_t sc_utf8_encode(uint32_t code_point, char out[static 4]);

/* Replaces each byte that is not part of a character with '?'. */
void sc_utf8_repair(char *text);

/* Plain text is UTF-8 with no control character. The second repairs the text, and puts a space in
 * place of each of those. */
bool sc_is_plain_text(struct sc_span text);
void sc_make_plain(char *text);

/* C0, DEL and C1: what must not reach a header, a log line or a terminal. */
static inline bool sc_is_control(uint32_t code_point)
{
    return code_point < 0x20 || (code_point >= 0x7f && code_point <= 0x9f);
}

static inline bool sc_is_surrogate(uint32_t code_point)
{
    return code_point >= 0xd800 && code_point <= 0xdfff;
}
