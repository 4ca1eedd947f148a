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
    g_auto(db_rows) rows = db_query(
        db, "SELECT task, event, at, message, worker FROM history WHERE run = ? ORDER BY id",
        DB_INT(run->id));
    while (db_next(&rows)) {
        struct note note = {
            .key = db_text(&rows, 0) ? task_key_at(db_int(&rows, 0)) : WHOLE_RUN,
            .event = (enum sc_event)MAX(sc_word_value(&sc_events, db_text(&rows, 1)), 0),
            .at_ns = db_int(&rows, 2),
            .message = db_text(&rows, 3) ? sc_arena_copy(arena, db_span(&rows, 3)) : NULL,
            .worker = db_text(&rows, 4) ? sc_arena_copy(arena, db_span(&rows, 4)) : NULL,
        };
        g_array_append_val(notes, note);
    }
    return notes;
}

/* A retry may give a task a new child. */
struct child {
    int64_t place; /* of its task; first, to be its key */
    int64_t started_at_ns;
    const char *instance_id;
    const struct child *earlier;
};

/* A set of each task's latest. They belong to the arena. */
static GHashTable *load_children(struct db *db, const struct run *run, struct sc_arena *arena)
{
    GHashTable *children = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_auto(db_rows) rows = db_query(
        db, "SELECT parent_task, started_at, instance_id FROM runs WHERE parent = ? ORDER BY id",
        DB_INT(run->id));
    while (db_next(&rows)) {
        int64_t place = db_int(&rows, 0);
        struct child *child = sc_arena_alloc(arena, sizeof *child);
        *child = (struct child){place, db_int(&rows, 1), sc_arena_copy(arena, db_span(&rows, 2)),
                                g_hash_table_lookup(children, &place)};
        g_hash_table_add(children, child);
    }
    return children;
}

static const char *child_at(GHashTable *children, const struct task *task, int64_t at_ns)
{
    const struct child *child = g_hash_table_lookup(children, &(int64_t){task_place(task->key)});
    while (child && child->earlier && child->started_at_ns > at_ns)
        child = child->earlier;
    return child ? child->instance_id : NULL;
}

static cJSON *describe(const struct run *run, GHashTable *children, const struct note *note)
{
    const struct task *task = note->key.step >= 0 ? run_find_task(run, note->key) : NULL;
    cJSON *entry = cJSON_CreateObject();
    sc_add_instant(entry, "at", note->at_ns);
    sc_add_text(entry, "event", sc_word(&sc_events, (int)note->event));
    sc_add_text(entry, "step", task ? task_name(task) : NULL);
    add_index(entry, note->key.item);
    cJSON_AddBoolToObject(entry, "compensation", note->key.undo);
    sc_add_text(entry, "subject", task ? task->policy->subject : NULL);
    sc_add_text(entry, "worker", note->worker);
    sc_add_text(entry, "child", task ? child_at(children, task, note->at_ns) : NULL);
    sc_add_text(entry, "message", note->message);
    return entry;
}

void add_notable_history(cJSON *instance, struct db *db, const struct run *run)
{
    SC_ARENA(arena);
    g_autoptr(GArray) notes = load_notes(db, run, &arena);
    g_autoptr(GHashTable) children = load_children(db, run, &arena);
    cJSON *history = cJSON_AddArrayToObject(instance, "history");
    for (unsigned i = notes->len, listed = 0; i-- > 0 && listed < NOTABLE_LISTED;) {
        const struct note *note = &g_array_index(notes, struct note, i);
        if (note->event >= SC_EVENT_ATTEMPT_FAILED) {
            cJSON_InsertItemInArray(history, 0, describe(run, children, note));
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
    if (task->policy->subject && !task_gathers(task))
        add(notes, task->key, SC_EVENT_SENT, task->started_at_ns, "attempt 1");
    else if (task->started_at_ns != 0)
        add(notes, task->key, SC_EVENT_BEGAN, task->started_at_ns, what_began(task, arena));
    if (!task_succeeded(task))
        return;
    struct note end = {.key = task->key,
                       .event = task->state == TASK_SKIPPED ? SC_EVENT_SKIPPED : SC_EVENT_COMPLETED,
                       .at_ns = task->ended_at_ns,
                       .message = task->message,
                       .worker = task->worker};
    g_array_append_val(notes, end);
}

static int by_time(const void *a, const void *b)
{
    int64_t a_ns = ((const struct note *)a)->at_ns, b_ns = ((const struct note *)b)->at_ns;
    return (a_ns > b_ns) - (a_ns < b_ns);
}

struct history {
    struct run *run;
    GArray *notes; /* in order */
    GHashTable *children;
    struct sc_arena arena;
};

GArray *history_notes(struct db *db, const struct run *run, struct sc_arena *arena)
{
    GArray *notes = load_notes(db, run, arena);
    add(notes, WHOLE_RUN, SC_EVENT_STARTED, run->started_at_ns, NULL);
    for (unsigned i = 0; i < run->tasks->len; i++)
        add_told_by_task(notes, run->tasks->pdata[i], arena);
    if (sc_run_succeeded(run->status))
        add(notes, WHOLE_RUN, SC_EVENT_ENDED, run->ended_at_ns,
            sc_word(&sc_run_statuses, (int)run->status));
    g_array_sort(notes, by_time);
    return notes;
}

static struct history *history_load(const struct engine *engine, struct request *request,
                                    const char *instance_id)
{
    struct run *run = load_run_to_tell(engine, request, instance_id);
    if (!run)
        return NULL;
    struct history *history = g_new0(struct history, 1);
    history->run = run;
    history->notes = history_notes(request->db, run, &history->arena);
    history->children = load_children(request->db, run, &history->arena);
    return history;
}

void history_free(struct history *history)
{
    if (!history)
        return;
    g_array_unref(history->notes);
    g_hash_table_destroy(history->children);
    sc_arena_release(&history->arena);
    run_free(history->run);
    g_free(history);
}

/* False if there is more. */
static bool fill_page(struct page *page, const struct history *history, unsigned first)
{
    for (unsigned i = first; i < history->notes->len; i++) {
        g_autofree char *cursor = g_strdup_printf("%u", i + 1);
        const struct note *note = &g_array_index(history->notes, struct note, i);
        if (!page_add(page, describe(history->run, history->children, note), cursor))
            return false;
    }
    return true;
}

/* A history is kept until its last page is read, or each page would cost as much as the whole. */
bool get_history(void *context, struct request *request)
{
    struct history **kept = &((struct engine *)context)->history_being_read;
    struct page page = page_open(request, "history");
    const char *instance_id =
        sc_read_text(&request->reader, "instance_id", SC_REQUIRED, sc_id_fault);
    if (!sc_reader_finish(&request->reader))
        return false;
    uint64_t first = 0;
    if (page.cursor && !g_ascii_string_to_unsigned(page.cursor, 10, 0, UINT32_MAX, &first, NULL))
        return page_refuse_cursor(&page);

    if (!page.cursor || !*kept || strcmp((*kept)->run->instance_id, instance_id) != 0) {
        history_free(*kept);
        *kept = history_load(context, request, instance_id);
    }
    if (!*kept)
        return false;
    if (fill_page(&page, *kept, (unsigned)first))
        history_free(g_steal_pointer(kept));
    return true;
}
