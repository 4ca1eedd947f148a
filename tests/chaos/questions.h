/* questions.h: asking and waiting on the main thread, which tends the cast meanwhile. */
#pragma once

#include "tests/chaos/line.h"

/* Polls the condition. What follows it is the fault, for when patience runs out. */
#define AWAIT(condition, ...)                                                                      \
    for (int64_t since_ns = sc_monotonic_ns(); !(condition);)                                      \
    REQUIRE(keep_awaiting(since_ns), __VA_ARGS__)
bool keep_awaiting(int64_t since_ns);

/* Repeats a request until it is answered. NULL for `not_found`; any other refusal is a fault. In
 * the body, ' stands for ". The caller deletes the answer. */
cJSON *ask(const char *subject, const char *format, ...) SC_PRINTF(2, 3);

/* Every page of a list, as one array. `filter` is members of the request. The caller deletes it. */
cJSON *ask_instances(const char *subject, const char *filter);

/* Stores the workflow of tests/chaos/TYPE.json. */
void define_workflow(const char *type);

void questions_close(void);
