/* Orders that only a cluster gives, and that a test cannot make a real one give. */
#include "engine/engine.h"
#include "engine/intake/copies.h"
#include "engine/intake/ledger.h"
#include "proto/client/message.h"
#include "proto/subjects.h"
#include "tests/support/suite.h"

/* It is never started, so it needs no broker. */
static struct engine *open_in_a_turn(void)
{
    static struct host host;
    host.data_dir = scratch_folder();
    struct engine_settings settings = ENGINE_DEFAULTS;
    struct sc_error error;
    struct engine *engine = engine_open(&host, &settings, &error);
    ck_assert_msg(engine, "%s", error.message);
    db_begin(service_db(engine->service));
    return engine;
}

/* Each start here is refused, so the refusals count the copies that were judged. */
static int64_t judged(const struct engine *engine)
{
    return db_scalar(service_db(engine->service), "SELECT count(*) FROM refusals", DB_NO_VALUES);
}

static natsMsg *add_copy(GArray *copies, const char *body, int64_t stamp)
{
    struct copy copy = {sc_message_new(SC_SUBJECT_START, NULL, sc_span_of(body), NULL),
                        copies->len + 1, stamp};
    g_array_append_val(copies, copy);
    return copy.message;
}

TEST(a_copy_that_overtakes_its_original_waits_for_it_but_not_for_ever)
{
    struct engine *engine = open_in_a_turn();
    g_autoptr(GArray) copies = copies_new();
    natsMsg *first = add_copy(copies, "1", 1);
    add_copy(copies, "2", 2);
    ck_assert_uint_eq(copies_judge(engine, copies, 0), 0);

    ledger_await_copy(engine->ledger, first, true, 0);
    ck_assert_uint_eq(copies_judge(engine, copies, 0), 1);
    ck_assert_int_eq(judged(engine), 0);
    ck_assert_uint_eq(copies_judge(engine, copies, 2), 2);
    ck_assert_int_eq(judged(engine), 1);
    engine_close(engine);
}

TEST(a_new_leader_whose_clock_is_behind_has_nothing_judged_again)
{
    struct engine *engine = open_in_a_turn();
    g_autoptr(GArray) copies = copies_new();
    add_copy(copies, "1", SC_DAY);
    add_copy(copies, "2", SC_DAY - SC_MINUTE);
    copies_judge(engine, copies, INT64_MAX);
    copies_judge(engine, copies, INT64_MAX);
    ck_assert_int_eq(judged(engine), 2);
    engine_close(engine);
}
