#include "engine/runtime/log.h"

#include <glib.h>
#include <stdio.h>

#include "proto/times.h"
#include "proto/utf8.h"

enum { BURST_LINES = 100, BURST_SECONDS = 10 };

struct burst {
    int64_t began_ns;
    int lines;
};

/* Counts a line of that kind, and gives its place in the present burst. */
static int place_in_burst(const char *format)
{
    static GMutex lock;
    static GHashTable *bursts;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    if (!bursts)
        bursts = g_hash_table_new(NULL, NULL);
    struct burst *burst = g_hash_table_lookup(bursts, format);
    if (!burst)
        g_hash_table_insert(bursts, (void *)format, burst = g_new0(struct burst, 1));
    int64_t now_ns = sc_monotonic_ns();
    if (now_ns - burst->began_ns > BURST_SECONDS * SC_SECOND)
        *burst = (struct burst){now_ns, 0};
    return ++burst->lines;
}

void log_line(const char *level, const char *role, const char *format, ...)
{
    int place = place_in_burst(format);
    if (place > BURST_LINES)
        return;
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
    if (place == BURST_LINES)
        g_string_append_printf(line, " (more lines like this are left out for up to %d s)",
                               BURST_SECONDS);
    g_string_append_c(line, '\n');
    fputs(line->str, stderr);
}
