#include "engine/runtime/zone.h"

#include <string.h>

#define ZONE_FOLDER "/usr/share/zoneinfo/"

struct entry {
    char *path;
    GTimeZone *zone; /* NULL until it is asked for */
};

static GMutex lock;
static GHashTable *entries; /* by name in lower case */

/* The database's own source names each zone as "Z NAME …" and each alias as "L TARGET NAME". */
static GHashTable *read_entries(void)
{
    g_autofree char *source = NULL;
    if (!g_file_get_contents(ZONE_FOLDER "tzdata.zi", &source, NULL, NULL))
        return NULL;
    GHashTable *table = g_hash_table_new(g_str_hash, g_str_equal);
    for (char *rest = source, *line; (line = strsep(&rest, "\n"));) {
        if (line[0] != 'Z' && line[0] != 'L')
            continue;
        g_auto(GStrv) words = g_strsplit(line, " ", 4);
        const char *name = words[line[0] == 'Z' ? 1 : 2];
        struct entry *entry = g_new0(struct entry, 1);
        entry->path = g_strconcat(ZONE_FOLDER, name, NULL);
        g_hash_table_insert(table, g_ascii_strdown(name, -1), entry);
    }
    return table;
}

GTimeZone *zone_find(const char *name, struct sc_error *error)
{
    g_autofree char *key = g_ascii_strdown(name ? name : ZONE_DEFAULT, -1);
    g_mutex_lock(&lock);
    if (!entries)
        entries = read_entries();
    struct entry *entry = entries ? g_hash_table_lookup(entries, key) : NULL;
    if (entry && !entry->zone)
        entry->zone = g_time_zone_new_identifier(entry->path);
    GTimeZone *zone = entry ? entry->zone : NULL;
    if (!entries)
        sc_error_set(error, SC_CODE_INVALID,
                     "there are no time zones in " ZONE_FOLDER "; install the tzdata package");
    else if (!zone)
        sc_error_set(error, SC_CODE_INVALID,
                     "\"%s\" is not a known time zone; use an IANA name such as Europe/London, "
                     "America/New_York or UTC",
                     name);
    g_mutex_unlock(&lock);
    return zone;
}

/* From 2038 a zone's file gives a rule instead of dates. Ireland's calls its winter offset of 0 the
 * daylight one, which GLib 2.74 takes as not stated. Britain's rule gives the same clocks. */
static bool is_misread(GTimeZone *zone, int64_t instant_s)
{
    const char *path = g_time_zone_get_identifier(zone);
    return instant_s > INT32_MAX &&
           (g_str_has_suffix(path, "Europe/Dublin") || g_str_has_suffix(path, "Eire"));
}

int64_t zone_offset_s(GTimeZone *zone, int64_t instant_s)
{
    struct sc_error error;
    if (is_misread(zone, instant_s))
        zone = zone_find("Europe/London", &error);
    return g_time_zone_get_offset(
        zone, g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, instant_s));
}

struct sc_time_text zone_date_text(GTimeZone *zone, int64_t instant_ns)
{
    int64_t offset_ns = zone_offset_s(zone, instant_ns / SC_SECOND) * SC_SECOND;
    struct sc_time_text date = sc_instant_text(instant_ns + offset_ns);
    date.text[strlen("YYYY-MM-DD")] = '\0';
    return date;
}
