#include "reporting/render/style.h"

#include <float.h>
#include <glib.h>
#include <math.h>

#include "proto/times.h"
#include "reporting/render/wording.h"

enum { YEAR_MIN = 1900, YEAR_MAX = 2200 };
enum { AMOUNT_DECIMALS = 2, QUOTED_DECIMALS_MAX = 6, EXTRA_DECIMALS_MAX = 4 };

/* What sums of doubles leave where they should cancel, as a share of the largest value. */
static const double noise_share = 1e-13;

static void add_number(struct profile *profile, const char *number)
{
    double value = g_ascii_strtod(number, NULL);
    bool first = profile->numbers++ == 0;
    profile->least = first ? value : MIN(profile->least, value);
    profile->greatest = first ? value : MAX(profile->greatest, value);
    if (value != 0 && (profile->finest == 0 || fabs(value) < profile->finest))
        profile->finest = fabs(value);
    int decimals = digits_decimals(number);
    profile->decimals = MAX(profile->decimals, decimals);
    int64_t integer;
    profile->sum += sc_json_integer(sc_span_of(number), &integer) ? (long double)integer : value;
}

long text_width(const char *text)
{
    long width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += 1 + ((unsigned char)*text >= 0x80 && g_unichar_iswide(g_utf8_get_char(text)));
    return width;
}

void profile_add(struct profile *profile, struct cell cell)
{
    if (cell.kind == SC_JSON_NUMBER) {
        add_number(profile, cell.text);
    } else if (cell.kind == SC_JSON_STRING) {
        profile->texts++;
        profile->dates += sc_date_valid(cell.text) && !g_str_has_prefix(cell.text, "0000");
        long width = text_width(cell.text);
        profile->widest_text = MAX(profile->widest_text, width);
    }
}

bool profile_is_numbers(const struct profile *profile)
{
    return profile->numbers > 0 && profile->texts == 0;
}

bool profile_is_dates(const struct profile *profile)
{
    return profile->dates > 0 && profile->dates == profile->texts && profile->numbers == 0;
}

static double largest(const struct profile *profile)
{
    return MAX(fabs(profile->least), fabs(profile->greatest));
}

struct cell profile_sum(const struct profile *profile, struct sc_arena *arena)
{
    if (profile->texts > 0)
        return (struct cell){SC_JSON_STRING, "no total: has text"};
    if (profile->numbers == 0)
        return (struct cell){SC_JSON_NULL, ""};
    if (!(fabsl(profile->sum) <= DBL_MAX))
        return (struct cell){SC_JSON_STRING, "no total: too large"};
    struct digits sum = digits_of((double)profile->sum, DBL_DIG + 1);
    if (profile->decimals == 0 && fabsl(profile->sum) < 1e20L)
        g_snprintf(sum.text, sizeof sum.text, "%.0Lf", profile->sum);
    /* A sum has no more decimals than its terms, so any further ones are noise. */
    if (profile->decimals <= DECIMALS_MAX)
        sum = digits_rounded(sum.text, (struct digits_style){.decimals = profile->decimals});
    return (struct cell){SC_JSON_NUMBER, sc_arena_copy(arena, sc_span_of(sum.text))};
}

/* The power of ten of the first figure. */
static int magnitude(double value)
{
    return value > 0 && isfinite(value) ? (int)floor(log10(value)) : 0;
}

/* Whole numbers that name something, and do not count it. */
static bool holds_labels(const char *name, bool leads, const struct profile *profile)
{
    if (profile->decimals > 0 || profile->least < 0)
        return false;
    bool alike = profile->numbers > 1 && magnitude(profile->least) == magnitude(profile->greatest);
    return name_suggests_label(name) || (leads && alike) ||
           (profile->least >= YEAR_MIN && profile->greatest <= YEAR_MAX);
}

/* Amounts get cents. Quoted prices and rates keep their decimals. What was computed gets four
 * figures of its smallest value, as far as its largest stays within seven. */
static int suggested_decimals(const struct profile *profile, int shift)
{
    int present = MAX(profile->decimals - shift, 0);
    int top = magnitude(largest(profile)) + shift, bottom = magnitude(profile->finest) + shift;
    if (present == 0)
        return 0;
    if (shift != 0)
        return MIN(present, CLAMP(1 - top, AMOUNT_DECIMALS, DECIMALS_MAX));
    if (present <= QUOTED_DECIMALS_MAX && top < 5)
        return top >= 3 ? MAX(present, AMOUNT_DECIMALS) : present;
    return MIN(MAX(present, AMOUNT_DECIMALS),
               CLAMP(MIN(3 - bottom, 6 - top), AMOUNT_DECIMALS, DECIMALS_MAX));
}

struct style style_settle(const char *name, bool leads, const struct column_look *look,
                          const struct profile *profile)
{
    bool is_amount = look->total || look->unit || look->scale != SCALE_UNITS ||
                     look->decimals > 0 || look->thousands == true;
    struct style style = {.scale = look->scale, .is_whole = profile->decimals == 0};
    if (look->notation != UNDECLARED)
        style.notation = (enum notation)look->notation;
    else if (!is_amount && holds_labels(name, leads, profile))
        style.notation = NOTATION_PLAIN;
    struct digits_style *digits = &style.digits;
    digits->shift = style.notation == NOTATION_PERCENT ? 2 : -3 * (int)look->scale;
    digits->thousands =
        look->thousands == UNDECLARED ? style.notation != NOTATION_PLAIN : look->thousands;
    digits->decimals = look->decimals;
    if (look->decimals == UNDECLARED) {
        digits->decimals = suggested_decimals(profile, digits->shift);
        style.is_minute = magnitude(largest(profile)) + digits->shift < 2 - DECIMALS_MAX;
        style.noise = noise_share * largest(profile);
        style.faint = look->scale ? 0 : 0.5 * pow(10, -digits->decimals - digits->shift);
    }
    return style;
}

static bool is_faint(const struct style *style, double value)
{
    return fabs(value) < style->faint && fabs(value) > style->noise;
}

int style_decimals(const struct style *style, const char *number)
{
    double value = g_ascii_strtod(number, NULL);
    if (!is_faint(style, value))
        return style->digits.decimals;
    int needed = digits_decimals(digits_of(value, 2).text) - style->digits.shift;
    return needed <= style->digits.decimals + EXTRA_DECIMALS_MAX ? needed : style->digits.decimals;
}

struct digits style_number(const struct style *style, const char *number)
{
    double value = g_ascii_strtod(number, NULL);
    struct digits_style own = style->digits;
    own.decimals = style_decimals(style, number);
    struct digits digits = digits_rounded(number, own);
    if (style->is_minute)
        digits = digits_of(value * pow(10, own.shift), 4);
    else if (is_faint(style, value) && own.decimals == style->digits.decimals)
        digits = (struct digits){"≈0"};
    if (style->notation == NOTATION_PERCENT)
        g_strlcat(digits.text, "%", sizeof digits.text);
    return digits;
}

long style_width(const struct style *style, const struct profile *profile)
{
    const double extremes[] = {profile->least, profile->greatest, profile->finest,
                               (double)profile->sum};
    long width = profile->widest_text;
    for (size_t i = 0; profile->numbers > 0 && i < G_N_ELEMENTS(extremes); i++) {
        long length = (long)strlen(style_number(style, digits_of(extremes[i], DBL_DIG).text).text);
        width = MAX(width, length);
    }
    return width;
}

const char *style_unit(const struct column_look *look, struct sc_arena *arena)
{
    const char *unit = look->unit ? look->unit : "";
    if (look->scale == SCALE_UNITS)
        return unit;
    return sc_arena_printf(arena, "%s%s%s", unit, *unit ? " " : "",
                           sc_word(&scales, (int)look->scale));
}
