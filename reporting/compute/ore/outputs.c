#include "reporting/compute/ore/outputs.h"

#include <libxml/xmlreader.h>

#include "reporting/artifacts/file.h"
#include "reporting/compute/ore/log.h"
#include "reporting/compute/output.h"
#include "reporting/compute/package.h"

enum { NAMED_TRADES_MAX = 10 };

struct ore_findings {
    struct compute_batch *batch;
    char *npv_file;       /* NULL unless that analytic ran */
    GPtrArray *trade_ids; /* of all the portfolios */
    struct ore_log *log;
};

struct ore_findings *ore_findings_new(struct compute_batch *batch)
{
    struct ore_findings *findings = g_new(struct ore_findings, 1);
    *findings =
        (struct ore_findings){batch, NULL, g_ptr_array_new_with_free_func(xmlFree), ore_log_new()};
    return findings;
}

void ore_findings_free(struct ore_findings *findings)
{
    ore_log_free(findings->log);
    g_ptr_array_unref(findings->trade_ids);
    g_free(findings->npv_file);
    g_free(findings);
}

/* ---- Files ---- */

/* TradeId is trade_id, as in a portfolio's table, and NPV(Base) is npv_base. */
static char *column_name(const char *heading)
{
    g_autoptr(GString) spaced = g_string_new("");
    for (const char *at = heading; *at; at++) {
        if (at > heading && g_ascii_islower(at[-1]) && g_ascii_isupper(*at))
            g_string_append_c(spaced, ' ');
        g_string_append_c(spaced, *at);
    }
    return source_sql_name(spaced->str);
}

static const char *const names_not_numbers[] = {
    "trade_id",       "netting_set", "netting_set_id", "counter_party", "portfolio",
    "scenario_label", NULL};
static const struct join_dialect dialect = {column_name, "trade_id", names_not_numbers};

struct collecting {
    struct scratch *folder;
    const struct ore_config *config;
    struct join *join;
    GHashTable *added;
    struct sc_error *error;
};

static const char *output_path(const struct collecting *collecting, const char *file)
{
    g_autofree char *name = g_build_filename(OUTPUT_TOP, file, NULL);
    return scratch_path(collecting->folder, name);
}

static bool refuse_missing(const struct collecting *collecting, const char *file)
{
    const char *log = ore_config_log(collecting->config);
    g_autofree char *tail = output_log_tail(output_path(collecting, log));
    if (!tail)
        tail = output_log_tail(scratch_path(collecting->folder, OUTPUT_PRINTED));
    return sc_fail(collecting->error, SC_CODE_INVALID,
                   "ORE left no " OUTPUT_TOP "/%.80s, so it has failed; %s%s", file,
                   tail ? "its log says: " : "it left no log either", tail ? tail : "");
}

static bool add_file(struct collecting *collecting, const char *file, bool required)
{
    const char *path = output_path(collecting, file);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return !required || refuse_missing(collecting, file);
    bool is_table = required || g_str_has_suffix(file, ".csv");
    return !is_table || !g_hash_table_add(collecting->added, g_strdup(file)) ||
           join_add_csv(collecting->join, path, &dialect, collecting->error) ||
           sc_fail_within(collecting->error, OUTPUT_TOP "/%.80s", file);
}

/* ---- Trades ---- */

static bool note_trades_of(struct ore_findings *findings, const char *path, struct sc_error *error)
{
    g_auto(file_t) file = file_open(path, error);
    if (file < 0)
        return false;
    xmlTextReader *reader = xmlReaderForFd(file, NULL, NULL, ORE_XML_OPTIONS);
    int status;
    while ((status = xmlTextReaderRead(reader)) == 1) {
        bool is_trade = xmlTextReaderDepth(reader) == 1 &&
                        xmlTextReaderNodeType(reader) == XML_READER_TYPE_ELEMENT;
        xmlChar *id = is_trade ? xmlTextReaderGetAttribute(reader, (const xmlChar *)"id") : NULL;
        if (id)
            g_ptr_array_add(findings->trade_ids, g_strstrip((char *)id));
    }
    xmlFreeTextReader(reader);
    return status == 0 || sc_fail(error, SC_CODE_INVALID, "the portfolio is not well-formed XML");
}

static bool note_trades(struct ore_findings *findings, const struct collecting *collecting,
                        const char *npv_file)
{
    g_free(findings->npv_file);
    findings->npv_file = g_strdup(npv_file);
    g_auto(GStrv) files =
        ore_file_list(ore_config_setting(collecting->config, "portfolioFile", ""));
    for (char **file = files; *file; file++) {
        if (!note_trades_of(findings, package_path(collecting->folder, *file), collecting->error))
            return false;
    }
    return true;
}

bool ore_outputs_add(struct ore_findings *findings, struct scratch *folder, struct join *join,
                     struct sc_error *error)
{
    g_autoptr(ore_config_t) config = ore_config_of_package(folder, error);
    if (!config)
        return false;
    g_autoptr(GHashTable) added = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct collecting collecting = {folder, config, join, added, error};
    for (guint i = 0; i < config->parameters->len; i++) {
        const struct ore_parameter *each = config->parameters->pdata[i];
        bool reports = each->use == ORE_REPORTS;
        if (!each->analytic || !each->is_active || !(reports || strcasestr(each->name, "output")) ||
            each->use == ORE_NO_FILE)
            continue;
        g_autofree char *file = ore_report_file(each->value);
        if (!add_file(&collecting, file, reports) ||
            (reports && g_str_equal(each->analytic, "npv") &&
             !note_trades(findings, &collecting, file)))
            return false;
    }
    for (const char *const *file = findings->batch->computation->ore.outputs; file && *file;
         file++) {
        if (!add_file(&collecting, *file, true))
            return false;
    }
    ore_log_read(findings->log, output_path(&collecting, ore_config_structured_log(config)));
    return g_hash_table_size(added) > 0 ||
           sc_fail(error, SC_CODE_INVALID, "no active analytic of ore.xml names an output file");
}

/* Whether each trade that has a row was priced. */
static GHashTable *read_priced(const char *path, const char *file, struct sc_error *error)
{
    g_autofree char *table = join_table_name(file);
    g_autoptr(sqlite3) db = tables_create(path, error);
    g_autoptr(sqlite3_stmt) rows =
        db ? tables_prepare(db, error,
                            "SELECT trade_id, trade_type IS NOT 'Failed' AND npv IS NOT NULL"
                            " FROM \"%w\" WHERE trade_id IS NOT NULL",
                            table)
           : NULL;
    if (!rows)
        return NULL;
    g_autoptr(GHashTable) priced = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    int status;
    while ((status = sqlite3_step(rows)) == SQLITE_ROW)
        g_hash_table_insert(priced, g_strdup((const char *)sqlite3_column_text(rows, 0)),
                            sqlite3_column_int(rows, 1) ? priced : NULL);
    return status == SQLITE_DONE || tables_fail(db, error) ? g_steal_pointer(&priced) : NULL;
}

static void warn_of(const struct ore_findings *findings, const GPtrArray *ids, const char *fault)
{
    if (ids->len == 0)
        return;
    g_autoptr(GString) list = g_string_new("");
    for (guint i = 0; i < MIN(ids->len, NAMED_TRADES_MAX); i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "", (const char *)ids->pdata[i]);
    if (ids->len > NAMED_TRADES_MAX)
        g_string_append_printf(list, " and %u more", ids->len - NAMED_TRADES_MAX);
    g_autofree char *message =
        g_strdup_printf("%u of %u trades %s %s %s: %s", ids->len, findings->trade_ids->len,
                        ids->len == 1 ? "is" : "are", fault, findings->npv_file, list->str);
    findings->batch->warn(findings->batch->context, message);
}

bool ore_findings_tell(struct ore_findings *findings, const char *path, struct sc_error *error)
{
    g_autofree char *errors = ore_log_warning(findings->log);
    if (errors)
        findings->batch->warn(findings->batch->context, errors);
    if (!findings->npv_file)
        return true;
    g_autoptr(GHashTable) priced = read_priced(path, findings->npv_file, error);
    if (!priced)
        return sc_fail_within(error, OUTPUT_TOP "/%.80s", findings->npv_file);
    g_autoptr(GPtrArray) absent = g_ptr_array_new();
    g_autoptr(GPtrArray) failed = g_ptr_array_new();
    for (guint i = 0; i < findings->trade_ids->len; i++) {
        char *id = findings->trade_ids->pdata[i];
        if (!g_hash_table_lookup(priced, id))
            g_ptr_array_add(g_hash_table_contains(priced, id) ? failed : absent, id);
    }
    warn_of(findings, absent, "absent from");
    warn_of(findings, failed, "marked Failed, or without a value, in");
    return true;
}
