#include "reporting/sql/parameters.h"

#include <assert.h>
#include <math.h>

#include "proto/times.h"

/* A reader is asked for each parameter by name, and its list of those names ends in NULL. */
static_assert((int)PARAMETERS_MAX < (int)SC_READER_MEMBERS_MAX,
              "a reader must hold every parameter");

static const char *const type_words[] = {
    [PARAMETER_TEXT] = "text", [PARAMETER_NUMBER] = "number", [PARAMETER_DATE] = "date"};
static const struct sc_vocabulary types = SC_VOCABULARY(type_words);

/* ---- Values ---- */

static const char *number_json(const char *text, struct sc_arena *arena)
{
    struct sc_span number = sc_span_of(text);
    struct sc_error ignored;
    bool valid = sc_json_validate(&number, 1, &ignored) && sc_json_kind(number) == SC_JSON_NUMBER &&
                 isfinite(g_ascii_strtod(text, NULL));
    return valid ? sc_arena_copy(arena, number) : NULL;
}

/* The JSON of a value in its parameter's type, or NULL after refusing it. */
static const char *value_read(const struct sc_reader *reader, const char *member,
                              enum parameter_type type, struct sc_span value)
{
    static const char *const rules[] = {[PARAMETER_TEXT] = "text",
                                        [PARAMETER_NUMBER] = "a number such as 0.99",
                                        [PARAMETER_DATE] = "a date such as 2026-03-31"};
    if (value.length > PARAMETER_BYTES_MAX) {
        sc_reader_refuse(reader, member, SC_CODE_TOO_LARGE, "must be at most %d bytes",
                         PARAMETER_BYTES_MAX);
        return NULL;
    }
    struct sc_arena *arena = reader->arena;
    bool is_number = sc_json_kind(value) == SC_JSON_NUMBER;
    const char *text = is_number ? sc_arena_copy(arena, value) : sc_json_text(value, arena);
    const char *json = NULL;
    if (text && type == PARAMETER_NUMBER)
        json = number_json(text, arena);
    else if (text && (type == PARAMETER_TEXT || sc_date_valid(text)))
        json = is_number ? sc_arena_printf(arena, "\"%s\"", text) : sc_arena_copy(arena, value);
    if (!json)
        sc_reader_refuse(reader, member, SC_CODE_INVALID, "must be %s, not %.*s", rules[type],
                         SC_SPAN_ARGS(value));
    return json;
}

static bool is_given(struct sc_span value)
{
    return value.text && sc_json_kind(value) != SC_JSON_NULL;
}

const char *parameters_complete(const struct parameters *declared, struct sc_span given,
                                struct sc_arena *arena, struct sc_error *error)
{
    struct sc_reader top, values;
    sc_reader_open(&top, SC_LITERAL("{}"), arena, error);
    sc_reader_enter(&values, &top, is_given(given) ? given : SC_NO_SPAN, "parameters");
    g_autoptr(GString) object = g_string_new("{");
    const struct parameter *missing = NULL;
    for (size_t i = 0; i < declared->count; i++) {
        const struct parameter *parameter = &declared->each[i];
        struct sc_span value = sc_read_any(&values, parameter->name);
        const char *json = is_given(value)
                               ? value_read(&values, parameter->name, parameter->type, value)
                               : parameter->fallback;
        if (json)
            g_string_append_printf(object, "%s\"%s\":%s", i ? "," : "", parameter->name, json);
        else if (!missing)
            missing = parameter;
    }
    if (sc_reader_finish(&values) && missing)
        sc_reader_refuse(&values, missing->name, SC_CODE_INVALID,
                         "is required, since the report gives it no default (its type is %s)",
                         sc_word(&types, (int)missing->type));
    return sc_reader_ok(&values) ? sc_arena_printf(arena, "%s}", object->str) : NULL;
}

/* ---- Declarations ---- */

static const char *name_fault(const char *text)
{
    if (g_str_equal(text, "as_of"))
        return "must not declare as_of, which every report has";
    bool plain = !sc_name_fault(text) && !strchr(text, '-') && g_ascii_isalpha(text[0]);
    return plain ? NULL : "must have names of a letter and up to 63 of A-Z a-z 0-9 _";
}

static bool is_declared(const struct parameters *declared, const char *name)
{
    for (size_t i = 0; i < declared->count; i++) {
        if (g_str_equal(declared->each[i].name, name))
            return true;
    }
    return false;
}

static bool declare(const struct sc_reader *parent, const struct sc_json_walk *member,
                    struct parameters *declared)
{
    const char *name = sc_reader_text_of(parent, "parameters", member->key, name_fault);
    if (!name)
        return false;
    if (is_declared(declared, name))
        return sc_reader_refuse(parent, "parameters", SC_CODE_INVALID, "has \"%s\" twice", name);
    struct sc_reader reader;
    sc_reader_enter(&reader, parent, member->value, "parameters.%s", name);
    struct parameter *parameter = &declared->each[declared->count++];
    parameter->name = name;
    parameter->type = (enum parameter_type)sc_read_word(&reader, "type", SC_REQUIRED, &types, 0);
    struct sc_span fallback = sc_read_any(&reader, "default");
    sc_read_text(&reader, "description", SC_OPTIONAL, NULL);
    if (sc_reader_finish(&reader) && is_given(fallback))
        parameter->fallback = value_read(&reader, "default", parameter->type, fallback);
    return sc_reader_ok(&reader);
}

struct parameters parameters_read(struct sc_reader *reader)
{
    struct parameters declared = {0};
    struct sc_span object = sc_read_value(reader, "parameters", SC_OPTIONAL, SC_JSON_OBJECT);
    if (!object.text)
        return declared;
    if (sc_json_count(object) > PARAMETERS_MAX) {
        sc_reader_refuse(reader, "parameters", SC_CODE_TOO_LARGE, "must be at most %d",
                         PARAMETERS_MAX);
        return declared;
    }
    declared.each = sc_arena_alloc(reader->arena, PARAMETERS_MAX * sizeof *declared.each);
    for (struct sc_json_walk walk = sc_json_walk(object);
         sc_json_next(&walk) && declare(reader, &walk, &declared);)
        continue;
    return declared;
}

/* ---- Statements ---- */

/* Without its colon, or "" for any other of SQLite's forms, which nothing declares. */
static const char *name_at(sqlite3_stmt *statement, int position)
{
    const char *name = sqlite3_bind_parameter_name(statement, position);
    return name && name[0] == ':' ? name + 1 : "";
}

static bool refuse_name(sqlite3_stmt *statement, int position, struct sc_error *error)
{
    const char *name = sqlite3_bind_parameter_name(statement, position);
    return sc_fail(error, SC_CODE_INVALID,
                   "unknown parameter %.80s; there are :as_of and, as :NAME, those that the "
                   "report's \"parameters\" declare",
                   name ? name : "?");
}

bool parameters_cover(const struct parameters *declared, sqlite3_stmt *statement,
                      struct sc_error *error)
{
    for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++) {
        const char *name = name_at(statement, i);
        if (!g_str_equal(name, "as_of") && !is_declared(declared, name))
            return refuse_name(statement, i, error);
    }
    return true;
}

bool bindings_apply(struct bindings bindings, sqlite3_stmt *statement, struct sc_error *error)
{
    SC_ARENA(arena);
    struct sc_span values = sc_span_of(bindings.parameters ? bindings.parameters : "{}");
    for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++) {
        const char *name = name_at(statement, i);
        struct sc_span value = sc_json_member(values, name);
        int status;
        if (g_str_equal(name, "as_of"))
            status = sqlite3_bind_text(statement, i, bindings.as_of, -1, SQLITE_TRANSIENT);
        else if (!value.text)
            return refuse_name(statement, i, error);
        else if (sc_json_kind(value) == SC_JSON_NUMBER)
            status = sqlite3_bind_double(statement, i, g_ascii_strtod(value.text, NULL));
        else
            status =
                sqlite3_bind_text(statement, i, sc_json_text(value, &arena), -1, SQLITE_TRANSIENT);
        if (status != SQLITE_OK)
            return tables_fail(sqlite3_db_handle(statement), error);
    }
    return true;
}
