/* db.h: one SQLite connection with cached statements. One thread at a time uses it.
 *
 * A statement that fails poisons its transaction: later ones do nothing and find no rows, and
 * db_commit() reports the first fault. So callers check nothing but the commit, and must not
 * assert that a row is there. A writer fails with `unavailable` only for a full or failing disk,
 * after which it is to be closed: a commit that failed may have happened. */
#pragma once

#include <glib.h>
#include <sqlite3.h>
#include <stdint.h>

#include "proto/error.h"
#include "proto/span.h"

struct db;

/* The SQL scripts that lead from an empty file to today's format, ending in NULL. The format's
 * version is the number of scripts that have run: append to the list, never edit one. */
typedef const char *const *db_migrations;

/* The file's only writer: WAL, every commit synced. It holds PATH.lock, so a second one fails with
 * `conflict`. A file that is damaged, of a newer format, or was made under another name or by
 * another program, is refused untouched. All that it shows once open is synced. */
struct db *db_open_writer(const char *path, db_migrations migrations, struct sc_error *error);

/* Close every reader before the writer, which checkpoints last. */
struct db *db_open_reader(const char *path, struct sc_error *error);

/* Accepts NULL. */
void db_close(struct db *db);

/* Every statement runs between these. For a reader they frame one snapshot. */
void db_begin(struct db *db);
SC_MUST_CHECK bool db_commit(struct db *db, struct sc_error *error);

/* A writer's log grows until this is called, which is done between transactions. It keeps nobody
 * waiting, and so cannot finish while a reader has an older snapshot. */
void db_checkpoint_if_due(struct db *db);

/* From any thread: whether readers have kept a writer's checkpoints from finishing for too long. */
bool db_checkpoint_is_overdue(const struct db *db);

/* A value to bind, borrowed until its rows are closed. NULL and the absent span bind NULL. */
struct db_value {
    int type; /* SQLITE_INTEGER and so on; 0 ends a list */
    int64_t integer;
    double real;
    struct sc_span bytes;
};

#define DB_NULL ((struct db_value){.type = SQLITE_NULL})
#define DB_INT(value) ((struct db_value){.type = SQLITE_INTEGER, .integer = (int64_t)(value)})
#define DB_REAL(value) ((struct db_value){.type = SQLITE_FLOAT, .real = (value)})
#define DB_SPAN(span) ((struct db_value){.type = SQLITE_TEXT, .bytes = (span)})
#define DB_TEXT(text) DB_SPAN(sc_span_of(text))
#define DB_BLOB(data, size)                                                                        \
    ((struct db_value){.type = SQLITE_BLOB, .bytes = {(const char *)(data), (size)}})
#define DB_NO_VALUES ((struct db_value){0})

/*     g_auto(db_rows) rows = db_query(db, "SELECT name FROM jobs WHERE id > ?", DB_INT(id));
 *     while (db_next(&rows))
 *         puts(db_text(&rows, 0));
 *
 * Statements are cached by their text, which must therefore come from a small set. */
typedef struct {
    struct db *db;
    sqlite3_stmt *statement;
} db_rows;

#define db_query(db, sql, ...) db_query_with(db, sql, (const struct db_value[]){__VA_ARGS__, {0}})
db_rows db_query_with(struct db *db, const char *sql, const struct db_value *values);
bool db_next(db_rows *rows);
void db_rows_close(db_rows *rows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(db_rows, db_rows_close)

/* Text and bytes last until the next row. SQL's NULL reads as 0, NULL or the absent span. */
int64_t db_int(const db_rows *rows, int column);
const char *db_text(const db_rows *rows, int column);
struct sc_span db_span(const db_rows *rows, int column);

/* Runs a statement that changes rows, and returns how many. */
#define db_run(db, sql, ...) db_run_with(db, sql, (const struct db_value[]){__VA_ARGS__, {0}})
int64_t db_run_with(struct db *db, const char *sql, const struct db_value *values);

/* The first column of the first row, or 0. */
#define db_scalar(db, sql, ...) db_scalar_with(db, sql, (const struct db_value[]){__VA_ARGS__, {0}})
int64_t db_scalar_with(struct db *db, const char *sql, const struct db_value *values);

/* Runs statements that take no values, uncached. */
void db_script(struct db *db, const char *sql);

/* False once the transaction is poisoned, when what was read may be incomplete. */
bool db_is_sound(const struct db *db);

/* Poisons the transaction, for stored data that makes no sense. */
void db_fail(struct db *db, const char *format, ...) SC_PRINTF(2, 3);

/* Why the last call on any connection to a role's file failed. It lasts until the next call. */
const char *db_cause(sqlite3 *sqlite);
