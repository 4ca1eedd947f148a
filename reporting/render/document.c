#include "reporting/render/document.h"

#include <inttypes.h>

#include "reporting/render/wording.h"

const char *document_text(struct document *document, struct sc_span value, const char *pointer)
{
    value = sc_json_follow(value, pointer);
    if (!value.text || sc_json_kind(value) == SC_JSON_NULL)
        return "";
    const char *text = sc_json_text(value, &document->arena);
    return text ? text : sc_arena_copy(&document->arena, value);
}

struct sc_json_walk document_walk(const struct document *document, const char *pointer)
{
    struct sc_span value = sc_json_follow(document->parts.instance, pointer);
    bool has_items = value.text && sc_json_kind(value) >= SC_JSON_ARRAY;
    return sc_json_walk(has_items ? value : SC_LITERAL("[]"));
}

int table_column_index(const struct doc_table *table, const char *name)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (g_ascii_strcasecmp(table->columns[i].name, name) == 0)
            return (int)i;
    }
    return -1;
}

/* ---- Opening ---- */

static bool read_presentation(struct document *document, struct sc_error *error)
{
    struct sc_reader reader;
    sc_reader_open(&reader, document->parts.definition, &document->arena, error);
    document->presentation = presentation_read(&reader);
    return sc_reader_ok(&reader);
}

static bool can_name_a_file(const char *name, struct sc_error *error)
{
    return !sc_name_fault(name) ||
           sc_fail(error, SC_CODE_INVALID, "\"%s\" cannot name a file", name);
}

static bool bind_table(struct document *document, struct sc_span summary, struct doc_table *table,
                       struct sc_error *error)
{
    struct sc_arena *arena = &document->arena;
    table->summary = summary;
    table->name = document_text(document, summary, "/name");
    if (!can_name_a_file(table->name, error))
        return false;
    struct sc_span names = sc_json_member(summary, "columns");
    if (!names.text || sc_json_kind(names) != SC_JSON_ARRAY ||
        !sc_json_integer(sc_json_member(summary, "rows"), &table->row_count))
        return sc_fail(error, SC_CODE_INVALID, "the table %s is not described", table->name);
    table->look = table_look_of(&document->presentation, table->name);
    table->title = table->look->title ? table->look->title : name_in_words(table->name, arena);
    table->columns = sc_arena_alloc(arena, sc_json_count(names) * sizeof *table->columns);
    for (struct sc_json_walk name = sc_json_walk(names); sc_json_next(&name);) {
        struct doc_column *column = &table->columns[table->column_count++];
        column->name = document_text(document, name.value, "");
        column->look = column_look_of(table->look, column->name);
        column->label =
            column->look->label ? column->look->label : name_in_words(column->name, arena);
    }
    return true;
}

static void order_for_people(struct document *document)
{
    const struct presentation *presentation = &document->presentation;
    for (size_t look = 0; look < presentation->table_count; look++) {
        for (size_t i = 0; i < document->table_count; i++) {
            if (document->tables[i].look == &presentation->tables[look])
                g_ptr_array_add(document->shown, &document->tables[i]);
        }
    }
    for (size_t i = 0; i < document->table_count; i++) {
        if (!document->tables[i].look->name)
            g_ptr_array_add(document->shown, &document->tables[i]);
    }
}

struct document *document_open(struct document_parts parts, struct sc_error *error)
{
    g_autoptr(document_t) document = g_new0(struct document, 1);
    document->parts = parts;
    document->shown = g_ptr_array_new();
    document->name = document_text(document, parts.instance, "/definition");
    if (!can_name_a_file(document->name, error) ||
        (parts.definition.text && !read_presentation(document, error)))
        return NULL;
    document->title = document->presentation.title
                          ? document->presentation.title
                          : name_in_words(document->name, &document->arena);
    document->tables =
        sc_arena_alloc(&document->arena, sc_json_count(parts.tables) * sizeof *document->tables);
    for (struct sc_json_walk walk = sc_json_walk(parts.tables); sc_json_next(&walk);) {
        if (!bind_table(document, walk.value, &document->tables[document->table_count++], error))
            return NULL;
    }
    order_for_people(document);
    return g_steal_pointer(&document);
}

void document_close(struct document *document)
{
    g_ptr_array_unref(document->shown);
    sc_arena_release(&document->arena);
    g_free(document);
}

/* ---- Reading ---- */

struct counter {
    row_taker *take;
    void *taker;
    int64_t count;
};

static bool count_row(void *context, struct sc_span row, struct sc_error *error)
{
    struct counter *counter = context;
    counter->count++;
    return counter->take(counter->taker, row, error);
}

bool document_read_rows(const struct document *document, const struct doc_table *table,
                        int64_t count, row_taker *take, void *taker, struct sc_error *error)
{
    struct row_source source = document->parts.rows;
    struct counter counter = {take, taker, 0};
    if (count > 0 && !source.read(source.context, table->name, count, count_row, &counter, error))
        return false;
    return counter.count == count ||
           sc_fail(error, SC_CODE_UNAVAILABLE, "the table %s gave %" PRId64 " rows of %" PRId64,
                   table->name, counter.count, count);
}

struct decoder {
    cells_taker *take;
    void *taker;
    struct cell *cells;
    const struct doc_table *table;
};

static bool decode_row(void *context, struct sc_span row, struct sc_error *error)
{
    const struct decoder *decoder = context;
    SC_ARENA(arena);
    struct sc_json_walk walk = sc_json_walk(row);
    size_t count = 0;
    for (; count < decoder->table->column_count && sc_json_next(&walk); count++) {
        enum sc_json_kind kind = sc_json_kind(walk.value);
        const char *text = kind == SC_JSON_NULL ? "" : sc_json_text(walk.value, &arena);
        decoder->cells[count] =
            (struct cell){kind == SC_JSON_NULL || kind == SC_JSON_NUMBER ? kind : SC_JSON_STRING,
                          text ? text : sc_arena_copy(&arena, walk.value)};
    }
    if (count < decoder->table->column_count || sc_json_next(&walk))
        return sc_fail(error, SC_CODE_INVALID, "a row of the table %s does not fit its columns",
                       decoder->table->name);
    return decoder->take(decoder->taker, decoder->cells, error);
}

bool document_read_cells(const struct document *document, const struct doc_table *table,
                         int64_t count, cells_taker *take, void *taker, struct sc_error *error)
{
    g_autofree struct cell *cells = g_new(struct cell, table->column_count);
    struct decoder decoder = {take, taker, cells, table};
    return document_read_rows(document, table, count, decode_row, &decoder, error);
}

/* ---- The survey ---- */

static bool survey_row(void *context, const struct cell *cells,
                       struct sc_error *error G_GNUC_UNUSED)
{
    struct doc_table *table = context;
    for (size_t i = 0; i < table->column_count; i++)
        profile_add(&table->columns[i].profile, cells[i]);
    return true;
}

bool document_survey(const struct document *document, struct doc_table *table,
                     struct sc_error *error)
{
    if (table->surveyed)
        return true;
    if (!document_read_cells(document, table, table->row_count, survey_row, table, error))
        return false;
    for (size_t i = 0; i < table->column_count; i++) {
        struct doc_column *column = &table->columns[i];
        column->style = style_settle(column->name, i == 0, column->look, &column->profile);
    }
    table->surveyed = true;
    return true;
}

bool table_has_total(const struct doc_table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].look->total)
            return table->row_count > 0;
    }
    return false;
}

const struct cell *table_totals(const struct doc_table *table, struct sc_arena *arena)
{
    struct cell *cells = sc_arena_alloc(arena, table->column_count * sizeof *cells);
    for (size_t i = 0; i < table->column_count; i++) {
        const struct doc_column *column = &table->columns[i];
        cells[i] = column->look->total ? profile_sum(&column->profile, arena)
                                       : (struct cell){SC_JSON_STRING, i == 0 ? "Total" : ""};
    }
    return cells;
}
