/* helpers.h: stores, folders and archives for the tests of bulk data. All text is kept. */
#pragma once

#include "reporting/artifacts/store.h"
#include "tests/support/json.h"
#include "tests/support/process.h"

typedef struct artifact_store store_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(store_t, artifact_store_close)

#define DIGEST_OF_ABC "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"

struct artifact_store *open_store(const char *data_dir);

/* As reporting opens it. */
struct artifact_store *open_store_on(const char *data_dir, const struct s3_settings *s3);

bool put_text(struct artifact_store *store, const char *content, struct wanted wanted,
              struct artifact *artifact, struct sc_error *error);

/* Both must succeed. The first gives the key, and the second the content. */
const char *stored_key(struct artifact_store *store, const char *content);
const char *fetched(struct artifact_store *store, const char *key);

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
