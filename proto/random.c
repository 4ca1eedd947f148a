#include "proto/random.h"

#include <stdlib.h>

void sc_random_hex(char *text, size_t size)
{
    arc4random_buf(text, size);
    for (size_t i = 0; i < size; i++)
        text[i] = "0123456789abcdef"[text[i] & 15];
    text[size - 1] = '\0';
}
