/* shelf.h: a local folder of files that are named by their digests. A file's time of modification
 * is when its artifact was put. Any number of threads and processes may use one folder. */
#pragma once

#include <dirent.h>

#include "reporting/artifacts/file.h"
#include "reporting/artifacts/store.h"

struct shelf;

/* Makes the folder. The close accepts NULL. */
struct shelf *shelf_open(const char *parent, const char *name, struct sc_error *error);
void shelf_close(struct shelf *shelf);

const char *shelf_folder(const struct shelf *shelf);

/* Whether or not it is there. The caller frees it. */
char *shelf_path(const struct shelf *shelf, const char *key);

/* Moves in a file that has that digest, as put at that instant or, for -1, at this one. It syncs
 * nothing. */
SC_MUST_CHECK bool shelf_add(struct shelf *shelf, const char *path, const char *key,
                             int64_t put_at_ns, struct sc_error *error);

/* As artifact_fetch(). */
char *shelf_find(struct shelf *shelf, const char *key, struct wanted wanted,
                 struct sc_error *error);

/* -1 if it is not there. */
int64_t shelf_put_at(const struct shelf *shelf, const char *key);

/* The caller closes the listing. */
DIR *shelf_list(const struct shelf *shelf, struct sc_error *error);
bool shelf_next(const struct shelf *shelf, DIR *listing, struct artifact_entry *entry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

/* Moves the file into `bin`, unless it has been put again or is being. It never waits. */
enum shelf_removal { SHELF_REMOVED, SHELF_HAS_OTHER, SHELF_BUSY };
enum shelf_removal shelf_remove(struct shelf *shelf, const struct artifact_entry *entry,
                                struct scratch *bin);

/* ---- For a shelf of copies ---- */

/* Keeps a file from shelf_trim() for some minutes. Adding one does too. */
void shelf_note_use(struct shelf *shelf, const char *key);

/* Removes the files that have not been used for a day, and the idlest of those past the budget. */
void shelf_trim(struct shelf *shelf, int64_t budget_bytes);
