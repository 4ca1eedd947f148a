/* definitions.h: storing definitions, which is alike for workflows and reports. */
#pragma once

#include "tools/ctl/listing.h"

/* Sends a file's JSON to that subject. Gives the answer, or the absent span. */
struct sc_span put_definition(struct ctl *ctl, const char *subject, const char *path,
                              struct sc_error *error);

/* Of a question of statistics, which may be absent: a misspelt type passes for one that is quiet.
 */
void warn_of_unknown_types(struct ctl *ctl, struct sc_span question);

/* Puts the file of each operand, and says so; `name` points to the name in an answer. */
SC_MUST_CHECK bool define_each(struct ctl *ctl, const char *subject, const char *name,
                               struct sc_error *error);

/* Prints the list, or the one definition that the operand names, as a file would hold it. `member`
 * takes that name in a request to `get_subject`. */
#define DEFINITIONS_FLAGS                                                                          \
    {"version", "N", count_fault, "this version of it (default: the newest)"},                     \
        PAGING_FLAGS(STORED_ROWS)
SC_MUST_CHECK bool print_definitions(struct ctl *ctl, const struct listing *listing,
                                     const char *get_subject, const char *member,
                                     struct sc_error *error);
