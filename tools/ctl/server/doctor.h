/* doctor.h: the verb that looks for what is wrong, and changes nothing. */
#pragma once

#include "tools/ctl/ctl.h"

SC_MUST_CHECK bool doctor(struct ctl *ctl, struct sc_error *error);

/* ---- For its checks ---- */

enum verdict { VERDICT_OK, VERDICT_WARNING, VERDICT_FAULT };

struct checkup {
    struct ctl *ctl;
    cJSON *findings;
    int faults;
};

/* `advice` is what to do, and NULL only where all is well. */
void add_finding(struct checkup *checkup, const char *check, enum verdict verdict,
                 const char *advice, const char *format, ...) SC_PRINTF(5, 6);

/* The data folder's disk, databases and artifacts. */
void check_files(struct checkup *checkup);
