#include "proto/times.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static const struct {
    const char *name;
    int64_t ns;
} units[] = {
    {"d", SC_DAY}, {"h", SC_HOUR}, {"m", SC_MINUTE}, {"s", SC_SECOND}, {"ms", SC_MILLISECOND},
};
enum { UNIT_COUNT = sizeof units / sizeof *units };

bool sc_duration_parse(const char *text, int64_t *duration_ns)
{
    int64_t count = 0;
    const char *unit = text;
    for (; isdigit((unsigned char)*unit) && count <= SC_DURATION_MAX; unit++)
        count = 10 * count + (*unit - '0');
    for (int i = 0; i < UNIT_COUNT && unit != text; i++) {
        if (strcmp(unit, units[i].name) == 0 && count <= SC_DURATION_MAX / units[i].ns) {
            *duration_ns = count * units[i].ns;
            return true;
        }
    }
    return false;
}

struct sc_time_text sc_duration_text(int64_t duration_ns)
{
    duration_ns -= duration_ns % SC_MILLISECOND;
    int i = 0;
    while (i < UNIT_COUNT - 1 && (duration_ns == 0 || duration_ns % units[i].ns != 0))
        i++;
    struct sc_time_text out;
    snprintf(out.text, sizeof out.text, "%" PRId64 "%s", duration_ns / units[i].ns, units[i].name);
    return out;
}

struct sc_time_text sc_duration_rough(int64_t duration_ns)
{
    struct sc_time_text out;
    if (duration_ns < SC_SECOND)
        return sc_duration_text(duration_ns);
    if (duration_ns < SC_MINUTE) {
        int tenths = (int)(duration_ns / (SC_SECOND / 10));
        snprintf(out.text, sizeof out.text, "%d.%ds", tenths / 10, tenths % 10);
        return out;
    }
    int i = 0;
    while (duration_ns < units[i].ns)
        i++;
    snprintf(out.text, sizeof out.text, "%d%.1s %d%.1s", (int)(duration_ns / units[i].ns),
             units[i].name, (int)(duration_ns % units[i].ns / units[i + 1].ns), units[i + 1].name);
    return out;
}

bool sc_rate_parse(const char *text, int64_t *interval_ns)
{
    enum { COUNT_MAX = 1000000 };
    int64_t count = 0, period_ns;
    for (; isdigit((unsigned char)*text) && count <= COUNT_MAX; text++)
        count = 10 * count + (*text - '0');
    if (count < 1 || count > COUNT_MAX || *text++ != '/')
        return false;
    struct sc_time_text one;
    snprintf(one.text, sizeof one.text, "1%s", text);
    if (!sc_duration_parse(isdigit((unsigned char)*text) ? text : one.text, &period_ns) ||
        period_ns == 0)
        return false;
    *interval_ns = (period_ns + count - 1) / count;
    return true;
}

/* Takes `prefix`, if it is not NUL, and then exactly `digits` digits that make at most `max`. */
static bool take_number(const char **at, char prefix, int digits, int max, int *number)
{
    if (prefix && *(*at)++ != prefix)
        return false;
    for (*number = 0; digits > 0; digits--) {
        if (!isdigit((unsigned char)**at))
            return false;
        *number = 10 * *number + (*(*at)++ - '0');
    }
    return *number <= max;
}

static bool take_date(const char **at, int *year, int64_t *midnight_s)
{
    int month, day;
    if (!take_number(at, 0, 4, 9999, year) || !take_number(at, '-', 2, 12, &month) ||
        !take_number(at, '-', 2, 31, &day))
        return false;
    struct tm date = {.tm_year = *year - 1900, .tm_mon = month - 1, .tm_mday = day};
    *midnight_s = timegm(&date);
    /* timegm() moves a day that does not exist into another month. */
    return date.tm_mon == month - 1 && *year > 0;
}

static bool take_hours_and_minutes(const char **at, int64_t *ns)
{
    int hours, minutes;
    if (!take_number(at, 0, 2, 23, &hours) || !take_number(at, ':', 2, 59, &minutes))
        return false;
    *ns = hours * SC_HOUR + minutes * SC_MINUTE;
    return true;
}

static bool take_seconds(const char **at, int64_t *ns)
{
    int seconds;
    if (!take_number(at, ':', 2, 60, &seconds))
        return false;
    *ns = seconds * SC_SECOND;
    if (**at != '.')
        return true;
    const char *first = ++*at;
    for (int64_t place = SC_SECOND / 10; isdigit((unsigned char)**at); place /= 10)
        *ns += place * (*(*at)++ - '0');
    return *at != first;
}

static bool take_offset(const char **at, int64_t *ns)
{
    char sign = *(*at)++;
    *ns = 0;
    if (sign == 'Z' || sign == 'z')
        return true;
    if ((sign != '+' && sign != '-') || !take_hours_and_minutes(at, ns))
        return false;
    *ns *= sign == '-' ? -1 : 1;
    return true;
}

bool sc_instant_parse(const char *text, int64_t *instant_ns)
{
    int year;
    int64_t midnight_s, minutes_ns, seconds_ns, offset_ns;
    if (!take_date(&text, &year, &midnight_s) || year < 1678 || year > 2261 || *text == '\0' ||
        !strchr("Tt ", *text++) || !take_hours_and_minutes(&text, &minutes_ns) ||
        !take_seconds(&text, &seconds_ns) || !take_offset(&text, &offset_ns) || *text != '\0')
        return false;
    *instant_ns = midnight_s * SC_SECOND + minutes_ns + seconds_ns - offset_ns;
    return true;
}

struct sc_time_text sc_instant_text(int64_t instant_ns)
{
    int64_t fraction_ns = (instant_ns % SC_SECOND + SC_SECOND) % SC_SECOND;
    time_t seconds = instant_ns / SC_SECOND - (instant_ns % SC_SECOND < 0);
    struct tm parts;
    struct sc_time_text out;
    size_t used = strftime(out.text, sizeof out.text, "%FT%TZ", gmtime_r(&seconds, &parts)) - 1;
    if (fraction_ns > 0)
        snprintf(out.text + used, sizeof out.text - used, ".%06dZ", (int)(fraction_ns / 1000));
    return out;
}

bool sc_date_valid(const char *text)
{
    int year;
    int64_t midnight_s;
    return take_date(&text, &year, &midnight_s) && *text == '\0';
}

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SC_SECOND + now.tv_nsec;
}

int64_t sc_wall_clock_ns(void)
{
    return read_clock(CLOCK_REALTIME);
}

int64_t sc_monotonic_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

const char *sc_date_fault(const char *text)
{
    return sc_date_valid(text) ? NULL : "must be a day that exists, written as YYYY-MM-DD";
}
