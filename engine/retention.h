/* retention.h: deletes finished runs, a slice in each turn, once they are old enough on the
 * engine's clock. So no jump of the wall clock can empty the database. */
#pragma once

#include "engine/drive/runner.h"

struct retention {
    int64_t age_ns;

    /* The catch stream holds no copy, still to be judged, of a message from before this. Such a
     * copy would start a purged run anew. */
    int64_t copies_judged_until_ns;

    int64_t next_look_ns, rows_matched;
    bool has_more;
};

/* At the end of a turn. While has_more is set, the next turn should follow at once. */
void retention_take_slice(struct retention *retention, struct runner *runner);
