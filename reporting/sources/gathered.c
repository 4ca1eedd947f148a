#include "reporting/sources/gathered.h"

#include "proto/utf8.h"

struct sandbox *gathering_sandbox(const struct gathering *gathering, sqlite3 *db,
                                  struct sc_error *error)
{
    return sandbox_open(db, (struct bindings){gathering->as_of, gathering->parameters},
                        &sandbox_limits, gathering->wanted, error);
}

/* No source's name has a space. */
char *gathered_omissions_table(const char *table)
{
    return g_strconcat(table, " left out", NULL);
}

void gathered_pass_over(struct gathered *gathered, int64_t line)
{
    if (gathered->passed_over < PASSED_OVER_LINES_MAX)
        gathered->passed_over_lines[gathered->passed_over] = line;
    gathered->passed_over++;
}

void gathered_warn(struct gathered *gathered, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (gathered->warning[0])
        g_strlcat(gathered->warning, "; ", sizeof gathered->warning);
    g_strlcat(gathered->warning, text, sizeof gathered->warning);
    sc_utf8_repair(gathered->warning);
}

void gathered_reset(struct gathered *gathered)
{
    gathered->rows = gathered->left_out = gathered->out_of_scope = gathered->passed_over = 0;
    gathered->warning[0] = '\0';
}
