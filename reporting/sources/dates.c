#include <glib.h>

#include "reporting/sources/spelling.h"

enum { DATE_BYTES_MAX = 64, PART_COUNT = 3, FIRST_SHORT_YEAR_OF_1900S = 69 };

/* A number of `digits` digits, or with none a month's name. */
struct part {
    int value, digits;
};

struct parts {
    struct part at[PART_COUNT];
    char separator; /* the first */
};

static int month_named(const char *word, size_t length)
{
    static const char *const names[][4] = {
        {"january", "januar", "jänner", "janvier"},
        {"february", "februar", "février", "fevrier"},
        {"march", "märz", "mrz", "mars"},
        {"april", "avril"},
        {"may", "mai"},
        {"june", "juni", "juin"},
        {"july", "juli", "juillet"},
        {"august", "août", "aout"},
        {"september", "septembre"},
        {"october", "oktober", "octobre"},
        {"november", "novembre"},
        {"december", "dezember", "décembre", "decembre"},
    };
    /* It begins both juin and juillet. */
    if (length == 3 && g_ascii_strncasecmp(word, "jui", length) == 0)
        return 0;
    for (int month = 0; month < 12 && length >= 3; month++) {
        for (size_t i = 0; i < G_N_ELEMENTS(*names) && names[month][i]; i++) {
            if (g_ascii_strncasecmp(word, names[month][i], length) == 0)
                return month + 1;
        }
    }
    return 0;
}

static bool is_letter(char character)
{
    return g_ascii_isalpha(character) || (unsigned char)character >= 0x80;
}

static void skip_ordinal_ending(const char **text)
{
    static const char *const endings[] = {"st", "nd", "rd", "th", "er"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings) && g_ascii_islower(**text); i++) {
        if (strncmp(*text, endings[i], 2) == 0) {
            *text += 2;
            return;
        }
    }
}

/* A spreadsheet's long date begins with one. */
static const char *past_weekday(const char *text)
{
    static const char *const names[] = {
        "monday", "tuesday",  "wednesday", "thursday",   "friday",   "saturday", "sunday",
        "mon",    "tue",      "wed",       "thu",        "fri",      "sat",      "sun",
        "montag", "dienstag", "mittwoch",  "donnerstag", "freitag",  "samstag",  "sonntag",
        "lundi",  "mardi",    "mercredi",  "jeudi",      "vendredi", "samedi",   "dimanche",
    };
    size_t length = 0;
    while (is_letter(text[length]))
        length++;
    for (size_t i = 0; i < G_N_ELEMENTS(names) && length > 0; i++) {
        if (strlen(names[i]) == length && g_ascii_strncasecmp(text, names[i], length) == 0)
            return text + length + strspn(text + length, ", ");
    }
    return text;
}

static bool take_part(const char **text, struct part *part)
{
    *part = (struct part){0};
    for (; g_ascii_isdigit(**text) && part->digits < 8; (*text)++, part->digits++)
        part->value = 10 * part->value + (**text - '0');
    if (part->digits > 0) {
        skip_ordinal_ending(text);
        return true;
    }
    const char *word = *text;
    while (is_letter(**text))
        (*text)++;
    part->value = month_named(word, (size_t)(*text - word));
    return part->value > 0;
}

static bool is_time_or_nothing(const char *text)
{
    if (*text == '\0')
        return true;
    size_t gap = strspn(text, "T, "), hour = strspn(text + gap, "0123456789");
    return gap > 0 && hour > 0 && hour <= 2 && text[gap + hour] == ':' &&
           text[strspn(text, "0123456789:.,+- TZAPMapmUCG")] == '\0';
}

static bool split(const char *text, struct parts *parts)
{
    if (!take_part(&text, &parts->at[0]))
        return false;
    parts->separator = *text;
    if (parts->at[0].digits == 8) {
        int packed = parts->at[0].value;
        *parts =
            (struct parts){{{packed / 10000, 4}, {packed / 100 % 100, 2}, {packed % 100, 2}}, '\0'};
        return is_time_or_nothing(text);
    }
    for (int i = 1; i < PART_COUNT; i++) {
        while (*text == '-' || *text == '/' || *text == '.' || *text == ',' || *text == ' ')
            text++;
        if (!take_part(&text, &parts->at[i]))
            return false;
    }
    return is_time_or_nothing(text);
}

static void add(struct reading *reading, unsigned ways, struct part year, struct part month,
                struct part day)
{
    if (year.digits == 2)
        year.value += year.value < FIRST_SHORT_YEAR_OF_1900S ? 2000 : 1900;
    if ((year.digits != 2 && year.digits != 4) || year.value < 1000 || month.digits > 2 ||
        day.digits == 0 || day.digits > 2 ||
        !g_date_valid_dmy((GDateDay)day.value, (GDateMonth)month.value, (GDateYear)year.value))
        return;
    reading->ways |= ways;
    for (int way = 0; way < WAY_COUNT; way++) {
        if (ways & 1U << way)
            reading->values[way] = year.value * 10000 + month.value * 100 + day.value;
    }
}

static void interpret(const struct parts *parts, enum date_order order, struct reading *reading)
{
    struct part first = parts->at[0], second = parts->at[1], third = parts->at[2];
    bool unstated = order == DATE_ORDER_UNSTATED;
    if (first.digits == 4 || (order == DATE_ORDER_YMD && first.digits == 2 && third.digits <= 2)) {
        add(reading, EITHER_WAY, first, second, third);
    } else if (first.digits == 0) {
        add(reading, EITHER_WAY, third, first, second);
    } else if (second.digits == 0) {
        add(reading, EITHER_WAY, third, second, first);
    } else if (!unstated || parts->separator != '-' || third.digits != 2) {
        /* Unsettled, 26-03-31 could as well begin with its year; and those who write dots put the
         * day first. */
        if (unstated || order == DATE_ORDER_DMY)
            add(reading, 1U << WAY_DAY_FIRST, third, second, first);
        if (unstated ? parts->separator != '.' : order == DATE_ORDER_MDY)
            add(reading, 1U << WAY_MONTH_FIRST, third, first, second);
    }
}

/* Zero, which is in no date, unless all are digits. */
static struct part part_at(const char *text, int digits)
{
    int value = 0;
    for (int i = 0; i < digits; i++) {
        if (text[i] < '0' || text[i] > '9')
            return (struct part){0};
        value = 10 * value + (text[i] - '0');
    }
    return (struct part){value, digits};
}

static struct reading read_any_date(struct sc_span cell, enum date_order order)
{
    struct reading reading = {.none = spells_none(cell)};
    if (reading.none || cell.length >= DATE_BYTES_MAX || memchr(cell.text, '\0', cell.length))
        return reading;
    char text[DATE_BYTES_MAX] = {0};
    memcpy(text, cell.text, cell.length);
    struct parts parts;
    if (split(past_weekday(text), &parts))
        interpret(&parts, order, &reading);
    return reading;
}

/* The usual spelling is tried first, for speed. */
struct reading read_date(struct sc_span cell, enum date_order order)
{
    struct reading iso = {0};
    const char *text = cell.text;
    if (cell.length == strlen("2026-03-31") && text[4] == '-' && text[7] == '-')
        add(&iso, EITHER_WAY, part_at(text, 4), part_at(text + 5, 2), part_at(text + 8, 2));
    return iso.ways != NO_WAY ? iso : read_any_date(cell, order);
}

void date_text(double value, char text[static 11])
{
    static const int places[] = {9, 8, 6, 5, 3, 2, 1, 0};
    unsigned digits = (unsigned)value;
    memcpy(text, "0000-00-00", 11);
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++, digits /= 10)
        text[places[i]] = (char)('0' + digits % 10);
}
