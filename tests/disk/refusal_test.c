/* What engine-server must not take for its database. */
#include <sqlite3.h>

#include "tests/support/world.h"

#define NOISE_AT(offset) "yes | head -c 4096 | dd of=engine.db bs=4096 conv=notrunc seek=" offset

static const struct {
    const char *script, *sql, *message;
    bool after_kill; /* so the newest pages are in the log, which a close would copy */
} cases[] = {
    {":", "PRAGMA user_version = 99", "has format 99", false},
    {":", "PRAGMA user_version = 99", "has format 99", true},
    {"rm engine.db", "CREATE TABLE theirs (a)", "is not Stepchain's", false},
    {"rm engine.db", "CREATE TABLE theirs (a); PRAGMA user_version = 1", "is not Stepchain's",
     false},
    {"cp scheduler.db engine.db", "", "another role", false},
    {"echo 'my notes' > engine.db", "", "is no database", false},
    {"echo > engine.db", "", "is no database", false},
    {": > engine.db", "", "is damaged", true},
    {"truncate -s 20000 engine.db", "", "is damaged", false},
    {NOISE_AT("0"), "", "is damaged", false},
    {NOISE_AT("9"), "", "is damaged", false},
};

static const char *shell_in(const char *folder, const char *script)
{
    struct finished finished =
        process_run(ARGS("sh", "-c", textf("cd \"$0\" && %s", script), folder));
    ck_assert_msg(finished.status == 0, "%s", finished.err);
    return finished.out;
}

static void change(const char *folder, const char *sql)
{
    sqlite3 *db = NULL;
    sqlite3_open(textf("%s/engine.db", folder), &db);
    sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true, NULL);
    ck_assert_int_eq(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
}

TEST_ROUNDS(a_file_that_cannot_be_used_is_refused_and_left_as_it_was, G_N_ELEMENTS(cases))
{
    g_autoptr(world_t) world = world_open("engine,scheduler");
    (cases[_i].after_kill ? world_kill_server : world_stop_server)(world);
    shell_in(world->data, cases[_i].script);
    if (*cases[_i].sql)
        change(world->data, cases[_i].sql);
    const char *digests = "find engine.db* ! -name '*-shm' ! -empty -exec sha256sum {} +";
    const char *before = shell_in(world->data, digests);

    struct finished refused = process_run(
        ARGS(build_path("tools/engine-server"), "--data", world->data, "--nats", world->url));
    ck_assert_int_eq(refused.status, 1);
    assert_contains(refused.err, "engine.db: ");
    assert_contains(refused.err, cases[_i].message);
    ck_assert_str_eq(shell_in(world->data, digests), before);
}
