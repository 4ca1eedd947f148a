#include "proto/reader.h"

#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "proto/bounds.h"
#include "proto/times.h"

enum { QUOTED_BYTES_MAX = 80 };

static const char *const kind_names[] = {
    [SC_JSON_NULL] = "null",       [SC_JSON_BOOLEAN] = "true or false",
    [SC_JSON_NUMBER] = "a number", [SC_JSON_STRING] = "a string",
    [SC_JSON_ARRAY] = "an array",  [SC_JSON_OBJECT] = "an object",
};

bool sc_reader_ok(const struct sc_reader *reader)
{
    return reader->error->code == SC_CODE_NONE;
}

bool sc_reader_refuse(const struct sc_reader *reader, const char *member, enum sc_code code,
                      const char *format, ...)
{
    if (!sc_reader_ok(reader))
        return false;
    char message[sizeof reader->error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    const char *path = reader->path;
    return sc_fail(reader->error, code, "%s%s%s%s%s", path, *path && member ? "." : "",
                   member ? member : "", *path || member ? ": " : "", message);
}

/* Enough of a value to recognise it in a message. */
static struct sc_span quoted(struct sc_span value)
{
    return (struct sc_span){value.text,
                            value.length < QUOTED_BYTES_MAX ? value.length : QUOTED_BYTES_MAX};
}

static bool refuse_value(const struct sc_reader *reader, const char *member, struct sc_span value,
                         const char *expected)
{
    return sc_reader_refuse(reader, member, SC_CODE_INVALID, "must be %s, not %.*s", expected,
                            SC_SPAN_ARGS(quoted(value)));
}

static bool add_member(struct sc_reader *reader, struct sc_span key, struct sc_span value)
{
    for (size_t i = 0; i < reader->member_count; i++) {
        if (sc_json_string_compare(reader->members[i].key, key) == 0)
            return sc_reader_refuse(reader, NULL, SC_CODE_INVALID, "member %.*s is given twice",
                                    SC_SPAN_ARGS(quoted(key)));
    }
    reader->members[reader->member_count++] = (struct sc_reader_member){key, value};
    return true;
}

static void take_members(struct sc_reader *reader, struct sc_span object)
{
    if (!object.text || !sc_reader_ok(reader))
        return;
    if (sc_json_kind(object) != SC_JSON_OBJECT) {
        refuse_value(reader, *reader->path ? NULL : "the body", object, "an object");
        return;
    }
    /* No caller asks for as many as fit, so an object with more has an unknown one among these. */
    struct sc_json_walk walk = sc_json_walk(object);
    while (reader->member_count < SC_READER_MEMBERS_MAX && sc_json_next(&walk) &&
           add_member(reader, walk.key, walk.value))
        continue;
}

static void begin(struct sc_reader *reader, struct sc_arena *arena, struct sc_error *error)
{
    reader->arena = arena;
    reader->error = error;
    reader->path = "";
    reader->member_count = reader->asked_count = 0;
    reader->missing = NULL;
}

void sc_reader_open(struct sc_reader *reader, struct sc_span text, struct sc_arena *arena,
                    struct sc_error *error)
{
    begin(reader, arena, error);
    error->code = SC_CODE_NONE;
    if (text.length > 0 && sc_json_validate(&text, SC_MESSAGE_DEPTH_MAX, error))
        take_members(reader, text);
}

void sc_reader_enter(struct sc_reader *child, const struct sc_reader *parent, struct sc_span object,
                     const char *format, ...)
{
    char name[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);

    begin(child, parent->arena, parent->error);
    const char *path =
        sc_arena_printf(child->arena, "%s%s%s", parent->path, *parent->path ? "." : "", name);
    if (path)
        child->path = path;
    else
        sc_reader_refuse(parent, name, SC_CODE_UNAVAILABLE, "out of memory");
    take_members(child, object);
}

static bool was_asked(const struct sc_reader *reader, struct sc_span key)
{
    for (size_t i = 0; i < reader->asked_count; i++) {
        if (sc_json_string_is(key, reader->asked[i]))
            return true;
    }
    return false;
}

static bool refuse_unknown(const struct sc_reader *reader, struct sc_span key)
{
    struct sc_vocabulary known = {reader->asked, (int)reader->asked_count};
    return sc_reader_refuse(reader, NULL, SC_CODE_INVALID, "unknown member %.*s (expected %s)",
                            SC_SPAN_ARGS(quoted(key)),
                            known.count > 0 ? sc_word_list(&known).text : "none");
}

bool sc_reader_finish(struct sc_reader *reader)
{
    for (size_t i = 0; i < reader->member_count; i++) {
        if (!was_asked(reader, reader->members[i].key))
            return refuse_unknown(reader, reader->members[i].key);
    }
    if (reader->missing)
        return sc_reader_refuse(reader, reader->missing, SC_CODE_INVALID, "is required");
    return sc_reader_ok(reader);
}

struct sc_span sc_read_any(struct sc_reader *reader, const char *name)
{
    assert(reader->asked_count + 1 < SC_READER_MEMBERS_MAX);
    reader->asked[reader->asked_count++] = name;
    for (size_t i = 0; i < reader->member_count && sc_reader_ok(reader); i++) {
        if (sc_json_string_is(reader->members[i].key, name))
            return reader->members[i].value;
    }
    return SC_NO_SPAN;
}

struct sc_span sc_read_value(struct sc_reader *reader, const char *name, enum sc_need need,
                             enum sc_json_kind kind)
{
    struct sc_span value = sc_read_any(reader, name);
    if (!value.text || sc_json_kind(value) == SC_JSON_NULL) {
        if (need == SC_REQUIRED && !reader->missing)
            reader->missing = name;
        return SC_NO_SPAN;
    }
    if (sc_json_kind(value) == kind)
        return value;
    refuse_value(reader, name, value, kind_names[kind]);
    return SC_NO_SPAN;
}

struct sc_span sc_read_payload(struct sc_reader *reader, const char *name)
{
    struct sc_span value = sc_read_any(reader, name);
    struct sc_error error;
    if (!value.text || sc_payload_validate(&value, &error))
        return value;
    sc_reader_refuse(reader, name, error.code, "%s", error.message);
    return SC_NO_SPAN;
}

const char *sc_reader_text_of(const struct sc_reader *reader, const char *member,
                              struct sc_span value, sc_text_check *check)
{
    const char *text = sc_json_text(value, reader->arena);
    if (!text) {
        bool is_string = sc_json_kind(value) == SC_JSON_STRING;
        refuse_value(reader, member, value,
                     is_string ? "text with no NUL and no half of a surrogate pair" : "a string");
        return NULL;
    }
    const char *fault = check ? check(text) : NULL;
    if (!fault)
        return text;
    sc_reader_refuse(reader, member, SC_CODE_INVALID, "%s; it is %.*s", fault,
                     SC_SPAN_ARGS(quoted(value)));
    return NULL;
}

const char *sc_read_text(struct sc_reader *reader, const char *name, enum sc_need need,
                         sc_text_check *check)
{
    struct sc_span value = sc_read_value(reader, name, need, SC_JSON_STRING);
    return value.text ? sc_reader_text_of(reader, name, value, check) : NULL;
}

bool sc_read_boolean(struct sc_reader *reader, const char *name, bool fallback)
{
    struct sc_span value = sc_read_value(reader, name, SC_OPTIONAL, SC_JSON_BOOLEAN);
    return value.text ? value.text[0] == 't' : fallback;
}

int64_t sc_read_integer(struct sc_reader *reader, const char *name, int64_t min, int64_t max,
                        int64_t fallback)
{
    struct sc_span value = sc_read_value(reader, name, SC_OPTIONAL, SC_JSON_NUMBER);
    int64_t integer;
    if (!value.text)
        return fallback;
    if (sc_json_integer(value, &integer) && integer >= min && integer <= max)
        return integer;
    sc_reader_refuse(reader, name, SC_CODE_INVALID,
                     "must be a whole number from %" PRId64 " to %" PRId64 ", not %.*s", min, max,
                     SC_SPAN_ARGS(quoted(value)));
    return fallback;
}

int64_t sc_read_duration(struct sc_reader *reader, const char *name, int64_t min_ns,
                         int64_t fallback_ns)
{
    const char *text = sc_read_text(reader, name, SC_OPTIONAL, NULL);
    int64_t duration_ns;
    if (!text)
        return fallback_ns;
    if (sc_duration_parse(text, &duration_ns) && duration_ns >= min_ns)
        return duration_ns;
    sc_reader_refuse(reader, name, SC_CODE_INVALID,
                     "must be a duration such as 250ms, 30s, 5m, 2h or 7d, from %s to %s, "
                     "not \"%.80s\"",
                     sc_duration_text(min_ns).text, sc_duration_text(SC_DURATION_MAX).text, text);
    return fallback_ns;
}

int64_t sc_read_instant(struct sc_reader *reader, const char *name, int64_t fallback_ns)
{
    const char *text = sc_read_text(reader, name, SC_OPTIONAL, NULL);
    int64_t instant_ns;
    if (!text)
        return fallback_ns;
    if (sc_instant_parse(text, &instant_ns))
        return instant_ns;
    sc_reader_refuse(reader, name, SC_CODE_INVALID,
                     "must be an instant such as 2026-03-31T18:30:00Z, in the years 1678 to 2261, "
                     "not \"%.80s\"",
                     text);
    return fallback_ns;
}

int sc_read_word(struct sc_reader *reader, const char *name, enum sc_need need,
                 const struct sc_vocabulary *vocabulary, int fallback)
{
    const char *word = sc_read_text(reader, name, need, NULL);
    int value = sc_word_value(vocabulary, word);
    if (word && value < 0)
        sc_reader_refuse(reader, name, SC_CODE_INVALID, "must be %s, not \"%.80s\"",
                         sc_word_list(vocabulary).text, word);
    return value < 0 ? fallback : value;
}
