/* backfill.h: the request that fires a job's instants in a past range. It runs within a turn. */
#pragma once

#include "engine/runtime/request.h"

request_handler backfill, backfill_cancel;
