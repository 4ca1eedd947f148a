/* fuzz.h: a target is one function that takes any bytes and insists on what must hold for them.
 * libFuzzer calls it under tests/fuzz/run, and replay.c in any other build. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "proto/error.h"
#include "proto/span.h"

/* Each target has this. `input` is exactly as long as it says, so a read past it is seen. */
void fuzz(struct sc_span input);

/* The name by which libFuzzer knows it. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

#define insist(condition) ((condition) ? (void)0 : does_not_hold(#condition, __FILE__, __LINE__))
_Noreturn void does_not_hold(const char *condition, const char *file, int line);

/* A refusal has a code, and a message that is text. */
void insist_explains(const struct sc_error *error);

/* Takes from *rest what comes before `separator`, or all of it, and then the separator. */
struct sc_span take_until(struct sc_span *rest, const char *separator);

/* Up to its first NUL. The caller frees it. */
char *text_of(struct sc_span span);

/* UTF-8 with no control character. */
bool is_plain_text(const char *text);
