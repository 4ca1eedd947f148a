#include "tools/introspection/reading.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "proto/times.h"

static const int64_t look_pause_ns = 20 * SC_MILLISECOND;

void reading_begin(struct reading *reading, const struct introspection *asked, sqlite3 *sql)
{
    *reading = (struct reading){
        .asked = asked,
        .sql = sql,
        .now_ns = sc_wall_clock_ns(),
        .catalog = catalog_new(),
        .scans = g_ptr_array_new(),
        .answers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .row_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .deadline_ns = sc_monotonic_ns() + asked->limits.time_ns,
    };
}

void reading_end(struct reading *reading)
{
    for (int i = 0; i < ORIGIN_PROCESS; i++) {
        db_close(reading->snapshots[i].db);
        g_free(reading->snapshots[i].log_path);
    }
    catalog_free(reading->catalog);
    g_ptr_array_unref(reading->scans);
    g_hash_table_unref(reading->answers);
    g_hash_table_unref(reading->row_ids);
}

static bool is_sound(const struct reading *reading)
{
    return reading->fault.code == SC_CODE_NONE;
}

bool reading_fail(struct reading *reading, enum sc_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return is_sound(reading) && sc_fail(&reading->fault, code, "%s", message);
}

/* ---- Files ---- */

static int64_t size_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : 0;
}

static struct db *open_file(struct reading *reading, enum origin origin, struct sc_error *error)
{
    const char *folder = reading->asked->data_dir(reading->asked->context, error);
    if (!folder)
        return NULL;
    const char *role = sc_word(&origin_roles, (int)origin);
    g_autofree char *path = g_strdup_printf("%s/%s.db", folder, role);
    if (access(path, R_OK) != 0) {
        sc_error_set(error, SC_CODE_UNAVAILABLE,
                     "cannot read %s: %s; this needs the folder in which the %s role has run, so "
                     "name that with --data DIR, on its machine and as its owner",
                     path, g_strerror(errno), role);
        return NULL;
    }
    struct snapshot *snapshot = &reading->snapshots[origin];
    snapshot->log_path = g_strconcat(path, "-wal", NULL);
    snapshot->log_bytes = size_of(snapshot->log_path);
    return db_open_reader(path, error);
}

struct db *reading_db(struct reading *reading, enum origin origin)
{
    struct snapshot *snapshot = &reading->snapshots[origin];
    if (is_sound(reading) && !snapshot->db) {
        snapshot->db = open_file(reading, origin, &reading->fault);
        if (snapshot->db)
            db_begin(snapshot->db);
    }
    return is_sound(reading) ? snapshot->db : NULL;
}

static void look_at_logs(struct reading *reading)
{
    int64_t most = reading->asked->limits.log_growth_bytes;
    for (int i = 0; i < ORIGIN_PROCESS; i++) {
        const struct snapshot *snapshot = &reading->snapshots[i];
        if (snapshot->db && size_of(snapshot->log_path) - snapshot->log_bytes > most)
            reading_fail(reading, SC_CODE_TOO_LARGE,
                         "the query was stopped, since it has made the busy server's %s grow by "
                         "%" PRId64 " MiB; narrow it, or run it on a backup",
                         snapshot->log_path, most >> 20);
    }
}

bool reading_may_go_on(struct reading *reading)
{
    for (int i = 0; i < ORIGIN_PROCESS; i++) {
        struct db *db = reading->snapshots[i].db;
        if (db && !db_is_sound(db) && is_sound(reading) && !db_commit(db, &reading->fault))
            return false;
    }
    int64_t now_ns = sc_monotonic_ns();
    if (now_ns > reading->deadline_ns)
        reading_fail(reading, SC_CODE_TOO_LARGE,
                     "the query ran past its limit of %s; narrow it by run or by time, use an "
                     "aggregate such as runs or steps, or raise --timeout",
                     sc_duration_text(reading->asked->limits.time_ns).text);
    if (now_ns >= reading->next_look_ns) {
        look_at_logs(reading);
        reading->next_look_ns = now_ns + look_pause_ns;
    }
    return is_sound(reading);
}

/* ---- The process ---- */

static char *ask_for_all(struct reading *reading, const char *subject, const char *list)
{
    SC_ARENA(arena);
    struct sc_error error;
    struct paging paging = {reading->asked->ask, reading->asked->context, subject, .member = list};
    struct sc_span items = paging_gather(&paging, &arena, &error);
    if (!items.text)
        reading_fail(reading, error.code, "only a running engine knows its %s, and %s", list,
                     error.message);
    return g_strdup(items.text);
}

struct sc_span reading_ask(struct reading *reading, const char *subject, const char *list)
{
    if (is_sound(reading) && !g_hash_table_contains(reading->answers, subject))
        g_hash_table_insert(reading->answers, g_strdup(subject),
                            ask_for_all(reading, subject, list));
    return sc_span_of(g_hash_table_lookup(reading->answers, subject));
}
