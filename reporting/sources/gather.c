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
    struct scratch *scratch;
    sqlite3 *whole; /* gets the table, before its scope */
};

char *source_origin(const struct source *source, const char *as_of)
{
    return source->file
               ? source_file_name(source->file, as_of)
               : g_strdup_printf("table %s of report %s", source->report_table, source->report);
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

static bool begin_table(struct job *job, struct sc_error *error)
{
    job->whole = tables_create(scratch_path(job->scratch, WHOLE), error);
    return job->whole != NULL;
}

static bool narrow(const struct job *job, struct sc_error *error)
{
    g_autoptr(sqlite3) scoped = tables_create(scratch_path(job->scratch, SCOPED), error);
    return scoped &&
           scope_apply(job->source, job->whole, scoped, job->gathering, job->gathered, error);
}

static bool store_table(const struct job *job, const struct work *work, struct sc_error *error)
{
    const struct source *source = job->source;
    struct gathered *gathered = job->gathered;
    if ((source->where && !narrow(job, error)) ||
        (gathered->rows == 0 && !source->allow_empty && !refuse_empty(gathered, error)) ||
        !artifact_put(job->gathering->store,
                      scratch_path(job->scratch, source->where ? SCOPED : WHOLE),
                      job->gathering->wanted, &gathered->artifact, error))
        return false;
    gathered_keep(work, gathered);
    return true;
}

/* ---- Each format into a table ---- */

static bool gather_database(struct job *job, struct source_file *opened, struct sc_error *error)
{
    const struct source *source = job->source;
    struct gathered *gathered = job->gathered;
    g_auto(file_t) file = opened->file;
    g_autoptr(sqlite3) snapshot = snapshot_open(opened, scratch_path(job->scratch, "snapshot"),
                                                job->gathering, gathered, error);
    if (!snapshot)
        return false;
    struct work work = gathered_work(source, job->gathering, gathered->file.key, gathered->wal.key);
    return gathered_recall(&work, source, gathered) ||
           (begin_table(job, error) &&
            query_read(source, snapshot, source->query, job->whole, job->gathering, gathered,
                       error) &&
            store_table(job, &work, error));
}

static bool read_text(const struct job *job, file_t file, struct sc_error *error)
{
    const struct source *source = job->source;
    struct wanted wanted = job->gathering->wanted;
    g_auto(file_t) text =
        encoding_open(file, source->encoding, scratch_path(job->scratch, "utf-8"), wanted, error);
    if (text < 0)
        return false;
    if (source->format == SOURCE_CSV)
        return csv_read(source, text, job->whole, wanted, job->gathered, error);
    if (source->format == SOURCE_ORE_PORTFOLIO)
        return ore_portfolio_read(source, text, job->whole, wanted, job->gathered, error);
    return ore_quotes_read(source, text, job->whole, wanted, job->gathered, error);
}

/* Or the rows of one content would be kept under the digest of another, for every later report. */
static bool check_digest_holds(const struct job *job, const struct source_file *opened,
                               struct sc_error *error)
{
    struct artifact again;
    return folder_surely_untouched(opened) ||
           (file_digest(opened->file, job->gathering->wanted, &again, error) &&
            (g_str_equal(again.key, job->gathered->file.key) || folder_refuse_change(error)));
}

static bool gather_text(struct job *job, struct source_file *opened, struct sc_error *error)
{
    struct gathered *gathered = job->gathered;
    if (!file_digest(opened->file, job->gathering->wanted, &gathered->file, error))
        return folder_close(opened, false, error);
    struct work work = gathered_work(job->source, job->gathering, gathered->file.key, "");
    if (gathered_recall(&work, job->source, gathered))
        return folder_close(opened, true, error);
    bool was_read = begin_table(job, error) && read_text(job, opened->file, error) &&
                    check_digest_holds(job, opened, error);
    return folder_close(opened, was_read, error) && store_table(job, &work, error);
}

static bool gather_file(struct job *job, const char *name, struct sc_error *error)
{
    const struct source *source = job->source;
    const char *folder = job->gathering->sources_dir;
    struct source_file opened;
    if (!arrival_open(source, folder, name, &opened, error))
        return false;
    job->gathered->modified_ns = arrival_modified_ns(source, folder, &opened);
    return (source->format == SOURCE_SQLITE ? gather_database : gather_text)(job, &opened, error);
}

static bool gather_table(struct job *job, const struct upstream_table *upstream,
                         struct sc_error *error)
{
    struct work work = gathered_work(job->source, job->gathering, upstream->version, "");
    if (gathered_recall(&work, job->source, job->gathered))
        return true;
    struct source declared = *job->source;
    g_autofree char *sql = g_strdup_printf("SELECT * FROM \"%s\"", declared.report_table);
    g_autoptr(sqlite3) from = tables_create(scratch_path(job->scratch, "upstream"), error);
    return from && upstream->fetch(upstream->context, &declared, from, error) &&
           begin_table(job, error) &&
           query_read(&declared, from, sql, job->whole, job->gathering, job->gathered, error) &&
           store_table(job, &work, error);
}

static bool gather(struct job job, const struct upstream_table *upstream, struct sc_error *error)
{
    struct gathered *gathered = job.gathered;
    *gathered = (struct gathered){0};
    g_autofree char *name = source_origin(job.source, job.gathering->as_of);
    g_autoptr(scratch_t) scratch = job.scratch = artifact_scratch(job.gathering->store, error);
    bool went_well = scratch && (upstream ? gather_table(&job, upstream, error)
                                          : gather_file(&job, name, error));
    sqlite3_close(job.whole);
    if (!went_well)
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
    return gather((struct job){source, gathering, .gathered = gathered}, NULL, error);
}

bool source_gather_table(const struct source *source, const struct upstream_table *upstream,
                         const struct gathering *gathering, struct gathered *gathered,
                         struct sc_error *error)
{
    return gather((struct job){source, gathering, .gathered = gathered}, upstream, error);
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
