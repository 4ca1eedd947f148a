#include "reporting/sources/checks.h"

#include <inttypes.h>

enum { ROWS_SHOWN_MAX = 5, SHOWN_BYTES_MAX = 240, ROW_BYTES_MAX = 500, CELL_BYTES_MAX = 100 };

static const char *const level_words[] = {[CHECK_FAIL] = "fail", [CHECK_WARN] = "warn"};
const struct sc_vocabulary check_levels = SC_VOCABULARY(level_words);

/* ---- Reading ---- */

static const char *name_fault(const char *text)
{
    return sc_name_fault(text) ? "must have names of 1 to 64 of A-Z a-z 0-9 _ -" : NULL;
}

static struct check read_check(const struct sc_reader *reader, const struct sc_json_walk *member,
                               const struct parameters *parameters)
{
    struct check check = {.name = sc_reader_text_of(reader, "checks", member->key, name_fault)};
    if (!check.name)
        return check;
    g_autofree char *path = g_strconcat("checks.", check.name, NULL);
    if (sc_json_kind(member->value) == SC_JSON_OBJECT) {
        struct sc_reader long_form;
        sc_reader_enter(&long_form, reader, member->value, "%s", path);
        check.sql = sc_read_text(&long_form, "sql", SC_REQUIRED, NULL);
        check.level = (enum check_level)sc_read_word(&long_form, "level", SC_OPTIONAL,
                                                     &check_levels, CHECK_FAIL);
        sc_reader_finish(&long_form);
    } else {
        check.sql = sc_reader_text_of(reader, path, member->value, NULL);
    }
    struct sc_error fault;
    if (check.sql && !sandbox_check(check.sql, parameters, &fault))
        sc_reader_refuse(reader, path, fault.code, "%s", fault.message);
    return check;
}

struct checks checks_read(struct sc_reader *reader, const struct parameters *parameters)
{
    struct checks checks = {0};
    struct sc_span object = sc_read_value(reader, "checks", SC_OPTIONAL, SC_JSON_OBJECT);
    if (!object.text)
        return checks;
    if (sc_json_count(object) > CHECKS_MAX)
        sc_reader_refuse(reader, "checks", SC_CODE_TOO_LARGE, "must be at most %d", CHECKS_MAX);
    checks.each = allocate_or_abort(reader->arena, CHECKS_MAX * sizeof *checks.each);
    for (struct sc_json_walk walk = sc_json_walk(object);
         sc_reader_ok(reader) && sc_json_next(&walk);)
        checks.each[checks.count++] = read_check(reader, &walk, parameters);
    return checks;
}

/* ---- Running ---- */

/* SQLite attaches only so many files. The last sources, which tend to be small, are copied. */
static bool attach_tables(sqlite3 *db, const struct source *const *sources, const char *const *keys,
                          size_t count, const struct gathering *gathering, struct sc_error *error)
{
    size_t room = (size_t)sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, -1) - 1;
    for (size_t i = 0; i < count; i++) {
        const char *table = sources[i]->table;
        g_autofree char *path = artifact_fetch(gathering->store, keys[i], gathering->wanted, error);
        if (!path || !tables_attach(db, path, keys[i], error) ||
            (i >= room &&
             !tables_run(db, error, "CREATE TABLE main.%Q AS SELECT * FROM %Q.%Q; DETACH %Q", table,
                         keys[i], table, keys[i])))
            return false;
    }
    return true;
}

static char *row_text(sqlite3_stmt *select)
{
    g_autoptr(GString) text = g_string_new("");
    for (int i = 0; i < sqlite3_column_count(select) && text->len < ROW_BYTES_MAX; i++) {
        const char *cell = (const char *)sqlite3_column_text(select, i);
        g_autofree char *name = arithmetic_column_name(select, i);
        g_string_append_printf(text, "%s%.*s = %.*s", i ? ", " : "", CELL_BYTES_MAX, name,
                               CELL_BYTES_MAX, cell ? cell : "none");
    }
    return g_utf8_make_valid(text->str, -1);
}

static bool run_check(struct sandbox *sandbox, const struct check *check, struct finding *finding,
                      struct sc_error *error)
{
    finding->rows = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(sqlite3_stmt) select = sandbox_prepare(sandbox, check->sql, error);
    while (select && sandbox_next(sandbox, select, error)) {
        if (finding->row_count++ < CHECK_ROWS_KEPT_MAX)
            g_ptr_array_add(finding->rows, row_text(select));
    }
    return error->code == SC_CODE_NONE || sc_fail_within(error, "checks.%s", check->name);
}

bool checks_run(struct checks checks, const struct source *const *sources, const char *const *keys,
                size_t count, const struct gathering *gathering, struct finding *findings,
                struct sc_error *error)
{
    if (checks.count == 0)
        return true;
    g_autoptr(scratch_t) scratch = artifact_scratch(gathering->store, error);
    g_autoptr(sqlite3) db = scratch ? tables_create(scratch_path(scratch, "copies"), error) : NULL;
    g_autoptr(sandbox_t) sandbox = db && attach_tables(db, sources, keys, count, gathering, error)
                                       ? gathering_sandbox(gathering, db, error)
                                       : NULL;
    for (size_t i = 0; sandbox && i < checks.count; i++) {
        if (!run_check(sandbox, &checks.each[i], &findings[i], error))
            return false;
    }
    return sandbox != NULL;
}

void finding_clear(struct finding *finding)
{
    g_clear_pointer(&finding->rows, g_ptr_array_unref);
}

char *finding_text(const struct check *check, const struct finding *finding)
{
    g_autoptr(GString) rows = g_string_new("");
    guint shown = 0;
    for (; shown < MIN(finding->rows->len, ROWS_SHOWN_MAX) && rows->len < SHOWN_BYTES_MAX; shown++)
        g_string_append_printf(rows, "%s(%s)", shown ? ", " : "",
                               (char *)finding->rows->pdata[shown]);
    return g_strdup_printf("the check %s found %" PRId64 " row%s: %s%s", check->name,
                           finding->row_count, finding->row_count == 1 ? "" : "s", rows->str,
                           shown < finding->row_count ? ", …" : "");
}
