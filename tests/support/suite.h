/* suite.h: a test file is one Check suite, and each TEST() in it adds itself. Check forks for each
 * test. CK_RUN_CASE=NAME runs one. */
#pragma once

#include <check.h>
#include <glib.h>
#include <stdbool.h>

#include "proto/error.h"
#include "proto/times.h"

void suite_add(const TTest *test, int rounds);

/* Runs the body once for each row of a table, with `_i` as its index. */
#define TEST_ROUNDS(name, rounds)                                                                  \
    static void name(int);                                                                         \
    __attribute__((constructor)) static void add_##name(void)                                      \
    {                                                                                              \
        static const TTest test = {#name, name, __FILE__, __LINE__};                               \
        suite_add(&test, (int)(rounds));                                                           \
    }                                                                                              \
    static void name(int _i G_GNUC_UNUSED)

#define TEST(name) TEST_ROUNDS(name, 1)

/* Long enough for a busy machine under the sanitizers; only a failing test waits it out. */
#define PATIENCE_NS (20 * SC_SECOND)

/* Polls the condition, and fails the test if it does not come to hold. */
#define WAIT_UNTIL(condition)                                                                      \
    for (int64_t waiting_since_ns = sc_monotonic_ns(); !(condition);)                              \
    keep_waiting(waiting_since_ns, #condition, __FILE__, __LINE__)
void keep_waiting(int64_t began_ns, const char *condition, const char *file, int line);

#define assert_contains(text, part) assert_contains_at(text, part, __FILE__, __LINE__)
void assert_contains_at(const char *text, const char *part, const char *file, int line);

/* Text that lasts until the test ends. `keep` takes memory from g_malloc(). */
const char *keep(char *text);
const char *textf(const char *format, ...) SC_PRINTF(1, 2);

/* A new folder, which is removed when the suite ends, unless a test failed. */
const char *scratch_folder(void);

/* Both fail the test if they cannot. Writing makes the folders on the way, and returns `path`. */
const char *write_file(const char *path, const char *content);
const char *read_file(const char *path);

/* Of the folder `name` in `parent`. */
int count_entries(const char *parent, const char *name);

/* A path below the project's root, or below the build folder. */
const char *source_path(const char *relative);
const char *build_path(const char *relative);
