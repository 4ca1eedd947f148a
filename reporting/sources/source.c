#include "reporting/sources/source.h"

#include <glib.h>

#include "reporting/artifacts/file.h"
#include "reporting/sources/encoding.h"

#define AS_OF_MARK "{as_of}"

enum { FILE_NAME_BYTES_MAX = 1024 };

static const char *const type_words[] = {"text", "number", "date"};
const struct sc_vocabulary column_types = SC_VOCABULARY(type_words);

static const char *const decimal_words[] = {NULL, "point", "comma"};
static const struct sc_vocabulary decimal_marks = SC_VOCABULARY(decimal_words);

static const char *const order_words[] = {NULL, "dmy", "mdy", "ymd"};
static const struct sc_vocabulary date_orders = SC_VOCABULARY(order_words);

static const char *const totals_words[] = {NULL, "skip", "data"};
static const struct sc_vocabulary totals_rules = SC_VOCABULARY(totals_words);

char *source_file_name(const char *file, const char *as_of)
{
    GString *name = g_string_new(file);
    g_string_replace(name, AS_OF_MARK, as_of, 0);
    return g_string_free(name, false);
}

const char *source_file_fault(const char *text)
{
    if (strlen(text) > FILE_NAME_BYTES_MAX)
        return "must be at most 1024 bytes long";
    if (!path_stays_below(text))
        return "must be a path relative to the sources folder, with no \"..\"";
    return NULL;
}

char *source_sql_name(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *composed = g_utf8_normalize(valid, -1, G_NORMALIZE_NFC);
    GString *sql_name = g_string_new("");
    bool gap = false;
    for (const char *at = composed; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        /* In many scripts a mark is part of a letter. */
        bool kept = g_unichar_isalnum(character) || g_unichar_ismark(character);
        if (kept && gap && sql_name->len > 0)
            g_string_append_c(sql_name, '_');
        if (kept)
            g_string_append_unichar(sql_name, g_unichar_tolower(character));
        gap = !kept;
    }
    return g_string_free(sql_name, false);
}

void *source_allocate(struct sc_arena *arena, size_t size)
{
    void *memory = sc_arena_alloc(arena, size);
    if (!memory)
        g_error("out of memory");
    return memory;
}

static const char *copy(struct sc_arena *arena, const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(source_allocate(arena, size), text, size);
}

bool source_add_column(struct source *source, const char *name, enum column_type type,
                       struct sc_arena *arena, struct sc_error *error)
{
    g_autofree char *sql_name = source_sql_name(name);
    if (sql_name[0] == '\0')
        return sc_fail(error, SC_CODE_INVALID,
                       "\"%.80s\" has no letter or digit to name it by in SQL", name);
    for (size_t i = 0; i < source->column_count; i++) {
        if (strcmp(source->columns[i].sql_name, sql_name) == 0)
            return sc_fail(error, SC_CODE_INVALID,
                           "\"%.80s\" and \"%.80s\" would both be %.80s in SQL",
                           source->columns[i].name, name, sql_name);
    }
    source->columns[source->column_count++] =
        (struct source_column){copy(arena, name), copy(arena, sql_name), type};
    return true;
}

static bool read_column(const struct sc_reader *reader, const struct sc_json_walk *member,
                        struct source *source)
{
    const char *name = sc_reader_text_of(reader, "columns", member->key, NULL);
    if (!name)
        return false;
    int type = sc_word_value(&column_types, sc_json_text(member->value, reader->arena));
    if (type < 0)
        return sc_reader_refuse(reader, "columns", SC_CODE_INVALID,
                                "\"%.80s\" must be %s, not %.*s", name,
                                sc_word_list(&column_types).text, SC_SPAN_ARGS(member->value));
    struct sc_error fault;
    return source_add_column(source, name, (enum column_type)type, reader->arena, &fault) ||
           sc_reader_refuse(reader, "columns", fault.code, "%s", fault.message);
}

static bool read_columns(const struct sc_reader *reader, struct sc_span columns,
                         struct source *source)
{
    size_t count = sc_json_count(columns);
    if (count == 0 || count > SOURCE_COLUMNS_MAX)
        return sc_reader_refuse(reader, "columns", count ? SC_CODE_TOO_LARGE : SC_CODE_INVALID,
                                "must declare 1 to %d columns, such as {\"Ticker\": \"text\"}",
                                SOURCE_COLUMNS_MAX);
    source->columns = source_allocate(reader->arena, count * sizeof *source->columns);
    for (struct sc_json_walk walk = sc_json_walk(columns); sc_json_next(&walk);) {
        if (!read_column(reader, &walk, source))
            return false;
    }
    return true;
}

const struct source *source_of(const struct sc_reader *parent, const char *name,
                               struct sc_span object)
{
    struct sc_reader reader;
    sc_reader_enter(&reader, parent, object, "%s", name);
    struct source *source = source_allocate(parent->arena, sizeof *source);
    source->table = name;
    source->json = object;
    source->file = sc_read_text(&reader, "file", SC_REQUIRED, source_file_fault);
    struct sc_span columns = sc_read_value(&reader, "columns", SC_REQUIRED, SC_JSON_OBJECT);
    source->encoding = sc_read_text(&reader, "encoding", SC_OPTIONAL, encoding_fault);
    source->decimal =
        (enum decimal_mark)sc_read_word(&reader, "decimal", SC_OPTIONAL, &decimal_marks, 0);
    source->date_order =
        (enum date_order)sc_read_word(&reader, "date_order", SC_OPTIONAL, &date_orders, 0);
    source->totals =
        (enum totals_rule)sc_read_word(&reader, "totals", SC_OPTIONAL, &totals_rules, 0);
    return sc_reader_finish(&reader) && read_columns(&reader, columns, source) ? source : NULL;
}

const struct source *source_read(struct sc_reader *parent, const char *name, enum sc_need need)
{
    struct sc_span object = sc_read_value(parent, name, need, SC_JSON_OBJECT);
    return object.text ? source_of(parent, name, object) : NULL;
}
