/* output.h: the only way to standard output and standard error, so that no one's text gets there
 * as control characters. */
#pragma once

#include <stdio.h>

#include "proto/error.h"
#include "proto/span.h"

/* Each writes one line. Results are said, on standard output; the rest goes to standard error,
 * without the credentials of any URL in it. A complaint has the program's name before it. */
void say(const char *format, ...) SC_PRINTF(1, 2);
void say_nothing(void);
void remark(const char *format, ...) SC_PRINTF(1, 2);
void complain(const char *format, ...) SC_PRINTF(1, 2);

/* A remark that only someone at a terminal gets. */
void hint(const char *format, ...) SC_PRINTF(1, 2);

/* Valid JSON with every token as written: indented on a terminal, and otherwise on one line. */
void print_json(struct sc_span json);

/* Text that has been through printable() or json_layout(), with its line ends. */
void print_prepared(const char *text);

/* With escapes in place of control characters, and U+FFFD for what is not UTF-8. The caller frees
 * the result of this and of the next. */
char *printable(const char *text);

enum json_layout { JSON_ON_ONE_LINE, JSON_INDENTED };
char *json_layout(struct sc_span json, enum json_layout layout);

bool output_has_colour(FILE *stream);

/* How many lines a frame may have: 0 if nobody is watching standard error. */
int frame_height_max(void);

/* Draws prepared lines on standard error, over the last frame. Any other output erases it. */
void frame_draw(const char *text);

/* Fails if anything that was printed has been lost, as on a full disk. */
SC_MUST_CHECK bool output_flush(struct sc_error *error);
