#include "tools/introspection/instants.h"

#include "proto/times.h"

enum { DATE_LENGTH = sizeof "2027-01-04" - 1, MINUTE_LENGTH = sizeof "2027-01-04T18:30" - 1 };

static bool parse(struct sc_span text, int64_t *instant_ns)
{
    char full[64];
    if (text.length < DATE_LENGTH || text.length > sizeof full - sizeof "T00:00:00Z")
        return false;
    memcpy(full, text.text, text.length);
    full[text.length] = '\0';
    if (full[DATE_LENGTH] == ' ')
        full[DATE_LENGTH] = 'T';
    if (sc_instant_parse(full, instant_ns))
        return true;
    g_strlcat(full,
              text.length == DATE_LENGTH     ? "T00:00:00Z"
              : text.length == MINUTE_LENGTH ? ":00Z"
                                             : "Z",
              sizeof full);
    return sc_instant_parse(full, instant_ns);
}

bool instant_read(struct reading *reading, struct sc_span text, int64_t *instant_ns)
{
    return parse(text, instant_ns) ||
           reading_fail(reading, SC_CODE_INVALID,
                        "'%.*s' is no instant; write one like '2026-03-31', '2026-03-31 18:30' (in "
                        "UTC), '2026-03-31T18:30:00+01:00' or ago('2h')",
                        (int)MIN(text.length, 60), text.text);
}

/* A collation cannot fail, so the fault is found at the next row, or at the end. */
static int compare(void *reading, int a_length, const void *a, int b_length, const void *b)
{
    int64_t a_ns = 0, b_ns = 0;
    instant_read(reading, (struct sc_span){a, (size_t)a_length}, &a_ns);
    instant_read(reading, (struct sc_span){b, (size_t)b_length}, &b_ns);
    return (a_ns > b_ns) - (a_ns < b_ns);
}

static void ago(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **values)
{
    const struct reading *reading = sqlite3_user_data(context);
    const char *text = (const char *)sqlite3_value_text(values[0]);
    int64_t duration_ns;
    if (text && sc_duration_parse(text, &duration_ns))
        sqlite3_result_text(context, sc_instant_text(reading->now_ns - duration_ns).text, -1,
                            SQLITE_TRANSIENT);
    else
        sqlite3_result_error(context, "ago() takes a duration such as '30s', '2h' or '7d'", -1);
}

bool instants_install(struct reading *reading)
{
    return sqlite3_create_collation(reading->sql, INSTANT_COLLATION, SQLITE_UTF8, reading,
                                    compare) == SQLITE_OK &&
           sqlite3_create_function(reading->sql, "ago", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                                   reading, ago, NULL, NULL) == SQLITE_OK;
}
