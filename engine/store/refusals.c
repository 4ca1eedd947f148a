#include "engine/store/refusals.h"

#include "proto/bounds.h"
#include "proto/json.h"
#include "proto/names.h"
#include "proto/vocabulary.h"

static const char *instance_id_in(struct sc_span body, struct sc_arena *arena)
{
    struct sc_error not_json;
    if (!sc_json_validate(&body, SC_MESSAGE_DEPTH_MAX, &not_json))
        return NULL;
    const char *id = sc_json_text(sc_json_member(body, "instance_id"), arena);
    return id && !sc_id_fault(id) ? id : NULL;
}

void store_refusal(struct db *db, const char *subject, struct sc_span body,
                   const struct sc_error *cause, int64_t now_ns)
{
    SC_ARENA(arena);
    int64_t id = db_scalar(db, "SELECT max(id) FROM refusals", DB_NO_VALUES) +
                 (int64_t)MAX(body.length, REFUSAL_BYTES_MIN);
    db_run(db, "INSERT INTO refusals VALUES (?, ?, ?, ?, ?, ?, ?)", DB_INT(id), DB_INT(now_ns),
           DB_TEXT(subject), DB_TEXT(sc_word(&sc_codes, (int)cause->code)), DB_TEXT(cause->message),
           DB_TEXT(instance_id_in(body, &arena)), DB_BLOB(body.text, body.length));
    db_run(db, "DELETE FROM refusals WHERE id <= ?", DB_INT(id - REFUSALS_BYTES_MAX));
}
