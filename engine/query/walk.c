#include "engine/query/walk.h"

/* Of many strands most are never reached, so each is first read for one row, and then for more. */
enum { BATCH_ROWS_MAX = 64, ALL_ROWS = -1 };

struct strand {
    const char *sql, *keys[STRAND_KEYS];
    GArray *batch; /* of struct standing */
    unsigned passed;
    int rows_to_read;
    bool has_more;
};

struct walk {
    struct db *db;
    int64_t since_ns;
    GArray *strands;
    GStringChunk *keys;
};

static void strand_release(void *strand)
{
    g_array_unref(((struct strand *)strand)->batch);
}

struct walk *walk_new(struct db *db, int64_t since_ns)
{
    struct walk *walk = g_new(struct walk, 1);
    *walk = (struct walk){db, since_ns, g_array_new(false, false, sizeof(struct strand)),
                          g_string_chunk_new(256)};
    g_array_set_clear_func(walk->strands, strand_release);
    return walk;
}

void walk_free(struct walk *walk)
{
    g_array_unref(walk->strands);
    g_string_chunk_free(walk->keys);
    g_free(walk);
}

void walk_add_strand(struct walk *walk, const char *sql, const char *const keys[STRAND_KEYS],
                     bool sorts)
{
    struct strand strand = {.sql = sql,
                            .batch = g_array_new(false, false, sizeof(struct standing)),
                            .rows_to_read = sorts ? ALL_ROWS : 1,
                            .has_more = true};
    for (int i = 0; i < STRAND_KEYS; i++)
        strand.keys[i] = keys[i] ? g_string_chunk_insert(walk->keys, keys[i]) : NULL;
    g_array_append_val(walk->strands, strand);
}

static bool is_before(const struct standing *a, const struct standing *b)
{
    return a->at_ns != b->at_ns ? a->at_ns > b->at_ns : a->id > b->id;
}

static void read_batch(const struct walk *walk, struct strand *strand, const struct standing *after)
{
    const char *const *keys = strand->keys;
    g_auto(db_rows) rows =
        db_query(walk->db, strand->sql, DB_TEXT(keys[0]), DB_TEXT(keys[1]), DB_TEXT(keys[2]),
                 DB_TEXT(keys[3]), DB_INT(walk->since_ns), DB_INT(after->at_ns), DB_INT(after->id),
                 DB_INT(strand->rows_to_read));
    g_array_set_size(strand->batch, 0);
    while (db_next(&rows))
        g_array_append_vals(strand->batch, &(struct standing){db_int(&rows, 0), db_int(&rows, 1)},
                            1);
    strand->passed = 0;
    strand->has_more = (int)strand->batch->len == strand->rows_to_read;
    strand->rows_to_read = MIN(2 * strand->rows_to_read, BATCH_ROWS_MAX);
}

/* NULL if the strand has no run after that. */
static const struct standing *head_of(const struct walk *walk, struct strand *strand,
                                      const struct standing *after)
{
    for (;; read_batch(walk, strand, after)) {
        for (; strand->passed < strand->batch->len; strand->passed++) {
            const struct standing *head =
                &g_array_index(strand->batch, struct standing, strand->passed);
            if (is_before(after, head))
                return head;
        }
        if (!strand->has_more)
            return NULL;
    }
}

bool walk_next(struct walk *walk, struct standing *standing)
{
    const struct standing *first = NULL;
    for (unsigned i = 0; i < walk->strands->len; i++) {
        const struct standing *head =
            head_of(walk, &g_array_index(walk->strands, struct strand, i), standing);
        if (head && (!first || is_before(head, first)))
            first = head;
    }
    if (first)
        *standing = *first;
    return first != NULL;
}
