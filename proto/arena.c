#include "proto/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct sc_arena_block {
    struct sc_arena_block *next;
    max_align_t data[];
};

static void *adopt(struct sc_arena *arena, struct sc_arena_block *block)
{
    if (!block)
        return NULL;
    block->next = arena->blocks;
    arena->blocks = block;
    return block->data;
}

void *sc_arena_alloc(struct sc_arena *arena, size_t size)
{
    return adopt(arena, calloc(1, sizeof(struct sc_arena_block) + size));
}

/* Not with calloc(), which in glibc passes over the thread's cache of small blocks. */
char *sc_arena_copy(struct sc_arena *arena, struct sc_span text)
{
    char *copy = adopt(arena, malloc(sizeof(struct sc_arena_block) + text.length + 1));
    if (!copy)
        return NULL;
    if (text.length > 0)
        memcpy(copy, text.text, text.length);
    copy[text.length] = '\0';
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
