/* The name of a source's file, which may hold the report's date. */
#include "proto/months.h"
#include "proto/utf8.h"
#include "reporting/artifacts/file.h"
#include "reporting/sources/source.h"

#define MARK "{as_of"
#define ISO_FORMAT "%Y-%m-%d"

enum { FILE_NAME_BYTES_MAX = 1024 };

/* A few of strftime()'s, which would name the months in the server's language. */
static bool add_field(GString *name, char letter, const char *as_of)
{
    const char *year = as_of, *month = as_of + strlen("YYYY-"), *day = month + strlen("MM-");
    const char *month_name = sc_month_name((int)g_ascii_strtoll(month, NULL, 10));
    const struct {
        char letter;
        struct sc_span text;
    } fields[] = {
        {'Y', {year, 4}}, {'y', {year + 2, 2}},   {'m', {month, 2}},
        {'d', {day, 2}},  {'b', {month_name, 3}}, {'B', sc_span_of(month_name)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (fields[i].letter == letter)
            return g_string_append_len(name, fields[i].text.text, (gssize)fields[i].text.length);
    }
    return false;
}

/* The format ends at a brace. One with no field, such as YYYYMMDD, is surely a mistake. */
static bool add_date(GString *name, const char *format, const char *as_of)
{
    bool has_field = false;
    for (const char *at = format; *at != '}'; at++) {
        has_field |= *at == '%';
        if (*at != '%')
            g_string_append_c(name, *at);
        else if (!add_field(name, *++at, as_of))
            return false;
    }
    return has_field;
}

char *source_file_name(const char *file, const char *as_of)
{
    g_autoptr(GString) name = g_string_new("");
    for (const char *mark; (mark = strstr(file, MARK));) {
        g_string_append_len(name, file, mark - file);
        const char *rest = mark + strlen(MARK), *end = strchr(rest, '}');
        if (!end || (end != rest && *rest != ':') ||
            !add_date(name, end == rest ? ISO_FORMAT "}" : rest + 1, as_of))
            return NULL;
        file = end + 1;
    }
    return g_strconcat(name->str, file, NULL);
}

const char *source_file_fault(const char *text)
{
    if (strlen(text) > FILE_NAME_BYTES_MAX)
        return "must be at most 1024 bytes long";
    if (!sc_is_plain_text(sc_span_of(text)))
        return "must have no control character, such as \\n or \\t; write / between folders";
    g_autofree char *name = source_file_name(text, "2026-03-31");
    if (!name)
        return "must write the date as {as_of}, or with a format of %Y %y %m %d %b %B, such as "
               "{as_of:%Y%m%d}";
    if (!path_stays_below(name))
        return "must be a path relative to the sources folder, with no \"..\"";
    return NULL;
}
