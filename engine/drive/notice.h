/* notice.h: tells the world, and the log, that a run has ended. */
#pragma once

#include "engine/drive/dispatcher.h"

void announce_end(const struct port *port, const struct run *run);
