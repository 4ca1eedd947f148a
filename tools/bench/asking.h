/* asking.h: requests to a server under measurement, and checks of its answers. */
#pragma once

#include "tools/bench/server.h"
#include "tools/common/json.h"
#include "tools/common/median.h"

enum { PATIENCE_MS = 120000 };

/* As printf, with ' for ". The arena owns the text. */
char *json_printf(struct sc_arena *arena, const char *format, ...) SC_PRINTF(2, 3);

/* The answer, which the arena owns, if it is a success; otherwise the absent span. */
struct sc_span ask(struct server *server, const char *subject, const char *body,
                   struct sc_arena *arena, struct sc_error *error);
struct sc_span ask_timed(struct server *server, const char *subject, const char *body,
                         double *taken_ms, struct sc_arena *arena, struct sc_error *error);

/* For when only its success matters. */
SC_MUST_CHECK bool tell(struct server *server, const char *subject, const char *body,
                        struct sc_error *error);

/* Each is written with ' for ". The list ends in NULL. */
SC_MUST_CHECK bool define_workflows(struct server *server, const char *const *definitions,
                                    struct sc_error *error);

/* Sends that many requests, numbered from 0, a thousand at a time. Each must succeed. */
typedef const char *body_maker(const void *context, int number, struct sc_arena *arena);
SC_MUST_CHECK bool tell_many(struct server *server, const char *subject, int count,
                             body_maker *make_body, const void *context, struct sc_error *error);

/* Fails, naming both, unless the JSON there is that. */
SC_MUST_CHECK bool expect(struct sc_span json, const char *pointer, const char *expected,
                          struct sc_error *error);
