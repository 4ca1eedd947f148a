/* arena.h: allocations that are released together. A zeroed arena is empty. */
#pragma once

#include "proto/error.h"
#include "proto/span.h"

struct sc_arena {
    struct sc_arena_block *blocks;
};

/* Declares an arena that is released at the end of its scope. */
#define SC_ARENA(name) struct sc_arena name __attribute__((cleanup(sc_arena_release))) = {0}

/* These return memory that the arena owns, or NULL if there is none left. */
void *sc_arena_alloc(struct sc_arena *arena, size_t size);        /* zeroed */
char *sc_arena_copy(struct sc_arena *arena, struct sc_span text); /* ends in NUL */
char *sc_arena_printf(struct sc_arena *arena, const char *format, ...) SC_PRINTF(2, 3);

/* Leaves the arena empty and usable. */
void sc_arena_release(struct sc_arena *arena);
