/* instances.get: a run in full. Its outline is built first, and then as many of its payloads and
 * texts as the broker's max_payload leaves room for. */
#include "engine/query/query.h"

#include "engine/core/batch.h"
#include "engine/core/memory.h"
#include "engine/query/history.h"
#include "engine/runtime/page.h"

/* Past this many tasks, or as many as fit in a message, the uneventful ones are only counted. */
enum { TASKS_LISTED = 3000, EVENTFUL_LISTED = 100 };
enum { DETAILS_PER_TASK = 4 };

struct listing {
    GArray *entries;
    unsigned limit;
};

static bool is_to_be_listed(const struct listing *listing, const struct task *task)
{
    bool is_eventful = task_is_open(task) || task->state == TASK_FAILED;
    return listing->entries->len < listing->limit + (is_eventful ? EVENTFUL_LISTED : 0);
}

static void count_omitted(cJSON *instance, const char *name, const cJSON *list, unsigned count)
{
    if ((unsigned)cJSON_GetArraySize(list) < count)
        sc_add_integer(instance, name, count - (unsigned)cJSON_GetArraySize(list));
}

struct entry {
    cJSON *object;
    const struct task *task;
};

static cJSON *add_task(cJSON *list, GArray *entries, const struct task *task)
{
    cJSON *object = sc_add_object_item(list);
    sc_add_text(object, "name", task_name(task));
    sc_add_text(object, "step_id", task_id_text(task).text);
    sc_add_text(object, "subject", task->policy->subject);
    sc_add_text(object, "status", sc_word(&sc_step_statuses, (int)task_status(task)));
    sc_add_text(object, "worker", task->worker);
    sc_add_text(object, "waiting_for", task_waiting_for(task));
    sc_add_integer(object, "attempts", task->attempts);
    add_times(object, task->started_at_ns, task->ended_at_ns);
    struct entry entry = {object, task};
    g_array_append_val(entries, entry);
    return object;
}

static void add_items(cJSON *object, const struct task *step)
{
    const struct batch *batch = step->batch;
    size_t left = batch->count - batch->completed - batch->warned - batch->failed;
    cJSON *items = cJSON_AddObjectToObject(object, "items");
    sc_add_integer(items, "total", (int64_t)batch->count);
    sc_add_integer(items, "completed", (int64_t)(batch->completed + batch->warned));
    sc_add_integer(items, "failed", (int64_t)batch->failed);
    sc_add_integer(items, "open",
                   task_is_open(step) ? (int64_t)MIN(left, task_step(step)->parallel) : 0);
}

static void add_by_kind(cJSON *object, const struct task *task, struct db *db)
{
    SC_ARENA(arena);
    const struct step *step = task_step(task);
    if (step->kind != STEP_COMMAND)
        sc_add_text(object, sc_word(&step_kinds, (int)step->kind), step->target);
    if (task->state == TASK_SLEEPING)
        sc_add_instant(object, "wakes_at", task->wake_at_ns);
    if (task->child)
        sc_add_text(object, "child", store_instance_id(db, task->child, &arena));
}

static void add_steps(cJSON *instance, const struct listing *listing, struct run *run,
                      struct db *db)
{
    cJSON *left_in_place = cJSON_AddArrayToObject(instance, "left_in_place");
    cJSON *steps = cJSON_AddArrayToObject(instance, "steps");
    for (int i = 0; i < run->chain.length; i++) {
        const struct task *step = run_task(run, (struct task_key){i, NO_ITEM, false});
        if (run_leaves_in_place(run, i))
            cJSON_AddItemToArray(left_in_place, cJSON_CreateString(task_name(step)));
        if (!is_to_be_listed(listing, step))
            continue;
        cJSON *object = add_task(steps, listing->entries, step);
        add_by_kind(object, step, db);
        if (step->batch && step->started_at_ns != 0)
            add_items(object, step);
    }
    count_omitted(instance, "steps_omitted", steps, (unsigned)run->chain.length);
}

/* Last step first, last item first, and the terminal one at the end. */
static int by_order_of_undoing(const void *left, const void *right)
{
    const struct task *a = *(struct task *const *)left, *b = *(struct task *const *)right;
    if (!task_step(a) || !task_step(b))
        return !task_step(a) - !task_step(b);
    return a->key.step != b->key.step ? b->key.step - a->key.step : b->key.item - a->key.item;
}

static GPtrArray *compensations_of(const struct run *run)
{
    GPtrArray *compensations = g_ptr_array_new();
    for (unsigned i = 0; i < run->tasks->len; i++) {
        struct task *task = run->tasks->pdata[i];
        if (task->key.undo)
            g_ptr_array_add(compensations, task);
    }
    g_ptr_array_sort(compensations, by_order_of_undoing);
    return compensations;
}

static void add_compensations(cJSON *instance, const struct listing *listing,
                              const GPtrArray *compensations)
{
    cJSON *list = cJSON_AddArrayToObject(instance, "compensations");
    for (unsigned i = 0; i < compensations->len; i++) {
        const struct task *task = compensations->pdata[i];
        if (is_to_be_listed(listing, task))
            add_index(add_task(list, listing->entries, task), task->key.item);
    }
    count_omitted(instance, "compensations_omitted", list, compensations->len);
}

/* The failure, and after it what became of the first compensation that gave up. */
static char *error_of(const struct run *run, const GPtrArray *compensations)
{
    const struct task *first = NULL;
    int count = 0;
    for (unsigned i = compensations->len; i-- > 0;) {
        const struct task *task = compensations->pdata[i];
        first = task->state == TASK_FAILED ? task : first;
        count += task->state == TASK_FAILED;
    }
    for (unsigned i = 0; !first && i < run->tasks->len; i++) {
        const struct task *task = run->tasks->pdata[i];
        if (run->status == SC_RUN_COMPENSATION_FAILED && task_child_gave_up(task))
            return g_strdup_printf("%s; then a compensation in the child run of %s gave up",
                                   run->message, task_name(task));
    }
    if (!first)
        return g_strdup(run->message);
    g_autofree char *others = g_strdup_printf(" (as did %d more)", count - 1);
    return g_strdup_printf("%s; then %s%s gave up%s: %s", run->message,
                           task_step(first) ? "the compensation of " : "", task_name(first),
                           count > 1 ? others : "", first->message);
}

static void add_outline(cJSON *instance, const struct listing *listing, struct run *run,
                        struct db *db)
{
    g_autoptr(GPtrArray) compensations = compensations_of(run);
    g_autofree char *error = error_of(run, compensations);
    sc_add_text(instance, "instance_id", run->instance_id);
    sc_add_text(instance, "type", run->definition->type);
    sc_add_integer(instance, "version", run->definition->version);
    sc_add_text(instance, "status", sc_word(&sc_run_statuses, (int)run->status));
    sc_add_text(instance, "failure_reason", sc_word(&sc_reasons, (int)run->reason));
    sc_add_text(instance, "failed_step", run->failed_step);
    sc_add_text(instance, "error", error);
    sc_add_text(instance, "correlation_id", run->correlation_id);
    sc_add_integer(instance, "priority", run->priority);
    SC_ARENA(arena);
    sc_add_text(instance, "parent",
                run->parent ? store_instance_id(db, run->parent, &arena) : NULL);
    cJSON_AddBoolToObject(instance, "paused",
                          sc_run_is_open(run->status) &&
                              db_scalar(db, "SELECT paused FROM paces WHERE type = ?",
                                        DB_TEXT(run->definition->type)));
    sc_add_json(instance, "labels", run->labels.text ? run->labels : SC_LITERAL("{}"));
    add_times(instance, run->started_at_ns, run->ended_at_ns);
    add_steps(instance, listing, run, db);
    add_compensations(instance, listing, compensations);
    add_notable_history(instance, db, run);
}

static void add_text_within(cJSON *object, const char *name, const char *text, size_t *room)
{
    SC_BUFFER(json);
    sc_buffer_add_string(&json, text);
    add_payload_within(object, name, text ? buffer_whole(&json) : SC_NO_SPAN, room);
}

static void add_words(const struct entry *entry, size_t *room)
{
    bool warned = entry->task->state == TASK_WARNED;
    add_text_within(entry->object, "error", warned ? NULL : entry->task->message, room);
    add_text_within(entry->object, "warning", warned ? entry->task->message : NULL, room);
}

static void add_payloads(const struct entry *entry, size_t *room)
{
    add_payload_within(entry->object, "result", entry->task->result, room);
    g_autofree char *log = g_strdup_printf("[%s]", entry->task->log ? entry->task->log : "");
    if (entry->task->log)
        add_payload_within(entry->object, "log", sc_span_of(log), room);
    else
        cJSON_AddArrayToObject(entry->object, "log");
}

/* Adds `instance` with no payloads yet, and returns the room that is left for those. */
static size_t add_outline_that_fits(struct request *request, struct run *run, GArray *entries)
{
    for (struct listing listing = {entries, TASKS_LISTED};; listing.limit = listing.limit * 3 / 4) {
        add_outline(cJSON_AddObjectToObject(request->answer, "instance"), &listing, run,
                    request->db);
        size_t room = request_room(request);
        size_t needed = (size_t)(entries->len + 1) * DETAILS_PER_TASK * PAYLOAD_OVERHEAD_BYTES;
        if (room >= needed || listing.limit == 0)
            return room - MIN(room, needed);
        cJSON_DeleteItemFromObjectCaseSensitive(request->answer, "instance");
        g_array_set_size(entries, 0);
    }
}

bool get_instance(void *context, struct request *request)
{
    bool wants_payloads = sc_read_boolean(&request->reader, "payloads", true);
    const char *instance_id =
        sc_read_text(&request->reader, "instance_id", SC_REQUIRED, sc_id_fault);
    if (!sc_reader_finish(&request->reader))
        return false;
    g_autoptr(run_t) run = load_run_to_tell(context, request, instance_id);
    if (!run)
        return false;

    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct entry));
    size_t room = add_outline_that_fits(request, run, entries);
    cJSON *instance = cJSON_GetObjectItemCaseSensitive(request->answer, "instance");
    size_t no_room = 0, *payload_room = wants_payloads ? &room : &no_room;
    add_payload_within(instance, "result",
                       sc_run_succeeded(run->status) ? run_result(run) : SC_NO_SPAN, payload_room);
    for (unsigned i = 0; i < entries->len; i++)
        add_words(&g_array_index(entries, struct entry, i), &room);
    add_payload_within(instance, "request", run->request, payload_room);
    for (unsigned i = 0; i < entries->len; i++)
        add_payloads(&g_array_index(entries, struct entry, i), payload_room);
    return true;
}
