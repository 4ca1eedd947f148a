#include "tools/ctl/workflows/fault.h"

#include <glib.h>

#include "proto/json.h"
#include "tools/ctl/output.h"

enum { CONTEXT_CHARACTERS = 80, QUOTED_BYTES = 80 };

/* ---- From a message to a place ---- */

static bool holds_members(struct sc_span value)
{
    return sc_json_kind(value) == SC_JSON_OBJECT || sc_json_kind(value) == SC_JSON_ARRAY;
}

struct hop {
    struct sc_span key, value;
    size_t length; /* of the path that it takes; 0 if there is no such member */
};

/* A select's case may have dots in its name, so the longest name that fits is taken. */
static struct hop hop_along(struct sc_span container, const char *path)
{
    struct hop best = {0};
    size_t index = 0;
    for (struct sc_json_walk walk = sc_json_walk(container); sc_json_next(&walk); index++) {
        SC_ARENA(arena);
        const char *name = walk.key.text ? sc_json_text(walk.key, &arena) : NULL;
        const char *part =
            name ? sc_arena_printf(&arena, ".%s", name) : sc_arena_printf(&arena, "[%zu]", index);
        size_t length = strlen(part);
        if (length > best.length && g_str_has_prefix(path, part) && strchr(".[:", path[length]))
            best = (struct hop){walk.key, walk.value, length};
    }
    return best;
}

/* Of a member that is unknown or given twice, which a message quotes as it is written. */
static const char *quoted_key(struct sc_span object, const char *words)
{
    const char *quote = strstr(words, "member \""), *found = NULL;
    if (!quote || sc_json_kind(object) != SC_JSON_OBJECT)
        return NULL;
    for (struct sc_json_walk walk = sc_json_walk(object); sc_json_next(&walk);) {
        if (strncmp(strchr(quote, '"'), walk.key.text, MIN(walk.key.length, QUOTED_BYTES)) == 0)
            found = walk.key.text;
    }
    return found;
}

/* Of what a message begins by quoting, at any depth: a pointer in an input, or a column's name. */
static const char *quoted_string(struct sc_span value, const char *words)
{
    if (!holds_members(value)) {
        SC_ARENA(arena);
        const char *text = sc_json_text(value, &arena);
        bool quoted =
            text && g_str_has_prefix(words, sc_arena_printf(&arena, ": \"%.200s\"", text));
        return quoted ? value.text : NULL;
    }
    const char *found = NULL;
    for (struct sc_json_walk walk = sc_json_walk(value); !found && sc_json_next(&walk);) {
        found = walk.key.text ? quoted_string(walk.key, words) : NULL;
        found = found ? found : quoted_string(walk.value, words);
    }
    return found;
}

/* As far as the path leads: for a member that is missing, to the object that lacks it. */
static const char *member_at_fault(struct sc_span value, const char *message)
{
    g_autofree char *whole_path = g_strconcat(".", message, NULL);
    const char *path = whole_path, *place = value.text;
    for (struct hop hop; holds_members(value) && (hop = hop_along(value, path)).length > 0;) {
        path += hop.length;
        value = hop.value;
        place = hop.key.text ? hop.key.text : hop.value.text;
    }
    const char *within = quoted_key(value, path);
    if (!within && holds_members(value))
        within = quoted_string(value, path);
    return within ? within : place;
}

/* The scanner counts bytes where people count characters, so its position leaves the message. */
static const char *syntax_at_fault(struct sc_span text, const char **message,
                                   struct sc_arena *arena)
{
    g_auto(GStrv) parts = g_regex_split_simple(" at line (\\d+), column (\\d+)", *message, 0, 0);
    if (g_strv_length(parts) != 4)
        return text.text;
    *message = sc_arena_printf(arena, "%s%s", parts[0], parts[3]);
    const char *line = text.text;
    for (uint64_t n = g_ascii_strtoull(parts[1], NULL, 10); n > 1; n--)
        line = strchr(line, '\n') + 1;
    return line + g_ascii_strtoull(parts[2], NULL, 10) - 1;
}

/* ---- From a place to its line ---- */

static char *shown(const char *text, long from, long to)
{
    g_autofree char *part = g_utf8_substring(text, from, to);
    return printable(g_strdelimit(part, "\t", ' '));
}

static int width_of(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
    }
    return width;
}

struct fault fault_locate(struct sc_span text, struct sc_span json, const char *message,
                          struct sc_arena *arena)
{
    struct fault fault = {.message = message, .line = 1};
    const char *place =
        json.text ? member_at_fault(json, message) : syntax_at_fault(text, &fault.message, arena);
    const char *line = text.text;
    for (const char *at = text.text; at < place; at++) {
        fault.line += *at == '\n';
        line = *at == '\n' ? at + 1 : line;
    }
    g_autofree char *before = g_utf8_make_valid(line, place - line);
    g_autofree char *after = g_utf8_make_valid(place, (gssize)strcspn(place, "\r\n"));
    long before_length = g_utf8_strlen(before, -1), after_length = g_utf8_strlen(after, -1);
    g_autofree char *left =
        shown(before, MAX(before_length - CONTEXT_CHARACTERS, 0), before_length);
    g_autofree char *right = shown(after, 0, MIN(after_length, CONTEXT_CHARACTERS));
    bool cut_left = before_length > CONTEXT_CHARACTERS;
    fault.column = (size_t)before_length + 1;
    fault.excerpt = sc_arena_printf(arena, "%s%s%s%s", cut_left ? "…" : "", left, right,
                                    after_length > CONTEXT_CHARACTERS ? "…" : "");
    fault.marker = sc_arena_printf(arena, "%*s^", cut_left + width_of(left), "");
    return fault;
}
