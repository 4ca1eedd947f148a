/* views.h: the requests that only read. Their context is the role. */
#pragma once

#include "engine/runtime/request.h"

request_handler alerts_get_rule, alerts_list_rules, alerts_list_history, alerts_get_status;
