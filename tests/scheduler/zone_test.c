#include <time.h>

#include "engine/runtime/zone.h"
#include "tests/support/suite.h"

static GTimeZone *found(const char *name)
{
    struct sc_error error;
    GTimeZone *zone = zone_find(name, &error);
    ck_assert_msg(zone, "%s", error.message);
    return zone;
}

TEST(a_name_is_found_in_any_letter_case)
{
    ck_assert_ptr_eq(found("europe/LONDON"), found("Europe/London"));
    ck_assert_ptr_eq(found(NULL), found("utc"));
    ck_assert_int_eq(zone_offset_s(found("Etc/GMT+5"), 0), -5 * 3600);
}

TEST(only_the_names_of_zones_are_taken)
{
    static const char *const names[] = {
        "",          "Mars/Olympus", "Europe",    "ABC5",     "+01:00",          "UTC+2",
        "localtime", "posixrules",   "right/UTC", "zone.tab", "../zoneinfo/UTC", "/etc/localtime",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        struct sc_error error;
        ck_assert_msg(!zone_find(names[i], &error), "took %s", names[i]);
        assert_contains(error.message, textf("\"%s\" is not a known time zone", names[i]));
    }
}

static const char *date_in(const char *name, int64_t instant_ns)
{
    return textf("%s", zone_date_text(found(name), instant_ns).text);
}

TEST(a_date_is_the_zones_own)
{
    int64_t instant_ns;
    ck_assert(sc_instant_parse("2030-12-31T11:00:00Z", &instant_ns));
    ck_assert_str_eq(date_in("Pacific/Auckland", instant_ns), "2031-01-01");
    ck_assert_str_eq(date_in("UTC", instant_ns), "2030-12-31");
    ck_assert_str_eq(date_in("Etc/GMT+12", instant_ns), "2030-12-30");
}

/* The years are those in which the files' lists of dates give way to rules. */
static void assert_agrees_with_libc(const char *name)
{
    GTimeZone *zone = found(name);
    g_setenv("TZ", name, true);
    tzset();
    for (time_t at = INT32_MAX - 30000000; at < INT32_MAX + INT64_C(60000000); at += 1000000) {
        struct tm local;
        if (zone_offset_s(zone, at) != localtime_r(&at, &local)->tm_gmtoff)
            ck_abort_msg("%s is wrong at %s", name, sc_instant_text(at * SC_SECOND).text);
    }
}

TEST(every_zone_agrees_with_libc_past_2037)
{
    g_auto(GStrv) lines = g_strsplit(read_file("/usr/share/zoneinfo/zone1970.tab"), "\n", -1);
    ck_assert_int_gt(g_strv_length(lines), 300);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) columns = g_strsplit(*line, "\t", -1);
        if (**line && **line != '#')
            assert_agrees_with_libc(columns[2]);
    }
}
