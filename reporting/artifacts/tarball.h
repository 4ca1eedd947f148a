/* tarball.h: tar.gz files whose contents are all below one folder, such as Input. */
#pragma once

#include "reporting/artifacts/store.h"

#define TARBALL_BYTES_MAX (INT64_C(4) << 30) /* unpacked */
enum { TARBALL_ENTRIES_MAX = 10000 };

struct tarball_entry {
    const char *name; /* in the archive */
    const char *path; /* of its content; NULL for a folder */
};

/* The artifact depends on nothing but the entries' names, order and content. */
SC_MUST_CHECK bool tarball_store(struct artifact_store *store, const struct tarball_entry *entries,
                                 size_t count, struct wanted wanted, struct artifact *artifact,
                                 struct sc_error *error);

/* The same for all that is below `top` in a scratch folder, but for hidden files. A link to a file
 * is packed as that file. Refuses what could not be unpacked. */
SC_MUST_CHECK bool tarball_store_folder(struct artifact_store *store, struct scratch *scratch,
                                        const char *top, struct wanted wanted,
                                        struct artifact *artifact, struct sc_error *error);

/* Unpacks what is below `top`, which must be there, to the same names in `scratch`; for NULL, only
 * checks it. Refuses damage, and any entry that is not a file or a folder with a downward path. */
SC_MUST_CHECK bool tarball_unpack(const char *path, const char *top, struct scratch *scratch,
                                  struct wanted wanted, struct sc_error *error);
