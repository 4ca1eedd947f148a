#include "tests/simulator/audit.h"

#include "proto/subjects.h"
#include "tests/simulator/model.h"
#include "tests/simulator/network.h"
#include "tests/simulator/process.h"

/* A task by the run's history. */
struct story {
    int64_t began_ns, ended_ns;
    const char *end;     /* completed, skipped or failed; NULL if it never had its turn */
    const char *message; /* of that */
    bool succeeded_late;
};

struct account {
    struct known_run *run;
    struct sc_span instance;
    const char *status;
    struct story tasks[STEPS_MAX][ITEMS + 1], undos[STEPS_MAX][ITEMS + 1], terminal;
};

static bool is(const char *text, const char *word)
{
    return g_strcmp0(text, word) == 0;
}

static struct story *story_of(struct account *account, struct sc_span event)
{
    const char *step = text_in(event, "/step");
    int64_t index = number_in(event, "/index");
    if (!step || *step != 's')
        return step ? &account->terminal : NULL;
    bool is_undo = sc_span_equal(sc_json_member(event, "compensation"), SC_LITERAL("true"));
    return &(is_undo ? account->undos : account->tasks)[step[1] - '0'][index < 0 ? WHOLE : index];
}

static void read_history(struct account *account)
{
    struct sc_span page =
        process_ask(SC_SUBJECT_INSTANCES_HISTORY,
                    sim_text("{'instance_id':'%s','limit':1000}", account->run->id));
    for (struct sc_json_walk walk = sc_json_walk(sc_json_member(page, "history"));
         sc_json_next(&walk);) {
        const char *event = text_in(walk.value, "/event");
        struct story *story = story_of(account, walk.value);
        int64_t at_ns;
        reached("event", event);
        promise(sc_instant_parse(text_in(walk.value, "/at"), &at_ns), "an event has its time");
        if (!story)
            continue;
        story->began_ns = story->began_ns ? story->began_ns : at_ns;
        story->succeeded_late |= is(event, "late_success");
        if (is(event, "completed") || is(event, "skipped") || is(event, "failed"))
            *story = (struct story){story->began_ns, at_ns, event, text_in(walk.value, "/message"),
                                    story->succeeded_late};
    }
}

/* ---- How each task ended ---- */

static void check_failure(const struct account *account, const struct step_plan *plan,
                          const struct known_task *task, const struct story *story)
{
    const struct plan *whole = account->run->plan;
    /* Within one turn the history's stamps all read the same. */
    promise(!task->first_result || task->succeeded_at_ns >= story->ended_ns,
            "a success that comes in time wins");
    if (g_str_has_prefix(story->message, "step_failed"))
        promise(task->failures == plan->attempts,
                "a step fails when its attempts are spent, and no sooner");
    if (strstr(story->message, "the deadline of"))
        promise(model_clock_at(whole, story->ended_ns) - task->first_sent_clock_ns >=
                    (plan->deadline_ms - 5) * SC_MILLISECOND,
                "no outage or pause spends a deadline");
}

static void check_task(const struct account *account, int step, int item)
{
    const struct step_plan *plan = &account->run->plan->steps[step];
    const struct known_task *task = &account->run->tasks[step][item];
    const struct story *story = &account->tasks[step][item];
    if (account->run->family->was_repaired)
        return;
    promise(!task->id || story->end, "a task that was sent ends");
    if (task->id && is(story->end, "failed"))
        check_failure(account, plan, task, story);
    if (plan->kind == PLAN_SLEEP && is(story->end, "completed"))
        promise(story->ended_ns - story->began_ns >= (SLEEP_MS - 1) * SC_MILLISECOND,
                "a sleep lasts its time");
}

/* ---- What was undone ---- */

static bool must_be_undone(const struct step_plan *plan, const struct known_task *task,
                           const struct story *story)
{
    if (is(story->end, "completed"))
        return !story->message || plan->undoes_if_warned;
    return !task->was_failed && task->published > task->rebuffs;
}

static bool must_be_left(const struct account *account, const struct step_plan *plan,
                         const struct known_task *task, const struct story *story)
{
    if (is(story->end, "completed"))
        return story->message && !plan->undoes_if_warned;
    if (!is(story->end, "failed") || plan->kind == PLAN_CHILD)
        return plan->kind != PLAN_CHILD || !story->end || is(story->end, "skipped");
    bool had_no_effect = !task->id ||
                         (task->settled_at_ns != 0 &&
                          task->settled_at_ns <= story->ended_ns - 2000 && !task->is_doubted) ||
                         g_str_has_prefix(story->message, "step_failed");
    return had_no_effect && !task->first_result && !account->run->family->was_repaired;
}

/* Returns when the undo ended, which must have begun after the one before it did. */
static int64_t check_turn(const struct account *account, const struct story *undo,
                          int64_t last_ended_ns)
{
    if (undo->began_ns == 0)
        return last_ended_ns;
    promise(undo->began_ns >= last_ended_ns || account->run->family->was_repaired,
            "one undo is open at a time");
    promise(is(undo->end, "completed") || is(account->status, "compensation_failed"),
            "an undo that gives up shows in the run's status");
    return undo->ended_ns;
}

static void check_undoing(const struct account *account)
{
    const struct plan *whole = account->run->plan;
    bool has_unwound = !g_str_has_prefix(account->status, "completed") &&
                       !(whole->stops && is(account->status, "failed"));
    int64_t last_ended_ns = 0;
    for (int step = whole->length - 1; step >= 0; step--) {
        const struct step_plan *plan = &whole->steps[step];
        for (int item = WHOLE; item >= 0; item--) {
            const struct known_task *task = &account->run->tasks[step][item];
            const struct story *story = &account->tasks[step][item],
                               *undo = &account->undos[step][item];
            bool may = has_unwound && plan->has_undo && plan->has_items == (item != WHOLE);
            if (undo->began_ns != 0)
                promise(may && !must_be_left(account, plan, task, story),
                        "what had no effect is not undone");
            else
                promise(!may || !must_be_undone(plan, task, story),
                        "what may have had an effect is undone");
            last_ended_ns = check_turn(account, undo, last_ended_ns);
        }
    }
    promise((account->terminal.began_ns != 0) == (has_unwound && whole->has_terminal),
            "each run that unwinds has its terminal compensation");
    check_turn(account, &account->terminal, last_ended_ns);
    promise(!is(account->status, "failed") || last_ended_ns == 0,
            "a failed run has undone nothing");
}

/* ---- Runs ---- */

static void check_end(struct account *account)
{
    struct known_run *run = account->run;
    const char *reason = text_in(account->instance, "/failure_reason");
    promise(run->end.text && is(account->status, text_in(run->end, "/status")),
            "a run ends as its notice said");
    promise((reason == NULL) == g_str_has_prefix(account->status, "completed"),
            "every failure has a reason");
    promise(!reason || text_in(account->instance, "/error"), "every failure has a message");
    promise(!run->was_cancelled || is(account->status, "cancelled") ||
                is(account->status, "compensation_failed"),
            "a cancel ends its run");
    for (int step = 0; !reason && step < run->plan->length; step++)
        model_check_result(run, step,
                           sc_json_follow(account->instance, sim_text("/steps/%d/result", step)));
    if (run->family == run) {
        promise(number_in(account->instance, "/request/number") == run->request_number,
                "a run has its first request");
    } else if (!g_str_has_prefix(text_in(run->family->end, "/status"), "completed") &&
               !is(text_in(run->family->end, "/status"), "failed")) {
        promise(!is(account->status, "failed"),
                "a parent that unwinds cancels its failed children");
    }
    reached("end", account->status);
    reached("reason", reason ? reason : "none");
}

static void tally(GHashTable *counts, const char *key, int64_t count)
{
    g_hash_table_insert(
        counts, (char *)key,
        GINT_TO_POINTER(GPOINTER_TO_INT(g_hash_table_lookup(counts, key)) + (int)count));
}

static void tally_story(GHashTable *counts, const struct story *story)
{
    const char *end =
        is(story->end, "completed") && story->message ? "completed_with_warnings" : story->end;
    if (end)
        tally(counts, sim_text("steps %s", end), 1);
}

static void audit_run(struct known_run *run, GHashTable *counts)
{
    struct account account = {.run = run};
    account.instance = sc_json_member(
        process_ask(SC_SUBJECT_INSTANCES_GET, sim_text("{'instance_id':'%s'}", run->id)),
        "instance");
    promise(account.instance.text, "a start that was heard is never lost");
    account.status = text_in(account.instance, "/status");
    read_history(&account);
    check_end(&account);
    check_undoing(&account);
    tally(counts,
          sim_text("runs %s %s", account.status, text_in(account.instance, "/failure_reason")), 1);
    tally_story(counts, &account.terminal);
    for (int step = 0; step < run->plan->length; step++) {
        for (int item = 0; item <= WHOLE; item++) {
            check_task(&account, step, item);
            tally_story(counts, &account.tasks[step][item]);
            tally_story(counts, &account.undos[step][item]);
        }
    }
}

/* Takes the statistics off the counts, which must leave nothing. */
static void check_rollups(GHashTable *counts, bool any_was_repaired)
{
    const char *tier = sim.seed % 3 ? "hour" : "minute";
    struct sc_span runs = process_ask(
        SC_SUBJECT_STATS_QUERY,
        sim_text("{'group_by':['status','failure_reason','label.l'],'coarsest_tier':'%s'}", tier));
    for (struct sc_json_walk row = sc_json_walk(sc_json_member(runs, "rows")); sc_json_next(&row);)
        tally(counts,
              sim_text("runs %s %s", text_in(row.value, "/status"),
                       text_in(row.value, "/failure_reason")),
              -number_in(row.value, "/count"));
    struct sc_span steps =
        process_ask(SC_SUBJECT_STATS_QUERY,
                    sim_text("{'of':'steps','group_by':'status','coarsest_tier':'%s'}", tier));
    for (struct sc_json_walk row = sc_json_walk(sc_json_member(steps, "rows"));
         sc_json_next(&row);) {
        tally(counts, sim_text("steps %s", text_in(row.value, "/status")),
              -number_in(row.value, "/count"));
    }
    /* A repair can leave an item that had failed pending for good, which the history does not say.
     */
    if (any_was_repaired && GPOINTER_TO_INT(g_hash_table_lookup(counts, "steps failed")) > 0)
        g_hash_table_remove(counts, "steps failed");
    g_autoptr(GList) left = g_hash_table_get_values(counts);
    for (const GList *count = left; count; count = count->next)
        promise(count->data == NULL, "the rollups equal the runs and steps");
}

void audit_all(void)
{
    const GPtrArray *stream = network_stream(), *runs = model_runs();
    for (unsigned i = 0; i < stream->len; i++)
        promise(((struct packet *)stream->pdata[i])->was_heard,
                "all that the stream kept is judged");
    bool any_was_repaired = false;
    for (unsigned i = 0; i < runs->len; i++)
        any_was_repaired |= ((struct known_run *)runs->pdata[i])->was_repaired;
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < runs->len; i++)
        audit_run(runs->pdata[i], counts);
    check_rollups(counts, any_was_repaired);
}
