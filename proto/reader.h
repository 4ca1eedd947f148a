/* reader.h: reads a JSON object member by member, and refuses any member that was not asked for.
 *
 *     SC_ARENA(arena);
 *     struct sc_reader reader;
 *     sc_reader_open(&reader, body, &arena, error);
 *     const char *type = sc_read_text(&reader, "type", SC_REQUIRED, sc_name_fault);
 *     int64_t limit = sc_read_integer(&reader, "limit", 1, 1000, 100);
 *     if (!sc_reader_finish(&reader))
 *         return false;
 *
 * The first fault stays in *error, naming its member by its whole path, and later calls give
 * their defaults: so use no value before sc_reader_finish() has passed. Spans point into the text,
 * and strings belong to the arena. A null member counts as absent, unless it is a payload. */
#pragma once

#include "proto/json.h"
#include "proto/names.h"
#include "proto/vocabulary.h"

enum sc_need { SC_OPTIONAL, SC_REQUIRED };
enum { SC_READER_MEMBERS_MAX = 40 };

struct sc_reader {
    struct sc_arena *arena;
    struct sc_error *error;
    const char *path; /* of this object; "" at the top */

    struct sc_reader_member {
        struct sc_span key, value;
    } members[SC_READER_MEMBERS_MAX];
    size_t member_count;
    const char *asked[SC_READER_MEMBERS_MAX];
    size_t asked_count;
    const char *missing;
};

/* Validates `text`, taking empty text as {}. Clears *error. */
void sc_reader_open(struct sc_reader *reader, struct sc_span text, struct sc_arena *arena,
                    struct sc_error *error);

/* Reads an object inside the parent's, which the format names: "retry", or "steps[%zu]". An absent
 * object reads as {}. The child shares its parent's error, and needs its own finish. */
void sc_reader_enter(struct sc_reader *child, const struct sc_reader *parent, struct sc_span object,
                     const char *format, ...) SC_PRINTF(4, 5);

/* Refuses unknown members, then missing ones: a typo is both, and is named as written. */
bool sc_reader_finish(struct sc_reader *reader);

bool sc_reader_ok(const struct sc_reader *reader);

/* Records a fault of the caller's finding as "PATH.MEMBER: MESSAGE", unless there is one already.
 * `member` may be NULL, for the object itself. Returns false. */
bool sc_reader_refuse(const struct sc_reader *reader, const char *member, enum sc_code code,
                      const char *format, ...) SC_PRINTF(4, 5);

/* Absent members give NULL, the absent span, or the fallback. `check` may be NULL. */
const char *sc_read_text(struct sc_reader *reader, const char *name, enum sc_need need,
                         sc_text_check *check);
struct sc_span sc_read_value(struct sc_reader *reader, const char *name, enum sc_need need,
                             enum sc_json_kind kind);
struct sc_span sc_read_any(struct sc_reader *reader, const char *name); /* under no limit */
struct sc_span sc_read_payload(struct sc_reader *reader, const char *name);
bool sc_read_boolean(struct sc_reader *reader, const char *name, bool fallback);
int64_t sc_read_integer(struct sc_reader *reader, const char *name, int64_t min, int64_t max,
                        int64_t fallback);
int64_t sc_read_duration(struct sc_reader *reader, const char *name, int64_t min_ns,
                         int64_t fallback_ns);
int64_t sc_read_instant(struct sc_reader *reader, const char *name, int64_t fallback_ns);
int sc_read_word(struct sc_reader *reader, const char *name, enum sc_need need,
                 const struct sc_vocabulary *vocabulary, int fallback);

/* The text of a key or value that the caller has walked to, which `member` names in a fault. */
const char *sc_reader_text_of(const struct sc_reader *reader, const char *member,
                              struct sc_span value, sc_text_check *check);
