#include "tools/ctl/reports/csv.h"

#include "tools/ctl/cells.h"

/* A sign with only digits after it, or with nothing, computes nothing. */
static bool could_be_formula(const char *text)
{
    if (*text == '\t' || *text == '\r')
        return true;
    text += strspn(text, " \t\r\n");
    if (*text == '-' || *text == '+')
        return text[1 + strspn(text + 1, G_CSET_DIGITS ".,")] != '\0';
    return *text == '=' || *text == '@';
}

static void append_text(GString *out, const char *text)
{
    const char *quote = strpbrk(text, ",\"\r\n") ? "\"" : "";
    g_string_append(out, quote);
    if (could_be_formula(text))
        g_string_append_c(out, '\'');
    for (; *text; text++) {
        if (*text == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *text);
    }
    g_string_append(out, quote);
}

void csv_append_row(GString *out, struct sc_span row)
{
    SC_ARENA(arena);
    size_t start = out->len;
    const char *separator = "";
    for (struct sc_json_walk cell = sc_json_walk(row); sc_json_next(&cell); separator = ",") {
        g_string_append(out, separator);
        if (sc_json_kind(cell.value) == SC_JSON_NUMBER)
            g_string_append(out, as_number(cell.value, &arena));
        else
            append_text(out, as_text(cell.value, &arena));
    }
    /* Readers skip an empty line, and would lose the row. */
    g_string_append(out, out->len == start ? "\"\"\n" : "\n");
}
