#include "tools/ctl/workflows/diagram.h"

#include "engine/core/run.h"
#include "proto/times.h"
#include "tools/ctl/cells.h"
#include "tools/ctl/output.h"

enum { LINE_CHARACTERS_MAX = 80 };

struct builder {
    const struct definition *definition;
    unsigned steps_done, selects_done;
    int boxes_made;

    struct sc_span run;
    struct chain chain;
    int chain_done;
    struct sc_json_walk run_steps; /* in step with the chain */
    struct sc_arena *arena;
};

/* ---- Boxes ---- */

static char *line_of(const char *text)
{
    SC_ARENA(arena);
    g_autofree char *line = printable(text);
    return g_strdup(shortened(line, LINE_CHARACTERS_MAX, &arena));
}

static struct box *box_new(struct builder *builder, enum box_kind kind, const char *title)
{
    struct box *box = g_new(struct box, 1);
    *box = (struct box){
        .kind = kind,
        .id = builder->boxes_made++,
        .title = line_of(title),
        .notes = g_ptr_array_new_with_free_func(g_free),
        .children = g_ptr_array_new_with_free_func((GDestroyNotify)box_free),
    };
    return box;
}

void box_free(struct box *box)
{
    if (!box)
        return;
    box_free(box->undo);
    g_ptr_array_unref(box->children);
    g_ptr_array_unref(box->notes);
    g_free(box->title);
    g_free(box->status);
    g_free(box);
}

SC_PRINTF(2, 3) static void note(struct box *box, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(box->notes, line_of(text));
}

/* ---- How a run stands ---- */

static void set_status(struct box *box, const char *status)
{
    g_free(box->status);
    box->status = line_of(status);
    box->tone = tone_of(status);
}

/* A step's items are undone one by one, and the first that has not gone well speaks for all. */
static void mark_undo(const struct builder *builder, struct box *undo, const char *name)
{
    struct sc_json_walk walk = sc_json_walk(sc_json_member(builder->run, "compensations"));
    while ((!undo->status || undo->tone == TONE_GOOD) && sc_json_next(&walk)) {
        if (sc_json_string_is(sc_json_member(walk.value, "name"), name))
            set_status(undo, text_in(walk.value, "/status", builder->arena));
    }
}

static void mark_step(struct builder *builder, struct box *box, const struct step *step)
{
    if (builder->chain_done == builder->chain.length ||
        builder->chain.steps[builder->chain_done] != step || !sc_json_next(&builder->run_steps)) {
        set_status(box, "not chosen");
        box->tone = TONE_UNUSED;
        return;
    }
    builder->chain_done++;
    set_status(box, text_in(builder->run_steps.value, "/status", builder->arena));
    struct sc_span items = sc_json_member(builder->run_steps.value, "items");
    if (items.text)
        note(box, "%.*s of %.*s items completed", SC_SPAN_ARGS(sc_json_member(items, "completed")),
             SC_SPAN_ARGS(sc_json_member(items, "total")));
    if (box->undo)
        mark_undo(builder, box->undo, step->name);
}

/* ---- What a definition says ---- */

static struct box *undo_box(struct builder *builder, const char *title, const struct policy *policy)
{
    return box_new(builder, BOX_UNDO,
                   sc_arena_printf(builder->arena, "%s: %s", title, policy->subject));
}

static void note_work(struct box *box, const struct step *step)
{
    static const char *const verbs[] = {
        [STEP_COMMAND] = "send",          [STEP_SLEEP] = "sleep", [STEP_WAIT] = "wait for signal",
        [STEP_WORKFLOW] = "run workflow", [STEP_FAIL] = "fail:",
    };
    if (step->when) {
        g_autofree char *value = json_layout(step->when->value, JSON_ON_ONE_LINE);
        note(box, "when %s is %s%s", step->when->pointer->text, step->when->negated ? "not " : "",
             value);
    }
    if (step->for_each)
        note(box, "for each of %s, %zu at once", step->for_each->text, step->parallel);
    note(box, "%s %s", verbs[step->kind], step->target);
    if (step->kind == STEP_COMMAND && step->command.attempts > 1)
        note(box, "up to %d attempts", step->command.attempts);
    if (step->otherwise.text) {
        g_autofree char *value = json_layout(step->otherwise, JSON_ON_ONE_LINE);
        note(box, "after %s: %s", sc_duration_text(step->command.deadline_ns).text, value);
    } else if (step->kind != STEP_COMMAND && step->command.deadline_ns > 0) {
        note(box, "for at most %s", sc_duration_text(step->command.deadline_ns).text);
    }
}

static struct box *step_box(struct builder *builder)
{
    const struct step *step = builder->definition->steps->pdata[builder->steps_done++];
    struct box *box = box_new(builder, (enum box_kind)step->kind, step->name);
    box->conditional = step->when != NULL;
    note_work(box, step);
    if (step->compensation)
        box->undo = undo_box(builder, "undo", step->compensation);
    if (builder->run.text)
        mark_step(builder, box, step);
    return box;
}

static void add_steps(struct builder *builder, struct box *parent, struct sc_span list);

static struct box *select_box(struct builder *builder, struct sc_span cases)
{
    const struct select *select = builder->definition->selects->pdata[builder->selects_done++];
    struct box *box = box_new(builder, BOX_SELECT,
                              sc_arena_printf(builder->arena, "select %s", select->pointer->text));
    const struct branch *branch = select->cases;
    for (struct sc_json_walk walk = sc_json_walk(cases); sc_json_next(&walk); branch++) {
        struct box *choice =
            box_new(builder, BOX_CASE, sc_arena_printf(builder->arena, "case %s", branch->value));
        g_ptr_array_add(box->children, choice);
        add_steps(builder, choice, walk.value);
    }
    return box;
}

/* A definition lists its steps and its selects apart; only its text says how they alternate. */
static void add_steps(struct builder *builder, struct box *parent, struct sc_span list)
{
    for (struct sc_json_walk walk = sc_json_walk(list); sc_json_next(&walk);) {
        struct sc_span cases = sc_json_member(walk.value, "cases");
        g_ptr_array_add(parent->children,
                        cases.text ? select_box(builder, cases) : step_box(builder));
    }
}

static struct box *start_box(struct builder *builder)
{
    const struct definition *definition = builder->definition;
    struct box *start = box_new(builder, BOX_START, definition->type);
    if (builder->run.text) {
        note(start, "run %s", text_in(builder->run, "/instance_id", builder->arena));
        set_status(start, text_in(builder->run, "/status", builder->arena));
    }
    if (definition->deadline_ns > 0)
        note(start, "for at most %s", sc_duration_text(definition->deadline_ns).text);
    if (definition->concurrency_limit > 0)
        note(start, "%" G_GINT64_FORMAT " at once%s%s", definition->concurrency_limit,
             definition->concurrency_key ? " for each " : "",
             definition->concurrency_key ? definition->concurrency_key->text : "");
    if (definition->stops_on_failure)
        note(start, "a failure stops it, and undoes nothing");
    if (definition->terminal_compensation)
        start->undo = undo_box(builder, "after all undos", definition->terminal_compensation);
    if (start->undo && builder->run.text)
        mark_undo(builder, start->undo, TERMINAL_COMPENSATION);
    return start;
}

struct box *diagram_new(const struct definition *definition, struct sc_span run,
                        struct sc_error *error)
{
    SC_ARENA(arena);
    struct builder builder = {.definition = definition, .run = run, .arena = &arena};
    if (run.text) {
        struct sc_span request = sc_json_member(run, "request");
        if (!chain_build(&builder.chain, definition, request.text ? request : SC_JSON_NULL_TEXT,
                         error))
            return NULL;
        builder.run_steps = sc_json_walk(sc_json_member(run, "steps"));
    }
    struct box *start = start_box(&builder);
    add_steps(&builder, start, sc_json_member(definition->text, "steps"));
    g_free(builder.chain.steps);
    return start;
}
