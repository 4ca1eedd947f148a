#include "proto/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "proto/ascii.h"
#include "proto/utf8.h"

enum { FIRST_CAPACITY = 256 };

static bool make_room(struct sc_buffer *buffer, size_t more)
{
    size_t needed = buffer->length + more + 1;
    if (buffer->failed || needed <= buffer->capacity)
        return !buffer->failed;
    size_t capacity = buffer->capacity > 0 ? 2 * buffer->capacity : FIRST_CAPACITY;
    if (capacity < needed)
        capacity = needed;
    char *text = realloc(buffer->text, capacity);
    if (!text) {
        buffer->failed = true;
        return false;
    }
    buffer->text = text;
    buffer->capacity = capacity;
    return true;
}

void sc_buffer_add(struct sc_buffer *buffer, struct sc_span text)
{
    if (text.length == 0 || !make_room(buffer, text.length))
        return;
    memcpy(buffer->text + buffer->length, text.text, text.length);
    buffer->length += text.length;
    buffer->text[buffer->length] = '\0';
}

void sc_buffer_add_text(struct sc_buffer *buffer, const char *text)
{
    sc_buffer_add(buffer, sc_span_of(text));
}

/* False if the text did not fit, when there is room for it now. */
static SC_PRINTF(2, 0) bool print_in_place(struct sc_buffer *buffer, const char *format,
                                           va_list arguments)
{
    size_t room = buffer->capacity - buffer->length;
    int length = vsnprintf(buffer->text + buffer->length, room, format, arguments);
    if (length >= 0 && (size_t)length < room) {
        buffer->length += (size_t)length;
        return true;
    }
    buffer->text[buffer->length] = '\0';
    buffer->failed = length < 0 || !make_room(buffer, (size_t)length);
    return false;
}

void sc_buffer_printf(struct sc_buffer *buffer, const char *format, ...)
{
    for (bool printed = false; !printed && make_room(buffer, 0);) {
        va_list arguments;
        va_start(arguments, format);
        printed = print_in_place(buffer, format, arguments);
        va_end(arguments);
    }
}

/* Adds the character that begins `rest`, and returns how many bytes it took. */
static size_t add_character(struct sc_buffer *buffer, struct sc_span rest)
{
    uint32_t code_point;
    size_t length = sc_utf8_decode(rest, &code_point);
    if (length == 0) {
        sc_buffer_add_text(buffer, "\\ufffd");
        return 1;
    }
    if (sc_is_control(code_point)) {
        sc_buffer_printf(buffer, "\\u%04x", code_point);
        return length;
    }
    if (code_point == '"' || code_point == '\\')
        sc_buffer_add_text(buffer, "\\");
    sc_buffer_add(buffer, (struct sc_span){rest.text, length});
    return length;
}

void sc_buffer_add_string(struct sc_buffer *buffer, const char *text)
{
    if (!text) {
        sc_buffer_add_text(buffer, "null");
        return;
    }
    sc_buffer_add_text(buffer, "\"");
    for (size_t at = 0, length = strlen(text); at < length;) {
        struct sc_span rest = {text + at, length - at};
        size_t plain = sc_plain_ascii_length(rest);
        sc_buffer_add(buffer, (struct sc_span){rest.text, plain});
        at += plain > 0 ? plain : add_character(buffer, rest);
    }
    sc_buffer_add_text(buffer, "\"");
}

struct sc_span sc_buffer_span(const struct sc_buffer *buffer)
{
    return (struct sc_span){buffer->text ? buffer->text : "", buffer->length};
}

void sc_buffer_clear(struct sc_buffer *buffer)
{
    buffer->length = 0;
    if (buffer->text)
        buffer->text[0] = '\0';
}

void sc_buffer_release(struct sc_buffer *buffer)
{
    free(buffer->text);
    *buffer = (struct sc_buffer){0};
}
