#include "proto/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct sc_arena_block {
    struct sc_arena_block *next;
    max_align_t data[];
};

void *sc_arena_alloc(struct sc_arena *arena, size_t size)
{
    struct sc_arena_block *block = calloc(1, sizeof *block + size);
    if (!block)
        return NULL;
    block->next = arena->blocks;
    arena->blocks = block;
    return block->data;
}

char *sc_arena_copy(struct sc_arena *arena, struct sc_span text)
{
    char *copy = sc_arena_alloc(arena, text.length + 1);
    if (copy && text.length > 0)
        memcpy(copy, text.text, text.length);
    return copy;
}

char *sc_arena_printf(struct sc_arena *arena, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return NULL;
    char *copy = sc_arena_copy(arena, (struct sc_span){text, (size_t)length});
    free(text);
    return copy;
}

void sc_arena_release(struct sc_arena *arena)
{
    while (arena->blocks) {
        struct sc_arena_block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
}
