#include "reporting/sources/freshness.h"

static bool weigh_column(sqlite3 *db, const char *table, const char *column, const char *as_of,
                         const char *horizon, struct freshness *freshness, struct sc_error *error)
{
    g_autoptr(sqlite3_stmt) dates =
        tables_prepare(db, error,
                       "SELECT max(day) FILTER (WHERE day <= %Q), min(day) FILTER (WHERE day > %Q)"
                       " FROM (SELECT \"%w\" AS day FROM \"%w\") "
                       " HAVING 2 * count(day) FILTER (WHERE day <= %Q) > count(day)",
                       as_of, as_of, column, table, horizon);
    int status = dates ? sqlite3_step(dates) : SQLITE_ERROR;
    if (status != SQLITE_ROW)
        return status == SQLITE_DONE || tables_fail(db, error);
    const char *newest = (const char *)sqlite3_column_text(dates, 0);
    const char *earliest = (const char *)sqlite3_column_text(dates, 1);
    if (newest && strcmp(newest, freshness->newest) > 0)
        g_strlcpy(freshness->newest, newest, sizeof freshness->newest);
    if (earliest && (!freshness->earliest[0] || strcmp(earliest, freshness->earliest) < 0))
        g_strlcpy(freshness->earliest, earliest, sizeof freshness->earliest);
    return true;
}

bool freshness_of(const struct source *source, const struct gathered *gathered,
                  const struct gathering *gathering, const char *horizon,
                  struct freshness *freshness, struct sc_error *error)
{
    *freshness = (struct freshness){0};
    g_autofree char *path =
        artifact_fetch(gathering->store, gathered->artifact.key, gathering->wanted, error);
    g_autoptr(sqlite3) db = path ? tables_create(":memory:", error) : NULL;
    if (!db || !tables_attach(db, path, "gathered", error))
        return false;
    const struct source_column *column;
    for (size_t i = 0; (column = source_column_at(source, i)); i++) {
        if (column->type == COLUMN_DATE &&
            !weigh_column(db, source->table, column->sql_name, gathering->as_of, horizon, freshness,
                          error))
            return false;
    }
    return true;
}
