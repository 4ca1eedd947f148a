#include "tests/fuzz/fuzz.h"

#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    /* GLib only complains of a bad argument, and goes on. */
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    fuzz((struct sc_span){length > 0 ? (const char *)bytes : "", length});
    return 0;
}

void does_not_hold(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

void insist_explains(const struct sc_error *error)
{
    insist(error->code != SC_CODE_NONE);
    insist(error->message[0] != '\0' && g_utf8_validate(error->message, -1, NULL));
}

struct sc_span take_until(struct sc_span *rest, const char *separator)
{
    const char *found = memmem(rest->text, rest->length, separator, strlen(separator));
    struct sc_span taken = {rest->text, found ? (size_t)(found - rest->text) : rest->length};
    size_t used = taken.length + (found ? strlen(separator) : 0);
    *rest = (struct sc_span){rest->text + used, rest->length - used};
    return taken;
}

char *text_of(struct sc_span span)
{
    return g_strndup(span.text, strnlen(span.text, span.length));
}

bool is_plain_text(const char *text)
{
    if (!g_utf8_validate(text, -1, NULL))
        return false;
    while (*text && !g_unichar_iscntrl(g_utf8_get_char(text)))
        text = g_utf8_next_char(text);
    return *text == '\0';
}
