/* rig.h: a small service in the test's own process, on a real broker. It has an outbox, and a table
 * `notes (text)` in which no text may appear twice. */
#pragma once

#include "engine/runtime/service.h"
#include "tests/support/responder.h"

struct rig {
    struct world *world;
    struct host host;
    struct service *service; /* its context is the rig */
    struct outbox *outbox;
};

extern const struct service_role rig_role;

/* Started. The outbox notes each answer as "KEY: BODY", or as "KEY: CODE: MESSAGE". */
struct rig *rig_open(void);
void rig_close(struct rig *rig);
typedef struct rig rig_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rig_t, rig_close)

/* With the same database, and a host that has not halted. */
void rig_restart(struct rig *rig);

void rig_note(struct db *db, const char *text);

/* All that has been committed, oldest first, with "; " between. */
const char *rig_notes(struct rig *rig);
const char *notes_in(struct db *db);
