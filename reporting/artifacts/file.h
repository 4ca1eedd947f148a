/* file.h: whole files in bounded memory. Every failure is `unavailable`. */
#pragma once

#include <errno.h>
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "proto/span.h"
#include "reporting/artifacts/wanted.h"

enum { FILE_CHUNK_BYTES = 256 * 1024 };

/* g_auto(file_t) closes a descriptor at the end of its scope; -1 is none. */
typedef int file_t;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(file_t, close, -1)

/* For `return fail_errno(error, "write", path)`, straight after the call that failed. */
#define fail_errno(error, verb, what)                                                              \
    sc_fail(error, SC_CODE_UNAVAILABLE, "cannot %s %s: %s", verb, what, g_strerror(errno))

/* Neither descriptor is passed on to other programs. The second replaces what is there. */
file_t file_open(const char *path, struct sc_error *error);
file_t file_create(const char *path, struct sc_error *error);

SC_MUST_CHECK bool file_write(file_t file, struct sc_span bytes, struct sc_error *error);

/* Creates a file with those bytes. */
SC_MUST_CHECK bool file_save(const char *path, struct sc_span bytes, struct sc_error *error);

/* Unless it is there. */
SC_MUST_CHECK bool folder_make(const char *path, struct sc_error *error);

/* `how` is as for flock(). The lock lasts until the descriptor is closed. */
file_t folder_lock(const char *path, int how, struct sc_error *error);

/* The paths of a folder's files that have one of those endings, in any letter case; or for NULL, of
 * all that is in it. In order, and without hidden files, such as the ._ ones that tar adds on
 * macOS. The caller owns the array, which is empty if there is no such folder. */
GPtrArray *folder_list(const char *path, const char *const *endings);

/* Hands the rest of a file to `take`, a chunk at a time. */
typedef bool file_taker(void *context, struct sc_span chunk, struct sc_error *error);
SC_MUST_CHECK bool file_pour(file_t file, file_taker *take, void *context, struct wanted wanted,
                             struct sc_error *error);

/* The same into a file that is open, and into one that it creates. */
SC_MUST_CHECK bool file_pour_into(file_t file, file_t target, struct wanted wanted,
                                  struct sc_error *error);
SC_MUST_CHECK bool file_copy(file_t file, const char *path, struct wanted wanted,
                             struct sc_error *error);

/* One of a file's times, held to what nanoseconds since 1970 can say. */
int64_t file_instant_ns(struct timespec time);

/* Text that changes when the file does. The caller frees it. */
char *file_stamp(const struct stat *status);

/* Whether a path can only lead downward: not empty, not absolute, and with no ".." in it. */
bool path_stays_below(const char *path);
