#include "engine/intake/copies.h"

#include "engine/intake/intake.h"
#include "engine/intake/ledger.h"
#include "proto/times.h"

/* A copy that the stream does not have this long after the message was heard is not coming. */
static const int64_t copy_delay_max_ns = 5 * SC_SECOND;

/* How far apart the clocks of a cluster's servers are allowed for. */
static const int64_t clock_skew_max_ns = SC_HOUR;

/* A new leader's clock may be behind the old one's, whose copies must still count as read. */
static int64_t latest_stamp(int64_t stamp, int64_t next)
{
    return next < stamp && stamp - next < clock_skew_max_ns ? stamp : next;
}

/* A stream that was made anew, or that lost its tail with the broker's power, uses sequence numbers
 * again, but at later times. */
unsigned copies_judge(struct engine *engine, const GArray *copies, int64_t ripe_to)
{
    struct db *db = engine->runner->db;
    int64_t sequence = db_scalar(db, "SELECT catch_sequence FROM engine", DB_NO_VALUES);
    int64_t stamp = db_scalar(db, "SELECT catch_stamp FROM engine", DB_NO_VALUES);
    int64_t latest = stamp;
    const struct copy *last = NULL;
    unsigned count = 0;
    for (; count < copies->len; count++) {
        const struct copy *copy = &g_array_index(copies, struct copy, count);
        if (copy->sequence <= sequence && copy->stamp <= stamp)
            continue;
        if (copy->sequence <= ripe_to)
            take_copy(engine, copy->message);
        else if (!ledger_strike(engine->ledger, copy->message))
            break;
        last = copy;
        latest = latest_stamp(latest, copy->stamp);
    }
    if (last)
        db_run(db, "UPDATE engine SET catch_sequence = ?, catch_stamp = ?", DB_INT(last->sequence),
               DB_INT(latest));
    return count;
}

void copies_caught_up(struct engine *engine, unsigned link)
{
    if (link != engine->link)
        return;
    engine->clock.caught_up = true;
    dispatcher_release(engine->runner->dispatcher);
    runner_settle(engine->runner);
}

void copies_all_read(struct engine *engine, int64_t began_ns)
{
    int64_t before_ns = began_ns - copy_delay_max_ns;
    ledger_expire(engine->ledger, before_ns);
    /* The engine's clock is never faster than the monotonic one, so this errs on the early side. */
    engine->retention.copies_judged_until_ns =
        engine->clock.now_ns - (engine->clock.read_at_ns - before_ns);
}
