#include "reporting/steps/gather_findings.h"

#include "reporting/steps/gather_sources.h"
#include "reporting/steps/reusable.h"

/* After any table that an app can leave. */
enum { FIRST_POSITION = 1000000 };

enum { LEFT_OUT, CHECKED, TABLE_COUNT };

static const struct {
    const char *name, *columns;
} tables[TABLE_COUNT] = {
    [LEFT_OUT] = {LEFT_OUT_TABLE, "[\"source\",\"file\",\"line\",\"reason\",\"row\"]"},
    [CHECKED] = {FINDINGS_TABLE, "[\"check\",\"level\",\"rows\",\"row\"]"},
};

struct findings {
    int64_t instance;
    GPtrArray *rows[TABLE_COUNT]; /* each a JSON array */
    GString *failures;
};

static bool list_left_out(struct step *step, const struct source *source, const char *key,
                          GPtrArray *rows)
{
    struct sc_error *error = &step->error;
    g_autofree char *path = artifact_fetch(step->reporting->store, key, step->wanted, error);
    g_autoptr(sqlite3) db = path ? tables_create(":memory:", error) : NULL;
    if (!db || !tables_attach(db, path, "source", error))
        return false;
    g_autofree char *table = gathered_omissions_table(source->table);
    if (sqlite3_table_column_metadata(db, "source", table, NULL, NULL, NULL, NULL, NULL, NULL))
        return true;
    g_autofree char *origin = source_origin(source, step->instance.as_of);
    g_autoptr(sqlite3_stmt) select = tables_prepare(
        db, error, "SELECT json_array(%Q, %Q, line, reason, row) FROM \"%w\" ORDER BY line",
        source->table, origin, table);
    int status = SQLITE_ERROR;
    while (select && (status = sqlite3_step(select)) == SQLITE_ROW)
        g_ptr_array_add(rows, g_strdup((const char *)sqlite3_column_text(select, 0)));
    return status == SQLITE_DONE || tables_fail(db, error);
}

static void take_finding(struct step *step, const struct check *check,
                         const struct finding *finding, struct findings *findings)
{
    g_autofree char *text = finding_text(check, finding);
    if (check->level == CHECK_WARN)
        step_warn(step, "%s", text);
    else
        g_string_append_printf(findings->failures, "%s%s", findings->failures->len ? "; " : "",
                               text);
    for (guint i = 0; i < finding->rows->len; i++) {
        cJSON *cells = cJSON_CreateArray();
        cJSON_AddItemToArray(cells, cJSON_CreateString(check->name));
        cJSON_AddItemToArray(cells, cJSON_CreateString(sc_word(&check_levels, (int)check->level)));
        cJSON_AddItemToArray(cells, cJSON_CreateNumber((double)finding->row_count));
        cJSON_AddItemToArray(cells, cJSON_CreateString(finding->rows->pdata[i]));
        g_ptr_array_add(findings->rows[CHECKED], sc_json_finish(cells));
    }
}

static bool run_checks(struct step *step, const char *const *keys, struct findings *findings)
{
    const struct report_definition *definition = &step->definition;
    struct gathering gathering = step_gathering(step);
    struct finding found[CHECKS_MAX] = {0};
    bool ran = checks_run(definition->checks, definition->sources, keys, definition->source_count,
                          &gathering, found, &step->error);
    for (size_t i = 0; i < definition->checks.count; i++) {
        if (ran && found[i].row_count > 0)
            take_finding(step, &definition->checks.each[i], &found[i], findings);
        finding_clear(&found[i]);
    }
    return ran;
}

/* Only checks that passed are ever kept, since a step that fails commits no account. */
static bool recall_or_run_checks(struct step *step, const char *const *keys,
                                 struct findings *findings)
{
    if (step->definition.checks.count == 0)
        return true;
    g_autofree char *sources =
        cJSON_PrintUnformatted(cJSON_GetObjectItemCaseSensitive(step->result, "tables"));
    struct work work = step_work(step, "checks", sources);
    struct sc_span account = work_recall(&work, "checks");
    GPtrArray *rows = findings->rows[CHECKED];
    if (account.text) {
        step_warn_again(step, account);
        for (struct sc_json_walk walk = sc_json_walk(sc_json_member(account, "rows"));
             sc_json_next(&walk);)
            g_ptr_array_add(rows, g_strndup(walk.value.text, walk.value.length));
        return true;
    }
    if (!run_checks(step, keys, findings))
        return false;
    cJSON *made = work_account(NULL, 0), *list = cJSON_AddArrayToObject(made, "rows");
    for (guint i = 0; i < rows->len; i++)
        cJSON_AddItemToArray(list, cJSON_CreateRaw(rows->pdata[i]));
    sc_add_text(made, "warning", step->warning);
    work_keep(&work, made);
    return true;
}

struct findings *findings_gather(struct step *step, const char *const *keys)
{
    g_autoptr(findings_t) findings = g_new(struct findings, 1);
    findings->instance = step->instance.serial;
    findings->failures = g_string_new("");
    for (int table = 0; table < TABLE_COUNT; table++)
        findings->rows[table] = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < step->definition.source_count; i++) {
        const struct source *source = step->definition.sources[i];
        if (source->tolerate > 0 && !list_left_out(step, source, keys[i], findings->rows[LEFT_OUT]))
            return NULL;
    }
    return recall_or_run_checks(step, keys, findings) ? g_steal_pointer(&findings) : NULL;
}

bool findings_pass(const struct findings *findings, struct sc_error *error)
{
    return findings->failures->len == 0 ||
           sc_fail(error, SC_CODE_INVALID, "%s", findings->failures->str);
}

void findings_write(void *argument, struct db *db)
{
    const struct findings *findings = argument;
    struct db_value instance = DB_INT(findings->instance);
    for (int table = 0; table < TABLE_COUNT; table++) {
        const GPtrArray *rows = findings->rows[table];
        struct db_value position = DB_INT(FIRST_POSITION + table);
        if (rows->len == 0 ||
            !db_run(db,
                    "INSERT INTO result_tables (instance, position, name, columns, row_count)"
                    " VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                    instance, position, DB_TEXT(tables[table].name), DB_TEXT(tables[table].columns),
                    DB_INT(rows->len)))
            continue;
        for (guint i = 0; i < rows->len; i++)
            db_run(db,
                   "INSERT INTO result_rows (instance, table_position, position, cells)"
                   " VALUES (?, ?, ?, ?)",
                   instance, position, DB_INT(i), DB_TEXT(rows->pdata[i]));
    }
}

void findings_free(struct findings *findings)
{
    for (int table = 0; table < TABLE_COUNT; table++)
        g_ptr_array_unref(findings->rows[table]);
    g_string_free(findings->failures, true);
    g_free(findings);
}
