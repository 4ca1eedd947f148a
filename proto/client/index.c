#include "proto/client/index.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_BUCKET_COUNT = 64 };

/* FNV-1a, with the high half folded in, since the buckets go by the low bits. */
static size_t hash_of(const char *id)
{
    unsigned long long hash = 0xcbf29ce484222325;
    for (; *id; id++)
        hash = (hash ^ (unsigned char)*id) * 0x100000001b3;
    return (size_t)(hash ^ hash >> 32);
}

static struct sc_entry **bucket_of(const struct sc_index *index, size_t hash)
{
    return &index->buckets[hash & (index->bucket_count - 1)];
}

static void link_entry(struct sc_index *index, struct sc_entry *entry)
{
    struct sc_entry **bucket = bucket_of(index, entry->hash);
    entry->next = *bucket;
    *bucket = entry;
    index->count++;
}

static bool grow(struct sc_index *index)
{
    size_t count = index->bucket_count > 0 ? 2 * index->bucket_count : FIRST_BUCKET_COUNT;
    struct sc_index grown = {calloc(count, sizeof(struct sc_entry *)), count, 0};
    if (!grown.buckets)
        return false;
    for (size_t i = 0; i < index->bucket_count; i++) {
        for (struct sc_entry *entry = index->buckets[i], *next; entry; entry = next) {
            next = entry->next;
            link_entry(&grown, entry);
        }
    }
    free(index->buckets);
    *index = grown;
    return true;
}

bool sc_index_add(struct sc_index *index, struct sc_entry *entry)
{
    if (2 * index->count >= index->bucket_count && !grow(index))
        return false;
    entry->hash = hash_of(entry->id);
    link_entry(index, entry);
    return true;
}

void sc_index_remove(struct sc_index *index, struct sc_entry *entry)
{
    struct sc_entry **link = bucket_of(index, entry->hash);
    while (*link != entry)
        link = &(*link)->next;
    *link = entry->next;
    index->count--;
}

static struct sc_entry *first_match(struct sc_entry *entry, const char *id, size_t hash)
{
    while (entry && (entry->hash != hash || strcmp(entry->id, id) != 0))
        entry = entry->next;
    return entry;
}

void *sc_index_find(const struct sc_index *index, const char *id)
{
    size_t hash = hash_of(id);
    return index->count > 0 ? first_match(*bucket_of(index, hash), id, hash) : NULL;
}

void *sc_index_find_next(const struct sc_entry *found)
{
    return first_match(found->next, found->id, found->hash);
}

void sc_index_release(struct sc_index *index)
{
    free(index->buckets);
    *index = (struct sc_index){0};
}
