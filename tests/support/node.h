/* node.h: for tests that run Node. */
#pragma once

#include <stdio.h>

#include "tests/support/process.h"

/* Leaves the test, and says so, unless the folder's packages are there. tools/check installs them.
 */
#define NEEDS_NODE_MODULES(folder)                                                                 \
    do {                                                                                           \
        if (!g_file_test(source_path(folder "/node_modules"), G_FILE_TEST_IS_DIR)) {               \
            printf("%s is skipped: run `npm ci --prefix " folder "`\n", __func__);                 \
            return;                                                                                \
        }                                                                                          \
    } while (0)

/* It must succeed. If not, all that it said is printed, which one of Check's messages could not
 * hold. */
static inline void run_node(const char *const *arguments)
{
    struct finished node = process_run(args_join(ARGS("node"), arguments));
    if (node.status != 0)
        printf("%s%s", node.out, node.err);
    fflush(stdout);
    ck_assert_int_eq(node.status, 0);
}
