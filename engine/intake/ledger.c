#include "engine/intake/ledger.h"

#include <openssl/evp.h>

#include "proto/client/message.h"
#include "proto/subjects.h"

enum { DIGEST_BYTES = 32 };

struct entry {
    unsigned char digest[DIGEST_BYTES];
    int64_t heard_at_ns;
    int copies;
    bool durable;
};

struct ledger {
    struct db *db;
    GHashTable *entries; /* a set */
    bool has_spilled;    /* some rows have no entry */
    int64_t spilled_at_ns;
    EVP_MD *sha256;
    EVP_MD_CTX *hasher;
};

static unsigned hash_entry(const void *entry)
{
    unsigned hash;
    memcpy(&hash, ((const struct entry *)entry)->digest, sizeof hash);
    return hash;
}

static gboolean entries_equal(const void *a, const void *b)
{
    return memcmp(((const struct entry *)a)->digest, ((const struct entry *)b)->digest,
                  DIGEST_BYTES) == 0;
}

/* Of all that the verdict on a message depends on. */
static struct entry entry_for(const struct ledger *ledger, natsMsg *message)
{
    const char *subject = natsMsg_GetSubject(message);
    SC_ARENA(arena);
    const char *owner = sc_foreign_header(message, SC_HEADER_OWNER, &arena);
    struct sc_span body = sc_message_body(message);
    struct entry entry = {0};
    if (!EVP_DigestInit_ex(ledger->hasher, ledger->sha256, NULL) ||
        !EVP_DigestUpdate(ledger->hasher, subject, strlen(subject) + 1) ||
        !EVP_DigestUpdate(ledger->hasher, owner ? owner : "", owner ? strlen(owner) + 1 : 1) ||
        !EVP_DigestUpdate(ledger->hasher, body.text, body.length) ||
        !EVP_DigestFinal_ex(ledger->hasher, entry.digest, NULL))
        g_error("OpenSSL cannot compute SHA-256");
    return entry;
}

static void store_entry(const struct ledger *ledger, const struct entry *entry)
{
    struct db_value digest = DB_BLOB(entry->digest, DIGEST_BYTES);
    if (entry->durable && entry->copies > 0)
        db_run(ledger->db, "REPLACE INTO awaited_copies VALUES (?, ?)", digest,
               DB_INT(entry->copies));
    else if (entry->durable)
        db_run(ledger->db, "DELETE FROM awaited_copies WHERE digest = ?", digest);
}

static struct entry *add_entry(struct ledger *ledger, const struct entry *entry)
{
    struct entry *copy = g_memdup2(entry, sizeof *entry);
    g_hash_table_add(ledger->entries, copy);
    return copy;
}

static bool is_full(const struct ledger *ledger)
{
    return g_hash_table_size(ledger->entries) >= LEDGER_HELD_MAX;
}

static void note_spill(struct ledger *ledger, int64_t now_ns)
{
    ledger->has_spilled = true;
    ledger->spilled_at_ns = now_ns;
}

/* The entry that is held, or else *spare, filled from the row if there is one. */
static struct entry *look_up(const struct ledger *ledger, natsMsg *message, struct entry *spare)
{
    *spare = entry_for(ledger, message);
    struct entry *held = g_hash_table_lookup(ledger->entries, spare);
    if (held || !ledger->has_spilled)
        return held ? held : spare;
    spare->copies = (int)db_scalar(ledger->db, "SELECT copies FROM awaited_copies WHERE digest = ?",
                                   DB_BLOB(spare->digest, DIGEST_BYTES));
    spare->durable = spare->copies > 0;
    return spare;
}

struct ledger *ledger_new(struct db *db, int64_t now_ns)
{
    struct ledger *ledger = g_new(struct ledger, 1);
    *ledger = (struct ledger){
        .db = db,
        .entries = g_hash_table_new_full(hash_entry, entries_equal, g_free, NULL),
        .sha256 = EVP_MD_fetch(NULL, "SHA256", NULL),
        .hasher = EVP_MD_CTX_new(),
    };
    g_auto(db_rows) rows = db_query(db, "SELECT digest, copies FROM awaited_copies", DB_NO_VALUES);
    while (!is_full(ledger) && db_next(&rows)) {
        struct entry entry = {
            .heard_at_ns = now_ns, .copies = (int)db_int(&rows, 1), .durable = true};
        struct sc_span digest = db_span(&rows, 0);
        memcpy(entry.digest, digest.text, MIN(digest.length, DIGEST_BYTES));
        add_entry(ledger, &entry);
    }
    if (is_full(ledger))
        note_spill(ledger, now_ns);
    return ledger;
}

void ledger_free(struct ledger *ledger)
{
    if (!ledger)
        return;
    g_hash_table_destroy(ledger->entries);
    EVP_MD_CTX_free(ledger->hasher);
    EVP_MD_free(ledger->sha256);
    g_free(ledger);
}

void ledger_await_copy(struct ledger *ledger, natsMsg *message, bool durable, int64_t now_ns)
{
    if (!durable && is_full(ledger))
        return;
    struct entry spare, *entry = look_up(ledger, message, &spare);
    if (entry == &spare && is_full(ledger))
        note_spill(ledger, now_ns);
    else if (entry == &spare)
        entry = add_entry(ledger, &spare);
    entry->heard_at_ns = now_ns;
    entry->copies++;
    entry->durable |= durable;
    store_entry(ledger, entry);
}

bool ledger_strike(struct ledger *ledger, natsMsg *copy)
{
    struct entry spare, *entry = look_up(ledger, copy, &spare);
    if (entry->copies == 0)
        return false;
    entry->copies--;
    store_entry(ledger, entry);
    if (entry->copies <= 0)
        g_hash_table_remove(ledger->entries, entry);
    return true;
}

void ledger_expire(struct ledger *ledger, int64_t before_ns)
{
    /* Rows have no time, so those that spilled go together, and the others are written again. */
    bool drops_spill = ledger->has_spilled && ledger->spilled_at_ns < before_ns;
    if (drops_spill) {
        db_run(ledger->db, "DELETE FROM awaited_copies", DB_NO_VALUES);
        ledger->has_spilled = false;
    }
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, ledger->entries);
    for (void *key; g_hash_table_iter_next(&entries, &key, NULL);) {
        struct entry *entry = key;
        bool expires = entry->heard_at_ns < before_ns;
        if (expires)
            entry->copies = 0;
        if (expires || drops_spill)
            store_entry(ledger, entry);
        if (expires)
            g_hash_table_iter_remove(&entries);
    }
}
