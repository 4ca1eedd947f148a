#include "reporting/sources/gather.h"

#include <inttypes.h>

#include "reporting/artifacts/digest.h"
#include "reporting/sources/arrival.h"
#include "reporting/sources/encoding.h"
#include "reporting/sources/load.h"
#include "reporting/sources/ore_portfolio.h"
#include "reporting/sources/ore_quotes.h"
#include "reporting/sources/query.h"
#include "reporting/sources/scope.h"
#include "reporting/sources/snapshot.h"

#define WHOLE "whole.sqlite"
#define SCOPED "scoped.sqlite"

struct job {
    const struct source *source;
    const struct gathering *gathering;
    struct gathered *gathered;
    sqlite3 *from; /* holds a report's table */
    struct scratch *scratch;
};

char *source_origin(const struct source *source, const char *as_of)
{
    return source->file
               ? source_file_name(source->file, as_of)
               : g_strdup_printf("table %s of report %s", source->report_table, source->report);
}

/* ---- Each format into a table ---- */

static bool read_database(const struct job *job, struct source_file *opened, sqlite3 *db,
                          struct sc_error *error)
{
    g_auto(file_t) file = opened->file;
    g_autoptr(sqlite3) snapshot = snapshot_open(opened, scratch_path(job->scratch, "snapshot"),
                                                job->gathering, job->gathered, error);
    return snapshot && query_read(job->source, snapshot, job->source->query, db, job->gathering,
                                  job->gathered, error);
}

static bool read_text(const struct job *job, file_t file, sqlite3 *db, struct sc_error *error)
{
    const struct source *source = job->source;
    struct wanted wanted = job->gathering->wanted;
    if (!file_digest(file, wanted, &job->gathered->file, error))
        return false;
    g_auto(file_t) text =
        encoding_open(file, source->encoding, scratch_path(job->scratch, "utf-8"), wanted, error);
    if (text < 0)
        return false;
    if (source->format == SOURCE_CSV)
        return csv_read(source, text, db, wanted, job->gathered, error);
    if (source->format == SOURCE_ORE_PORTFOLIO)
        return ore_portfolio_read(source, text, db, wanted, job->gathered, error);
    return ore_quotes_read(source, text, db, wanted, job->gathered, error);
}

static bool read_source(const struct job *job, const char *name, sqlite3 *db,
                        struct sc_error *error)
{
    const struct source *source = job->source;
    if (job->from) {
        g_autofree char *sql = g_strdup_printf("SELECT * FROM \"%s\"", source->report_table);
        return query_read(source, job->from, sql, db, job->gathering, job->gathered, error);
    }
    const char *folder = job->gathering->sources_dir;
    struct source_file opened;
    if (!arrival_open(source, folder, name, &opened, error))
        return false;
    job->gathered->modified_ns = arrival_modified_ns(source, folder, &opened);
    return source->format == SOURCE_SQLITE
               ? read_database(job, &opened, db, error)
               : folder_close(&opened, read_text(job, opened.file, db, error), error);
}

/* ---- The table into an artifact ---- */

static bool refuse_empty(const struct gathered *gathered, struct sc_error *error)
{
    static const char advice[] = "if that can be right, give the source \"allow_empty\": true";
    if (gathered->out_of_scope > 0)
        return sc_fail(error, SC_CODE_INVALID,
                       "the scope is empty: \"where\" holds for none of its %" PRId64 " rows; %s",
                       gathered->out_of_scope, advice);
    if (gathered->left_out > 0)
        return sc_fail(error, SC_CODE_INVALID, "it has no good row: %s", gathered->warning);
    return sc_fail(error, SC_CODE_INVALID, "it has no rows; %s", advice);
}

static bool make_table(const struct job *job, const char *name, struct sc_error *error)
{
    g_autoptr(sqlite3) whole = tables_create(scratch_path(job->scratch, WHOLE), error);
    if (!whole || !read_source(job, name, whole, error))
        return false;
    if (job->source->where) {
        g_autoptr(sqlite3) scoped = tables_create(scratch_path(job->scratch, SCOPED), error);
        if (!scoped ||
            !scope_apply(job->source, whole, scoped, job->gathering, job->gathered, error))
            return false;
    }
    return job->gathered->rows > 0 || job->source->allow_empty ||
           refuse_empty(job->gathered, error);
}

static bool gather(struct job job, struct sc_error *error)
{
    const struct gathering *gathering = job.gathering;
    struct gathered *gathered = job.gathered;
    *gathered = (struct gathered){0};
    g_autofree char *name = source_origin(job.source, gathering->as_of);
    g_autoptr(scratch_t) scratch = job.scratch = artifact_scratch(gathering->store, error);
    if (!scratch || !make_table(&job, name, error) ||
        !artifact_put(gathering->store, scratch_path(scratch, job.source->where ? SCOPED : WHOLE),
                      gathering->wanted, &gathered->artifact, error))
        return sc_fail_within(error, "%.200s", name);
    g_autofree char *warning = g_strdup(gathered->warning);
    gathered->warning[0] = '\0';
    if (warning[0])
        gathered_warn(gathered, "%.200s: %s", name, warning);
    return true;
}

bool source_gather(const struct source *source, const struct gathering *gathering,
                   struct gathered *gathered, struct sc_error *error)
{
    g_assert(source->file);
    return gather((struct job){source, gathering, .gathered = gathered}, error);
}

bool source_gather_table(const struct source *source, sqlite3 *from,
                         const struct gathering *gathering, struct gathered *gathered,
                         struct sc_error *error)
{
    return gather((struct job){source, gathering, gathered, .from = from}, error);
}

bool source_arrived(const struct source *source, const struct gathering *gathering,
                    int64_t *modified_ns, struct sc_error *error)
{
    g_autofree char *name = source_file_name(source->file, gathering->as_of);
    struct source_file opened;
    if (!arrival_open(source, gathering->sources_dir, name, &opened, error))
        return sc_fail_within(error, "%.200s", name);
    *modified_ns = arrival_modified_ns(source, gathering->sources_dir, &opened);
    close(opened.file);
    return true;
}
