#include "tests/support/json.h"

#include "proto/bounds.h"

const char *json(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return keep(g_strdelimit(g_strdelimit(text, "'", '"'), "`", '\''));
}

static struct sc_span valid(const char *text)
{
    struct sc_span span = sc_span_of(text);
    struct sc_error error;
    ck_assert_msg(sc_json_validate(&span, SC_MESSAGE_DEPTH_MAX, &error), "%s: %.3000s",
                  error.message, text ? text : "(null)");
    return span;
}

const char *json_at(const char *text, const char *pointer)
{
    struct sc_span found = sc_json_follow(valid(text), pointer);
    return found.text ? keep(g_strndup(found.text, found.length)) : NULL;
}

const char *text_at(const char *text, const char *pointer)
{
    SC_ARENA(arena);
    const char *found = json_at(text, pointer);
    const char *decoded = sc_json_text(sc_span_of(found), &arena);
    return decoded ? keep(g_strdup(decoded)) : found;
}

int count_at(const char *text, const char *pointer)
{
    const char *found = json_at(text, pointer);
    ck_assert_msg(found && strchr("[{", *found), "no list at %s in %.3000s", pointer, text);
    return (int)sc_json_count(sc_span_of(found));
}

bool json_is(const char *text, const char *pointer, const char *expected)
{
    const char *found = json_at(text, pointer);
    return found && sc_json_equal(sc_span_of(found), valid(json("%s", expected)));
}

void assert_json_at(const char *text, const char *pointer, const char *expected, const char *file,
                    int line)
{
    ck_assert_msg(json_is(text, pointer, expected), "%s:%d: expected %.1000s at \"%s\" in %.3000s",
                  file, line, expected, pointer, text);
}
