/* The linker's --wrap takes the place of what needs a broker, a clock or chance. */
#include "tests/fuzz/lone_engine.h"

#include <glib/gstdio.h>

#include "engine/engine.h"
#include "engine/intake/copies.h"
#include "proto/buffer.h"
#include "tests/fuzz/fuzz.h"

#define WRAP(type, name, ...)                                                                      \
    type wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                        \
    type wrap_##name(__VA_ARGS__)
#define UNUSED G_GNUC_UNUSED

/* How libnats makes a message of what it has read. It is exported, but not declared. */
natsStatus natsMsg_create(natsMsg **message, const char *subject, int subject_length,
                          const char *reply, int reply_length, const char *bytes, int length,
                          int header_length);

static struct host host;
static struct db *db;
static const struct service_role *role;
static struct engine *engine;
static GHashTable *handlers;
static service_listener *take_reply;
static void (*see_sent)(natsMsg *message);
static int64_t now_ns;
static unsigned char chance;

/* ---- What the engine calls ---- */

WRAP(int64_t, sc_monotonic_ns, void)
{
    return now_ns;
}

WRAP(int64_t, sc_wall_clock_ns, void)
{
    return 20000 * SC_DAY + now_ns;
}

WRAP(int, RAND_bytes, unsigned char *bytes, int count)
{
    for (int i = 0; i < count; i++)
        bytes[i] = chance += 37;
    return 1;
}

WRAP(void, log_line, const char *level UNUSED, const char *name UNUSED, const char *text UNUSED,
     ...)
{
}

WRAP(void, db_begin, struct db *begun)
{
    db_run(begun, "SAVEPOINT turn", DB_NO_VALUES);
}

bool real_db_commit(struct db *db, struct sc_error *error) __asm__("__real_db_commit");

/* A statement that fails would halt the server. */
WRAP(bool, db_commit, struct db *ended, struct sc_error *error)
{
    db_run(ended, "RELEASE turn", DB_NO_VALUES);
    if (!db_is_sound(ended) && !real_db_commit(ended, error))
        does_not_hold(error->message, __FILE__, __LINE__);
    return true;
}

static void remove_folder(void)
{
    db_close(db);
    g_autoptr(GDir) folder = g_dir_open(host.data_dir, 0, NULL);
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(host.data_dir, name, NULL);
        g_unlink(path);
    }
    g_rmdir(host.data_dir);
}

/* One database serves all inputs, within a transaction that is never committed. */
WRAP(struct service *, service_open, struct host *on UNUSED, const struct service_role *opened,
     void *context UNUSED, struct sc_error *error)
{
    role = opened;
    if (!db) {
        g_autofree char *path = g_build_filename(host.data_dir, "engine.db", NULL);
        db = db_open_writer(path, role->migrations, error);
        insist(db && atexit(remove_folder) == 0);
        db_script(db, "PRAGMA temp_store = MEMORY; BEGIN; UPDATE engine SET inbox = 'inbox';"
                      "SAVEPOINT empty");
    }
    return (struct service *)&role;
}

WRAP(bool, service_start, struct service *service UNUSED, struct sc_error *error UNUSED)
{
    return true;
}

WRAP(void, service_route, struct service *service UNUSED, const char *subject,
     request_handler *handler)
{
    g_hash_table_insert(handlers, g_strdup(subject), g_memdup2(&handler, sizeof handler));
}

WRAP(void, service_route_query, struct service *service, const char *subject,
     request_handler *handler)
{
    wrap_service_route(service, subject, handler);
}

WRAP(void, service_route_urgent, struct service *service, const char *subject,
     request_handler *handler)
{
    wrap_service_route(service, subject, handler);
}

WRAP(void, service_listen, struct service *service UNUSED, const char *subject,
     service_listener *listener, void *context UNUSED)
{
    if (strchr(subject, '*'))
        take_reply = listener;
}

WRAP(bool, service_call, struct service *service UNUSED, service_work *work UNUSED,
     void *argument UNUSED)
{
    return true;
}

WRAP(size_t, service_max_payload, const struct service *service UNUSED)
{
    return LONE_MAX_PAYLOAD;
}

WRAP(struct db *, service_db, const struct service *service UNUSED)
{
    return db;
}

WRAP(void, service_send, struct service *service UNUSED, natsMsg *message)
{
    if (message)
        see_sent(message);
}

/* These are wrapped to do nothing, whatever they are given. */
#define IDLE(name)                                                                                 \
    WRAP(void, name, void)                                                                         \
    {                                                                                              \
    }
IDLE(service_set_timer)
IDLE(service_stop)
IDLE(service_close)
IDLE(catch_read_first)
IDLE(catch_start)

/* ---- Turns ---- */

static void begin_turn(void)
{
    db_begin(db);
    clock_hear_echo(&engine->clock, now_ns);
    role->turn_begins(engine);
}

static void end_turn(void)
{
    struct sc_error error;
    role->turn_ends(engine);
    insist(db_commit(db, &error));
}

static natsMsg *message_of(const char *subject, struct sc_span headers, struct sc_span body)
{
    static const char reply[] = "_INBOX.asker";
    SC_BUFFER(bytes);
    if (headers.length > 0) {
        sc_buffer_add_text(&bytes, "NATS/1.0");
        while (headers.length > 0) {
            struct sc_span line = take_until(&headers, "\n");
            /* A line that begins with a space is the broker's status. */
            sc_buffer_add_text(&bytes, line.length > 0 && line.text[0] == ' ' ? "" : "\r\n");
            sc_buffer_add(&bytes, line);
        }
        sc_buffer_add_text(&bytes, "\r\n\r\n");
    }
    int header_length = bytes.length > 0 ? (int)bytes.length : -1;
    sc_buffer_add(&bytes, body);
    natsMsg *message = NULL;
    insist(natsMsg_create(&message, subject, (int)strlen(subject), reply, sizeof reply - 1,
                          bytes.text, (int)bytes.length, header_length) == NATS_OK);
    return message;
}

natsMsg *lone_engine_hear(const char *subject, struct sc_span headers, struct sc_span body)
{
    request_handler **handler = g_hash_table_lookup(handlers, subject);
    natsMsg *message = message_of(subject, headers, body), *reply = NULL;
    begin_turn();
    if (handler) {
        struct request request;
        request_open(&request, message, db, LONE_MAX_PAYLOAD);
        reply = request_reply(&request, (*handler)(engine, &request));
        request_close(&request);
    } else if (g_str_has_prefix(subject, engine->inbox)) {
        take_reply(engine, message);
    }
    end_turn();
    natsMsg_Destroy(message);
    return reply;
}

void lone_engine_pass(int64_t duration_ns)
{
    now_ns += duration_ns;
    begin_turn();
    end_turn();
}

/* ---- Life ---- */

static void boot(void)
{
    struct sc_error error;
    struct engine_settings settings = ENGINE_DEFAULTS;
    settings.window_commands = 3;
    engine = engine_open(&host, &settings, &error);
    insist(engine && engine_start(engine, &error));
    begin_turn();
    copies_caught_up(engine, engine->link);
    end_turn();
}

void lone_engine_begin(void (*sent)(natsMsg *message))
{
    if (!handlers) {
        insist(nats_Open(-1) == NATS_OK);
        host.data_dir = g_dir_make_tmp("stepchain-fuzz-XXXXXX", NULL);
        handlers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    }
    see_sent = sent;
    now_ns = SC_DAY;
    chance = 0;
    boot();
}

void lone_engine_restart(void)
{
    engine_close(engine);
    boot();
}

void lone_engine_end(void)
{
    engine_close(engine);
    db_run(db, "ROLLBACK TO empty", DB_NO_VALUES);
}
