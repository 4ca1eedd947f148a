#include <signal.h>
#include <unistd.h>

#include "tests/reporting/artifacts/helpers.h"
#include "tests/support/process.h"

#define DIGEST_OF_ABC "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"

static bool put(struct artifact_store *store, const char *content, struct wanted wanted,
                struct artifact *artifact, struct sc_error *error)
{
    g_autoptr(scratch_t) scratch = artifact_scratch(store, error);
    if (!scratch)
        return false;
    const char *path = scratch_path(scratch, "file");
    return g_file_set_contents(path, content, -1, NULL) &&
           artifact_put(store, path, wanted, artifact, error);
}

TEST(an_artifact_is_named_by_its_digest_and_outlasts_the_store)
{
    const char *data = scratch_folder();
    struct sc_error error = {0};
    struct artifact artifact;
    struct artifact_store *first = open_store(data);
    assert_went(put(first, "abc", ALWAYS_WANTED, &artifact, &error));
    artifact_store_close(first);
    ck_assert_str_eq(artifact.key, DIGEST_OF_ABC);
    ck_assert_int_eq(artifact.bytes, 3);

    g_autoptr(store_t) second = open_store(data);
    ck_assert_str_eq(read_file(keep(artifact_fetch(second, DIGEST_OF_ABC, ALWAYS_WANTED, &error))),
                     "abc");
}

static void *put_often(void *store)
{
    struct sc_error error;
    struct artifact artifact;
    for (int i = 0; i < 25; i++) {
        if (!put(store, "abc", ALWAYS_WANTED, &artifact, &error))
            return g_strdup(error.message);
    }
    return NULL;
}

TEST(writers_of_the_same_content_at_once_leave_one_artifact)
{
    const char *data = scratch_folder();
    g_autoptr(store_t) store = open_store(data);
    GThread *writers[4];
    for (size_t i = 0; i < G_N_ELEMENTS(writers); i++)
        writers[i] = g_thread_new("writer", put_often, store);
    for (size_t i = 0; i < G_N_ELEMENTS(writers); i++) {
        const char *fault = g_thread_join(writers[i]);
        ck_assert_pstr_eq(fault, NULL);
    }
    ck_assert_int_eq(count_entries(data, "artifacts"), 1);
    ck_assert_int_eq(count_entries(data, "scratch"), 0);
}

TEST(a_key_cannot_name_another_file)
{
    g_autoptr(store_t) store = open_store(scratch_folder());
    struct sc_error error;
    const char *const bad[] = {"", "../scratch", DIGEST_OF_ABC "/..", DIGEST_OF_ABC "0", "ba78"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_refused(artifact_fetch(store, bad[i], ALWAYS_WANTED, &error), SC_CODE_INVALID,
                       "64 of 0-9 a-f");
    assert_refused(artifact_fetch(store, DIGEST_OF_ABC, ALWAYS_WANTED, &error), SC_CODE_NOT_FOUND,
                   DIGEST_OF_ABC);
}

TEST(work_that_is_not_wanted_leaves_nothing)
{
    const char *data = scratch_folder();
    g_autoptr(store_t) store = open_store(data);
    struct sc_error error;
    struct artifact artifact;
    assert_refused(put(store, "abc", wanted_for(&(int){1}), &artifact, &error), SC_CODE_UNAVAILABLE,
                   "no longer wanted");
    ck_assert_int_eq(count_entries(data, "artifacts") + count_entries(data, "scratch"), 0);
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
