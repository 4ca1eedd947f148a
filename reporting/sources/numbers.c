#include <glib.h>
#include <math.h>
#include <stdio.h>

#include "reporting/sources/records.h"
#include "reporting/sources/spelling.h"

enum {
    NUMBER_BYTES_MAX = 400, /* any double, written out in full */
    /* Up to these, digits and a power of ten are exact doubles, so one division rounds rightly. */
    EXACT_DIGITS_MAX = 15,
    EXACT_POWER_MAX = 22,
    EXPONENT_DIGITS_MAX = 3,
    CODE_BYTES = 3,
};

struct figure {
    struct sc_span body; /* digits, marks and any exponent */
    int signs, currencies, percents;
    bool negative;
};

struct digits {
    char text[NUMBER_BYTES_MAX + 16];
    size_t count;
    int exponent;
};

bool spells_none(struct sc_span cell)
{
    static const char *const marks[] = {"", "-", "--", "–", "—", "n/a", "n.a.", "na", "null"};
    if (cell.length > 0 && g_ascii_isdigit(cell.text[cell.length - 1]))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        if (cell.length == strlen(marks[i]) &&
            g_ascii_strncasecmp(cell.text, marks[i], cell.length) == 0)
            return true;
    }
    return false;
}

static bool take_prefix(struct sc_span *text, const char *prefix)
{
    size_t length = strlen(prefix);
    if (text->length < length || memcmp(text->text, prefix, length) != 0)
        return false;
    *text = (struct sc_span){text->text + length, text->length - length};
    return true;
}

/* Not any three capitals, which may be a unit such as MIO or BPS. */
static bool is_currency_code(const char *text)
{
    static const char codes[][4] = {"AUD", "BRL", "CAD", "CHF", "CNY", "CZK", "DKK", "EUR",
                                    "GBP", "HKD", "HUF", "INR", "JPY", "KRW", "MXN", "NOK",
                                    "NZD", "PLN", "SEK", "SGD", "USD", "ZAR"};
    for (size_t i = 0; i < G_N_ELEMENTS(codes); i++) {
        if (memcmp(text, codes[i], CODE_BYTES) == 0)
            return true;
    }
    return false;
}

static bool is_dash(gunichar character)
{
    return character == '-' || character == 0x2212 || character == 0x2013;
}

static bool note_ornament(struct figure *figure, gunichar character)
{
    bool minus = is_dash(character);
    figure->negative |= minus;
    if (minus || character == '+')
        return ++figure->signs == 1;
    if (character == '%')
        return ++figure->percents == 1;
    return g_unichar_type(character) == G_UNICODE_CURRENCY_SYMBOL && ++figure->currencies == 1;
}

/* Takes one sign, currency or pair of brackets off the ends of the body. */
static bool peel(struct figure *figure)
{
    const char *begin = figure->body.text, *end = begin + figure->body.length;
    const char *last = g_utf8_prev_char(end);
    bool has_room = figure->body.length > CODE_BYTES && figure->currencies == 0;
    if (last > begin && is_dash(g_utf8_get_char(last)) && (last[-1] == ',' || last[-1] == '.')) {
        /* 12,- is twelve and no cents. 12.- is that to the Swiss, but minus twelve to a ledger. */
        if (last[-1] == '.')
            return false;
        end = last;
    } else if (has_room && is_currency_code(begin)) {
        figure->currencies++;
        begin += CODE_BYTES;
    } else if (has_room && is_currency_code(end - CODE_BYTES)) {
        figure->currencies++;
        end -= CODE_BYTES;
    } else if (*begin == '(' && *last == ')' && note_ornament(figure, '-')) {
        begin++;
        end--;
    } else if (note_ornament(figure, g_utf8_get_char(begin))) {
        begin = g_utf8_next_char(begin);
    } else if (note_ornament(figure, g_utf8_get_char(last))) {
        end = last;
    } else {
        return false;
    }
    figure->body = cell_trim((struct sc_span){begin, (size_t)(end - begin)});
    return true;
}

static struct figure figure_of(struct sc_span cell)
{
    struct figure figure = {.body = cell};
    figure.negative = take_prefix(&figure.body, "-");
    figure.signs = figure.negative;
    struct sc_span body = figure.body;
    bool bare = body.length > 0 && g_ascii_isdigit(body.text[0]) &&
                g_ascii_isdigit(body.text[body.length - 1]);
    if (!bare && g_utf8_validate_len(body.text, body.length, NULL)) {
        while (figure.body.length > 0 && peel(&figure))
            continue;
    }
    return figure;
}

static size_t take_digits(struct sc_span *text, struct digits *digits)
{
    size_t count = 0;
    while (count < text->length && g_ascii_isdigit(text->text[count]))
        digits->text[digits->count++] = text->text[count++];
    *text = (struct sc_span){text->text + count, text->length - count};
    return count;
}

static const char *take_group_mark(struct sc_span *text, int way)
{
    static const char *const marks[] = {" ", "\u00a0", "\u202f", "\u2009", "'", "’"};
    const char *other_mark = way == WAY_POINT ? "," : ".";
    if (take_prefix(text, other_mark))
        return other_mark;
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        if (take_prefix(text, marks[i]))
            return marks[i];
    }
    return NULL;
}

/* Groups are of three digits; India's, before the last, of two. */
static bool take_whole_part(struct sc_span *text, int way, struct digits *digits)
{
    size_t first = take_digits(text, digits);
    if (text->length == 0 || text->text[0] == ".,"[way])
        return true;
    const char *mark = take_group_mark(text, way);
    if (!mark)
        return true;
    if (first == 0 || first > 3 || digits->text[0] == '0')
        return false;
    size_t usual = take_digits(text, digits), group = usual;
    if (usual != 3 && (usual != 2 || first == 3 || *mark != ','))
        return false;
    while (take_prefix(text, mark)) {
        if (group != usual)
            return false;
        group = take_digits(text, digits);
    }
    return group == 3;
}

static bool take_exponent(struct sc_span *text, struct digits *digits)
{
    if (text->length == 0 || (!take_prefix(text, "e") && !take_prefix(text, "E")))
        return true;
    bool negative = !take_prefix(text, "+") && take_prefix(text, "-");
    if (text->length == 0 || text->length > EXPONENT_DIGITS_MAX)
        return false;
    int exponent = 0;
    for (; text->length > 0 && g_ascii_isdigit(text->text[0]); text->text++, text->length--)
        exponent = 10 * exponent + (text->text[0] - '0');
    digits->exponent += negative ? -exponent : exponent;
    return true;
}

static double value_of(struct digits *digits)
{
    if (digits->count > EXACT_DIGITS_MAX || digits->exponent > 0 ||
        digits->exponent < -EXACT_POWER_MAX) {
        snprintf(digits->text + digits->count, sizeof digits->text - digits->count, "e%d",
                 digits->exponent);
        return g_ascii_strtod(digits->text, NULL);
    }
    int64_t whole = 0;
    for (size_t i = 0; i < digits->count; i++)
        whole = 10 * whole + (digits->text[i] - '0');
    double divisor = 1;
    for (int i = digits->exponent; i < 0; i++)
        divisor *= 10;
    return (double)whole / divisor;
}

static bool read_one_way(const struct figure *figure, int way, double *value)
{
    struct sc_span text = figure->body;
    struct digits digits;
    digits.count = 0;
    digits.exponent = figure->percents ? -2 : 0;
    if (!take_whole_part(&text, way, &digits))
        return false;
    if (take_prefix(&text, way == WAY_POINT ? "." : ","))
        digits.exponent -= (int)take_digits(&text, &digits);
    if (digits.count == 0 || !take_exponent(&text, &digits) || text.length > 0)
        return false;
    double size = value_of(&digits);
    *value = figure->negative && size != 0 ? -size : size;
    return isfinite(size);
}

/* The usual cell in one pass: -1234 or -1234.5, but not 1.234, which may be a thousand times more.
 * It has no way if it is anything else. */
static struct reading read_plain_number(struct sc_span cell, enum decimal_mark mark)
{
    const char *at = cell.text, *end = at + cell.length, *point = NULL;
    bool negative = at < end && *at == '-';
    at += negative;
    if (at == end || end - at > EXACT_DIGITS_MAX || mark == DECIMAL_COMMA || *at == '.')
        return (struct reading){0};
    int64_t whole = 0, divisor = 1;
    for (; at < end; at++) {
        if (*at >= '0' && *at <= '9') {
            whole = 10 * whole + (*at - '0');
            divisor *= point ? 10 : 1;
        } else if (*at == '.' && !point) {
            point = at;
        } else {
            return (struct reading){0};
        }
    }
    if (divisor == 1000 && mark == DECIMAL_UNSTATED)
        return (struct reading){0};
    double value = (double)(negative ? -whole : whole) / (double)divisor;
    return point || mark == DECIMAL_POINT
               ? (struct reading){.ways = 1U << WAY_POINT, .values = {value}}
               : (struct reading){.ways = EITHER_WAY, .values = {value, value}};
}

static struct reading read_any_number(struct sc_span cell, enum decimal_mark mark)
{
    struct reading reading = {.none = spells_none(cell)};
    if (reading.none || cell.length > NUMBER_BYTES_MAX)
        return reading;
    struct figure figure = figure_of(cell);
    /* A spreadsheet's accounting format writes "$ -". */
    reading.none = figure.body.length == 0 && figure.negative;
    for (int way = 0; way < WAY_COUNT; way++) {
        if (mark != (way == WAY_POINT ? DECIMAL_COMMA : DECIMAL_POINT) &&
            read_one_way(&figure, way, &reading.values[way]))
            reading.ways |= 1U << way;
    }
    return reading;
}

struct reading read_number(struct sc_span cell, enum decimal_mark mark)
{
    struct reading plain = read_plain_number(cell, mark);
    return plain.ways != NO_WAY ? plain : read_any_number(cell, mark);
}
