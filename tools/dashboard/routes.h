/* routes.h: who may ask the dashboard for what. */
#pragma once

#include "tools/dashboard/site.h"

/* Their context is a struct site. */
extern const struct http_handlers routes;
