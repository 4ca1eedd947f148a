#include "engine/intake/ledger.h"

#include <openssl/evp.h>

#include "proto/client/link.h"
#include "proto/subjects.h"

enum { DIGEST_BYTES = 32, FORGETTABLE_ENTRIES_MAX = 100000 };

struct entry {
    unsigned char digest[DIGEST_BYTES];
    int64_t heard_at_ns;
    int copies;
    bool durable;
};

struct ledger {
    struct db *db;
    GHashTable *entries; /* a set */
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
    while (db_next(&rows)) {
        struct entry entry = {
            .heard_at_ns = now_ns, .copies = (int)db_int(&rows, 1), .durable = true};
        struct sc_span digest = db_span(&rows, 0);
        memcpy(entry.digest, digest.text, MIN(digest.length, DIGEST_BYTES));
        add_entry(ledger, &entry);
    }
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
    if (!durable && g_hash_table_size(ledger->entries) >= FORGETTABLE_ENTRIES_MAX)
        return;
    struct entry fresh = entry_for(ledger, message);
    struct entry *entry = g_hash_table_lookup(ledger->entries, &fresh);
    if (!entry)
        entry = add_entry(ledger, &fresh);
    entry->heard_at_ns = now_ns;
    entry->copies++;
    entry->durable |= durable;
    store_entry(ledger, entry);
}

bool ledger_strike(struct ledger *ledger, natsMsg *copy)
{
    struct entry wanted = entry_for(ledger, copy);
    struct entry *entry = g_hash_table_lookup(ledger->entries, &wanted);
    if (!entry)
        return false;
    entry->copies--;
    store_entry(ledger, entry);
    if (entry->copies <= 0)
        g_hash_table_remove(ledger->entries, entry);
    return true;
}

void ledger_expire(struct ledger *ledger, int64_t before_ns)
{
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, ledger->entries);
    for (void *key; g_hash_table_iter_next(&entries, &key, NULL);) {
        struct entry *entry = key;
        if (entry->heard_at_ns >= before_ns)
            continue;
        entry->copies = 0;
        store_entry(ledger, entry);
        g_hash_table_iter_remove(&entries);
    }
}
