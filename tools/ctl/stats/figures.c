#include "tools/ctl/stats/figures.h"

#include <glib.h>
#include <math.h>

enum { BAR_CELLS = 20, EIGHTHS = 8 };

const char *share_text(double share, struct sc_arena *arena)
{
    if (share > 0 && share < 0.001)
        return "<0.1%";
    if (share > 0.999 && share < 1)
        return ">99.9%";
    return sc_arena_printf(arena, "%.1f%%", 100 * share);
}

const char *as_share(struct sc_span value, struct sc_arena *arena)
{
    return is_given(value) ? share_text(number_in(value, ""), arena) : "";
}

const char *bar_text(double value, double largest, struct sc_arena *arena)
{
    static const char *const parts[EIGHTHS] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    if (isnan(value) || value <= 0)
        return "";
    int eighths = MAX((int)(value / largest * BAR_CELLS * EIGHTHS), 1);
    g_autoptr(GString) bar = g_string_new(NULL);
    for (int cell = 0; cell < eighths / EIGHTHS; cell++)
        g_string_append(bar, "█");
    return sc_arena_printf(arena, "%s%s", bar->str, parts[eighths % EIGHTHS]);
}

const char *window_text(struct sc_span answer, struct sc_arena *arena)
{
    const char *since = as_time(sc_json_member(answer, "since"), arena);
    const char *until = as_time(sc_json_member(answer, "until"), arena);
    return sc_arena_printf(arena, "from %s until %s", *since ? since : "the beginning",
                           *until ? until : "now");
}
