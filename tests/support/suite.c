#include "tests/support/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <utime.h>

#include "proto/client/access.h"
#include "tests/support/machine.h"

enum { TEST_TIMEOUT_S = 60, POLL_PAUSE_US = 5000 };

static Suite *suite;
static char *scratch_root;
static GPtrArray *kept;
static GMutex kept_lock;

void suite_add(const TTest *test, int rounds)
{
    if (!suite)
        suite = suite_create(test->file);
    TCase *test_case = tcase_create(test->name);
    tcase_set_timeout(test_case, TEST_TIMEOUT_S);
    tcase_add_loop_test(test_case, test, 0, rounds);
    suite_add_tcase(suite, test_case);
}

void keep_waiting(int64_t began_ns, const char *condition, const char *file, int line)
{
    if (sc_monotonic_ns() - began_ns > PATIENCE_NS)
        ck_abort_msg("%s:%d: waited in vain for %s", file, line, condition);
    g_usleep(POLL_PAUSE_US);
}

void assert_contains_at(const char *text, const char *part, const char *file, int line)
{
    ck_assert_msg(text && strstr(text, part), "%s:%d: no \"%s\" in: %.3000s", file, line, part,
                  text ? text : "(null)");
}

const char *keep(char *text)
{
    g_mutex_lock(&kept_lock);
    g_ptr_array_add(kept, text);
    g_mutex_unlock(&kept_lock);
    return text;
}

const char *textf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return keep(text);
}

const char *scratch_folder(void)
{
    char *folder = g_mkdtemp(g_build_filename(scratch_root, "XXXXXX", NULL));
    ck_assert_ptr_nonnull(folder);
    return keep(folder);
}

const char *write_file(const char *path, const char *content)
{
    ck_assert_int_eq(g_mkdir_with_parents(keep(g_path_get_dirname(path)), 0700), 0);
    ck_assert_msg(g_file_set_contents(path, content, -1, NULL), "cannot write %s", path);
    /* A report would wait for a file that has only just been written. */
    time_t earlier = time(NULL) - 5;
    ck_assert_int_eq(utime(path, &(struct utimbuf){earlier, earlier}), 0);
    return path;
}

const char *read_file(const char *path)
{
    char *content = NULL;
    ck_assert_msg(g_file_get_contents(path, &content, NULL, NULL), "cannot read %s", path);
    return keep(content);
}

int count_entries(const char *parent, const char *name)
{
    g_autoptr(GDir) folder = g_dir_open(textf("%s/%s", parent, name), 0, NULL);
    ck_assert_ptr_nonnull(folder);
    int count = 0;
    while (g_dir_read_name(folder))
        count++;
    return count;
}

const char *source_path(const char *relative)
{
    return textf("%s/%s", SOURCE_ROOT, relative);
}

const char *build_path(const char *relative)
{
    return textf("%s/%s", BUILD_ROOT, relative);
}

int main(void)
{
    kept = g_ptr_array_new();
    scratch_root = g_dir_make_tmp("stepchain-test-XXXXXX", NULL);
    if (!scratch_root)
        return EXIT_FAILURE;
    g_unsetenv("NATS_URL");
#define UNSET(member, option, variable, ...) g_unsetenv(variable);
    SC_ACCESS_SETTINGS(UNSET)
    check_set_max_msg_size(64 * 1024);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);

    if (passed)
        remove_tree(scratch_root);
    else
        fprintf(stderr, "The tests' files and the servers' logs are in %s\n", scratch_root);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
