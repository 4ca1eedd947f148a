/* From the workunits' outputs to the report's results. */
#include <sys/stat.h>

#include "reporting/artifacts/file.h"
#include "reporting/artifacts/tarball.h"
#include "reporting/compute/app.h"
#include "reporting/compute/ore/outputs.h"
#include "reporting/compute/output.h"
#include "reporting/compute/package.h"
#include "reporting/compute/sql_app.h"
#include "reporting/sources/inputs.h"

struct joining {
    struct compute_batch *batch;
    struct sc_span prepared;
    struct scratch *folder; /* in which the sql app runs */
    struct join *join;
    struct ore_findings *findings;
    struct sc_error *error;
};

/* ---- One workunit ---- */

/* A program that never closed its database has left some of the rows in another file. */
static bool was_closed(const char *path, struct sc_error *error)
{
    g_autofree char *log = g_strconcat(path, "-wal", NULL);
    struct stat status;
    return stat(log, &status) != 0 || status.st_size == 0 ||
           sc_fail(error, SC_CODE_INVALID, "the app did not close it, and left a -wal file");
}

static bool add_files(struct joining *joining, struct scratch *work)
{
    static const struct join_dialect plain = {.column_name = source_sql_name};
    struct sc_error *error = joining->error;
    const char *top = scratch_path(work, OUTPUT_TOP);
    g_autoptr(GPtrArray) texts = folder_list(top, csv_endings);
    g_autoptr(GPtrArray) databases = folder_list(top, sqlite_endings);
    for (guint i = 0; i < texts->len; i++) {
        if (!join_add_csv(joining->join, texts->pdata[i], &plain, error))
            return sc_fail_within(error, OUTPUT_TOP "%s", strrchr(texts->pdata[i], '/'));
    }
    for (guint i = 0; i < databases->len; i++) {
        const char *path = databases->pdata[i];
        if (!was_closed(path, error) || !join_add_sqlite(joining->join, path, error))
            return sc_fail_within(error, OUTPUT_TOP "%s", strrchr(path, '/'));
    }
    if (texts->len + databases->len > 0)
        return true;
    g_autofree char *printed = output_log_tail(scratch_path(work, OUTPUT_PRINTED));
    return sc_fail(error, SC_CODE_INVALID, "%s left no CSV or SQLite file in " OUTPUT_TOP "/%s%s",
                   joining->batch->computation->app, printed ? "; it printed: " : "",
                   printed ? printed : "");
}

static bool unpack_package(const struct joining *joining, struct sc_span workunit,
                           struct scratch *folder)
{
    const struct compute_batch *batch = joining->batch;
    const char *key = sc_json_text(sc_json_member(workunit, "package"), batch->arena);
    return package_unpack(batch->store, key ? key : "", folder, batch->wanted, joining->error);
}

static bool add_workunit(struct joining *joining, struct sc_span workunit, const char *output)
{
    const struct compute_batch *batch = joining->batch;
    g_autoptr(scratch_t) work = artifact_scratch(batch->store, joining->error);
    g_autofree char *path =
        work ? artifact_fetch(batch->store, output, batch->wanted, joining->error) : NULL;
    if (!path || !tarball_unpack(path, OUTPUT_TOP, work, batch->wanted, joining->error))
        return false;
    /* What ORE should have left is read from what it was given. */
    bool may_be_ore = !app_is_sql(batch->computation->app) &&
                      (batch->computation->ore.template || batch->is_substituted);
    if (may_be_ore && !unpack_package(joining, workunit, work))
        return false;
    join_begin_workunit(joining->join);
    return may_be_ore && ore_is_package(work)
               ? ore_outputs_add(joining->findings, work, joining->join, joining->error)
               : add_files(joining, work);
}

static bool add_workunits(struct joining *joining, const char *const *outputs)
{
    struct sc_span workunits = sc_json_member(joining->prepared, "workunits");
    size_t count = g_strv_length((GStrv)outputs), number = 0;
    if (!workunits.text || sc_json_kind(workunits) != SC_JSON_ARRAY ||
        sc_json_count(workunits) != count)
        return sc_fail(joining->error, SC_CODE_INVALID,
                       "there must be an output for each workunit");
    for (struct sc_json_walk walk = sc_json_walk(workunits); sc_json_next(&walk);) {
        if (!add_workunit(joining, walk.value, outputs[number++]))
            return count > 1 && sc_fail_within(joining->error, "workunit %zu", number);
    }
    return true;
}

/* ---- The queries ---- */

static bool furnish_sources(struct joining *joining, struct compute_command *command)
{
    const struct compute_batch *batch = joining->batch;
    const struct computation *computation = batch->computation;
    if (batch->is_substituted) {
        command->tables = computation->sources;
        command->table_count = computation->source_count;
        return unpack_package(joining, sc_json_follow(joining->prepared, "/workunits/0"),
                              joining->folder);
    }
    struct sc_span tables = sc_json_member(joining->prepared, "tables");
    bool linked = folder_make(scratch_path(joining->folder, PACKAGE_TOP), joining->error);
    for (size_t i = 0; linked && i < computation->source_count; i++) {
        const char *table = computation->sources[i]->table;
        const char *key = sc_json_text(sc_json_member(tables, table), batch->arena);
        linked = package_link(batch->store, key ? key : "", joining->folder, table, batch->wanted,
                              joining->error);
    }
    return linked;
}

/* The sql app runs as on a node, since only a process of its own can be held to a limit. */
static bool run_queries(struct joining *joining, const char *output)
{
    const struct compute_batch *batch = joining->batch;
    struct compute_command command = {output, SQL_APP, .bindings = batch->bindings};
    struct sc_reader reader;
    sc_reader_open(&reader, joining->prepared, batch->arena, joining->error);
    command.queries = queries_read(&reader, SC_OPTIONAL);
    if (!sc_reader_ok(&reader))
        return false;
    return command.queries.count == 0 || (furnish_sources(joining, &command) &&
                                          app_run(&(struct app){.name = SQL_APP}, &command,
                                                  joining->folder, batch->wanted, joining->error));
}

/* A query takes the place of a joined table that has its name. */
static bool merge_results(const struct joining *joining, const char *joined)
{
    struct sc_error *error = joining->error;
    const char *results = scratch_path(joining->folder, OUTPUT_RESULTS);
    g_autoptr(sqlite3) db = tables_create(joined, error);
    bool going = db && (!g_file_test(results, G_FILE_TEST_EXISTS) ||
                        tables_attach(db, results, "queried", error));
    struct queries queries = joining->batch->computation->queries;
    for (size_t i = 0; going && i < queries.count; i++) {
        const struct query *query = &queries.each[i];
        if (!query->per_workunit || !query->keep)
            going = tables_run(db, error, "DROP TABLE IF EXISTS main.\"%w\"", query->name);
        if (going && !query->per_workunit && query->keep)
            going =
                tables_run(db, error, "CREATE TABLE main.\"%w\" AS SELECT * FROM queried.\"%w\"",
                           query->name, query->name);
    }
    return going;
}

/* So that an id which looks like a number still matches the trade that it came from. */
static GHashTable *text_columns_of(const struct computation *computation)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    const struct source *trades = computation_source(computation, TRADES_TABLE);
    for (size_t i = 0; trades && !computation->ore.template && i < trades->column_count; i++) {
        if (trades->columns[i].type == COLUMN_TEXT)
            g_hash_table_add(names, (char *)trades->columns[i].sql_name);
    }
    return names;
}

bool batch_join(struct compute_batch *batch, struct sc_span prepared, const char *const *outputs,
                struct artifact *joined, struct sc_error *error)
{
    const struct computation *computation = batch->computation;
    g_autoptr(GHashTable) text_columns = text_columns_of(computation);
    struct join_settings settings = {computation->split.workunits > 0 && !computation->ore.template,
                                     text_columns};
    g_autoptr(scratch_t) folder = artifact_scratch(batch->store, error);
    g_autoptr(join_t) join = folder ? join_new(folder, settings, batch->wanted, error) : NULL;
    if (!join)
        return false;
    g_autoptr(ore_findings_t) findings = ore_findings_new(batch);
    struct joining joining = {batch, prepared, folder, join, findings, error};
    const char *path = scratch_path(folder, SQL_APP_JOINED);
    return add_workunits(&joining, outputs) && join_finish(join, path, error) &&
           ore_findings_tell(findings, path, error) && run_queries(&joining, outputs[0]) &&
           merge_results(&joining, path) &&
           tarball_store(batch->store, &(struct tarball_entry){OUTPUT_RESULTS, path}, 1,
                         batch->wanted, joined, error);
}
