#include "engine/intake/copies.h"

#include "engine/intake/intake.h"
#include "engine/intake/ledger.h"
#include "proto/times.h"

/* A copy that the stream does not have this long after the message was heard is not coming. */
static const int64_t copy_delay_max_ns = 5 * SC_SECOND;

/* A stream that was made anew, or that lost its tail with the broker's power, uses sequence numbers
 * again, but at later times. */
void copies_judge(struct engine *engine, const GArray *copies)
{
    struct db *db = engine->runner->db;
    int64_t sequence = db_scalar(db, "SELECT catch_sequence FROM engine", DB_NO_VALUES);
    int64_t stamp = db_scalar(db, "SELECT catch_stamp FROM engine", DB_NO_VALUES);
    const struct copy *last = NULL;
    for (unsigned i = 0; i < copies->len; i++) {
        const struct copy *copy = &g_array_index(copies, struct copy, i);
        if (copy->sequence <= sequence && copy->stamp <= stamp)
            continue;
        take_copy(engine, copy->message);
        last = copy;
    }
    if (last)
        db_run(db, "UPDATE engine SET catch_sequence = ?, catch_stamp = ?", DB_INT(last->sequence),
               DB_INT(last->stamp));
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
