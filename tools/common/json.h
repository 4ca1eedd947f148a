/* json.h: what every tool does with JSON: picks values out of an answer, and builds a body. */
#pragma once

#include <glib.h>

#include "proto/answer.h"
#include "proto/json.h"

/* Neither absent nor null. */
bool is_given(struct sc_span value);

/* These follow a JSON Pointer. Where nothing of their kind is there, they give NAN, false and an
 * empty array. */
double number_in(struct sc_span value, const char *pointer);
bool is_true_in(struct sc_span value, const char *pointer);
struct sc_span array_in(struct sc_span value, const char *pointer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

/* An object with one member of text, to begin a body with. NULL adds null, which means nothing. */
cJSON *body_with(const char *name, const char *text);

/* An object with the same members, each as it is written, to add more to. */
cJSON *object_from(struct sc_span object);

/* Takes the value, and gives its text, with U+FFFD for any bytes in it that are not UTF-8. */
struct sc_span json_of(cJSON *value, struct sc_arena *arena);
