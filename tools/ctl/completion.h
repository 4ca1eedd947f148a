/* completion.h: the verb behind the shells' completion (tools/packaging/completion/). */
#pragma once

#include "tools/ctl/ctl.h"

bool complete(struct ctl *ctl, struct sc_error *error);
