/* one_run.h: what the verbs that name one run share. */
#pragma once

#include "tools/ctl/input.h"

#define JSON_OPERAND_EXPLAINED(name, fallback)                                                     \
    name " is JSON, a file that holds it, or - for standard input; by default " fallback "."

/* Leaves *payload as it is if the operand is not given. `name` is the usage's for it. */
SC_MUST_CHECK bool read_payload_operand(struct ctl *ctl, unsigned index, const char *name,
                                        struct sc_span *payload, struct sc_error *error);

/* An answer of instances.get. */
void print_answered_run(const struct ctl *ctl, struct sc_span answer);

typedef bool end_test(enum sc_run_status status);

/* Waits for the run's end and prints it. Fails, with the cause, for an end that is not wanted. */
SC_MUST_CHECK bool await_end(struct ctl *ctl, const char *id, end_test *is_wanted,
                             struct sc_error *error);

/* The same failure, for a run that has ended, as instances.get gives it. */
SC_MUST_CHECK bool judge_end(struct sc_span run, end_test *is_wanted, struct sc_error *error);
