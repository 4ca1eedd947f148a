/* diagram.h: a workflow as a tree of boxes, which each format then draws in its own way. */
#pragma once

#include "engine/core/definition.h"
#include "tools/ctl/tone.h"

/* The first are the kinds of step, and have their values. */
enum box_kind {
    BOX_COMMAND = STEP_COMMAND,
    BOX_SLEEP = STEP_SLEEP,
    BOX_WAIT = STEP_WAIT,
    BOX_WORKFLOW = STEP_WORKFLOW,
    BOX_FAIL = STEP_FAIL,
    BOX_START,
    BOX_SELECT,
    BOX_CASE,
    BOX_UNDO,
};

/* Its text is valid UTF-8 with no control character, and is otherwise anyone's. */
struct box {
    enum box_kind kind;
    int id;
    char *title;
    GPtrArray *notes;
    bool conditional;
    char *status; /* NULL unless a run is drawn */
    enum tone tone;

    struct box *undo;    /* may be NULL; the start's is the terminal compensation */
    GPtrArray *children; /* a select's cases; the steps and selects of a case, or of the start */
};

/* `run` is the `instance` of instances.get, or absent. The caller frees the result, which is the
 * start, and is NULL on failure. */
struct box *diagram_new(const struct definition *definition, struct sc_span run,
                        struct sc_error *error);
void box_free(struct box *box);

void diagram_as_text(const struct box *start, GString *out);
void diagram_as_dot(const struct box *start, GString *out);
void diagram_as_mermaid(const struct box *start, GString *out);
