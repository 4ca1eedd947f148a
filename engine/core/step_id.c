#include "engine/core/step_id.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>

#include "proto/bounds.h"

enum { SLOTS_PER_STEP = SC_ITEMS_MAX + 1 };

struct step_id_text step_id_text(const struct step_id *id)
{
    int slot = (id->key.item + 1) * (SC_STEPS_MAX + 1) + id->key.step;
    struct step_id_text out;
    snprintf(out.text, sizeof out.text, "%s-%" PRIx64 "-%x", id->nonce, (uint64_t)id->run,
             (unsigned)(2 * slot + id->key.undo));
    return out;
}

bool step_id_parse(struct sc_span text, struct step_id *id)
{
    struct step_id_text copy = {""};
    if (text.length <= NONCE_DIGITS || text.length >= sizeof copy.text)
        return false;
    memcpy(copy.text, text.text, text.length);
    char *end;
    uint64_t run = g_ascii_strtoull(copy.text + NONCE_DIGITS + 1, &end, 16);
    uint64_t task = *end == '-' ? g_ascii_strtoull(end + 1, NULL, 16) : UINT64_MAX;
    uint64_t slot = task / 2;
    if (run > INT64_MAX / 2 || slot >= (uint64_t)SLOTS_PER_STEP * (SC_STEPS_MAX + 1))
        return false;
    *id = (struct step_id){
        .run = (int64_t)run,
        .key = {(int)slot % (SC_STEPS_MAX + 1), (int)slot / (SC_STEPS_MAX + 1) - 1, task % 2},
    };
    memcpy(id->nonce, text.text, NONCE_DIGITS);
    return sc_span_equal(text, sc_span_of(step_id_text(id).text));
}
