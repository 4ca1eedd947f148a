/* watch.h: the thread that evaluates every rule once a minute. It asks the other roles itself, and
 * hands what it has read to the writer. */
#pragma once

#include "tools/alerts/role.h"

struct watch *watch_start(struct alerts *alerts);

/* A rule was put, and should not wait for the next minute. From any thread. */
void watch_wake(struct watch *watch);

/* After service_stop(). Accepts NULL. */
void watch_close(struct watch *watch);
