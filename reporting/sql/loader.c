#include "reporting/sql/loader.h"

/* A batch stays in a core's cache. Each run of a statement has a cost, which many rows share. */
enum { BATCH_BYTES = 512 * 1024, VALUES_PER_STATEMENT = 512 };

/* In a batch, text follows its head and is padded to the next. */
struct head {
    int type, length;
    union {
        int64_t integer;
        double real;
    };
};

struct batch {
    struct head *heads;
    size_t used, room; /* in heads */
    int rows;
};

struct loader {
    int width, rows_at_once;
    struct batch filling;

    /* The thread's, while there is one. */
    GThread *thread;
    struct batch storing;
    sqlite3_stmt *insert_one, *insert_many;
    struct sc_error fault;
};

static size_t heads_for(size_t text_bytes)
{
    return 1 + (text_bytes + sizeof(struct head) - 1) / sizeof(struct head);
}

/* ---- Storing ---- */

static const struct head *bind_values(sqlite3_stmt *insert, int count, const struct head *head)
{
    for (int i = 1; i <= count; i++, head += heads_for((size_t)head->length)) {
        if (head->type == SQLITE_TEXT)
            sqlite3_bind_text(insert, i, (const char *)(head + 1), head->length, SQLITE_STATIC);
        else if (head->type == SQLITE_FLOAT)
            sqlite3_bind_double(insert, i, head->real);
        else if (head->type == SQLITE_INTEGER)
            sqlite3_bind_int64(insert, i, head->integer);
        else
            sqlite3_bind_null(insert, i);
    }
    return head;
}

static void *store_batch(void *context)
{
    struct loader *loader = context;
    const struct head *next = loader->storing.heads;
    bool going = true;
    for (int left = loader->storing.rows, rows; going && left > 0; left -= rows) {
        bool many = loader->insert_many && left >= loader->rows_at_once;
        sqlite3_stmt *insert = many ? loader->insert_many : loader->insert_one;
        rows = many ? loader->rows_at_once : 1;
        next = bind_values(insert, rows * loader->width, next);
        going = tables_insert(insert, &loader->fault);
    }
    return NULL;
}

/* ---- The caller's side ---- */

struct loader *loader_new(sqlite3_stmt *insert)
{
    if (!insert)
        return NULL;
    struct loader *loader = g_new0(struct loader, 1);
    loader->insert_one = insert;
    loader->width = sqlite3_bind_parameter_count(insert);
    loader->rows_at_once = MAX(1, VALUES_PER_STATEMENT / loader->width);
    return loader;
}

static void join_thread(struct loader *loader)
{
    if (loader->thread)
        g_thread_join(g_steal_pointer(&loader->thread));
}

bool loader_pause(struct loader *loader, struct sc_error *error)
{
    join_thread(loader);
    if (loader->fault.code == SC_CODE_NONE)
        return true;
    *error = loader->fault;
    return false;
}

static bool prepare_for_many(struct loader *loader, struct sc_error *error)
{
    const char *one = sqlite3_sql(loader->insert_one);
    g_autoptr(GString) sql = g_string_new(one);
    for (int i = 1; i < loader->rows_at_once; i++)
        g_string_append_printf(sql, ", %s", strrchr(one, '('));
    loader->insert_many =
        tables_prepare(sqlite3_db_handle(loader->insert_one), error, "%s", sql->str);
    return loader->insert_many != NULL;
}

static void swap_batches(struct loader *loader)
{
    struct batch stored = loader->storing;
    loader->storing = loader->filling;
    loader->filling = (struct batch){stored.heads, .room = stored.room};
}

static bool hand_over(struct loader *loader, struct sc_error *error)
{
    if (!loader_pause(loader, error) || (!loader->insert_many && !prepare_for_many(loader, error)))
        return false;
    swap_batches(loader);
    loader->thread = g_thread_new("loader", store_batch, loader);
    return true;
}

static void add_value(struct batch *batch, const struct db_value *value)
{
    size_t length = value->bytes.length, heads = heads_for(length);
    if (batch->used + heads > batch->room) {
        batch->room = 2 * (batch->used + heads);
        batch->heads = g_renew(struct head, batch->heads, batch->room);
    }
    struct head *head = batch->heads + batch->used;
    batch->used += heads;
    *head = (struct head){value->type, (int)length, .integer = value->integer};
    if (value->type == SQLITE_FLOAT)
        head->real = value->real;
    else if (value->bytes.text)
        memcpy(head + 1, value->bytes.text, length);
    else if (value->type == SQLITE_TEXT)
        head->type = SQLITE_NULL;
}

bool loader_add(struct loader *loader, const struct db_value *row, struct sc_error *error)
{
    for (int i = 0; i < loader->width; i++)
        add_value(&loader->filling, &row[i]);
    loader->filling.rows++;
    return loader->filling.used * sizeof(struct head) < BATCH_BYTES || hand_over(loader, error);
}

bool loader_finish(struct loader *loader, struct sc_error *error)
{
    if (!loader_pause(loader, error))
        return false;
    swap_batches(loader);
    store_batch(loader);
    return loader_pause(loader, error);
}

void loader_free(struct loader *loader)
{
    join_thread(loader);
    sqlite3_finalize(loader->insert_one);
    sqlite3_finalize(loader->insert_many);
    g_free(loader->filling.heads);
    g_free(loader->storing.heads);
    g_free(loader);
}
