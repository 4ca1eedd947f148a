/* json_text.h: from a value that cJSON has built to its text. */
#pragma once

#include <cjson/cJSON.h>

#include "proto/arena.h"

/* Takes the value. The arena owns the text. */
static inline const char *json_text_of(cJSON *value, struct sc_arena *arena)
{
    char *printed = cJSON_PrintUnformatted(value);
    const char *text = sc_arena_copy(arena, sc_span_of(printed));
    cJSON_free(printed);
    cJSON_Delete(value);
    return text;
}
