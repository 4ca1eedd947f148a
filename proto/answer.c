#include "proto/answer.h"

#include <inttypes.h>
#include <stdio.h>

#include "proto/bounds.h"
#include "proto/json.h"
#include "proto/times.h"
#include "proto/vocabulary.h"

cJSON *sc_answer_new(void)
{
    cJSON *answer = cJSON_CreateObject();
    cJSON_AddTrueToObject(answer, "success");
    return answer;
}

cJSON *sc_refusal_new(const struct sc_error *error)
{
    cJSON *refusal = cJSON_CreateObject();
    cJSON_AddFalseToObject(refusal, "success");
    sc_add_text(refusal, "code", sc_word(&sc_codes, (int)error->code));
    sc_add_text(refusal, "message", error->message);
    return refusal;
}

bool sc_answer_check(struct sc_span *answer, struct sc_error *error)
{
    if (!sc_json_validate(answer, SC_MESSAGE_DEPTH_MAX, error))
        return sc_fail(error, SC_CODE_UNAVAILABLE, "the answer is %s", error->message);
    if (sc_span_equal(sc_json_member(*answer, "success"), SC_LITERAL("true")))
        return true;
    SC_ARENA(arena);
    int code = sc_word_value(&sc_codes, sc_json_text(sc_json_member(*answer, "code"), &arena));
    const char *message = sc_json_text(sc_json_member(*answer, "message"), &arena);
    if (code < 0 || !message)
        return sc_fail(error, SC_CODE_UNAVAILABLE, "something else answered: %.*s",
                       SC_SPAN_ARGS(*answer));
    return sc_fail(error, (enum sc_code)code, "%s", message);
}

void sc_add_json(cJSON *object, const char *name, struct sc_span json)
{
    SC_ARENA(arena);
    cJSON_AddRawToObject(object, name, json.text ? sc_arena_copy(&arena, json) : "null");
}

void sc_add_text(cJSON *object, const char *name, const char *text)
{
    if (text)
        cJSON_AddStringToObject(object, name, text);
    else
        cJSON_AddNullToObject(object, name);
}

void sc_add_instant(cJSON *object, const char *name, int64_t instant_ns)
{
    sc_add_text(object, name, instant_ns != 0 ? sc_instant_text(instant_ns).text : NULL);
}

void sc_add_integer(cJSON *object, const char *name, int64_t integer)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, integer);
    cJSON_AddRawToObject(object, name, digits);
}

cJSON *sc_add_object_item(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    if (cJSON_AddItemToArray(array, object))
        return object;
    cJSON_Delete(object);
    return NULL;
}

char *sc_json_finish(cJSON *value)
{
    char *text = cJSON_PrintUnformatted(value);
    cJSON_Delete(value);
    return text;
}
