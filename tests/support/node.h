/* node.h: for tests that run Node. */
#pragma once

#include <stdio.h>

#include "tests/support/suite.h"

/* Leaves the test, and says so, unless the folder's packages are there. tools/check installs them.
 */
#define NEEDS_NODE_MODULES(folder)                                                                 \
    do {                                                                                           \
        if (!g_file_test(source_path(folder "/node_modules"), G_FILE_TEST_IS_DIR)) {               \
            printf("%s is skipped: run `npm ci --prefix " folder "`\n", __func__);                 \
            return;                                                                                \
        }                                                                                          \
    } while (0)
