#include "tests/reporting/sources/helpers.h"

struct gathered gathered;
struct sc_error error;

const char *sources_folder(void)
{
    static const char *folder;
    return folder = folder ? folder : scratch_folder();
}

const char *data_folder(void)
{
    static const char *folder;
    return folder = folder ? folder : scratch_folder();
}

const char *write_source(const char *file, const char *content)
{
    return write_file(textf("%s/%s", sources_folder(), file), content);
}

bool gather_from(const char *folder, const char *file, const char *members, struct wanted wanted)
{
    SC_ARENA(arena);
    struct sc_reader reader;
    const char *settle = strstr(members, "'settle'") ? "" : "'settle':'0s',";
    sc_reader_open(&reader,
                   sc_span_of(json("{'trades':{'file':'%s',%s%s}}", file, settle, members)), &arena,
                   &error);
    const struct source *source = source_read(&reader, "trades", SC_REQUIRED);
    assert_went(sc_reader_finish(&reader));
    g_autoptr(store_t) store = open_store(data_folder());
    struct gathering gathering = {folder, "2026-03-31", "{\"book\":\"A\"}", .store = store,
                                  .wanted = wanted};
    return source_gather(source, &gathering, &gathered, &error);
}

bool gather_file(const char *file, const char *members)
{
    return gather_from(sources_folder(), file, members, ALWAYS_WANTED);
}

bool gather(const char *content, const char *members)
{
    write_source("t.csv", content);
    return gather_file("t.csv", members);
}

const char *query(const char *sql)
{
    g_autoptr(sqlite3) db = tables_create(":memory:", &error);
    assert_went(tables_attach(db, textf("%s/artifacts/%s", data_folder(), gathered.artifact.key),
                              "a", &error));
    g_autoptr(sqlite3_stmt) rows = tables_prepare(db, &error, "%s", sql);
    assert_went(rows);
    GString *text = g_string_new("");
    while (sqlite3_step(rows) == SQLITE_ROW) {
        for (int i = 0; i < sqlite3_column_count(rows); i++) {
            const char *cell = (const char *)sqlite3_column_text(rows, i);
            g_string_append_printf(text, "%s%s",
                                   i           ? "|"
                                   : text->len ? " "
                                               : "",
                                   cell ? cell : "NULL");
        }
    }
    return keep(g_string_free(text, false));
}
