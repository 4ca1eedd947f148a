#include "tests/simulator/model.h"

/* A type's clock, as it read when it last started or stopped. */
struct reading {
    int64_t wall_ns, clock_ns;
    bool runs;
};

static struct {
    const struct plan *plans[2];
    bool is_paused[2], can_hear;
    GArray *readings[2];
    GPtrArray *runs;
    GHashTable *tasks;   /* by their ids */
    GHashTable *origins; /* by a value that has been heard: its task, or the run that it resolved */
} model;

void model_begin(const struct plan *parent, const struct plan *child)
{
    model = (__typeof__(model)){
        .plans = {parent, child},
        .runs = g_ptr_array_new(),
        .tasks = g_hash_table_new(g_str_hash, g_str_equal),
        .origins = g_hash_table_new(NULL, NULL),
    };
    for (int i = 0; i < 2; i++)
        model.readings[i] = g_array_append_vals(g_array_new(false, false, sizeof(struct reading)),
                                                &(struct reading){0}, 1);
}

void model_end(void)
{
    g_ptr_array_unref(model.runs);
    g_hash_table_destroy(model.tasks);
    g_hash_table_destroy(model.origins);
    for (int i = 0; i < 2; i++)
        g_array_unref(model.readings[i]);
}

struct known_run *model_run(const char *id)
{
    for (unsigned i = 0; i < model.runs->len; i++) {
        if (g_str_equal(((struct known_run *)model.runs->pdata[i])->id, id))
            return model.runs->pdata[i];
    }
    const char *slash = strchr(id, '/');
    struct known_run *run = sim_new(struct known_run);
    *run = (struct known_run){
        .id = id, .plan = model.plans[slash != NULL], .request_number = -1, .last_undone = INT_MAX};
    run->family = slash ? model_run(sim_text("%.*s", (int)(slash - id), id)) : run;
    g_ptr_array_add(model.runs, run);
    return run;
}

const GPtrArray *model_runs(void)
{
    return model.runs;
}

const char *model_any_run(void)
{
    return model.runs->len > 0
               ? ((struct known_run *)model.runs->pdata[below((int)model.runs->len)])->id
               : "r0";
}

/* ---- Time ---- */

int64_t model_clock_at(const struct plan *plan, int64_t wall_ns)
{
    const GArray *readings = model.readings[plan == model.plans[1]];
    const struct reading *reading = &g_array_index(readings, struct reading, readings->len - 1);
    while (reading->wall_ns > wall_ns)
        reading--;
    return reading->clock_ns + (reading->runs ? wall_ns - reading->wall_ns : 0);
}

static void read_clocks(void)
{
    for (int i = 0; i < 2; i++) {
        struct reading reading = {sim_wall_ns(), model_clock_at(model.plans[i], sim_wall_ns()),
                                  model.can_hear && !model.is_paused[i]};
        g_array_append_val(model.readings[i], reading);
    }
}

void model_see_hearing(bool can_hear)
{
    model.can_hear = can_hear;
    read_clocks();
}

/* ---- What the engine heard ---- */

static void hear_answer(const struct packet *packet)
{
    struct known_task *task = g_hash_table_lookup(model.tasks, packet->about);
    if (packet->deed == DEED_COMPLETE || packet->deed == DEED_WARN) {
        g_hash_table_insert(model.origins, GINT_TO_POINTER(packet->value), task);
        task->succeeded_at_ns = task->first_result ? task->succeeded_at_ns : sim_wall_ns();
        task->first_result = task->first_result ? task->first_result : packet->value;
    }
    if (packet->attempt != task->attempt || task->was_failed)
        return;
    task->is_doubted |= packet->deed == DEED_ACCEPT || packet->deed == DEED_GARBLE;
    task->rebuffs += packet->deed == DEED_REBUFF && task->rebuffs < task->sends;
    task->failures += task->was_failed = packet->deed == DEED_FAIL;
    if (task->was_failed || (packet->deed == DEED_REBUFF && task->rebuffs == task->sends))
        task->settled_at_ns = sim_wall_ns();
}

static void hear_start(const struct packet *packet, struct sc_span answer)
{
    struct known_run *run = model_run(packet->about);
    bool is_first = run->request_number < 0;
    run->request_number = is_first ? packet->value : run->request_number;
    if (!answer.text)
        return;
    const char *expected = run->request_number != packet->value ? "\"conflict\""
                           : is_first                           ? "\"duplicate\":false"
                                                                : "\"duplicate\":true";
    promise(strstr(answer.text, expected), "an id makes one run, of the first request");
}

static void hear_operator(const struct packet *packet)
{
    if (packet->deed == DEED_PAUSE || packet->deed == DEED_RESUME) {
        model.is_paused[*packet->about == 'c'] = packet->deed == DEED_PAUSE;
        read_clocks();
        return;
    }
    struct known_run *run = model_run(packet->about);
    if (packet->deed == DEED_SIGNAL && !run->signal)
        run->signal = packet->value;
    if (packet->deed == DEED_RESOLVE)
        g_hash_table_insert(model.origins, GINT_TO_POINTER(packet->value), run);
    run->was_cancelled |= packet->deed == DEED_CANCEL;
    run->family->was_repaired |= packet->deed == DEED_RETRY || packet->deed == DEED_RESOLVE;
}

void model_hear(struct packet *packet, struct sc_span answer)
{
    if (packet->was_heard || packet->deed == DEED_NONE)
        return;
    packet->was_heard = true;
    trace("heard on %s: %s %s%s%s", packet->subject,
          packet->header_value ? packet->header_value : "", packet->body, answer.text ? " -> " : "",
          answer.text ? answer.text : "");
    if (packet->deed < DEED_START)
        hear_answer(packet);
    else if (packet->deed == DEED_START)
        hear_start(packet, answer);
    else if (g_str_has_prefix(answer.text, "{\"success\":true"))
        hear_operator(packet);
}

/* ---- Results ---- */

static bool is_child_result(const struct known_run *parent, int step, int item,
                            struct sc_span result)
{
    const char *name = item == WHOLE ? sim_text("%s/s%d", parent->id, step)
                                     : sim_text("%s/s%d/%d", parent->id, step, item);
    for (unsigned i = 0; i < model.runs->len; i++) {
        const struct known_run *child = model.runs->pdata[i];
        if (g_str_has_prefix(child->id, name) && sc_span_equal(child->result, result))
            return true;
    }
    return false;
}

static bool is_earned(const struct known_run *run, int step, int item, struct sc_span result)
{
    const struct step_plan *plan = &run->plan->steps[step];
    const struct known_task *task = &run->tasks[step][item];
    int value = (int)number_in(result, "");
    const void *origin = g_hash_table_lookup(model.origins, GINT_TO_POINTER(value));
    if (origin == run || (item != WHOLE && sc_json_kind(result) == SC_JSON_NULL))
        return true;
    if (plan->is_skipped || plan->kind == PLAN_SLEEP)
        return sc_json_kind(result) == SC_JSON_NULL;
    if (plan->kind == PLAN_WAIT)
        return (run->signal && value == run->signal) || (plan->has_otherwise && value == OTHERWISE);
    if (plan->kind == PLAN_CHILD)
        return is_child_result(run, step, item, result);
    return origin == task && (value == task->first_result || run->family->was_repaired);
}

void model_check_result(struct known_run *run, int step, struct sc_span result)
{
    promise(result.text, "a step starts only after its predecessor's outcome");
    if (run->results[step]) {
        promise(sc_span_equal(result, sc_span_of(run->results[step])), "a step has one outcome");
        return;
    }
    run->results[step] = sc_arena_copy(&sim.memory, result);
    if (!run->plan->steps[step].has_items || sc_json_kind(result) != SC_JSON_ARRAY) {
        promise(is_earned(run, step, WHOLE, result),
                "a result is the first success that was committed");
        return;
    }
    for (int item = 0; item < ITEMS; item++)
        promise(is_earned(run, step, item, sc_json_follow(result, sim_text("/%d", item))),
                "items' results are in order");
}

/* ---- What the engine sent ---- */

static void check_forward(struct known_run *run, int step, const struct command *command)
{
    const struct step_plan *plan = &run->plan->steps[step];
    promise(!plan->is_skipped && !plan->lacks_input,
            "a step that is skipped or lacks input sends nothing");
    promise(run->last_undone == INT_MAX && !run->was_cancelled,
            "a run that has turned round does not go on");
    for (int i = 0; i < step; i++)
        model_check_result(run, i, sc_json_follow(command->body, sim_text("/results/s%d", i)));
    run->holds_place = true;
    int holders = 0;
    for (unsigned i = 0; i < model.runs->len; i++) {
        const struct known_run *other = model.runs->pdata[i];
        holders += other->holds_place && other->plan == run->plan;
    }
    promise(run->plan->at_once == 0 || holders <= run->plan->at_once, "runs past the limit wait");
}

static void check_undo(struct known_run *run, int place)
{
    bool was_repaired = run->family->was_repaired;
    promise(place <= run->last_undone || was_repaired,
            "steps are undone last first, and the terminal compensation last");
    run->last_undone = place;
}

void model_see_commit(void)
{
    for (unsigned i = 0; i < model.runs->len; i++) {
        const struct known_run *child = model.runs->pdata[i], *parent = child->family;
        promise(child == parent || !child->holds_place || parent->last_undone == INT_MAX ||
                    parent->was_repaired,
                "children end before their parent undoes");
    }
}

static struct known_task *check_place(struct known_run *run, const struct command *command)
{
    if (g_str_equal(command->subject, "undo.all")) {
        check_undo(run, -1);
        return &run->terminal;
    }
    int step = command->subject[strlen(command->subject) - 1] - '0';
    int index = (int)number_in(command->body, "/index"), item = index < 0 ? WHOLE : index;
    if (*command->subject == 'd') {
        check_forward(run, step, command);
        return &run->tasks[step][item];
    }
    check_undo(run, step * (ITEMS + 1) + item);
    const char *undone = run->tasks[step][item].id;
    promise(!undone || g_str_equal(undone, text_in(command->body, "/step_id")),
            "an undo names its step's id");
    return &run->undos[step][item];
}

static void begin_task(struct known_task *task, struct known_run *run,
                       const struct command *command)
{
    promise(g_hash_table_insert(model.tasks, (char *)command->step_id, task),
            "no two steps share an id");
    task->id = command->step_id;
    task->run = run;
    task->attempt = 1;
    task->first_sent_clock_ns = model_clock_at(run->plan, sim_wall_ns());
}

void model_see_command(const struct command *command, bool is_published)
{
    trace("%s %s for %s as %s, attempt %d: %s", is_published ? "sent" : "meant to send",
          command->subject, command->run_id, command->step_id, command->attempt,
          command->body.text);
    struct known_run *run = model_run(command->run_id);
    promise(!model.is_paused[run != run->family], "a paused type sends nothing");
    struct known_task *task = check_place(run, command);
    if (!task->id)
        begin_task(task, run, command);
    promise(g_str_equal(task->id, command->step_id), "a step keeps one id");

    /* After a repair, the model cannot tell which answers had come too late to count. */
    bool is_sure = !run->family->was_repaired;
    promise(!task->first_result || !is_sure, "a step that has succeeded is not sent again");
    promise(command->attempt == task->attempt + task->was_failed ||
                (!is_sure && command->attempt == task->attempt),
            "an attempt ends only by its failure");
    if (command->attempt != task->attempt) {
        task->sends = task->published = task->rebuffs = 0;
        task->is_doubted = false;
    }
    task->attempt = command->attempt;
    task->was_failed = false;
    task->settled_at_ns = 0;
    task->sends++;
    task->published += is_published;
}

void model_foresee_end(struct sc_span notice)
{
    if (!text_in(notice, "/failure_reason"))
        model_run(text_in(notice, "/instance_id"))->result =
            sc_span_of(sc_arena_copy(&sim.memory, sc_json_member(notice, "result")));
}

void model_see_end(struct sc_span notice)
{
    trace("ended: %s", notice.text);
    struct known_run *run = model_run(text_in(notice, "/instance_id"));
    const char *before = run->end.text ? text_in(run->end, "/status") : "failed";
    promise(g_str_has_suffix(before, "failed"), "only a failed run is reopened");
    run->end = notice;
    run->holds_place = false;
}
