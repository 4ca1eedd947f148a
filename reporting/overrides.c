#include "reporting/overrides.h"

#include "proto/buffer.h"
#include "reporting/instance.h"

static const char *canonical(struct sc_span value, struct sc_arena *arena)
{
    if (sc_json_kind(value) == SC_JSON_NUMBER) {
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        g_ascii_dtostr(digits, sizeof digits, g_ascii_strtod(value.text, NULL));
        return sc_arena_copy(arena, sc_span_of(digits));
    }
    SC_BUFFER(string);
    sc_buffer_add_string(&string, sc_json_text(value, arena));
    return sc_arena_copy(arena, sc_buffer_span(&string));
}

bool parameter_values_equal(struct sc_span a, struct sc_span b)
{
    SC_ARENA(arena);
    return g_str_equal(canonical(a, &arena), canonical(b, &arena));
}

static int compare_members(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool parameters_settle(const struct parameters *declared, struct sc_span given,
                       struct sc_arena *arena, struct settled_parameters *settled,
                       struct sc_error *error)
{
    settled->all = parameters_complete(declared, given, arena, error);
    if (!settled->all)
        return false;
    if (strlen(settled->all) > INSTANCE_PARAMETERS_BYTES_MAX)
        return sc_fail(error, SC_CODE_TOO_LARGE, "parameters: must be at most %d bytes in all",
                       INSTANCE_PARAMETERS_BYTES_MAX);
    char *members[PARAMETERS_MAX + 1] = {0};
    size_t count = 0;
    for (size_t i = 0; i < declared->count; i++) {
        const struct parameter *parameter = &declared->each[i];
        struct sc_span value = sc_json_member(sc_span_of(settled->all), parameter->name);
        if (!parameter->fallback || !parameter_values_equal(value, sc_span_of(parameter->fallback)))
            members[count++] =
                sc_arena_printf(arena, "\"%s\":%s", parameter->name, canonical(value, arena));
    }
    qsort(members, count, sizeof *members, compare_members);
    g_autofree char *joined = g_strjoinv(",", members);
    settled->overrides = sc_arena_printf(arena, "{%s}", joined);
    return true;
}
