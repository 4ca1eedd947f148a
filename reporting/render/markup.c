#include "reporting/render/markup.h"

#include <math.h>

#include "proto/utf8.h"

#define MARK_OPENS "\n<!-- "
#define MARK_CLOSES " -->\n"

extern const char reporting_render_page_html[], reporting_render_page_css[];

/* A fragment runs from the line after its mark to the line end before the next mark. */
static void *index_fragments(void *unused G_GNUC_UNUSED)
{
    GHashTable *fragments = g_hash_table_new(g_str_hash, g_str_equal);
    g_auto(GStrv) parts = g_strsplit(reporting_render_page_html, MARK_OPENS, -1);
    for (char **part = parts + 1; *part; part++) {
        const char *close = strstr(*part, MARK_CLOSES);
        g_hash_table_insert(fragments, g_strndup(*part, (size_t)(close - *part)),
                            g_strdup(close + strlen(MARK_CLOSES)));
    }
    return fragments;
}

static void append_escaped(GString *page, const char *text)
{
    for (const char *next; *text; text = next) {
        next = g_utf8_next_char(text);
        if (strchr("<>&\"'", *text))
            g_string_append_printf(page, "&#%d;", *text);
        else if (sc_is_control(g_utf8_get_char(text)) && !strchr("\t\r\n", *text))
            g_string_append(page, "\uFFFD");
        else
            g_string_append_len(page, text, next - text);
    }
}

void markup_put(GString *page, const char *const *fragment_and_texts)
{
    static GOnce indexed = G_ONCE_INIT;
    const char *rest =
        g_hash_table_lookup(g_once(&indexed, index_fragments, NULL), *fragment_and_texts);
    g_assert(rest);
    int count = (int)g_strv_length((char **)fragment_and_texts);
    for (const char *slot; (slot = strchr(rest, '$')); rest = slot + strlen("$1")) {
        int index = g_ascii_digit_value(slot[1]);
        g_assert(index > 0 && index < count);
        g_string_append_len(page, rest, slot - rest);
        append_escaped(page, fragment_and_texts[index]);
    }
    g_string_append(page, rest);
}

void put_style_sheet(GString *page)
{
    g_string_append(page, reporting_render_page_css);
}

struct digits coordinate(double value)
{
    g_assert(isfinite(value));
    return digits_of(round(value * 100) / 100, 8);
}
