#include "proto/json.h"

#include <assert.h>
#include <ctype.h>

#include "proto/times.h"
#include "proto/utf8.h"

enum { END_OF_TEXT = -1 };

enum sc_json_kind sc_json_kind(struct sc_span value)
{
    assert(value.text && value.length > 0);
    switch (value.text[0]) {
    case '{':
        return SC_JSON_OBJECT;
    case '[':
        return SC_JSON_ARRAY;
    case '"':
        return SC_JSON_STRING;
    case 't':
    case 'f':
        return SC_JSON_BOOLEAN;
    case 'n':
        return SC_JSON_NULL;
    default:
        return SC_JSON_NUMBER;
    }
}

static const char *skip_string(const char *at, const char *end)
{
    for (;;) {
        at = memchr(at + 1, '"', (size_t)(end - at - 1));
        assert(at);
        size_t backslashes = 0;
        while (*(at - backslashes - 1) == '\\')
            backslashes++;
        if (backslashes % 2 == 0)
            return at + 1;
    }
}

static const char *skip_container(const char *at, const char *end)
{
    int depth = 0;
    do {
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        at = *at == '"' ? skip_string(at, end) : at + 1;
    } while (depth > 0);
    return at;
}

static bool is_separator(char byte)
{
    return (unsigned char)byte <= ' ' || byte == ',' || byte == ':';
}

/* Takes the next key or value; absent at the end of the container. */
static struct sc_span take_token(struct sc_json_walk *walk)
{
    while (walk->at < walk->end && is_separator(*walk->at))
        walk->at++;
    const char *start = walk->at;
    if (start == walk->end)
        return SC_NO_SPAN;
    if (*start == '"') {
        walk->at = skip_string(start, walk->end);
    } else if (*start == '{' || *start == '[') {
        walk->at = skip_container(start, walk->end);
    } else {
        while (walk->at < walk->end && !is_separator(*walk->at))
            walk->at++;
    }
    return (struct sc_span){start, (size_t)(walk->at - start)};
}

struct sc_json_walk sc_json_walk(struct sc_span array_or_object)
{
    enum sc_json_kind kind = sc_json_kind(array_or_object);
    assert(kind == SC_JSON_ARRAY || kind == SC_JSON_OBJECT);
    return (struct sc_json_walk){
        .at = array_or_object.text + 1,
        .end = array_or_object.text + array_or_object.length - 1,
        .in_object = kind == SC_JSON_OBJECT,
    };
}

bool sc_json_next(struct sc_json_walk *walk)
{
    if (walk->in_object)
        walk->key = take_token(walk);
    walk->value = take_token(walk);
    return walk->value.text != NULL;
}

size_t sc_json_count(struct sc_span array_or_object)
{
    size_t count = 0;
    for (struct sc_json_walk walk = sc_json_walk(array_or_object); sc_json_next(&walk);)
        count++;
    return count;
}

/* Yields the UTF-8 bytes of a string, one at a time. */
struct unescaper {
    const char *at;
    char held[4];
    size_t held_at, held_length;
    bool met_half_pair;
};

static struct unescaper unescape(struct sc_span string)
{
    assert(string.text && sc_json_kind(string) == SC_JSON_STRING);
    return (struct unescaper){.at = string.text + 1};
}

static uint32_t code_unit(const char *digits)
{
    uint32_t unit = 0;
    for (int i = 0; i < 4; i++)
        unit = unit << 4 | (uint32_t)(digits[i] <= '9' ? digits[i] - '0' : (digits[i] & 7) + 9);
    return unit;
}

static uint32_t take_escape(struct unescaper *text)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    char letter = text->at[1];
    text->at += 2;
    if (letter != 'u')
        return (uint32_t)meanings[strchr(letters, letter) - letters];
    uint32_t first = code_unit(text->at);
    text->at += 4;
    if ((first & 0xfc00) != 0xd800 || text->at[0] != '\\' || text->at[1] != 'u')
        return first;
    uint32_t second = code_unit(text->at + 2);
    if ((second & 0xfc00) != 0xdc00)
        return first;
    text->at += 6;
    return 0x10000 + ((first & 0x3ff) << 10 | (second & 0x3ff));
}

static int next_byte(struct unescaper *text)
{
    if (text->held_at == text->held_length) {
        if (*text->at == '"')
            return END_OF_TEXT;
        if (*text->at != '\\')
            return (unsigned char)*text->at++;
        uint32_t code_point = take_escape(text);
        text->met_half_pair |= sc_is_surrogate(code_point);
        text->held_length = sc_utf8_encode(code_point, text->held);
        text->held_at = 0;
    }
    return (unsigned char)text->held[text->held_at++];
}

bool sc_json_string_is(struct sc_span string, const char *text)
{
    struct unescaper bytes = unescape(string);
    for (; *text; text++) {
        if (next_byte(&bytes) != (unsigned char)*text)
            return false;
    }
    return next_byte(&bytes) == END_OF_TEXT;
}

int sc_json_string_compare(struct sc_span a, struct sc_span b)
{
    struct unescaper a_bytes = unescape(a), b_bytes = unescape(b);
    for (;;) {
        int a_byte = next_byte(&a_bytes), b_byte = next_byte(&b_bytes);
        if (a_byte != b_byte || a_byte == END_OF_TEXT)
            return a_byte - b_byte;
    }
}

char *sc_json_text(struct sc_span value, struct sc_arena *arena)
{
    if (!value.text || sc_json_kind(value) != SC_JSON_STRING)
        return NULL;
    char *text = sc_arena_alloc(arena, value.length);
    if (!text)
        return NULL;
    struct unescaper bytes = unescape(value);
    int byte;
    for (char *out = text; (byte = next_byte(&bytes)) > 0;)
        *out++ = (char)byte;
    return byte == END_OF_TEXT && !bytes.met_half_pair ? text : NULL;
}

bool sc_json_integer(struct sc_span value, int64_t *integer)
{
    if (!value.text)
        return false;
    bool negative = value.text[0] == '-';
    int64_t sum = 0;
    for (size_t i = negative; i < value.length; i++) {
        int digit = value.text[i] - '0';
        if (digit < 0 || digit > 9 || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, negative ? -digit : digit, &sum))
            return false;
    }
    *integer = sum;
    return true;
}

int64_t sc_json_integer_at(struct sc_span value, const char *pointer)
{
    int64_t integer;
    return sc_json_integer(sc_json_follow(value, pointer), &integer) ? integer : 0;
}

int64_t sc_json_instant_at(struct sc_span value, const char *pointer)
{
    SC_ARENA(arena);
    const char *text = sc_json_text(sc_json_follow(value, pointer), &arena);
    int64_t instant_ns;
    return text && sc_instant_parse(text, &instant_ns) ? instant_ns : 0;
}

struct sc_span sc_json_member(struct sc_span value, const char *name)
{
    if (!value.text || sc_json_kind(value) != SC_JSON_OBJECT)
        return SC_NO_SPAN;
    for (struct sc_json_walk walk = sc_json_walk(value); sc_json_next(&walk);) {
        if (sc_json_string_is(walk.key, name))
            return walk.value;
    }
    return SC_NO_SPAN;
}

bool sc_json_pointer_valid(const char *pointer)
{
    for (const char *tilde = pointer; (tilde = strchr(tilde, '~')); tilde++) {
        if (tilde[1] != '0' && tilde[1] != '1')
            return false;
    }
    return *pointer == '\0' || *pointer == '/';
}

static bool token_names(struct sc_span token, struct sc_span key)
{
    struct unescaper bytes = unescape(key);
    for (size_t i = 0; i < token.length; i++) {
        int byte = (unsigned char)token.text[i];
        if (byte == '~')
            byte = token.text[++i] == '0' ? '~' : '/';
        if (next_byte(&bytes) != byte)
            return false;
    }
    return next_byte(&bytes) == END_OF_TEXT;
}

/* The index that a token names, or -1: RFC 6901 allows no sign and no leading zero. */
static int64_t token_index(struct sc_span token)
{
    int64_t index;
    bool plain = token.length > 0 && isdigit((unsigned char)token.text[0]) &&
                 (token.text[0] != '0' || token.length == 1);
    return plain && sc_json_integer(token, &index) ? index : -1;
}

static struct sc_span descend(struct sc_span value, struct sc_span token)
{
    enum sc_json_kind kind = sc_json_kind(value);
    if (kind != SC_JSON_OBJECT && kind != SC_JSON_ARRAY)
        return SC_NO_SPAN;
    int64_t wanted = token_index(token), index = 0;
    for (struct sc_json_walk walk = sc_json_walk(value); sc_json_next(&walk); index++) {
        if (walk.in_object ? token_names(token, walk.key) : index == wanted)
            return walk.value;
    }
    return SC_NO_SPAN;
}

struct sc_span sc_json_follow(struct sc_span value, const char *pointer)
{
    while (value.text && *pointer) {
        struct sc_span token = {pointer + 1, strcspn(pointer + 1, "/")};
        value = descend(value, token);
        pointer = token.text + token.length;
    }
    return value;
}
