/* bare_service.h: takes the place of engine/runtime/service.c and of the catch's thread, so that
 * the real engine runs with no broker and no thread. Its user takes the turns.
 *
 * One database serves all trials, within a transaction that is never committed. From db_begin() to
 * db_commit() is the savepoint `turn`. */
#pragma once

#include "engine/runtime/service.h"

/* Defines what the linker's --wrap calls in place of `name`. */
#define WRAP(type, name, ...)                                                                      \
    type wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                        \
    type wrap_##name(__VA_ARGS__)

enum { BARE_MAX_PAYLOAD = 1 << 20 };

struct service {
    struct host host;
    struct db *db;

    /* The user's. The first takes the message, and the second may be NULL. */
    void (*send)(natsMsg *message);
    void (*read_stream_soon)(void);

    /* From engine_open() to engine_close(). */
    const struct service_role *role;
    struct engine *engine;
    struct timers timers;
    GArray *routes;
};

extern struct service bare;

/* A new database, which goes with the process. The caller closes bare.db. */
SC_MUST_CHECK bool bare_open_disk(struct sc_error *error);

/* Each trial begins with an empty database. */
void bare_begin_trial(void);
void bare_end_trial(void);

/* Within a turn. False if the engine does not serve the subject. The caller destroys *reply, which
 * is NULL for none. */
bool bare_hear(natsMsg *message, natsMsg **reply);
