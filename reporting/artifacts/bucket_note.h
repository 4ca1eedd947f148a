/* bucket_note.h: the file by which a data folder says that its artifacts are in a bucket: for tools
 * that are given only the folder, and against a start that has lost its settings. It holds no
 * secret, and no backup has it. */
#pragma once

#include "reporting/artifacts/bucket.h"

/* Writes or renews the note, and gives the folder's own lasting name, which the caller frees.
 * Fails with `invalid` if the note names another bucket or prefix. */
char *bucket_note_write(const char *data_dir, const struct s3_settings *settings,
                        struct sc_error *error);

/* Fails with `invalid` if there is a note. */
SC_MUST_CHECK bool bucket_note_check_absent(const char *data_dir, struct sc_error *error);

/* Leaves *bucket NULL if there is none. The caller closes it. */
SC_MUST_CHECK bool bucket_note_open(const char *data_dir, struct bucket **bucket,
                                    struct sc_error *error);
