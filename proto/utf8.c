#include "proto/utf8.h"

/* By length: the least code point that needs it, and the fixed bits of its first byte. */
static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
static const uint32_t lead[] = {0, 0, 0xc0, 0xe0, 0xf0};

size_t sc_utf8_decode(struct sc_span text, uint32_t *code_point)
{
    if (text.length == 0)
        return 0;
    const unsigned char *bytes = (const unsigned char *)text.text;
    if (bytes[0] < 0x80) {
        *code_point = bytes[0];
        return 1;
    }
    size_t length = bytes[0] >= lead[4] ? 4 : bytes[0] >= lead[3] ? 3 : 2;
    if (bytes[0] < lead[2] || length > text.length)
        return 0;
    uint32_t value = bytes[0] - lead[length];
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3fU);
    }
    if (value < least[length] || value > 0x10ffff || sc_is_surrogate(value))
        return 0;
    *code_point = value;
    return length;
}

size_t sc_utf8_encode(uint32_t code_point, char out[static 4])
{
    size_t length = 1;
    while (length < 4 && code_point >= least[length + 1])
        length++;
    for (size_t i = length - 1; i > 0; i--) {
        out[i] = (char)(0x80 | (code_point & 0x3f));
        code_point >>= 6;
    }
    out[0] = (char)(lead[length] | code_point);
    return length;
}

void sc_utf8_repair(char *text)
{
    for (size_t at = 0, length = strlen(text); at < length;) {
        uint32_t code_point;
        size_t size = sc_utf8_decode((struct sc_span){text + at, length - at}, &code_point);
        if (size == 0)
            text[at++] = '?';
        at += size;
    }
}

bool sc_is_plain_text(struct sc_span text)
{
    while (text.length > 0) {
        uint32_t code_point = (unsigned char)*text.text;
        size_t length = code_point < least[2] ? 1 : sc_utf8_decode(text, &code_point);
        if (length == 0 || sc_is_control(code_point))
            return false;
        text = (struct sc_span){text.text + length, text.length - length};
    }
    return true;
}

void sc_make_plain(char *text)
{
    sc_utf8_repair(text);
    char *out = text;
    for (struct sc_span rest = sc_span_of(text); rest.length > 0;) {
        uint32_t code_point = 0;
        size_t length = sc_utf8_decode(rest, &code_point);
        if (sc_is_control(code_point))
            *out++ = ' ';
        else
            out = (char *)memmove(out, rest.text, length) + length;
        rest = (struct sc_span){rest.text + length, rest.length - length};
    }
    *out = '\0';
}
