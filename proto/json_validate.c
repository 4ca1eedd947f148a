#include "proto/json.h"

#include <ctype.h>

#include "proto/ascii.h"
#include "proto/bounds.h"
#include "proto/utf8.h"

struct scanner {
    const char *at, *end;
    int levels_left;
    const char *expected; /* why the scan stopped; NULL if it went too deep */
};

static bool scan_value(struct scanner *scanner);

static bool expect(struct scanner *scanner, const char *what)
{
    scanner->expected = what;
    return false;
}

/* The end reads as NUL, which the grammar never takes. */
static unsigned char peek(const struct scanner *scanner)
{
    return scanner->at < scanner->end ? (unsigned char)*scanner->at : 0;
}

static struct sc_span rest_of(const struct scanner *scanner)
{
    return (struct sc_span){scanner->at, (size_t)(scanner->end - scanner->at)};
}

static bool take(struct scanner *scanner, unsigned char byte)
{
    if (peek(scanner) != byte)
        return false;
    scanner->at++;
    return true;
}

static void skip_space(struct scanner *scanner)
{
    while (take(scanner, ' ') || take(scanner, '\n') || take(scanner, '\t') || take(scanner, '\r'))
        continue;
}

static bool scan_word(struct scanner *scanner, struct sc_span word)
{
    if ((size_t)(scanner->end - scanner->at) < word.length ||
        memcmp(scanner->at, word.text, word.length) != 0)
        return expect(scanner, "a value");
    scanner->at += word.length;
    return true;
}

static bool scan_digits(struct scanner *scanner)
{
    if (!isdigit(peek(scanner)))
        return expect(scanner, "a digit");
    while (isdigit(peek(scanner)))
        scanner->at++;
    return true;
}

static bool scan_number(struct scanner *scanner)
{
    take(scanner, '-');
    if (!take(scanner, '0') && !scan_digits(scanner))
        return false;
    if (take(scanner, '.') && !scan_digits(scanner))
        return false;
    if (!take(scanner, 'e') && !take(scanner, 'E'))
        return true;
    if (!take(scanner, '+'))
        take(scanner, '-');
    return scan_digits(scanner);
}

static bool scan_escape(struct scanner *scanner)
{
    if (take(scanner, 'u')) {
        for (int i = 0; i < 4; i++, scanner->at++) {
            if (!isxdigit(peek(scanner)))
                return expect(scanner, "four hexadecimal digits after \\u");
        }
        return true;
    }
    if (peek(scanner) == 0 || !strchr("\"\\/bfnrt", peek(scanner)))
        return expect(scanner, "an escape after \\");
    scanner->at++;
    return true;
}

static bool scan_wide_character(struct scanner *scanner)
{
    uint32_t code_point;
    size_t length = sc_utf8_decode(rest_of(scanner), &code_point);
    scanner->at += length;
    return length > 0 || expect(scanner, "UTF-8");
}

static bool scan_string(struct scanner *scanner)
{
    if (!take(scanner, '"'))
        return expect(scanner, "a name in double quotes");
    for (;;) {
        scanner->at += sc_plain_ascii_length(rest_of(scanner));
        unsigned char byte = peek(scanner);
        if (byte < ' ')
            return expect(scanner, "a closing quote");
        if (byte >= 0x80) {
            if (!scan_wide_character(scanner))
                return false;
            continue;
        }
        scanner->at++;
        if (byte == '"')
            return true;
        if (byte == '\\' && !scan_escape(scanner))
            return false;
    }
}

static bool scan_key(struct scanner *scanner)
{
    if (!scan_string(scanner))
        return false;
    skip_space(scanner);
    if (!take(scanner, ':'))
        return expect(scanner, "':'");
    skip_space(scanner);
    return true;
}

static bool scan_contents(struct scanner *scanner, unsigned char closer)
{
    skip_space(scanner);
    if (take(scanner, closer))
        return true;
    do {
        skip_space(scanner);
        if ((closer == '}' && !scan_key(scanner)) || !scan_value(scanner))
            return false;
        skip_space(scanner);
    } while (take(scanner, ','));
    return take(scanner, closer) || expect(scanner, closer == '}' ? "',' or '}'" : "',' or ']'");
}

static bool scan_container(struct scanner *scanner, unsigned char closer)
{
    if (scanner->levels_left == 0)
        return expect(scanner, NULL);
    scanner->at++;
    scanner->levels_left--;
    bool valid = scan_contents(scanner, closer);
    scanner->levels_left++;
    return valid;
}

static bool scan_value(struct scanner *scanner)
{
    unsigned char byte = peek(scanner);
    switch (byte) {
    case '{':
        return scan_container(scanner, '}');
    case '[':
        return scan_container(scanner, ']');
    case '"':
        return scan_string(scanner);
    case 't':
        return scan_word(scanner, SC_LITERAL("true"));
    case 'f':
        return scan_word(scanner, SC_LITERAL("false"));
    case 'n':
        return scan_word(scanner, SC_LITERAL("null"));
    default:
        return byte == '-' || isdigit(byte) ? scan_number(scanner) : expect(scanner, "a value");
    }
}

static bool explain(const struct scanner *scanner, const char *start, struct sc_error *error)
{
    size_t line = 1, column = 1;
    for (const char *at = start; at < scanner->at; at++) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + 1;
    }
    return sc_fail(error, SC_CODE_INVALID, "not JSON: expected %s at line %zu, column %zu%s",
                   scanner->expected, line, column,
                   scanner->at == scanner->end ? ", where the text ends" : "");
}

bool sc_json_validate(struct sc_span *text, int depth_max, struct sc_error *error)
{
    if (text->length == 0)
        return sc_fail(error, SC_CODE_INVALID, "not JSON: the text is empty");
    struct scanner scanner = {text->text, text->text + text->length, depth_max, NULL};
    skip_space(&scanner);
    const char *start = scanner.at;
    if (scan_value(&scanner)) {
        struct sc_span value = {start, (size_t)(scanner.at - start)};
        skip_space(&scanner);
        if (scanner.at == scanner.end) {
            *text = value;
            return true;
        }
        scanner.expected = "the end of the text";
    }
    if (!scanner.expected)
        return sc_fail(error, SC_CODE_TOO_LARGE, "nested too deeply (a payload may have %d levels)",
                       SC_PAYLOAD_DEPTH_MAX);
    return explain(&scanner, text->text, error);
}

bool sc_payload_validate(struct sc_span *text, struct sc_error *error)
{
    if (!sc_json_validate(text, SC_PAYLOAD_DEPTH_MAX, error))
        return false;
    if (text->length > SC_PAYLOAD_BYTES_MAX)
        return sc_fail(error, SC_CODE_TOO_LARGE, "%zu bytes, past the limit of %d for a payload",
                       text->length, SC_PAYLOAD_BYTES_MAX);
    return true;
}
