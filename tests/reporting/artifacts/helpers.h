/* helpers.h: stores, folders and archives for the tests of bulk data. All text is kept. */
#pragma once

#include "reporting/artifacts/store.h"
#include "tests/support/json.h"

typedef struct artifact_store store_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(store_t, artifact_store_close)

struct artifact_store *open_store(const char *data_dir);

/* Of the folder `name` in `parent`. */
int count_entries(const char *parent, const char *name);

/* Runs a script in a folder, as a user would type it. It must succeed. Returns what it printed. */
const char *shell(const char *folder, const char *script);

/* Work that is wanted for as many askings as *left says. */
struct wanted wanted_for(int *left);

/* `error` is in scope. */
#define assert_went(call) ck_assert_msg(call, "%s", error.message)
#define assert_refused(call, expected_code, part)                                                  \
    do {                                                                                           \
        ck_assert(!(call));                                                                        \
        assert_contains(error.message, part);                                                      \
        ck_assert_int_eq(error.code, expected_code);                                               \
    } while (0)
