#include "tests/disk/power_loss.h"

#include <unistd.h>

enum { SECTOR_BYTES = 512 };

struct platter {
    GString *content; /* NULL if there is no such file */
    GQueue unsynced;  /* of struct event */
};

static void resize(struct platter *file, size_t size, char filling)
{
    if (!file->content)
        file->content = g_string_new("");
    size_t old_size = file->content->len;
    g_string_set_size(file->content, size);
    if (size > old_size)
        memset(file->content->str + old_size, filling, size - old_size);
}

static void write_sectors(struct platter *file, const struct event *event, GRand *luck)
{
    size_t length;
    const char *bytes = g_bytes_get_data(event->bytes, &length);
    size_t end = event->offset + length;
    if (!file->content || end > file->content->len)
        resize(file, end, (char)(luck ? g_rand_int(luck) : 0));
    for (size_t at = event->offset, next; at < end; at = next) {
        next = MIN(end, (at / SECTOR_BYTES + 1) * SECTOR_BYTES);
        if (!luck || g_rand_boolean(luck))
            memcpy(file->content->str + at, bytes + (at - event->offset), next - at);
    }
}

static void apply(struct platter *file, const struct event *event, GRand *tearing)
{
    if (event->deed == DEED_WRITE)
        write_sectors(file, event, tearing);
    else if (event->deed == DEED_TRUNCATE)
        resize(file, event->offset, '\0');
    else if (file->content)
        g_string_free(g_steal_pointer(&file->content), true);
}

static bool awaits_deletion(const struct platter *file)
{
    for (const GList *link = file->unsynced.head; link; link = link->next) {
        if (((const struct event *)link->data)->deed == DEED_DELETE)
            return true;
    }
    return false;
}

static void settle_deletion(void *name G_GNUC_UNUSED, void *file, void *unused G_GNUC_UNUSED)
{
    while (awaits_deletion(file))
        apply(file, g_queue_pop_head(&((struct platter *)file)->unsynced), NULL);
}

static void replay(GHashTable *files, struct event *event)
{
    struct platter *file = g_hash_table_lookup(files, event->name);
    if (!file)
        g_hash_table_insert(files, (void *)event->name, file = g_new0(struct platter, 1));
    if (event->deed != DEED_SYNC && event->deed != DEED_FAILED_SYNC) {
        g_queue_push_tail(&file->unsynced, event);
        return;
    }
    for (const struct event *waiting; (waiting = g_queue_pop_head(&file->unsynced));) {
        if (event->deed == DEED_SYNC || waiting->deed != DEED_WRITE)
            apply(file, waiting, NULL);
    }
    if (event->deed == DEED_SYNC && event->syncs_folder)
        g_hash_table_foreach(files, settle_deletion, NULL);
}

/* Mostly whole, at times: a commit whose end is there and whose middle is not is the hard case. */
static void take_chances(struct platter *file, GRand *luck)
{
    int odds = 1 << g_rand_int_range(luck, 1, 7);
    for (const struct event *event; (event = g_queue_pop_head(&file->unsynced));) {
        if (g_rand_int_range(luck, 0, odds) != 0)
            apply(file, event, NULL);
        else if (event->deed == DEED_DELETE)
            return;
        else if (event->deed == DEED_WRITE && g_rand_boolean(luck))
            apply(file, event, luck);
    }
}

static void remove_databases(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(entries));) {
        if (strstr(name, ".db"))
            unlink(textf("%s/%s", folder, name));
    }
}

void lose_power(const GPtrArray *trace, unsigned events, GRand *luck, const char *folder)
{
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (unsigned i = 0; i < events; i++) {
        if (((const struct event *)trace->pdata[i])->deed != DEED_SEND)
            replay(files, trace->pdata[i]);
    }
    remove_databases(folder);
    GHashTableIter each;
    g_hash_table_iter_init(&each, files);
    for (void *name, *value; g_hash_table_iter_next(&each, &name, &value);) {
        struct platter *file = value;
        if (luck)
            take_chances(file, luck);
        g_queue_clear(&file->unsynced);
        g_autoptr(GString) content = file->content;
        ck_assert(!content || g_file_set_contents_full(textf("%s/%s", folder, (const char *)name),
                                                       content->str, (ssize_t)content->len,
                                                       G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    }
}
