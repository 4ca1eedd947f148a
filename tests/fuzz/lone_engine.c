/* The linker's --wrap takes the place of the clocks, chance and the log. */
#include "tests/fuzz/lone_engine.h"

#include "engine/engine.h"
#include "engine/intake/copies.h"
#include "proto/buffer.h"
#include "tests/fuzz/fuzz.h"
#include "tests/simulator/bare_service.h"

#define UNUSED G_GNUC_UNUSED

/* How libnats makes a message of what it has read. It is exported, but not declared. */
natsStatus natsMsg_create(natsMsg **message, const char *subject, int subject_length,
                          const char *reply, int reply_length, const char *bytes, int length,
                          int header_length);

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

WRAP(void, sc_random_hex, char *text, size_t size)
{
    for (size_t i = 0; i + 1 < size; i++)
        text[i] = "0123456789abcdef"[(chance += 37) % 16];
    text[size - 1] = '\0';
}

WRAP(void, log_line, const char *level UNUSED, const char *name UNUSED, const char *text UNUSED,
     ...)
{
}

/* ---- Turns ---- */

static void begin_turn(void)
{
    db_begin(bare.db);
    clock_hear_echo(&bare.engine->clock, now_ns);
    bare.role->turn_begins(bare.engine);
}

/* A statement that fails would halt the server. */
static void end_turn(void)
{
    struct sc_error error;
    bare.role->turn_ends(bare.engine);
    if (!db_commit(bare.db, &error))
        does_not_hold(error.message, __FILE__, __LINE__);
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
    natsMsg *message = message_of(subject, headers, body), *reply;
    begin_turn();
    bare_hear(message, &reply);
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
    struct engine *engine = engine_open(&bare.host, &settings, &error);
    insist(engine && engine_start(engine, &error));
    begin_turn();
    copies_caught_up(engine, engine->link);
    end_turn();
}

void lone_engine_begin(void (*sent)(natsMsg *message))
{
    if (!bare.db) {
        struct sc_error error;
        insist(nats_Open(-1) == NATS_OK);
        insist(bare_open_disk(&error));
    }
    bare.send = sent;
    now_ns = SC_DAY;
    chance = 0;
    bare_begin_trial();
    boot();
}

void lone_engine_restart(void)
{
    engine_close(bare.engine);
    boot();
}

void lone_engine_end(void)
{
    engine_close(bare.engine);
    bare_end_trial();
}
