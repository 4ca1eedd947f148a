/* JSON spans, against SQLite's parser and against themselves. Input: one text, or two with a form
 * feed between them. */
#include <sqlite3.h>

#include "proto/bounds.h"
#include "proto/buffer.h"
#include "proto/json.h"
#include "tests/fuzz/fuzz.h"

/* SQLite 3.40 checks neither the encoding nor what follows a NUL. */
static bool is_json_to_sqlite(struct sc_span text)
{
    static sqlite3 *db;
    static sqlite3_stmt *judge;
    if (!db) {
        sqlite3_open(":memory:", &db);
        sqlite3_prepare_v2(db, "SELECT json_valid(?)", -1, &judge, NULL);
    }
    sqlite3_bind_text(judge, 1, text.text, (int)text.length, SQLITE_TRANSIENT);
    insist(sqlite3_step(judge) == SQLITE_ROW);
    bool valid = sqlite3_column_int(judge, 0);
    sqlite3_reset(judge);
    return valid && g_utf8_validate_len(text.text, text.length, NULL);
}

static bool validate(struct sc_span *text)
{
    struct sc_error error;
    bool expected = is_json_to_sqlite(*text);
    if (sc_json_validate(text, SC_PAYLOAD_DEPTH_MAX, &error)) {
        insist(expected);
        return true;
    }
    insist_explains(&error);
    /* SQLite 3.40 takes an array that ends in a string for a member's name. */
    insist(!expected || error.code == SC_CODE_TOO_LARGE || strstr(error.message, "a name in"));
    return false;
}

static void check_integer(struct sc_span number)
{
    g_autofree char *text = text_of(number);
    gint64 expected;
    int64_t integer;
    bool is_integer = g_ascii_string_to_signed(text, 10, INT64_MIN, INT64_MAX, &expected, NULL);
    insist(sc_json_integer(number, &integer) == is_integer);
    insist(!is_integer || integer == expected);
}

static void respell_string(struct sc_span string, struct sc_buffer *out)
{
    SC_ARENA(arena);
    const char *text = sc_json_text(string, &arena);
    if (!text) {
        sc_buffer_add(out, string);
        return;
    }
    insist(g_utf8_validate(text, -1, NULL) && sc_json_string_is(string, text));
    sc_buffer_add_string(out, text);
}

/* A pointer leads to the first member of its name, or to the item of its number. */
static void check_pointer(struct sc_span container, const struct sc_json_walk *walk, size_t index)
{
    SC_ARENA(arena);
    const char *name =
        walk->in_object ? sc_json_text(walk->key, &arena) : sc_arena_printf(&arena, "%zu", index);
    if (!name)
        return;
    g_autoptr(GString) pointer = g_string_new(name);
    g_string_replace(pointer, "~", "~0", 0);
    g_string_replace(pointer, "/", "~1", 0);
    g_string_prepend_c(pointer, '/');
    insist(sc_json_pointer_valid(pointer->str));
    struct sc_span expected = walk->in_object ? sc_json_member(container, name) : walk->value;
    insist(expected.text && expected.text <= walk->value.text);
    insist(sc_json_follow(container, pointer->str).text == expected.text);
}

/* Checks each part of a value, and writes it again with other spaces and escapes. */
static void respell(struct sc_span value, struct sc_buffer *out)
{
    enum sc_json_kind kind = sc_json_kind(value);
    if (kind == SC_JSON_NUMBER)
        check_integer(value);
    if (kind == SC_JSON_STRING)
        respell_string(value, out);
    else if (kind < SC_JSON_STRING)
        sc_buffer_add(out, value);
    if (kind <= SC_JSON_STRING)
        return;
    sc_buffer_add_text(out, kind == SC_JSON_ARRAY ? "[ " : "{\n");
    size_t count = 0;
    for (struct sc_json_walk walk = sc_json_walk(value); sc_json_next(&walk); count++) {
        sc_buffer_add_text(out, count > 0 ? "\t,\r" : "");
        if (walk.in_object) {
            respell_string(walk.key, out);
            sc_buffer_add_text(out, " : ");
        }
        respell(walk.value, out);
        check_pointer(value, &walk, count);
    }
    sc_buffer_add_text(out, kind == SC_JSON_ARRAY ? " ]" : "\n}");
    insist(count == sc_json_count(value));
}

static void compare(struct sc_span a, struct sc_span b)
{
    bool equal = sc_json_equal(a, b), equivalent = sc_json_equivalent(a, b);
    insist(equal == sc_json_equal(b, a) && equivalent == sc_json_equivalent(b, a));
    insist(!equal || equivalent);
    if (equivalent && sc_json_kind(a) == SC_JSON_NUMBER) {
        g_autofree char *left = text_of(a), *right = text_of(b);
        insist(g_ascii_strtod(left, NULL) == g_ascii_strtod(right, NULL));
    }
}

void fuzz(struct sc_span input)
{
    struct sc_span first = take_until(&input, "\f"), second = input;
    if (!validate(&first))
        return;
    SC_BUFFER(buffer);
    respell(first, &buffer);
    struct sc_span respelled = sc_buffer_span(&buffer);
    insist(validate(&respelled));
    insist(sc_json_equal(first, respelled) && sc_json_equivalent(first, respelled));

    g_autofree char *pointer = text_of(second);
    struct sc_span found =
        sc_json_pointer_valid(pointer) ? sc_json_follow(first, pointer) : SC_NO_SPAN;
    insist(!found.text || validate(&found));
    if (validate(&second))
        compare(first, second);
}
