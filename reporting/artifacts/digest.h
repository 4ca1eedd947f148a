/* digest.h: the SHA-256 and the size of a file. */
#pragma once

#include "reporting/artifacts/file.h"
#include "reporting/artifacts/store.h"

/* Of the whole file, wherever the descriptor stands. Leaves it at the end. */
SC_MUST_CHECK bool file_digest(file_t file, struct wanted wanted, struct artifact *digest,
                               struct sc_error *error);

/* Of that many bytes from an offset, or as many as there are. */
SC_MUST_CHECK bool file_digest_range(file_t file, int64_t offset, int64_t bytes_max,
                                     struct wanted wanted, struct artifact *digest,
                                     struct sc_error *error);
