/* rules.h: the requests that change rules, or make one speak. Their context is the role. */
#pragma once

#include "engine/runtime/request.h"
#include "tools/alerts/rule.h"

request_handler rules_put, rules_remove, rules_test;

/* Says whether there is one. Its `watched` is NULL if it is no longer valid; see rule_parse(). */
bool rule_find(struct db *db, const char *name, struct sc_arena *arena, struct rule *rule);

/* The one that the request's only member names. Fails with `not_found`. */
SC_MUST_CHECK bool rule_of_request(struct request *request, struct rule *rule);
