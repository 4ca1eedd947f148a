/* A source's numbers and dates. Input: one cell. */
#include <math.h>

#include "reporting/sources/records.h"
#include "reporting/sources/spelling.h"
#include "tests/fuzz/fuzz.h"

static bool has_way(struct reading reading, int way)
{
    return reading.ways & 1U << way;
}

/* A setting picks one of the two readings, and changes neither. */
static void check_setting(struct sc_span cell, struct reading open, enum decimal_mark mark, int way)
{
    struct reading settled = read_number(cell, mark);
    insist(settled.none == open.none && settled.ways == (open.ways & 1U << way));
    insist(!settled.ways || settled.values[way] == open.values[way]);
    insist(!settled.ways || isfinite(settled.values[way]));
}

/* What C reads as a decimal number, we read as the same one. */
static void check_against_c(const char *text, struct reading reading)
{
    char *end;
    double expected = g_ascii_strtod(text, &end);
    const char *exponent = strpbrk(text, "eE");
    if (*end == '\0' && end != text && text[strspn(text, "0123456789+-.eE")] == '\0' &&
        isfinite(expected) && strlen(text) <= 100 && (!exponent || strlen(exponent) <= 4))
        insist(has_way(reading, WAY_POINT) && reading.values[WAY_POINT] == expected);
}

/* However it is ornamented, a value is made of the digits in its cell. */
static void check_digits(const char *text, double value)
{
    g_autoptr(GString) digits = g_string_new("0.");
    for (const char *at = text; *at && !strchr("eE", *at); at++) {
        if (g_ascii_isdigit(*at) && (*at != '0' || digits->len > 2))
            g_string_append_c(digits, *at);
    }
    double significand = g_ascii_strtod(digits->str, NULL);
    if (isnormal(value) && significand > 0) {
        double shift = log10(fabs(value)) - log10(significand);
        insist(fabs(shift - round(shift)) < 1e-9);
    }
}

static void check_number(struct sc_span cell)
{
    g_autofree char *text = text_of(cell);
    struct reading reading = read_number(cell, DECIMAL_UNSTATED);
    insist(!reading.none || reading.ways == NO_WAY);
    check_setting(cell, reading, DECIMAL_POINT, WAY_POINT);
    check_setting(cell, reading, DECIMAL_COMMA, WAY_COMMA);
    if (strlen(text) < cell.length)
        return;
    check_against_c(text, reading);
    for (int way = 0; way < WAY_COUNT; way++) {
        if (has_way(reading, way))
            check_digits(text, reading.values[way]);
    }
}

/* A date exists, and as we write it reads the same under any setting. */
static void check_date(struct sc_span cell, enum date_order order)
{
    struct reading reading = read_date(cell, order);
    insist(!reading.none || reading.ways == NO_WAY);
    for (int way = 0; way < WAY_COUNT; way++) {
        if (!has_way(reading, way))
            continue;
        char text[11];
        date_text(reading.values[way], text);
        insist(sc_date_valid(text));
        struct reading again = read_date(sc_span_of(text), order);
        insist(again.ways == EITHER_WAY && again.values[way] == reading.values[way]);
    }
}

void fuzz(struct sc_span input)
{
    struct sc_span cell = cell_trim(input);
    insist(sc_span_equal(cell_trim(cell), cell));
    check_number(cell);
    for (int order = DATE_ORDER_UNSTATED; order <= DATE_ORDER_YMD; order++)
        check_date(cell, (enum date_order)order);
}
