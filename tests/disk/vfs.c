#include "tests/disk/vfs.h"

#include <sqlite3.h>
#include <unistd.h>

#include "proto/client/message.h"
#include "proto/subjects.h"

enum { SECTOR_BYTES = 512 };

static GMutex lock;
static GPtrArray *recording;
static struct fault planned;
static bool is_planned, has_failed, is_broken;

/* ---- The trace ---- */

static void event_free(void *event)
{
    g_bytes_unref(((struct event *)event)->bytes);
    g_free(event);
}

static bool fails(enum deed deed)
{
    if (!is_planned || deed != planned.deed || planned.after-- > 0)
        return is_broken && deed != DEED_SEND;
    is_planned = false;
    is_broken = planned.lasts;
    return has_failed = true;
}

/* Takes the event's bytes. False if the deed is to fail. */
static bool note(struct event event)
{
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    bool failed = fails(event.deed);
    if (failed && event.deed == DEED_SYNC)
        event.deed = DEED_FAILED_SYNC;
    if (recording && (!failed || event.deed == DEED_FAILED_SYNC))
        g_ptr_array_add(recording, g_memdup2(&event, sizeof event));
    else
        g_bytes_unref(event.bytes);
    return !failed;
}

natsStatus real_publish(natsConnection *nats,
                        natsMsg *message) __asm__("__real_natsConnection_PublishMsg");
natsStatus noting_publish(natsConnection *nats,
                          natsMsg *message) __asm__("__wrap_natsConnection_PublishMsg");

natsStatus noting_publish(natsConnection *nats, natsMsg *message)
{
    const char *run = sc_message_header(message, SC_HEADER_INSTANCE_ID);
    note((struct event){.deed = DEED_SEND,
                        .name = textf("%s %s %.*s", natsMsg_GetSubject(message), run ? run : "-",
                                      SC_SPAN_ARGS(sc_message_body(message)))});
    return real_publish(nats, message);
}

/* The machine's own disk need not be waited for. */
int skipping_fsync(int fd) __asm__("__wrap_fsync");

int skipping_fsync(int fd G_GNUC_UNUSED)
{
    return 0;
}

/* ---- SQLite's own VFS, with the methods that change a file replaced ---- */

static sqlite3_vfs *system_vfs;

struct extra {
    sqlite3_io_methods methods;
    const sqlite3_io_methods *system;
    const char *name;
    bool is_new_journal;
};

static struct extra *extra_of(sqlite3_file *file)
{
    return (struct extra *)((char *)file + system_vfs->szOsFile);
}

static const char *name_of(const char *path)
{
    return g_intern_string(strrchr(path, '/') + 1);
}

static int write_to(sqlite3_file *file, const void *bytes, int length, sqlite3_int64 offset)
{
    const struct extra *extra = extra_of(file);
    return note((struct event){DEED_WRITE, extra->name, (size_t)offset,
                               g_bytes_new(bytes, (size_t)length), false})
               ? extra->system->xWrite(file, bytes, length, offset)
               : SQLITE_FULL;
}

static int truncate_to(sqlite3_file *file, sqlite3_int64 size)
{
    const struct extra *extra = extra_of(file);
    return note((struct event){.deed = DEED_TRUNCATE, .name = extra->name, .offset = (size_t)size})
               ? extra->system->xTruncate(file, size)
               : SQLITE_IOERR_TRUNCATE;
}

/* As the system's VFS does, a journal's first sync takes in its folder. */
static int sync_file(sqlite3_file *file, int flags G_GNUC_UNUSED)
{
    struct extra *extra = extra_of(file);
    if (!note((struct event){
            .deed = DEED_SYNC, .name = extra->name, .syncs_folder = extra->is_new_journal}))
        return SQLITE_IOERR_FSYNC;
    extra->is_new_journal = false;
    return SQLITE_OK;
}

static int open_file(sqlite3_vfs *vfs G_GNUC_UNUSED, const char *path, sqlite3_file *file,
                     int flags, int *opened)
{
    int status = system_vfs->xOpen(system_vfs, path, file, flags, opened);
    if (status != SQLITE_OK || !path)
        return status;
    struct extra *extra = extra_of(file);
    *extra = (struct extra){*file->pMethods, file->pMethods, name_of(path),
                            (flags & SQLITE_OPEN_CREATE) && !(flags & SQLITE_OPEN_MAIN_DB)};
    extra->methods.xWrite = write_to;
    extra->methods.xTruncate = truncate_to;
    extra->methods.xSync = sync_file;
    file->pMethods = &extra->methods;
    return SQLITE_OK;
}

static int delete_file(sqlite3_vfs *vfs G_GNUC_UNUSED, const char *path, int syncs G_GNUC_UNUSED)
{
    return note((struct event){.deed = DEED_DELETE, .name = name_of(path)})
               ? system_vfs->xDelete(system_vfs, path, false)
               : SQLITE_IOERR_DELETE;
}

__attribute__((constructor)) static void install(void)
{
    static sqlite3_vfs vfs;
    system_vfs = sqlite3_vfs_find(NULL);
    vfs = *system_vfs;
    vfs.zName = "tracing";
    vfs.szOsFile += (int)sizeof(struct extra);
    vfs.xOpen = open_file;
    vfs.xDelete = delete_file;
    sqlite3_vfs_register(&vfs, true);
}

/* ---- The controls ---- */

void vfs_record(const char *folder)
{
    recording = g_ptr_array_new_with_free_func(event_free);
    is_planned = has_failed = is_broken = false;
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        char *content;
        size_t size;
        if (!strstr(name, ".db") || g_str_has_suffix(name, "-shm") ||
            !g_file_get_contents(textf("%s/%s", folder, name), &content, &size, NULL))
            continue;
        name = g_intern_string(name);
        note((struct event){DEED_WRITE, name, 0, g_bytes_new_take(content, size), false});
        note((struct event){.deed = DEED_SYNC, .name = name});
    }
    note((struct event){.deed = DEED_SEND, .name = "begun"});
}

GPtrArray *vfs_stop(void)
{
    is_planned = is_broken = false;
    return g_steal_pointer(&recording);
}

bool vfs_has_sent(const char *pattern)
{
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    for (unsigned i = 0; i < recording->len; i++) {
        const struct event *event = recording->pdata[i];
        if (event->deed == DEED_SEND && g_pattern_match_simple(pattern, event->name))
            return true;
    }
    return false;
}

void vfs_plan(struct fault fault)
{
    planned = fault;
    is_planned = true;
}

void vfs_mend(void)
{
    is_broken = false;
}

bool vfs_has_failed(void)
{
    return has_failed;
}

/* ---- What is left ---- */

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

void vfs_lose_power(const GPtrArray *trace, unsigned events, GRand *luck, const char *folder)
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
