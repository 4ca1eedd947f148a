/* calendars.h: the requests of proto/schedules.h about holiday calendars. */
#pragma once

#include "engine/runtime/request.h"

/* Within a turn. */
request_handler calendars_put, calendars_remove;

/* These only read. */
request_handler calendars_get, calendars_list;
