#include "tests/simulator/plan.h"

static const char *write_work(struct step_plan *step, int place)
{
    step->has_items = one_in(3);
    const char *items = !step->has_items
                            ? ""
                            : sim_text(",'for_each':'$/request/items','parallel':%d,'tolerate':%d",
                                       1 + below(3), below(2));
    if (step->kind == PLAN_CHILD)
        return sim_text("'workflow':'c','input':'$/request'%s", items);
    step->attempts = 1 + below(3);
    step->lacks_input = one_in(25);
    return sim_text("'subject':'do.s%d','retry':{'attempts':%d,'backoff':'100ms'}%s%s,"
                    "'input':{'results':'$/results'%s%s}",
                    place, step->attempts, items, one_in(2) ? ",'heartbeat':'300ms'" : "",
                    step->has_items ? ",'index':'$/index'" : "",
                    step->lacks_input ? ",'x':'$/request/missing'" : "");
}

static const char *write_kind(struct step_plan *step, int place)
{
    step->has_otherwise = step->kind == PLAN_WAIT && step->deadline_ms > 0 && one_in(2);
    switch (step->kind) {
    case PLAN_SLEEP:
        return sim_text("'sleep':'%dms'", SLEEP_MS);
    case PLAN_WAIT:
        return sim_text("'wait':'go'%s", step->has_otherwise ? ",'otherwise':0" : "");
    case PLAN_FAIL:
        return sim_text("'fail':'no'");
    default:
        return write_work(step, place);
    }
}

static const char *write_step(struct step_plan *step, int place, bool may_have_child)
{
    static const enum plan_kind kinds[] = {PLAN_COMMAND, PLAN_COMMAND, PLAN_COMMAND, PLAN_COMMAND,
                                           PLAN_COMMAND, PLAN_COMMAND, PLAN_SLEEP,   PLAN_WAIT,
                                           PLAN_FAIL,    PLAN_CHILD,   PLAN_CHILD,   PLAN_CHILD};
    *step = (struct step_plan){
        .kind = kinds[below(may_have_child ? G_N_ELEMENTS(kinds) : G_N_ELEMENTS(kinds) - 3)]};
    bool acts = step->kind == PLAN_COMMAND || step->kind == PLAN_CHILD;
    if (step->kind == PLAN_COMMAND || (step->kind != PLAN_FAIL && one_in(2)))
        step->deadline_ms = 500 + 500 * below(4);
    step->is_skipped = one_in(step->kind == PLAN_FAIL ? 2 : 10);
    step->has_undo = acts && !one_in(4);
    step->undoes_if_warned = step->has_undo && one_in(2);

    const char *text = sim_text("{'name':'s%d',%s", place, write_kind(step, place));
    if (step->deadline_ms > 0)
        text = sim_text("%s,'deadline':'%dms'", text, step->deadline_ms);
    if (step->is_skipped || one_in(8))
        text = sim_text("%s,'when':{'pointer':'$/request/case','%sequals':'a'}", text,
                        step->is_skipped ? "not_" : "");
    if (step->has_undo)
        text = sim_text(
            "%s,'compensation':{'subject':'undo.s%d','deadline':'1500ms','heartbeat':'400ms',"
            "'retry':{'backoff':'100ms'},'if_warned':%s}",
            text, place, step->undoes_if_warned ? "true" : "false");
    if (one_in(6))
        return sim_text(
            "{'select':'$/request/case','cases':{'b':[{'name':'other%d','fail':'no'}],'a':[%s}]}}",
            place, text);
    return sim_text("%s}", text);
}

struct plan plan_at_random(const char *type)
{
    struct plan plan = {.type = type};
    plan.length = 1 + below(STEPS_MAX);
    plan.at_once = below(3);
    plan.stops = one_in(3);
    plan.has_terminal = one_in(2);
    plan.has_deadline = one_in(5);
    const char *steps = "";
    for (int i = 0; i < plan.length; i++)
        steps = sim_text("%s%s%s", steps, i > 0 ? "," : "",
                         write_step(&plan.steps[i], i, *type == 'p'));
    plan.definition = sim_text(
        "{'type':'%s','steps':[%s]%s%s%s%s}", type, steps, plan.stops ? ",'on_failure':'stop'" : "",
        plan.has_terminal ? ",'terminal_compensation':{'subject':'undo.all','deadline':'1s','retry'"
                            ":{'attempts':2,'backoff':'50ms'}}"
                          : "",
        plan.has_deadline ? ",'deadline':'2500ms'" : "",
        plan.at_once > 0
            ? sim_text(",'concurrency':{'limit':%d,'key':'$/request/case'}", plan.at_once)
            : "");
    return plan;
}

const char *plan_request(int number)
{
    return sim_text("{'items':[0,1,2],'case':'a','number':%d}", number);
}
