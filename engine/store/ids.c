#include "engine/store/ids.h"

#include <openssl/sha.h>

/* One change in SWEEP_EVERY moves on the next slice of each small table. A table then holds half of
 * the changes of one round through its slices: about 4,000 and 130,000. */
enum { HASH_BITS = 31, SWEEP_EVERY = 256, NEWEST_SLICES = 32, RECENT_SLICES = 1024 };

int64_t ids_hash(struct sc_span instance_id)
{
    uint32_t digest[SHA256_DIGEST_LENGTH / 4];
    SHA256((const unsigned char *)instance_id.text, instance_id.length, (unsigned char *)digest);
    return GUINT32_FROM_BE(digest[0]) >> (32 - HASH_BITS);
}

#define IN_SLICE " WHERE hash >= ?1 AND hash < ?2"

static const char *const from_newest[] = {
    "INSERT OR REPLACE INTO recent_ids SELECT hash, run, is_gone FROM newest_ids" IN_SLICE,
    "DELETE FROM newest_ids" IN_SLICE,
    NULL,
};

static const char *const from_recent[] = {
    "DELETE FROM older_ids WHERE (hash, run) IN"
    " (SELECT hash, run FROM recent_ids" IN_SLICE " AND is_gone)",
    "INSERT OR IGNORE INTO older_ids SELECT hash, run FROM recent_ids" IN_SLICE " AND NOT is_gone",
    "DELETE FROM recent_ids" IN_SLICE,
    NULL,
};

static void move_slice(struct db *db, const char *const *statements, int64_t sweep, int slices)
{
    int64_t width = (INT64_C(1) << HASH_BITS) / slices, first = sweep % slices * width;
    for (; *statements; statements++)
        db_run(db, *statements, DB_INT(first), DB_INT(first + width));
}

static void note_change(struct db *db, struct sc_span instance_id, int64_t run, bool is_gone)
{
    int64_t hash = ids_hash(instance_id);
    db_run(db, "REPLACE INTO newest_ids VALUES (?, ?, ?)", DB_INT(hash), DB_INT(run),
           DB_INT(is_gone));
    if (hash % SWEEP_EVERY != 0)
        return;
    int64_t sweep = db_scalar(db, "UPDATE engine SET id_sweeps = id_sweeps + 1 RETURNING id_sweeps",
                              DB_NO_VALUES);
    move_slice(db, from_newest, sweep, NEWEST_SLICES);
    move_slice(db, from_recent, sweep, RECENT_SLICES);
}

void ids_add(struct db *db, struct sc_span instance_id, int64_t run)
{
    note_change(db, instance_id, run, false);
}

void ids_remove(struct db *db, struct sc_span instance_id, int64_t run)
{
    note_change(db, instance_id, run, true);
}

int64_t ids_find(struct db *db, struct sc_span instance_id)
{
    return db_scalar(db,
                     "SELECT id FROM ids CROSS JOIN runs ON id = run"
                     " WHERE hash = ? AND instance_id = ?",
                     DB_INT(ids_hash(instance_id)), DB_SPAN(instance_id));
}
