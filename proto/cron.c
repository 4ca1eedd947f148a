#include "proto/cron.h"

#include <ctype.h>
#include <strings.h>
#include <time.h>

#include "proto/span.h"

#define BIT(value) (UINT64_C(1) << (value))
#define LAST_DAY BIT(0)
#define BLANKS " \t\r\n"

enum { SECOND, MINUTE, HOUR, DAY, MONTH, WEEKDAY, FIELD_COUNT };
enum { DAY_S = 24 * 60 * 60 };

static const char *const month_names[] = {
    "january", "february",  "march",   "april",    "may",      "june", "july",
    "august",  "september", "october", "november", "december", NULL,
};
static const char *const weekday_names[] = {
    "sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", NULL,
};

static const struct field {
    const char *name;
    int min, max;
    int period;               /* 7 is Sunday again */
    const char *const *words; /* for the values from `min` on */
    const char *others;       /* for messages: what it takes beside numbers */
} fields[FIELD_COUNT] = {
    [SECOND] = {"second", 0, 59, 60, NULL, ""},
    [MINUTE] = {"minute", 0, 59, 60, NULL, ""},
    [HOUR] = {"hour", 0, 23, 24, NULL, ""},
    [DAY] = {"day of the month", 1, 31, 31, NULL, ", or L for the last"},
    [MONTH] = {"month", 1, 12, 12, month_names, ", or JAN to DEC"},
    [WEEKDAY] = {"day of the week", 0, 7, 7, weekday_names, ", or SUN to SAT"},
};

static const struct {
    const char *name, *meaning;
} shorthands[] = {
    {"@yearly", "0 0 1 1 *"}, {"@annually", "0 0 1 1 *"}, {"@monthly", "0 0 1 * *"},
    {"@weekly", "0 0 * * 0"}, {"@daily", "0 0 * * *"},    {"@midnight", "0 0 * * *"},
    {"@hourly", "0 * * * *"},
};

/* ---- Parsing ---- */

/* Gives what precedes the separator, and leaves what follows it: absent if there was none. */
static struct sc_span cut(struct sc_span *rest, char separator)
{
    struct sc_span whole = *rest;
    const char *found = memchr(whole.text, separator, whole.length);
    size_t length = found ? (size_t)(found - whole.text) : whole.length;
    *rest = found ? (struct sc_span){found + 1, whole.length - length - 1} : SC_NO_SPAN;
    return (struct sc_span){whole.text, length};
}

static bool spells(struct sc_span text, const char *word)
{
    return text.length == strlen(word) && strncasecmp(text.text, word, text.length) == 0;
}

/* -1 for anything but a small number. */
static int number_of(struct sc_span text)
{
    int number = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (!isdigit((unsigned char)text.text[i]) || number > 1000)
            return -1;
        number = 10 * number + (text.text[i] - '0');
    }
    return text.length > 0 ? number : -1;
}

static bool parse_value(const struct field *field, struct sc_span text, int *value,
                        struct sc_error *error)
{
    *value = number_of(text);
    for (int i = 0; field->words && field->words[i]; i++) {
        if (text.length >= 3 && strncasecmp(text.text, field->words[i], text.length) == 0)
            *value = field->min + i;
    }
    if (*value < field->min || *value > field->max)
        return sc_fail(error, SC_CODE_INVALID, "\"%.*s\" is not one of %d to %d%s",
                       SC_SPAN_ARGS(text), field->min, field->max, field->others);
    return true;
}

/* A range that wraps around, such as FRI-MON, ends past the field's `max`. */
static bool parse_range(const struct field *field, struct sc_span text, bool stepped, int *first,
                        int *last, struct sc_error *error)
{
    *first = field->min;
    *last = field->max;
    if (spells(text, "*"))
        return true;
    if (!parse_value(field, cut(&text, '-'), first, error))
        return false;
    if (!text.text) {
        *last = stepped ? field->max : *first;
        return true;
    }
    if (!parse_value(field, text, last, error))
        return false;
    if (*last < *first)
        *last += field->period;
    return true;
}

static bool parse_item(const struct field *field, struct sc_span text, uint64_t *set,
                       struct sc_error *error)
{
    if (field == &fields[DAY] && spells(text, "L")) {
        *set |= LAST_DAY;
        return true;
    }
    int first, last;
    struct sc_span range = cut(&text, '/');
    if (!parse_range(field, range, text.text != NULL, &first, &last, error))
        return false;
    int step = text.text ? number_of(text) : 1;
    if (step < 1 || step > field->period)
        return sc_fail(error, SC_CODE_INVALID,
                       "the step \"%.*s\" is not one of 1 to %d; a step counts within its field",
                       SC_SPAN_ARGS(text), field->period);
    for (int value = first; value <= last; value += step)
        *set |= BIT(field->min + (value - field->min) % field->period);
    return true;
}

static bool parse_field(const struct field *field, struct sc_span text, uint64_t *set,
                        struct sc_error *error)
{
    for (struct sc_span rest = text; rest.text;) {
        if (!parse_item(field, cut(&rest, ','), set, error))
            return sc_fail_within(error, "in the %s \"%.*s\"", field->name, SC_SPAN_ARGS(text));
    }
    return true;
}

/* Counts every word, and keeps the first few. */
static size_t split(const char *text, struct sc_span words[static FIELD_COUNT])
{
    size_t count = 0;
    for (text += strspn(text, BLANKS); *text; text += strspn(text, BLANKS), count++) {
        struct sc_span word = {text, strcspn(text, BLANKS)};
        if (count < FIELD_COUNT)
            words[count] = word;
        text += word.length;
    }
    return count;
}

static const char *meaning_of(struct sc_span shorthand)
{
    for (size_t i = 0; i < sizeof shorthands / sizeof *shorthands; i++) {
        if (spells(shorthand, shorthands[i].name))
            return shorthands[i].meaning;
    }
    return NULL;
}

static bool split_fields(const char *text, struct sc_span words[static FIELD_COUNT],
                         struct sc_error *error)
{
    size_t count = split(text, words);
    if (count > 0 && words[0].text[0] == '@') {
        const char *meaning = count == 1 ? meaning_of(words[0]) : NULL;
        if (!meaning)
            return sc_fail(error, SC_CODE_INVALID,
                           "\"%s\" is not @hourly, @daily, @midnight, @weekly, @monthly, @yearly "
                           "or @annually",
                           text);
        count = split(meaning, words);
    }
    if (count == FIELD_COUNT - 1) {
        memmove(&words[MINUTE], words, count * sizeof *words);
        words[SECOND] = SC_LITERAL("0");
    } else if (count != FIELD_COUNT) {
        return sc_fail(error, SC_CODE_INVALID,
                       "needs 5 fields (minute, hour, day of the month, month, day of the week), "
                       "or 6 with the second first, and has %zu; an example is \"30 18 * * "
                       "MON-FRI\"",
                       count);
    }
    return true;
}

static int days_in(int month, bool leap_year)
{
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return days[month - 1] + (month == 2 && leap_year);
}

/* Every date falls on every day of the week in some year, so `weekdays` rules none out. */
static bool can_fire(const struct sc_cron *cron)
{
    for (int month = 1; month <= 12; month++) {
        uint64_t days_that_exist = BIT(days_in(month, true) + 1) - 1;
        if (cron->months & BIT(month) && cron->days & days_that_exist)
            return true;
    }
    return cron->either_day;
}

/* As in Vixie cron, the first character decides: a step over the whole field is a wildcard too. */
static bool is_wildcard(struct sc_span field)
{
    return field.text[0] == '*';
}

bool sc_cron_parse(const char *text, struct sc_cron *cron, struct sc_error *error)
{
    if (strlen(text) > SC_CRON_BYTES_MAX)
        return sc_fail(error, SC_CODE_INVALID, "is longer than %d bytes", SC_CRON_BYTES_MAX);
    struct sc_span words[FIELD_COUNT];
    if (!split_fields(text, words, error))
        return false;
    *cron = (struct sc_cron){
        .either_day = !is_wildcard(words[DAY]) && !is_wildcard(words[WEEKDAY]),
        .fixed_time = !is_wildcard(words[HOUR]) && !is_wildcard(words[MINUTE]),
    };
    uint64_t *sets[FIELD_COUNT] = {&cron->seconds, &cron->minutes, &cron->hours,
                                   &cron->days,    &cron->months,  &cron->weekdays};
    for (int i = 0; i < FIELD_COUNT; i++) {
        if (!parse_field(&fields[i], words[i], sets[i], error))
            return false;
    }
    if (!can_fire(cron))
        return sc_fail(error, SC_CODE_INVALID,
                       "can never fire: the month \"%.*s\" has no day \"%.*s\"; L is the last day "
                       "of any month",
                       SC_SPAN_ARGS(words[MONTH]), SC_SPAN_ARGS(words[DAY]));
    return true;
}

/* ---- Matching ---- */

static bool matches_date(const struct sc_cron *cron, const struct tm *date)
{
    int year = date->tm_year + 1900, month = date->tm_mon + 1;
    bool leap_year = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    bool is_last = date->tm_mday == days_in(month, leap_year);
    bool day = cron->days & (BIT(date->tm_mday) | (is_last ? LAST_DAY : 0));
    bool weekday = cron->weekdays & BIT(date->tm_wday);
    return cron->months & BIT(month) && (cron->either_day ? day || weekday : day && weekday);
}

/* How far it is from `value` to the next member of the set, or else to the end of the field. */
static int distance(uint64_t set, int value, int period)
{
    uint64_t ahead = (set | BIT(period)) >> value;
    return __builtin_ctzll(ahead);
}

/* 0 for a match, and otherwise a number of seconds within which there is none. */
static int seconds_to_skip(const struct sc_cron *cron, const struct tm *at)
{
    int into_hour_s = 60 * at->tm_min + at->tm_sec;
    if (!matches_date(cron, at))
        return DAY_S - 3600 * at->tm_hour - into_hour_s;
    int hours = distance(cron->hours, at->tm_hour, 24);
    if (hours > 0)
        return 3600 * hours - into_hour_s;
    int minutes = distance(cron->minutes, at->tm_min, 60);
    if (minutes > 0)
        return 60 * minutes - at->tm_sec;
    return distance(cron->seconds, at->tm_sec, 60);
}

int64_t sc_cron_first_match(const struct sc_cron *cron, int64_t reading_s)
{
    for (time_t at = reading_s;;) {
        struct tm parts;
        int skip_s = seconds_to_skip(cron, gmtime_r(&at, &parts));
        if (skip_s == 0)
            return at;
        at += skip_s;
    }
}

/* ---- Counting ---- */

static int64_t members_below(uint64_t set, int value)
{
    return __builtin_popcountll(set & (BIT(value) - 1));
}

/* On a date that matches, in the first `elapsed_s` of the day. */
static int64_t matches_within(const struct sc_cron *cron, int elapsed_s)
{
    int hour = elapsed_s / 3600, minute = elapsed_s / 60 % 60;
    int64_t each_minute = members_below(cron->seconds, 60);
    int64_t count =
        members_below(cron->hours, hour) * members_below(cron->minutes, 60) * each_minute;
    if (!(cron->hours & BIT(hour)))
        return count;
    count += members_below(cron->minutes, minute) * each_minute;
    return count + (cron->minutes & BIT(minute) ? members_below(cron->seconds, elapsed_s % 60) : 0);
}

int64_t sc_cron_count(const struct sc_cron *cron, int64_t from_s, int64_t end_s)
{
    int64_t count = 0;
    for (time_t at = from_s; at < end_s;) {
        struct tm parts;
        gmtime_r(&at, &parts);
        int first_s = 3600 * parts.tm_hour + 60 * parts.tm_min + parts.tm_sec;
        int span_s = end_s - at < DAY_S - first_s ? (int)(end_s - at) : DAY_S - first_s;
        if (matches_date(cron, &parts))
            count += matches_within(cron, first_s + span_s) - matches_within(cron, first_s);
        at += span_s;
    }
    return count;
}
