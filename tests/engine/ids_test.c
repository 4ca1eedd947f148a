/* The index of instance ids against a plain array, over most of a round of sweeps. */
#include "engine/store/ids.h"
#include "tests/support/process.h"
#include "tests/support/suite.h"

extern const char engine_store_schema_sql[];

enum { NAMES = 40000, CHANGES = 200000 };

static struct db *db;

static void open_store(void)
{
    struct sc_error error;
    db = db_open_writer(textf("%s/engine.db", scratch_folder()), ARGS(engine_store_schema_sql),
                        &error);
    db_begin(db);
}

static void close_store(void)
{
    struct sc_error error;
    ck_assert_msg(db_commit(db, &error), "%s", error.message);
    db_close(db);
}

static void add(const char *name, int64_t run)
{
    db_run(db,
           "INSERT INTO runs (id, id_count, instance_id, type, definition, nonce, priority, status,"
           " started_at) VALUES (?, 1, ?, 't', 1, '', 0, 'completed', 1)",
           DB_INT(run), DB_TEXT(name));
    ids_add(db, sc_span_of(name), run);
}

static void purge(const char *name, int64_t run)
{
    db_run(db, "DELETE FROM runs WHERE id = ?", DB_INT(run));
    ids_remove(db, sc_span_of(name), run);
}

static int64_t count_in(const char *rows)
{
    return db_scalar(db, textf("SELECT count(*) FROM %s", rows), DB_NO_VALUES);
}

/* A name comes back under its old run's id half of the time, as the newest run's can. */
TEST(every_run_is_found_wherever_its_id_has_moved_and_the_gone_leave_no_row)
{
    open_store();
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    static int64_t runs[NAMES];
    for (int i = 0; i < CHANGES; i++) {
        /* Later on a few names stay as they are, so that theirs reach the last table. */
        int number = g_rand_int_range(chance, i < NAMES ? 0 : NAMES / 10, NAMES);
        char name[16];
        g_snprintf(name, sizeof name, "r%d", number);
        if (i % 8 == 0 && ids_find(db, sc_span_of(name)) != runs[number])
            ck_abort_msg("%s was not as it should be after %d changes", name, i);
        if (runs[number] != 0)
            purge(name, runs[number]);
        runs[number] = runs[number] != 0 ? 0 : 1 + number + NAMES * g_rand_boolean(chance);
        if (runs[number] != 0)
            add(name, runs[number]);
    }
    for (int number = 0; number < NAMES / 10; number++)
        ck_assert_int_eq(ids_find(db, sc_span_of(textf("r%d", number))), runs[number]);
    ck_assert_int_lt(count_in("newest_ids"), 8000);
    ck_assert_int_gt(count_in(textf("older_ids WHERE run %% %d BETWEEN 1 AND 4000", NAMES)), 1000);
    ck_assert_int_eq(count_in("(SELECT run FROM older_ids EXCEPT SELECT id FROM runs"
                              " EXCEPT SELECT run FROM recent_ids WHERE is_gone"
                              " EXCEPT SELECT run FROM newest_ids WHERE is_gone)"),
                     0);
    close_store();
}

TEST(ids_that_share_a_hash_stay_apart)
{
    const char *one = "r50007", *other = "r102831";
    ck_assert_int_eq(ids_hash(sc_span_of(one)), 280026453);
    ck_assert_int_eq(ids_hash(sc_span_of(other)), 280026453);
    open_store();
    add(one, 1);
    ck_assert_int_eq(ids_find(db, sc_span_of(other)), 0);
    add(other, 2);
    ck_assert_int_eq(ids_find(db, sc_span_of(one)), 1);
    purge(one, 1);
    ck_assert_int_eq(ids_find(db, sc_span_of(one)), 0);
    ck_assert_int_eq(ids_find(db, sc_span_of(other)), 2);
    close_store();
}
