/* Steps, attempts and events. A task's row does not say which step it is, and much of a history is
 * implied, so these come from the engine's own reading of a run. */
#include "engine/analytics/fact.h"
#include "engine/query/history.h"
#include "engine/query/query.h"
#include "tools/introspection/scan.h"

static struct db_value item_of(struct task_key key)
{
    return key.item == NO_ITEM ? DB_NULL : DB_INT(key.item);
}

/* The cells of TASK_FIELDS. */
#define TASK_CELLS(task, traits)                                                                   \
    DB_TEXT((task)->run->instance_id), DB_TEXT((traits).of[SC_BY_TYPE]),                           \
        DB_TEXT((traits).of[SC_BY_STEP]), item_of((task)->key), DB_TEXT((traits).of[SC_BY_KIND]),  \
        DB_TEXT((traits).of[SC_BY_SUBJECT])

/* ---- Steps ---- */

static int by_place(const void *left, const void *right)
{
    const struct task *a = *(struct task *const *)left, *b = *(struct task *const *)right;
    if (a->key.undo != b->key.undo)
        return a->key.undo - b->key.undo;
    return a->key.step != b->key.step ? a->key.step - b->key.step : a->key.item - b->key.item;
}

static void add_step(struct scan *scan, const struct task *task)
{
    struct sc_arena *arena = &scan->arena;
    struct fact fact = fact_of_task(task);
    bool wants_id = scan->plan.used >> field_position(scan->relation, "step_id") & 1;
    scan_add(scan, TASK_CELLS(task, fact.traits), DB_INT(task->key.step + 1),
             DB_TEXT(fact.traits.of[SC_BY_STATUS]), DB_TEXT(task_waiting_for(task)),
             DB_TEXT(fact.traits.of[SC_BY_REASON]), DB_TEXT(task->message), DB_INT(task->attempts),
             DB_TEXT(task->worker), DB_INT(task->started_at_ns), DB_INT(task->ended_at_ns),
             fact.duration_ns == NO_DURATION ? DB_NULL : DB_INT(fact.duration_ns),
             DB_TEXT(task->child ? store_instance_id(scan->db, task->child, arena) : NULL),
             DB_TEXT(wants_id ? sc_arena_copy(arena, sc_span_of(task_id_text(task).text)) : NULL),
             DB_SPAN(task->result),
             DB_TEXT(task->log ? sc_arena_printf(arena, "[%s]", task->log) : "[]"));
}

static void expand_to_steps(struct scan *scan, struct run *run)
{
    for (int i = 0; i < run->chain.length; i++)
        run_task(run, (struct task_key){i, NO_ITEM, false});
    g_ptr_array_sort(run->tasks, by_place);
    for (unsigned i = 0; i < run->tasks->len; i++)
        add_step(scan, run->tasks->pdata[i]);
}

/* ---- Attempts ---- */

static const struct task *task_of(const struct run *run, const struct note *note)
{
    return note->key.step >= 0 ? run_find_task(run, note->key) : NULL;
}

/* How an event ends an attempt; NULL if it does not. */
static const char *outcome_at(const struct note *note, const struct task *task)
{
    switch (note->event) {
    case SC_EVENT_COMPLETED:
        return sc_word(&sc_step_statuses, (int)task_status(task));
    case SC_EVENT_ATTEMPT_FAILED:
    case SC_EVENT_FAILED:
        return sc_word(&sc_step_statuses, SC_STEP_FAILED);
    case SC_EVENT_RESOLVED:
    case SC_EVENT_UNLISTED:
        return sc_word(&sc_events, (int)note->event);
    default:
        return NULL;
    }
}

/* The history has a failure as "REASON: MESSAGE", or with attempts left as "attempt N: MESSAGE". */
static const char *take_reason(const struct note *end, const char **message, struct sc_arena *arena)
{
    *message = end->message;
    if (end->event != SC_EVENT_FAILED && end->event != SC_EVENT_ATTEMPT_FAILED)
        return NULL;
    const char *colon = strchrnul(end->message, ':');
    *message = *colon ? colon + strlen(": ") : colon;
    if (end->event == SC_EVENT_ATTEMPT_FAILED)
        return sc_word(&sc_reasons, SC_REASON_STEP_FAILED);
    return sc_arena_copy(arena, (struct sc_span){end->message, (size_t)(colon - end->message)});
}

/* `end` is NULL while the attempt is open. */
static void add_attempt(struct scan *scan, const struct task *task, const struct note *sent,
                        const struct note *end)
{
    static const struct note none;
    const char *outcome =
        end ? outcome_at(end, task) : sc_word(&sc_step_statuses, SC_STEP_IN_PROGRESS);
    end = end && end->event != SC_EVENT_UNLISTED ? end : &none;
    int64_t number =
        g_ascii_strtoll(sent->message + strcspn(sent->message, G_CSET_DIGITS), NULL, 10);
    const char *message, *reason = take_reason(end, &message, &scan->arena);
    struct fact fact = fact_of_task(task);
    scan_add(scan, TASK_CELLS(task, fact.traits), DB_INT(number), DB_TEXT(outcome), DB_TEXT(reason),
             DB_TEXT(message), DB_TEXT(end->worker), DB_INT(sent->at_ns), DB_INT(end->at_ns),
             end->at_ns != 0 ? DB_INT(end->at_ns - sent->at_ns) : DB_NULL);
}

static void expand_to_attempts(struct scan *scan, struct run *run)
{
    g_autoptr(GArray) notes = history_notes(scan->db, run, &scan->arena);
    g_autoptr(GHashTable) first_sends = g_hash_table_new(NULL, NULL); /* of open ones, by task */
    for (unsigned i = 0; i < notes->len; i++) {
        struct note *note = &g_array_index(notes, struct note, i);
        const struct task *task = task_of(run, note);
        const struct note *sent = g_hash_table_lookup(first_sends, task);
        if (task && !sent && note->event == SC_EVENT_SENT) {
            g_hash_table_insert(first_sends, (void *)task, note);
        } else if (task && sent && outcome_at(note, task)) {
            add_attempt(scan, task, sent, note);
            g_hash_table_remove(first_sends, task);
        }
    }
    for (unsigned i = 0; i < run->tasks->len; i++) {
        const struct note *sent = g_hash_table_lookup(first_sends, run->tasks->pdata[i]);
        if (sent)
            add_attempt(scan, run->tasks->pdata[i], sent, NULL);
    }
}

/* ---- Events ---- */

static void expand_to_events(struct scan *scan, struct run *run)
{
    g_autoptr(GArray) notes = history_notes(scan->db, run, &scan->arena);
    for (unsigned i = 0; i < notes->len; i++) {
        const struct note *note = &g_array_index(notes, struct note, i);
        const struct task *task = task_of(run, note);
        struct traits traits = task ? fact_of_task(task).traits : (struct traits){0};
        scan_add(scan, DB_TEXT(run->instance_id), DB_TEXT(run->definition->type),
                 DB_TEXT(traits.of[SC_BY_STEP]), item_of(note->key), DB_TEXT(traits.of[SC_BY_KIND]),
                 DB_TEXT(traits.of[SC_BY_SUBJECT]), DB_INT(i + 1), DB_INT(note->at_ns),
                 DB_TEXT(sc_word(&sc_events, (int)note->event)), DB_TEXT(note->worker),
                 DB_TEXT(note->message));
    }
}

// clang-format off
#define TASK_FIELDS                                                                                \
    {"instance_id", FIELD_TEXT, "the run", "runs.instance_id", FIELD_RUN_KEY},                     \
    {"type", FIELD_TEXT, "its workflow", "runs.type", FIELD_INDEXED},                              \
    {"step", FIELD_TEXT, "the step's name, or " TERMINAL_COMPENSATION, NULL, 0},                   \
    {"item", FIELD_INTEGER, "the place in a for_each, from 0", NULL, 0},                           \
    {"kind", FIELD_TEXT, "as in steps", NULL, 0},                                                  \
    {"subject", FIELD_TEXT, "where its commands go", NULL, 0}

const struct relation task_relations[] = {
    {
        .name = "steps_raw",
        .row = "a step of a run, an item that has had its turn, or a compensation",
        .across_workers = "one row, however many workers had its command",
        .notes = "A run has its whole chain. An item shows once it has ended, or has been open "
                 "for a second.",
        .fields = FIELDS(
            TASK_FIELDS,
            {"position", FIELD_INTEGER, "of the step in the run's chain, from 1", NULL, 0},
            {"status", FIELD_TEXT, "pending until its turn comes", NULL, 0},
            {"waiting_for", FIELD_TEXT, "while it is in progress", NULL, 0},
            {"failure_reason", FIELD_TEXT, "why it failed", NULL, 0},
            {"message", FIELD_TEXT, "its warning or its latest failure", NULL, 0},
            {"attempts", FIELD_INTEGER, "so far", NULL, 0},
            {"worker", FIELD_TEXT, "that answered its latest send, if it gave a name", NULL, 0},
            {"started_at", FIELD_INSTANT, "its first send", NULL, FIELD_WITHIN_RUN},
            {"ended_at", FIELD_INSTANT, "its outcome", NULL, FIELD_WITHIN_RUN},
            {"duration_ns", FIELD_DURATION, "between those", NULL, 0},
            {"child", FIELD_TEXT, "the run that it started last", NULL, 0},
            {"step_id", FIELD_TEXT, "the idempotency key that workers get", NULL, FIELD_BULKY},
            {"result", FIELD_JSON, "as it was answered", NULL, FIELD_BULKY},
            {"log", FIELD_JSON, "an array of its workers' entries", NULL, FIELD_BULKY}),
        .from = "runs",
        .expand = expand_to_steps,
    },
    {
        .name = "attempts_raw",
        .row = "an attempt at a command, from its first send to its outcome",
        .across_workers = "a command that is sent again, after silence or busy, stays one attempt, "
                          "of the worker that ended it",
        .notes = "One that an operator retries after its deadline has a second row of the same "
                 "number. After about 100 attempts at a step the rest are one row, unlisted.",
        .fields = FIELDS(
            TASK_FIELDS,
            {"attempt", FIELD_INTEGER, "from 1, as the worker was told", NULL, 0},
            {"outcome", FIELD_TEXT, "a step's status, resolved or unlisted", NULL, 0},
            {"failure_reason", FIELD_TEXT, "why it failed", NULL, 0},
            {"message", FIELD_TEXT, "its failure, its warning or the operator's note", NULL, 0},
            {"worker", FIELD_TEXT, "that answered, if it gave a name", NULL, 0},
            {"started_at", FIELD_INSTANT, "its first send", NULL, FIELD_WITHIN_RUN},
            {"ended_at", FIELD_INSTANT, "its outcome", NULL, FIELD_WITHIN_RUN},
            {"duration_ns", FIELD_DURATION, "between those", NULL, 0}),
        .from = "runs",
        .expand = expand_to_attempts,
    },
    {
        .name = "events_raw",
        .row = "an entry of a run's history",
        .across_workers = "late and repeated answers show here, each with its worker",
        .fields = FIELDS(
            TASK_FIELDS,
            {"position", FIELD_INTEGER, "in the history, from 1", NULL, 0},
            {"at", FIELD_INSTANT, "when; a condition on it spares no reading", NULL, 0},
            {"event", FIELD_TEXT, "as engine-ctl history gives it", NULL, 0},
            {"worker", FIELD_TEXT, "that answered, if it gave a name", NULL, 0},
            {"message", FIELD_TEXT, "what there is to say", NULL, 0}),
        .from = "runs",
        .expand = expand_to_events,
    },
    {0},
};
// clang-format on
