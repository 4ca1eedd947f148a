#include "engine/runtime/log.h"

#include <glib.h>
#include <stdio.h>

#include "proto/times.h"
#include "proto/utf8.h"

void log_line(const char *level, const char *role, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    sc_utf8_repair(message);

    g_autoptr(GString) line = g_string_new(sc_instant_text(sc_wall_clock_ns()).text);
    g_string_append_printf(line, " %s %s: ", level, role);
    for (const char *at = message; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (sc_is_control(character))
            g_string_append_printf(line, "\\x%02x", character);
        else
            g_string_append_unichar(line, character);
    }
    g_string_append_c(line, '\n');
    fputs(line->str, stderr);
}
