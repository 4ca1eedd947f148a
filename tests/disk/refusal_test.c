/* What engine-server must not take for its database. */
#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include "engine/runtime/db.h"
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

/* Leaves the log as it is, where an ordinary close would copy it into the file. */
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
    shell(world->data, cases[_i].script);
    if (*cases[_i].sql)
        change(world->data, cases[_i].sql);
    const char *digests = "find engine.db* ! -name '*-shm' ! -empty -exec sha256sum {} +";
    const char *before = shell(world->data, digests);

    struct finished refused = process_run(world_server_command(world, NULL));
    assert_ended(refused, 1, "engine.db: ");
    assert_contains(refused.err, cases[_i].message);
    ck_assert_str_eq(shell(world->data, digests), before);
}

/* Without it, another program that closes the file would delete the log under the writer. */
TEST(a_writer_that_opens_beside_a_reader_of_its_own_process_holds_sqlites_lock)
{
    struct sc_error error;
    const char *path = textf("%s/engine.db", scratch_folder());
    db_close(db_open_writer(path, ARGS("CREATE TABLE a (b)"), &error));
    struct db *reader = db_open_reader(path, &error);
    ck_assert_int_eq(db_scalar(reader, "PRAGMA user_version", DB_NO_VALUES), 1);
    struct db *writer = db_open_writer(path, ARGS("CREATE TABLE a (b)"), &error);
    ck_assert_ptr_nonnull(writer);
    db_close(reader);

    int other = open(path, O_RDWR | O_CLOEXEC);
    struct flock wanted = {.l_type = F_WRLCK};
    ck_assert_int_eq(fcntl(other, F_OFD_GETLK, &wanted), 0);
    ck_assert_int_eq(wanted.l_type, F_RDLCK);
    db_close(writer);
    close(other);
}
