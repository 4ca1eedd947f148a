#include "engine/drive/gates.h"

/* It exists while it has holders in memory, or may have a run to let through. */
struct gate {
    const char *type;
    char *key;
    int64_t holders; /* but for the parked */
    GList to_check;
};

struct gates {
    struct db *db;
    GHashTable *all; /* a set */
    GQueue to_check;
};

static unsigned hash_gate(const void *gate)
{
    return g_str_hash(((const struct gate *)gate)->type) * 31 +
           g_str_hash(((const struct gate *)gate)->key);
}

static gboolean gates_equal(const void *left, const void *right)
{
    const struct gate *a = left, *b = right;
    return g_str_equal(a->type, b->type) && g_str_equal(a->key, b->key);
}

static void gate_free(void *gate)
{
    g_free(((struct gate *)gate)->key);
    g_free(gate);
}

struct gates *gates_new(struct db *db)
{
    struct gates *gates = g_new0(struct gates, 1);
    gates->db = db;
    gates->all = g_hash_table_new_full(hash_gate, gates_equal, gate_free, NULL);
    return gates;
}

void gates_free(struct gates *gates)
{
    g_hash_table_destroy(gates->all);
    g_free(gates);
}

static struct gate *gate_of(const struct gates *gates, const char *type, const char *key)
{
    return g_hash_table_lookup(gates->all, &(struct gate){.type = type, .key = (char *)key});
}

static struct gate *made_gate(struct gates *gates, const char *type, const char *key)
{
    struct gate *gate = gate_of(gates, type, key);
    if (gate)
        return gate;
    gate = g_new(struct gate, 1);
    *gate = (struct gate){.type = type, .key = g_strdup(key)};
    g_hash_table_add(gates->all, gate);
    return gate;
}

static void drop_if_idle(struct gates *gates, struct gate *gate)
{
    if (gate->holders == 0 && !gate->to_check.data)
        g_hash_table_remove(gates->all, gate);
}

static int64_t holders_of(const struct gates *gates, const char *type, const char *key)
{
    const struct gate *gate = gate_of(gates, type, key);
    int64_t parked = db_scalar(
        gates->db, "SELECT holders FROM parked_holders WHERE type = ? AND concurrency_key = ?",
        DB_TEXT(type), DB_TEXT(key));
    return parked + (gate ? gate->holders : 0);
}

static void move_to_disk(struct gates *gates, const struct run *run, int holders)
{
    const char *type = run->definition->type, *key = run->concurrency_key;
    if (!key)
        return;
    if (db_scalar(gates->db,
                  "INSERT INTO parked_holders VALUES (?1, ?2, ?3)"
                  " ON CONFLICT DO UPDATE SET holders = holders + ?3 RETURNING holders",
                  DB_TEXT(type), DB_TEXT(key), DB_INT(holders)) == 0)
        db_run(gates->db, "DELETE FROM parked_holders WHERE type = ? AND concurrency_key = ?",
               DB_TEXT(type), DB_TEXT(key));
    struct gate *gate = made_gate(gates, type, key);
    gate->holders -= holders;
    drop_if_idle(gates, gate);
}

void gates_park(struct gates *gates, const struct run *run)
{
    move_to_disk(gates, run, 1);
}

void gates_unpark(struct gates *gates, const struct run *run)
{
    move_to_disk(gates, run, -1);
}

void gates_count(struct gates *gates, const struct run *run, int change)
{
    if (!run->concurrency_key)
        return;
    struct gate *gate = made_gate(gates, run->definition->type, run->concurrency_key);
    gate->holders += change;
    if (!gate->to_check.data) {
        gate->to_check.data = gate;
        g_queue_push_tail_link(&gates->to_check, &gate->to_check);
    }
}

int64_t gates_holders(const struct gates *gates, const struct run *run)
{
    return holders_of(gates, run->definition->type, run->concurrency_key);
}

/* The limit is that of the version which the first run in the queue started with. */
static int64_t first_that_fits(const struct gates *gates, const struct gate *gate,
                               struct catalog *catalog)
{
    int64_t id, definition_id;
    if (!store_first_queued(gates->db, gate->type, gate->key, &id, &definition_id))
        return 0;
    const struct definition *definition = catalog_by_id(catalog, gates->db, definition_id);
    int64_t holders = holders_of(gates, gate->type, gate->key);
    return definition && holders < definition->concurrency_limit ? id : 0;
}

int64_t gates_next(struct gates *gates, struct catalog *catalog)
{
    for (GList *link; (link = gates->to_check.head);) {
        struct gate *gate = link->data;
        int64_t id = first_that_fits(gates, gate, catalog);
        if (id != 0)
            return id;
        g_queue_unlink(&gates->to_check, link);
        link->data = NULL;
        drop_if_idle(gates, gate);
    }
    return 0;
}
