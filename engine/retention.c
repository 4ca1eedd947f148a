#include "engine/retention.h"

#include "engine/store/purge.h"
#include "proto/times.h"

/* A millisecond or two of work. */
enum { SLICE_ROWS = 500 };

void retention_take_slice(struct retention *retention, struct runner *runner)
{
    /* Beside its slice it matches what the turn added, so that it keeps up under any load. */
    int64_t added = runner->rows_of_ended - retention->rows_matched;
    retention->rows_matched = runner->rows_of_ended;
    int64_t now_ns = runner->decision.now.clock_ns;
    if (rollups_are_rebuilding(runner->rollups) ||
        (!retention->has_more && now_ns < retention->next_look_ns))
        return;
    int64_t before_ns = MIN(now_ns - retention->age_ns, retention->copies_judged_until_ns);
    int64_t last_end_ns = -1;
    retention->has_more = store_purge(runner->db, before_ns, SLICE_ROWS + added, &last_end_ns);
    /* An end that was stamped by a clock far ahead must not make all runs until then suspect. */
    rollups_note_purge(runner->rollups, MIN(last_end_ns + 1, runner->decision.now.wall_ns));
    retention->next_look_ns = now_ns + SC_SECOND / 4;
}
