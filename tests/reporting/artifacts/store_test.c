/* What holds of the store wherever it keeps its artifacts. Round 0 has a folder, and 1 a bucket. */
#include <signal.h>
#include <unistd.h>

#include "tests/reporting/artifacts/helpers.h"
#include "tests/reporting/artifacts/s3_server.h"
#include "tests/support/process.h"

#define STORE_TEST(name) TEST_ROUNDS(name, 1 + with_s3(1))

struct place {
    const char *data;
    struct s3_settings s3;
};

static struct place new_place(int round)
{
    return (struct place){scratch_folder(), round == 0 ? S3_DEFAULTS : new_s3_settings()};
}

static struct artifact_store *open_here(const struct place *place)
{
    return open_store_on(place->data, &place->s3);
}

/* As another process would, on another machine where that can be. */
static struct artifact_store *open_elsewhere(const struct place *place)
{
    return open_store_on(place->s3.bucket ? scratch_folder() : place->data, &place->s3);
}

static int count_stored(const struct place *place)
{
    return place->s3.bucket ? count_objects(&place->s3, "artifacts/")
                            : count_entries(place->data, "artifacts");
}

STORE_TEST(an_artifact_is_named_by_its_digest_and_outlasts_the_store)
{
    struct place place = new_place(_i);
    struct sc_error error = {0};
    struct artifact artifact;
    struct artifact_store *first = open_here(&place);
    assert_went(put_text(first, "abc", ALWAYS_WANTED, &artifact, &error));
    const char *nothing = stored_key(first, "");
    artifact_store_close(first);
    ck_assert_str_eq(artifact.key, DIGEST_OF_ABC);
    ck_assert_int_eq(artifact.bytes, 3);

    g_autoptr(store_t) second = open_elsewhere(&place);
    ck_assert_str_eq(fetched(second, DIGEST_OF_ABC), "abc");
    ck_assert_str_eq(fetched(second, nothing), "");
}

static void *put_often(void *store)
{
    struct sc_error error;
    struct artifact artifact;
    for (int i = 0; i < 10; i++) {
        if (!put_text(store, "abc", ALWAYS_WANTED, &artifact, &error))
            return g_strdup(error.message);
    }
    return NULL;
}

STORE_TEST(writers_of_the_same_content_at_once_leave_one_artifact)
{
    struct place place = new_place(_i);
    g_autoptr(store_t) store = open_here(&place);
    GThread *writers[4];
    for (size_t i = 0; i < G_N_ELEMENTS(writers); i++)
        writers[i] = g_thread_new("writer", put_often, store);
    for (size_t i = 0; i < G_N_ELEMENTS(writers); i++) {
        const char *fault = g_thread_join(writers[i]);
        ck_assert_pstr_eq(fault, NULL);
    }
    g_autoptr(store_t) other = open_elsewhere(&place);
    ck_assert_str_eq(fetched(other, DIGEST_OF_ABC), "abc");
    /* In a bucket, a put that was overtaken leaves its object to the next. */
    stored_key(store, "abc");
    ck_assert_int_eq(count_stored(&place), 1);
    ck_assert_int_eq(count_entries(place.data, "scratch"), 0);
}

STORE_TEST(a_key_cannot_name_another_file)
{
    struct place place = new_place(_i);
    g_autoptr(store_t) store = open_here(&place);
    struct sc_error error;
    const char *const bad[] = {"", "../scratch", DIGEST_OF_ABC "/..", DIGEST_OF_ABC "0", "ba78"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_refused(artifact_fetch(store, bad[i], ALWAYS_WANTED, &error), SC_CODE_INVALID,
                       "64 of 0-9 a-f");
    assert_refused(artifact_fetch(store, DIGEST_OF_ABC, ALWAYS_WANTED, &error), SC_CODE_NOT_FOUND,
                   DIGEST_OF_ABC);
}

STORE_TEST(work_that_is_not_wanted_leaves_nothing)
{
    struct place place = new_place(_i);
    g_autoptr(store_t) store = open_here(&place);
    struct sc_error error;
    struct artifact artifact;
    /* The digest asks twice, and the upload next. */
    assert_refused(put_text(store, "abc", wanted_for(&(int){1 + _i}), &artifact, &error),
                   SC_CODE_UNAVAILABLE, "no longer wanted");
    ck_assert_int_eq(count_stored(&place) + count_entries(place.data, "scratch"), 0);
}

STORE_TEST(a_damaged_artifact_is_an_error_until_it_is_put_again)
{
    struct place place = new_place(_i);
    g_autoptr(store_t) store = open_here(&place);
    g_autoptr(store_t) other = open_elsewhere(&place);
    struct sc_error error;
    stored_key(store, "abc");
    if (place.s3.bucket)
        set_object(&place.s3, objects_in(&place.s3, "artifacts/")[0], "abd");
    else
        write_file(textf("%s/artifacts/" DIGEST_OF_ABC, place.data), "abd");
    assert_refused(artifact_fetch(other, DIGEST_OF_ABC, ALWAYS_WANTED, &error), SC_CODE_INVALID,
                   "is damaged");
    stored_key(store, "abc");
    ck_assert_str_eq(fetched(other, DIGEST_OF_ABC), "abc");
}

static struct artifact_entry only_entry(struct artifact_walk *walk)
{
    struct artifact_entry entry;
    ck_assert(walk && artifact_next(walk, &entry));
    ck_assert(!artifact_next(walk, &(struct artifact_entry){0}));
    return entry;
}

STORE_TEST(what_is_discarded_is_gone_at_once_and_its_room_by_the_end_of_the_walk)
{
    struct place place = new_place(_i);
    g_autoptr(store_t) store = open_here(&place);
    struct sc_error error;
    int64_t before_ns = sc_wall_clock_ns() - SC_SECOND;
    stored_key(store, "abc");
    g_autoptr(artifact_walk_t) walk = artifact_walk(store, ALWAYS_WANTED, &error);
    struct artifact_entry entry = only_entry(walk);
    ck_assert_str_eq(entry.key, DIGEST_OF_ABC);
    ck_assert(entry.put_at_ns > before_ns && entry.put_at_ns <= sc_wall_clock_ns());

    ck_assert(artifact_is_at_hand(store, DIGEST_OF_ABC) && artifact_discard(walk, &entry));
    ck_assert(!artifact_is_at_hand(store, DIGEST_OF_ABC));
    assert_refused(artifact_fetch(store, DIGEST_OF_ABC, ALWAYS_WANTED, &error), SC_CODE_NOT_FOUND,
                   DIGEST_OF_ABC);
    assert_went(artifact_walk_finish(walk, &error));
    ck_assert_int_eq(count_stored(&place) + count_entries(place.data, "scratch"), 0);
}

TEST_ROUNDS(a_discard_never_takes_what_was_put_again_before_or_after_it, 2 + with_s3(2))
{
    struct place place = new_place(_i / 2);
    g_autoptr(store_t) store = open_here(&place);
    g_autoptr(store_t) other = open_elsewhere(&place);
    struct sc_error error;
    stored_key(store, "abc");
    g_autoptr(artifact_walk_t) walk = artifact_walk(store, ALWAYS_WANTED, &error);
    struct artifact_entry entry = only_entry(walk);
    WAIT_UNTIL(sc_wall_clock_ns() > entry.put_at_ns + 30 * SC_MILLISECOND); /* a file's next tick */
    if (_i % 2 == 0)
        stored_key(other, "abc");
    artifact_discard(walk, &entry);
    if (_i % 2 == 1)
        stored_key(other, "abc");
    assert_went(artifact_walk_finish(walk, &error));
    ck_assert_int_eq(count_stored(&place), 1);
    ck_assert_str_eq(fetched(store, DIGEST_OF_ABC), "abc");
}

TEST(scratch_is_swept_once_its_process_is_killed_and_not_before)
{
    const char *data = scratch_folder(), *ready = textf("%s/ready", data);
    g_autoptr(store_t) store = open_store(data);
    pid_t other = fork();
    if (other == 0) {
        struct sc_error error;
        write_file(scratch_path(artifact_scratch(store, &error), "Input/half"), "written");
        write_file(ready, "");
        pause();
    }
    WAIT_UNTIL(g_file_test(ready, G_FILE_TEST_EXISTS));
    artifact_store_close(open_store(data));
    ck_assert_str_eq(shell(data, "cat scratch/*/Input/half"), "written");

    process_end(other, SIGKILL);
    artifact_store_close(open_store(data));
    ck_assert_int_eq(count_entries(data, "scratch"), 0);
}
