/* power_loss.h: what a disk is left with, worked out from the trace of vfs.h. */
#pragma once

#include "tests/disk/vfs.h"

/* Replaces the databases in `folder` with what is left if the power goes after that many events.
 * With `luck`, each unsynced sector may be old, new or, past the file's old end, noise. Without,
 * all that is unsynced is lost. */
void lose_power(const GPtrArray *trace, unsigned events, GRand *luck, const char *folder);
