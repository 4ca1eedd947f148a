#include "proto/error.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

#include "proto/utf8.h"

void sc_error_set(struct sc_error *error, enum sc_code code, const char *format, ...)
{
    assert(code != SC_CODE_NONE);
    struct sc_error made = {.code = code};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.message, sizeof made.message, format, arguments);
    va_end(arguments);
    sc_utf8_repair(made.message);
    *error = made;
}

void sc_error_prefix(struct sc_error *error, const char *format, ...)
{
    char context[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    sc_error_set(error, error->code, "%s: %s", context, error->message);
}
