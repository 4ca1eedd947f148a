/* catch.h: reads the catch stream on a thread of its own, and hands the copies to the writer.
 * After each start and each return of the broker, it tells the engine when it has caught up. */
#pragma once

#include "engine/state.h"

struct catch;

struct catch *catch_open(struct engine *engine);

/* Spends a moment on what was published while the engine was down, so that this comes before
 * whatever the engine hears next. Call it before the engine subscribes, and the start after. */
void catch_read_first(struct catch *catch);
void catch_start(struct catch *catch);

/* From the writer, after it has counted a change of the link. */
void catch_again(struct catch *catch, unsigned link);

/* After service_stop(). Accepts NULL. */
void catch_close(struct catch *catch);
