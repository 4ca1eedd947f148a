#include "proto/client/wire.h"

#include <stdlib.h>

#include "proto/client/message.h"
#include "proto/json.h"

void sc_write_lookup(struct sc_buffer *body, const char *name, const char *id)
{
    sc_buffer_printf(body, "{\"%s\":", name);
    sc_buffer_add_string(body, id);
    sc_buffer_add_text(body, "}");
}

bool sc_member_is_true(struct sc_span object, const char *name)
{
    return sc_span_equal(sc_json_member(object, name), SC_LITERAL("true"));
}

bool sc_says_unwanted(struct sc_span answer)
{
    return sc_span_equal(sc_json_member(answer, "wanted"), SC_LITERAL("false"));
}

int64_t sc_header_number(natsMsg *message, const char *name, int64_t max, int64_t fallback)
{
    SC_ARENA(arena);
    const char *text = sc_foreign_header(message, name, &arena);
    int64_t number = text ? strtoll(text, NULL, 10) : 0;
    if (number <= 0)
        return fallback;
    return number < max ? number : max;
}
