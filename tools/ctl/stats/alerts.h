/* alerts.h: what other verbs say of the alerts role. */
#pragma once

#include "tools/ctl/cells.h"
#include "tools/ctl/server/doctor.h"

/* Of an answer to alerts.v1.status: "3 rules, 1 firing". */
cell_format as_alerts_status;

/* Finds nothing if the role does not answer. */
void check_alerts(struct checkup *checkup);
