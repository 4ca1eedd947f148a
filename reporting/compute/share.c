#include "reporting/compute/share.h"

#include "reporting/artifacts/file.h"

/* A format, of a table's name and a share's number. */
#define ROWS_OF_SHARE                                                                              \
    " FROM whole.\"%w\" WHERE _rowid_ IN (SELECT row FROM main.shares WHERE share = %d)"           \
    " ORDER BY _rowid_"

struct shares {
    struct scratch *scratch;
    sqlite3 *db;
    char *table;
    int count;
};

static bool deal_rows(struct shares *shares, int count, struct sc_error *error)
{
    return tables_run(
        shares->db, error,
        "INSERT INTO main.shares SELECT ntile(%d) OVER (ORDER BY _rowid_) - 1, _rowid_"
        " FROM whole.\"%w\"",
        count, shares->table);
}

/* In turn, from the largest group down. */
static bool deal_groups(struct shares *shares, struct split split, struct sc_error *error)
{
    g_autofree char *column = source_sql_name(split.by);
    return tables_run(
               shares->db, error,
               "INSERT INTO main.shares"
               " SELECT (dense_rank() OVER (ORDER BY size DESC, value) - 1) %% %d, row FROM"
               " (SELECT _rowid_ AS row, \"%w\" AS value, count(*) OVER (PARTITION BY \"%w\")"
               " AS size FROM whole.\"%w\")",
               split.workunits, column, column, shares->table) ||
           sc_fail_within(error, "split.by");
}

static bool divide(struct shares *shares, struct split split, struct sc_error *error)
{
    if (!tables_run(
            shares->db, error,
            "CREATE TABLE main.shares (share, row, PRIMARY KEY (share, row)) WITHOUT ROWID") ||
        !(split.by ? deal_groups(shares, split, error) : deal_rows(shares, split.workunits, error)))
        return false;
    g_autoptr(sqlite3_stmt) last =
        tables_prepare(shares->db, error, "SELECT max(share) FROM main.shares");
    if (!last || sqlite3_step(last) != SQLITE_ROW)
        return tables_fail(shares->db, error);
    shares->count = sqlite3_column_int(last, 0) + 1;
    return true;
}

struct shares *shares_open(struct artifact_store *store, const char *table, const char *key,
                           struct split split, struct wanted wanted, struct sc_error *error)
{
    g_autofree char *path = artifact_fetch(store, key, wanted, error);
    g_autoptr(shares_t) shares = g_new0(struct shares, 1);
    shares->table = g_strdup(table);
    shares->count = 1;
    shares->scratch = path ? artifact_scratch(store, error) : NULL;
    shares->db =
        shares->scratch ? tables_create(scratch_path(shares->scratch, "shares"), error) : NULL;
    if (!shares->db)
        return NULL;
    /* Or a column that is not there would be its own name, as text. */
    sqlite3_db_config(shares->db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    bool opened = tables_attach(shares->db, path, "whole", error) &&
                  (split.workunits == 0 || divide(shares, split, error));
    return opened ? g_steal_pointer(&shares) : NULL;
}

int shares_count(const struct shares *shares)
{
    return shares->count;
}

sqlite3_stmt *shares_select(struct shares *shares, int share, const char *columns,
                            struct sc_error *error)
{
    if (shares->count == 1)
        return tables_prepare(shares->db, error, "SELECT %s FROM whole.\"%w\"", columns,
                              shares->table);
    return tables_prepare(shares->db, error, "SELECT %s" ROWS_OF_SHARE, columns, shares->table,
                          share);
}

bool shares_save(struct shares *shares, int share, const char *path, struct sc_error *error)
{
    g_auto(file_t) emptied = file_create(path, error);
    return emptied >= 0 &&
           tables_run(shares->db, error,
                      "ATTACH %Q AS part; PRAGMA part.journal_mode = MEMORY;"
                      "PRAGMA part.synchronous = OFF;"
                      "CREATE TABLE part.\"%w\" AS SELECT *" ROWS_OF_SHARE "; DETACH part",
                      path, shares->table, shares->table, share);
}

void shares_close(struct shares *shares)
{
    if (!shares)
        return;
    sqlite3_close(shares->db);
    scratch_free(shares->scratch);
    g_free(shares->table);
    g_free(shares);
}
