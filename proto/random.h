/* random.h: text that cannot be guessed. */
#pragma once

#include <stddef.h>

/* Fills all of the buffer with lower-case hexadecimal digits, and a NUL. */
void sc_random_hex(char *text, size_t size);
