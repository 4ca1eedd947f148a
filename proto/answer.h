/* answer.h: the envelope of every answer, and the members that cJSON has no exact way to add. */
#pragma once

#include <cjson/cJSON.h>
#include <stdint.h>

#include "proto/error.h"
#include "proto/span.h"

/* {"success":true}, to add members to, and {"success":false,…}. The caller owns them. */
cJSON *sc_answer_new(void);
cJSON *sc_refusal_new(const struct sc_error *error);

/* True for a success, and narrows *answer to valid JSON. A refusal becomes *error; what is no
 * answer at all is `unavailable`. */
SC_MUST_CHECK bool sc_answer_check(struct sc_span *answer, struct sc_error *error);

/* Each adds null for NULL, the absent span, or the instant 0. `json` is copied, unchecked. */
void sc_add_json(cJSON *object, const char *name, struct sc_span json);
void sc_add_text(cJSON *object, const char *name, const char *text);
void sc_add_instant(cJSON *object, const char *name, int64_t instant_ns);
void sc_add_integer(cJSON *object, const char *name, int64_t integer);

/* Takes the value, and gives its text, which the caller frees. */
char *sc_json_finish(cJSON *value);

/* A new object at the end of `array`, which owns it. */
cJSON *sc_add_object_item(cJSON *array);
