#include "tests/disk/vfs.h"

#include <sqlite3.h>

#include "proto/client/message.h"
#include "proto/subjects.h"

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
