/* trigger.h: the only way in which an instance comes to be. People, the scheduler and other
 * workflows all call it. */
#pragma once

#include "reporting/role.h"

/* With the role as its context. */
service_listener trigger_hear;
