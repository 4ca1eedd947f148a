/* A run's history is its notes, merged with what the rows of the run and its tasks tell. */
#include "engine/query/history.h"
#include "engine/core/batch.h"

#include "engine/query/query.h"
#include "engine/runtime/page.h"
#include "engine/store/places.h"

enum { NOTABLE_LISTED = 100 };

/* Of struct note, whose messages belong to the arena or to the run. */
static GArray *load_notes(struct db *db, const struct run *run, struct sc_arena *arena)
{
    GArray *notes = g_array_new(false, false, sizeof(struct note));
    g_auto(db_rows) rows =
        db_query(db, "SELECT task, event, at, message FROM history WHERE run = ? ORDER BY id",
                 DB_INT(run->id));
    while (db_next(&rows)) {
        struct note note = {
            .key = db_text(&rows, 0) ? task_key_at(db_int(&rows, 0)) : WHOLE_RUN,
            .event = (enum sc_event)MAX(sc_word_value(&sc_events, db_text(&rows, 1)), 0),
            .at_ns = db_int(&rows, 2),
            .message = db_text(&rows, 3) ? sc_arena_copy(arena, db_span(&rows, 3)) : NULL,
        };
        g_array_append_val(notes, note);
    }
    return notes;
}

static cJSON *describe(const struct run *run, const struct note *note)
{
    const struct task *task = note->key.step >= 0 ? run_find_task(run, note->key) : NULL;
    cJSON *entry = cJSON_CreateObject();
    sc_add_instant(entry, "at", note->at_ns);
    sc_add_text(entry, "event", sc_word(&sc_events, (int)note->event));
    sc_add_text(entry, "step", task ? task_name(task) : NULL);
    add_index(entry, note->key.item);
    cJSON_AddBoolToObject(entry, "compensation", note->key.undo);
    sc_add_text(entry, "subject", task ? task->policy->subject : NULL);
    sc_add_text(entry, "message", note->message);
    return entry;
}

void add_notable_history(cJSON *instance, struct db *db, const struct run *run)
{
    SC_ARENA(arena);
    g_autoptr(GArray) notes = load_notes(db, run, &arena);
    cJSON *history = cJSON_AddArrayToObject(instance, "history");
    for (unsigned i = notes->len, listed = 0; i-- > 0 && listed < NOTABLE_LISTED;) {
        const struct note *note = &g_array_index(notes, struct note, i);
        if (note->event >= SC_EVENT_ATTEMPT_FAILED) {
            cJSON_InsertItemInArray(history, 0, describe(run, note));
            listed++;
        }
    }
}

static void add(GArray *notes, struct task_key key, enum sc_event event, int64_t at_ns,
                const char *message)
{
    struct note note = {.key = key, .event = event, .at_ns = at_ns, .message = (char *)message};
    if (at_ns != 0)
        g_array_append_val(notes, note);
}

static const char *what_began(const struct task *task, struct sc_arena *arena)
{
    const struct step *step = task_step(task);
    if (task->batch)
        return sc_arena_printf(arena, "for_each of %zu", task->batch->count);
    return sc_arena_printf(arena, "%s %s", sc_word(&step_kinds, (int)step->kind), step->target);
}

static void add_told_by_task(GArray *notes, const struct task *task, struct sc_arena *arena)
{
    bool gathers = !task->key.undo && task->key.item == NO_ITEM && task_step(task)->for_each;
    if (task->policy->subject && !gathers)
        add(notes, task->key, SC_EVENT_SENT, task->started_at_ns, "attempt 1");
    else if (task->started_at_ns != 0)
        add(notes, task->key, SC_EVENT_BEGAN, task->started_at_ns, what_began(task, arena));
    if (task_succeeded(task))
        add(notes, task->key, task->state == TASK_SKIPPED ? SC_EVENT_SKIPPED : SC_EVENT_COMPLETED,
            task->ended_at_ns, task->message);
}

static int by_time(const void *a, const void *b)
{
    int64_t a_ns = ((const struct note *)a)->at_ns, b_ns = ((const struct note *)b)->at_ns;
    return (a_ns > b_ns) - (a_ns < b_ns);
}

bool get_history(void *context, struct request *request)
{
    struct page page = page_open(request, "history");
    g_autoptr(run_t) run = load_asked_run(context, request);
    uint64_t first = 0;
    if (!run)
        return false;
    if (page.cursor && !g_ascii_string_to_unsigned(page.cursor, 10, 0, UINT32_MAX, &first, NULL))
        return page_refuse_cursor(&page);

    g_autoptr(GArray) notes = load_notes(request->db, run, &request->arena);
    add(notes, WHOLE_RUN, SC_EVENT_STARTED, run->started_at_ns, NULL);
    for (unsigned i = 0; i < run->tasks->len; i++)
        add_told_by_task(notes, run->tasks->pdata[i], &request->arena);
    if (sc_run_succeeded(run->status))
        add(notes, WHOLE_RUN, SC_EVENT_ENDED, run->ended_at_ns,
            sc_word(&sc_run_statuses, (int)run->status));
    g_array_sort(notes, by_time);

    for (unsigned i = (unsigned)first; i < notes->len; i++) {
        g_autofree char *cursor = g_strdup_printf("%u", i + 1);
        if (!page_add(&page, describe(run, &g_array_index(notes, struct note, i)), cursor))
            break;
    }
    return true;
}
