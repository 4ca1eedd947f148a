/* failures.h: the instances that went wrong with no failed run, and so are in none of the engine's
 * statistics. */
#pragma once

#include "engine/runtime/request.h"

request_handler failures_count;
