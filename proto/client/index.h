/* index.h: finds structures by their ids. Not installed.
 *
 * A hash table whose entries lie within what they index, as its first member. Several may have one
 * id. A zeroed index is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct sc_entry {
    const char *id;
    size_t hash;
    struct sc_entry *next;
};

struct sc_index {
    struct sc_entry **buckets;
    size_t bucket_count, count;
};

/* Borrows the entry and its id until the removal. False if memory ran out. */
bool sc_index_add(struct sc_index *index, struct sc_entry *entry);
void sc_index_remove(struct sc_index *index, struct sc_entry *entry);

/* An entry with that id, and then each further one; or NULL. */
void *sc_index_find(const struct sc_index *index, const char *id);
void *sc_index_find_next(const struct sc_entry *found);

void sc_index_release(struct sc_index *index);
