#include "tools/ctl/cells.h"

#include <float.h>
#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <time.h>

#include "proto/times.h"
#include "reporting/render/digits.h"
#include "tools/ctl/output.h"

enum { BRIEF_CHARACTERS = 72, PAYLOAD_CHARACTERS = 2000 };

static const char *laid_out(struct sc_span value, enum json_layout layout, struct sc_arena *arena)
{
    g_autofree char *text = json_layout(value, layout);
    return sc_arena_copy(arena, sc_span_of(text));
}

static const char *cut(const char *text, long characters, const char *mark, struct sc_arena *arena)
{
    if (g_utf8_strlen(text, -1) <= characters)
        return text;
    int kept = (int)(g_utf8_offset_to_pointer(text, characters - 1) - text);
    return sc_arena_printf(arena, "%.*s%s", kept, text, mark);
}

const char *as_text(struct sc_span value, struct sc_arena *arena)
{
    if (!is_given(value))
        return "";
    const char *text = sc_json_text(value, arena);
    return text ? text : laid_out(value, JSON_ON_ONE_LINE, arena);
}

const char *shortened(const char *text, long characters, struct sc_arena *arena)
{
    return cut(text, characters, "…", arena);
}

const char *as_nonzero(struct sc_span value, struct sc_arena *arena)
{
    return sc_json_integer_at(value, "") != 0 ? as_text(value, arena) : "";
}

const char *as_brief(struct sc_span value, struct sc_arena *arena)
{
    return shortened(as_text(value, arena), BRIEF_CHARACTERS, arena);
}

const char *as_payload(struct sc_span value, struct sc_arena *arena)
{
    if (!is_given(value))
        return "";
    const char *line = laid_out(value, JSON_ON_ONE_LINE, arena);
    if (strlen(line) <= BRIEF_CHARACTERS)
        return line;
    return cut(laid_out(value, JSON_INDENTED, arena), PAYLOAD_CHARACTERS,
               "…\n(--json has all of it)", arena);
}

const char *as_number(struct sc_span value, struct sc_arena *arena)
{
    const char *text = as_text(value, arena);
    if (!value.text || sc_json_kind(value) != SC_JSON_NUMBER)
        return text;
    double number = g_ascii_strtod(text, NULL);
    struct digits sure = digits_of(number, DBL_DIG);
    bool is_whole = number == trunc(number);
    return sc_arena_copy(arena, sc_span_of(digits_exact(is_whole ? text : sure.text).text));
}

const char *as_time(struct sc_span value, struct sc_arena *arena)
{
    const char *text = as_text(value, arena);
    int64_t instant_ns;
    if (!sc_instant_parse(text, &instant_ns))
        return text;
    time_t seconds = instant_ns / SC_SECOND;
    struct tm parts;
    char local[64];
    size_t length = strftime(local, sizeof local, "%F %T %Z", localtime_r(&seconds, &parts));
    return sc_arena_copy(arena, (struct sc_span){local, length});
}

const char *duration_text(int64_t duration_ns, struct sc_arena *arena)
{
    if (duration_ns < SC_MILLISECOND)
        return "<1ms";
    return sc_arena_printf(arena, "%s", sc_duration_rough(duration_ns).text);
}

const char *as_duration(struct sc_span value, struct sc_arena *arena)
{
    int64_t duration_ns;
    return sc_json_integer(value, &duration_ns) ? duration_text(duration_ns, arena) : "";
}

const char *as_time_taken(struct sc_span value, struct sc_arena *arena)
{
    struct sc_span stated = sc_json_member(value, "duration_ns");
    int64_t start_ns = sc_json_instant_at(value, "/started_at");
    if (is_given(stated) || start_ns == 0)
        return as_duration(stated, arena);
    int64_t end_ns = sc_json_instant_at(value, "/ended_at");
    return duration_text((end_ns != 0 ? end_ns : sc_wall_clock_ns()) - start_ns, arena);
}

const char *as_list(struct sc_span value, struct sc_arena *arena)
{
    if (!value.text || sc_json_kind(value) < SC_JSON_ARRAY)
        return as_text(value, arena);
    g_autoptr(GString) list = g_string_new(NULL);
    for (struct sc_json_walk walk = sc_json_walk(value); sc_json_next(&walk);)
        g_string_append_printf(list, "%s%s%s%s", list->len > 0 ? ", " : "",
                               as_text(walk.key, arena), walk.in_object ? "=" : "",
                               as_text(walk.value, arena));
    return sc_arena_copy(arena, sc_span_of(list->str));
}

const char *text_in(struct sc_span value, const char *pointer, struct sc_arena *arena)
{
    return as_text(sc_json_follow(value, pointer), arena);
}

const char *count_text(int64_t count, const char *noun, struct sc_arena *arena)
{
    return sc_arena_printf(arena, "%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
}

const char *joined(const char *first, const char *separator, const char *second,
                   struct sc_arena *arena)
{
    return sc_arena_printf(arena, "%s%s%s", first, *first && *second ? separator : "", second);
}
