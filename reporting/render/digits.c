#include "reporting/render/digits.h"

#include <float.h>
#include <glib.h>

enum { FIGURES_MAX = 40, PLAIN_EXPONENT_MAX = 20, EXPONENT_MAX = 9999 };

/* 0.FIGURES times ten to the power of `point`. No figure at either end is 0, so zero has none. */
struct decimal {
    bool negative;
    char figures[FIGURES_MAX];
    int count, point;
};

static void trim(struct decimal *decimal, char figure)
{
    while (decimal->count > 0 && decimal->figures[decimal->count - 1] == figure)
        decimal->count--;
}

static struct decimal parse(const char *number)
{
    struct decimal decimal = {.negative = *number == '-'};
    const char *at = number + decimal.negative;
    decimal.point = (int)strspn(at, G_CSET_DIGITS);
    for (; *at == '.' || g_ascii_isdigit(*at); at++) {
        if (*at == '0' && decimal.count == 0)
            decimal.point--;
        else if (*at != '.' && decimal.count < FIGURES_MAX)
            decimal.figures[decimal.count++] = *at;
    }
    int64_t exponent = *at ? g_ascii_strtoll(at + 1, NULL, 10) : 0;
    decimal.point += (int)CLAMP(exponent, -EXPONENT_MAX, EXPONENT_MAX);
    trim(&decimal, '0');
    if (decimal.count == 0)
        decimal.point = 0;
    return decimal;
}

static void keep_figures(struct decimal *decimal, int kept)
{
    if (kept >= decimal->count)
        return;
    bool up = kept >= 0 && decimal->figures[kept] >= '5';
    decimal->count = MAX(kept, 0);
    trim(decimal, up ? '9' : '0');
    if (up && decimal->count > 0) {
        decimal->figures[decimal->count - 1]++;
    } else if (up) {
        decimal->figures[decimal->count++] = '1';
        decimal->point++;
    }
}

static struct digits spell(const struct decimal *decimal, int decimals, bool thousands)
{
    struct digits digits = {0};
    char *out = digits.text;
    if (decimal->negative && decimal->count > 0)
        *out++ = '-';
    int whole = decimal->count > 0 ? MAX(decimal->point, 1) : 1;
    for (int place = whole; place > -decimals; place--) {
        if (place == 0)
            *out++ = '.';
        else if (thousands && place > 0 && place < whole && place % 3 == 0)
            *out++ = ',';
        int index = decimal->point - place;
        *out++ = (char)(index >= 0 && index < decimal->count ? decimal->figures[index] : '0');
    }
    return digits;
}

static struct digits spell_with_exponent(struct decimal decimal)
{
    int exponent = decimal.point - 1;
    decimal.point = 1;
    struct digits digits = spell(&decimal, decimal.count - 1, false);
    size_t length = strlen(digits.text);
    g_snprintf(digits.text + length, sizeof digits.text - length, "e%+d", exponent);
    return digits;
}

struct digits digits_exact(const char *number)
{
    struct decimal decimal = parse(number);
    if (ABS(decimal.point - 1) > PLAIN_EXPONENT_MAX)
        return spell_with_exponent(decimal);
    return spell(&decimal, MAX(decimal.count - decimal.point, 0), false);
}

struct digits digits_rounded(const char *number, struct digits_style style)
{
    g_assert(style.decimals >= 0 && style.decimals <= PLAIN_EXPONENT_MAX);
    struct decimal decimal = parse(number);
    decimal.point += style.shift;
    if (decimal.count > 0 && decimal.point - 1 > PLAIN_EXPONENT_MAX)
        return spell_with_exponent(decimal);
    keep_figures(&decimal, decimal.point + style.decimals);
    return spell(&decimal, style.decimals, style.thousands);
}

int digits_decimals(const char *number)
{
    struct decimal decimal = parse(number);
    keep_figures(&decimal, DBL_DIG);
    return MAX(decimal.count - decimal.point, 0);
}

struct digits digits_of(double value, int significant)
{
    char format[16];
    g_snprintf(format, sizeof format, "%%.%dg", significant);
    struct digits digits;
    g_ascii_formatd(digits.text, sizeof digits.text, format, value);
    return digits;
}
