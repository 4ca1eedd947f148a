/* The columns that a source declares, and their names in SQL. */
#include <glib.h>

#include "reporting/sources/source.h"

static const char *const type_words[] = {"text", "number", "date"};
const struct sc_vocabulary column_types = SC_VOCABULARY(type_words);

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

static bool differ(const struct source_column *a, const struct source_column *b,
                   struct sc_error *error)
{
    return g_strcmp0(a->sql_name, b->sql_name) != 0 ||
           sc_fail(error, SC_CODE_INVALID, "\"%.80s\" and \"%.80s\" would both be %.80s in SQL",
                   a->name, b->name, a->sql_name);
}

/* Gives the column the SQL name that `wish` makes, if that is free. */
static bool name_in_sql(struct source_column *column, const char *wish, const struct source *source,
                        struct sc_arena *arena, struct sc_error *error)
{
    g_autofree char *sql_name = source_sql_name(wish);
    column->sql_name = copy_or_abort(arena, sql_name);
    if (sql_name[0] == '\0')
        return sc_fail(error, SC_CODE_INVALID,
                       "\"%.80s\" has no letter or digit to name it by in SQL", wish);
    for (size_t i = 0; i < source->column_count; i++) {
        if (!differ(&source->columns[i], column, error))
            return false;
    }
    return true;
}

bool source_add_column(struct source *source, const char *name, enum column_type type,
                       struct sc_arena *arena, struct sc_error *error)
{
    struct source_column column = {copy_or_abort(arena, name), .type = type};
    if (!name_in_sql(&column, name, source, arena, error))
        return false;
    source->columns[source->column_count++] = column;
    return true;
}

const struct source_column *source_column_at(const struct source *source, size_t index)
{
    if (index < source->column_count)
        return &source->columns[index];
    if (!source->unpivot || index > source->column_count + 1)
        return NULL;
    return index == source->column_count ? &source->unpivot->name : &source->unpivot->value;
}

/* Reads {"type": …, "as": …}, and gives the second. */
static const char *read_long_form(struct sc_reader *reader, enum sc_need type, enum sc_need as,
                                  struct source_column *column)
{
    column->type =
        (enum column_type)sc_read_word(reader, "type", type, &column_types, (int)column->type);
    const char *wish = sc_read_text(reader, "as", as, NULL);
    sc_reader_finish(reader);
    return wish;
}

static bool read_column(const struct sc_reader *reader, const struct sc_json_walk *member,
                        struct source *source)
{
    struct source_column column = {.name = sc_reader_text_of(reader, "columns", member->key, NULL)};
    if (!column.name)
        return false;
    const char *wish = NULL;
    int type = sc_word_value(&column_types, sc_json_text(member->value, reader->arena));
    if (sc_json_kind(member->value) == SC_JSON_OBJECT) {
        struct sc_reader long_form;
        sc_reader_enter(&long_form, reader, member->value, "columns.%.80s", column.name);
        wish = read_long_form(&long_form, SC_REQUIRED, SC_OPTIONAL, &column);
    } else if (type >= 0) {
        column.type = (enum column_type)type;
    } else {
        sc_reader_refuse(reader, "columns", SC_CODE_INVALID, "\"%.80s\" must be %s, not %.*s",
                         column.name, sc_word_list(&column_types).text,
                         SC_SPAN_ARGS(member->value));
    }
    struct sc_error fault;
    if (!name_in_sql(&column, wish ? wish : column.name, source, reader->arena, &fault))
        return sc_reader_refuse(reader, "columns", fault.code,
                                "%s; give it another name with \"as\"", fault.message);
    source->columns[source->column_count++] = column;
    return sc_reader_ok(reader);
}

static bool read_columns(const struct sc_reader *reader, struct sc_span columns,
                         struct source *source)
{
    size_t count = sc_json_count(columns);
    if (count == 0 || count > SOURCE_COLUMNS_MAX)
        return sc_reader_refuse(reader, "columns", count ? SC_CODE_TOO_LARGE : SC_CODE_INVALID,
                                "must declare 1 to %d columns, such as {\"Ticker\": \"text\"}",
                                SOURCE_COLUMNS_MAX);
    source->columns = allocate_or_abort(reader->arena, count * sizeof *source->columns);
    for (struct sc_json_walk walk = sc_json_walk(columns); sc_json_next(&walk);) {
        if (!read_column(reader, &walk, source))
            return false;
    }
    return true;
}

/* A name, or the long form. */
static struct source_column read_unpivoted(struct sc_reader *reader, const char *member,
                                           enum column_type type, const struct source *source)
{
    struct source_column column = {.type = type};
    struct sc_span value = sc_read_any(reader, member);
    if (value.text && sc_json_kind(value) == SC_JSON_OBJECT) {
        struct sc_reader long_form;
        sc_reader_enter(&long_form, reader, value, "%s", member);
        column.name = read_long_form(&long_form, SC_OPTIONAL, SC_REQUIRED, &column);
    } else {
        column.name = value.text ? sc_reader_text_of(reader, member, value, NULL) : member;
    }
    struct sc_error fault;
    if (column.name && !name_in_sql(&column, column.name, source, reader->arena, &fault))
        sc_reader_refuse(reader, member, fault.code, "%s", fault.message);
    return column;
}

static const char *const *read_headings(struct sc_reader *reader)
{
    struct sc_span array = sc_read_value(reader, "columns", SC_OPTIONAL, SC_JSON_ARRAY);
    if (!array.text)
        return NULL;
    size_t count = sc_json_count(array), i = 0;
    if (count == 0 || count > SOURCE_COLUMNS_MAX)
        sc_reader_refuse(reader, "columns", SC_CODE_INVALID,
                         "must name 1 to %d columns; leave it out for all", SOURCE_COLUMNS_MAX);
    const char **headings = allocate_or_abort(reader->arena, (count + 1) * sizeof *headings);
    for (struct sc_json_walk walk = sc_json_walk(array); sc_json_next(&walk);)
        headings[i++] = sc_reader_text_of(reader, "columns", walk.value, NULL);
    return headings;
}

static bool read_unpivot(const struct sc_reader *parent, struct sc_span object,
                         struct source *source)
{
    struct sc_reader reader;
    sc_reader_enter(&reader, parent, object, "unpivot");
    struct unpivot *unpivot = allocate_or_abort(parent->arena, sizeof *unpivot);
    unpivot->name = read_unpivoted(&reader, "name", COLUMN_TEXT, source);
    unpivot->value = read_unpivoted(&reader, "value", COLUMN_NUMBER, source);
    unpivot->headings = read_headings(&reader);
    source->unpivot = unpivot;
    struct sc_error fault;
    return sc_reader_finish(&reader) &&
           (differ(&unpivot->name, &unpivot->value, &fault) ||
            sc_reader_refuse(&reader, NULL, fault.code, "%s", fault.message));
}

bool source_declare(struct source *source, const struct sc_reader *reader, struct sc_span columns,
                    struct sc_span unpivot)
{
    static struct source_column quote_columns[] = {
        {"date", "date", .type = COLUMN_DATE},
        {"key", "key", COLUMN_TEXT, .verbatim = true},
        {"value", "value", .type = COLUMN_NUMBER},
    };
    if (source->format == SOURCE_ORE_MARKET || source->format == SOURCE_ORE_FIXINGS) {
        source->columns = quote_columns;
        source->column_count = G_N_ELEMENTS(quote_columns);
    }
    if (unpivot.text && !columns.text)
        return sc_reader_refuse(reader, "unpivot", SC_CODE_INVALID,
                                "needs \"columns\", to say which stay as they are");
    return (!columns.text || read_columns(reader, columns, source)) &&
           (!unpivot.text || read_unpivot(reader, unpivot, source));
}
