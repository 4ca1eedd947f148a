/* The artifact store, with the calls that it makes to the disk watched, and made to fail. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "engine/runtime/db.h"
#include "tests/reporting/artifacts/helpers.h"
#include "tests/reporting/reports.h"

static const char *calls = "";
static int calls_until_fault = -1;

static bool goes_well(const char *call, const char *path)
{
    calls = textf("%s%s %s; ", calls, call, strrchr(path, '/') + 1);
    errno = EIO;
    return calls_until_fault-- != 0;
}

int watched_fsync(int fd) __asm__("__wrap_fsync");
int watched_rename(const char *from, const char *to) __asm__("__wrap_rename");

int watched_fsync(int fd)
{
    const char *path = keep(g_file_read_link(textf("/proc/self/fd/%d", fd), NULL));
    return goes_well("sync", path) ? 0 : -1;
}

int watched_rename(const char *from, const char *to)
{
    return goes_well("name", from) ? renameat(AT_FDCWD, from, AT_FDCWD, to) : -1;
}

TEST(an_artifact_is_synced_then_named_and_then_its_name_is_synced)
{
    g_autoptr(store_t) store = open_store(textf("%s/new/data", scratch_folder()));
    assert_contains(calls, "sync data; sync new; ");
    calls = "";
    struct sc_error error;
    assert_went(put_text(store, "abc", ALWAYS_WANTED, &(struct artifact){0}, &error));
    ck_assert_str_eq(calls, "sync draft; name draft; sync artifacts; ");
}

TEST(the_folders_above_a_new_database_are_synced_or_it_is_not_opened)
{
    const char *path = textf("%s/new/data/rig.db", scratch_folder());
    struct sc_error error;
    calls_until_fault = 1;
    assert_refused(db_open_writer(path, ARGS("CREATE TABLE a (b)"), &error), SC_CODE_UNAVAILABLE,
                   "rig.db");
    calls = "";
    db_close(db_open_writer(path, ARGS("CREATE TABLE a (b)"), &error));
    assert_contains(calls, "sync data; sync new; ");
}

TEST_ROUNDS(a_put_that_meets_a_fault_is_unavailable_and_can_be_repeated, 3)
{
    const char *data = scratch_folder();
    g_autoptr(store_t) store = open_store(data);
    struct sc_error error;
    struct artifact artifact;
    calls_until_fault = _i;
    assert_refused(put_text(store, "abc", ALWAYS_WANTED, &artifact, &error), SC_CODE_UNAVAILABLE,
                   "Input/output");
    ck_assert_int_eq(count_entries(data, "artifacts"), _i == 2);
    ck_assert_int_eq(count_entries(data, "scratch"), 0);
    assert_went(put_text(store, "abc", ALWAYS_WANTED, &artifact, &error));
    ck_assert_str_eq(fetched(store, artifact.key), "abc");
}

/* Until the file's time of change shows it, which moves only with the kernel's ticks. */
static const char overwrite[] =
    "set -- artifacts/*; was=$(stat -c %z $1);"
    " while [ \"$(stat -c %z $1)\" = \"$was\" ]; do printf b | dd of=$1 conv=notrunc; done";

TEST_ROUNDS(a_damaged_artifact_is_noticed_and_mended_by_the_next_put, 4)
{
    const char *data = scratch_folder();
    const char *content = keep(g_strnfill(_i % 2 ? 3000000 : 30, 'a'));
    g_autoptr(store_t) store = open_store(data);
    struct sc_error error;
    struct artifact artifact;
    assert_went(put_text(store, content, ALWAYS_WANTED, &artifact, &error));
    ck_assert(g_str_equal(fetched(store, artifact.key), content));
    shell(data, _i < 2 ? "truncate -s -1 artifacts/*" : overwrite);
    assert_refused(artifact_fetch(store, artifact.key, ALWAYS_WANTED, &error), SC_CODE_INVALID,
                   "is damaged");
    assert_went(put_text(store, content, ALWAYS_WANTED, &artifact, &error));
    ck_assert(g_str_equal(fetched(store, artifact.key), content));
}

TEST(a_damaged_result_gives_an_error_and_not_other_numbers)
{
    g_autoptr(world_t) world = reports_open(NULL);
    define_total(world, "sum", NULL);
    const char *id = trigger(world, "sum");
    ended_report(world, id);
    assert_json(rows_of(world, id, "total"), "", TOTAL_ROWS);
    /* 60.5, as SQLite stores it, becomes 60.625. */
    shell(world->data, "LC_ALL=C sed -i 's/@N@\\x00/@NP\\x00/' artifacts/*");
    const char *body = json("{'report_instance_id':'%s','table':'total'}", id);
    assert_contains(world_refused(world, SC_REPORT_SUBJECT_RESULTS_GET, body, "invalid"),
                    "is damaged");
}
