/* span.h: borrowed bytes. A span owns nothing and need not end in NUL. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* A NULL `text` means "absent", which differs from empty. */
struct sc_span {
    const char *text;
    size_t length;
};

#define SC_NO_SPAN ((struct sc_span){NULL, 0})
#define SC_LITERAL(literal) ((struct sc_span){"" literal, sizeof(literal) - 1})

/* The two arguments of a "%.*s". */
#define SC_SPAN_ARGS(span) (int)(span).length, (span).text

/* NULL gives the absent span. */
static inline struct sc_span sc_span_of(const char *text)
{
    return (struct sc_span){text, text ? strlen(text) : 0};
}

static inline bool sc_span_equal(struct sc_span a, struct sc_span b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.text, b.text, a.length) == 0);
}
