#include "tools/ctl/runs/step_subjects.h"

#include "proto/subjects.h"
#include "tools/ctl/cells.h"

struct search {
    struct ctl *ctl;
    GTree *subjects;
    char *type;
};

static void add_subject(struct search *search, struct sc_span command)
{
    char *subject = sc_json_text(sc_json_member(command, "subject"), &search->ctl->arena);
    if (subject && !g_tree_lookup(search->subjects, subject))
        g_tree_insert(search->subjects, subject, search->type);
}

static void add_chain(struct search *search, struct sc_span steps)
{
    for (struct sc_json_walk step = sc_json_walk(array_in(steps, "")); sc_json_next(&step);) {
        add_subject(search, step.value);
        add_subject(search, sc_json_member(step.value, "compensation"));
        struct sc_span cases = sc_json_member(step.value, "cases");
        if (!is_given(cases))
            continue;
        for (struct sc_json_walk chain = sc_json_walk(cases); sc_json_next(&chain);)
            add_chain(search, chain.value);
    }
}

/* A definition that cannot be fetched only leaves its subjects out. */
static void add_definition(void *context, struct sc_span row)
{
    struct search *search = context;
    SC_ARENA(arena);
    struct sc_error ignored;
    search->type = sc_json_text(sc_json_member(row, "type"), &search->ctl->arena);
    struct sc_span answer = session_ask(search->ctl->session, SC_SUBJECT_DEFINITIONS_GET,
                                        body_with("type", search->type), &arena, &ignored);
    add_chain(search, sc_json_follow(answer, "/definition/steps"));
    add_subject(search, sc_json_follow(answer, "/definition/terminal_compensation"));
}

GTree *step_subjects(struct ctl *ctl, struct sc_error *error)
{
    g_autoptr(GTree) subjects = g_tree_new((GCompareFunc)g_strcmp0);
    struct search search = {ctl, subjects, NULL};
    struct paging types = ctl_paging(ctl, SC_SUBJECT_DEFINITIONS_LIST, "definitions", NULL);
    bool listed = paging_visit(&types, add_definition, &search, &ctl->arena, error);
    return listed ? g_steal_pointer(&subjects) : NULL;
}
