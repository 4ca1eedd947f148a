/* input.h: what users give a verb: JSON in files, and the values of options. */
#pragma once

#include "proto/vocabulary.h"
#include "tools/ctl/ctl.h"

/* The JSON in a file, or for "-" on standard input; absent on failure. Lasts as the arena does. */
struct sc_span read_json_file(const char *path, struct sc_arena *arena, struct sc_error *error);

/* Its two halves: the text, without a byte order mark; and the check, which narrows it. */
struct sc_span read_text_file(const char *path, struct sc_arena *arena, struct sc_error *error);
SC_MUST_CHECK bool check_json(struct sc_span *text, struct sc_error *error);

/* Whether something other than a folder is there, or it is "-". */
bool names_a_file(const char *operand);

/* For a check: NULL if the text is a whole number in that range. The words last until the next
 * call. */
const char *range_fault(const char *text, int least, int most);

/* Checks for a flag's row, each with the function that then reads the value. */
sc_text_check count_fault;
int64_t flag_count(const struct ctl *ctl, const char *name, int64_t fallback);

sc_text_check duration_fault;
int64_t flag_duration(const struct ctl *ctl, const char *name, int64_t fallback_ns);

/* In the local zone. A date is its start, and a time of day the latest that has passed. */
#define WHEN_EXPLAINED "WHEN is like 2h (ago), 18:30, yesterday, 2026-03-31 or '2026-03-31 18:30'."
sc_text_check moment_fault;
int64_t flag_moment(const struct ctl *ctl, const char *name, int64_t fallback_ns);

/* For the check of a flag that takes one of a vocabulary's words. */
const char *word_fault(const struct sc_vocabulary *vocabulary, const char *text);

/* Adds every KEY=VALUE of --label as the body's `labels`. */
sc_text_check label_fault;
void add_labels(const struct ctl *ctl, cJSON *body);

/* The same for any such flag and member, such as --set for a report's `parameters`. */
sc_text_check parameter_fault;
void add_pairs(const struct ctl *ctl, const char *flag, cJSON *body, const char *member);
