/* definition.h: a workflow, parsed and checked. It never changes once it is made. */
#pragma once

#include <glib.h>

#include "engine/core/template.h"

/* How a command is sent, and for how long. */
struct policy {
    const char *subject;  /* NULL for a step that sends no command */
    int64_t deadline_ns;  /* 0 for none */
    int64_t heartbeat_ns; /* 0 where none is stated */
    int attempts;
    int64_t backoff_ns, max_backoff_ns;
};

/* One case of a select. A NULL branch is the top level, which every chain has. */
struct branch {
    const struct select *select;
    const char *value;
};

struct select {
    size_t index; /* in the definition's list */
    const struct branch *within;
    const struct pointer *pointer;
    size_t case_count;
    struct branch cases[];
};

/* Each is the member that makes a step one of its kind. */
enum step_kind { STEP_COMMAND, STEP_SLEEP, STEP_WAIT, STEP_WORKFLOW, STEP_FAIL };
extern const struct sc_vocabulary step_kinds;

struct condition {
    const struct pointer *pointer;
    struct sc_span value;
    bool negated;
};

struct step {
    const char *path; /* of its object in the definition, for messages */
    const char *name;
    const char *result;
    const struct branch *within;

    const struct condition *when; /* may be NULL */

    enum step_kind kind;
    const char *target; /* by its kind: the subject, duration, signal, type or message */
    int64_t sleep_ns;
    struct sc_span otherwise; /* of a wait; may be absent */

    struct policy command;
    const struct input_template *input; /* NULL: the request and all results */
    const struct policy *compensation;  /* may be NULL */
    bool undo_if_warned;

    const struct pointer *for_each; /* may be NULL */
    size_t parallel, tolerate;
};

struct definition {
    struct sc_span text;
    const char *type;
    const char *owner; /* may be NULL */
    bool stops_on_failure;
    int64_t deadline_ns;                        /* 0 for none */
    int64_t concurrency_limit;                  /* 0 for none */
    const struct pointer *concurrency_key;      /* may be NULL */
    const struct policy *terminal_compensation; /* may be NULL */

    /* Those of all cases, in the order written, so a select precedes what is within it. */
    GPtrArray *steps, *selects;
    struct sc_arena arena;

    /* For whoever stores it. */
    int64_t id, version;
};

/* Copies `text`. The caller frees the definition. */
struct definition *definition_parse(struct sc_span text, struct sc_error *error);

/* Accepts NULL. */
void definition_free(struct definition *definition);

/* The rules that span steps, which the parse applies last. */
SC_MUST_CHECK bool definition_check(const struct definition *definition, struct sc_error *error);
