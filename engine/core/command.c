#include "engine/core/command.h"

#include <assert.h>

#include "engine/core/batch.h"
#include "engine/core/memory.h"
#include "engine/core/run.h"

/* Of two earlier steps with one result name, the later counts. */
static struct sc_span result_named(const struct run *run, int before, const char *name)
{
    for (int i = before - 1; i >= 0; i--) {
        if (strcmp(run->chain.steps[i]->result, name) == 0)
            return run->steps[i] ? run->steps[i]->result : SC_NO_SPAN;
    }
    return SC_NO_SPAN;
}

struct sc_span pointer_follow(const struct pointer *pointer, const struct task *task)
{
    assert(pointer_is_into_run(pointer));
    struct sc_span root = pointer->root == POINTER_REQUEST
                              ? task->run->request
                              : result_named(task->run, task->key.step, pointer->result);
    return sc_json_follow(root, pointer->rest);
}

/* From each result's name to the last step that has it. NULL if each is named after its step, and
 * so differs from all others. */
static GHashTable *latest_results(const struct run *run, int before)
{
    bool may_repeat = false;
    for (int i = 0; i < before; i++)
        may_repeat |= run->chain.steps[i]->result != run->chain.steps[i]->name;
    GHashTable *latest = may_repeat ? g_hash_table_new(g_str_hash, g_str_equal) : NULL;
    for (int i = 0; latest && i < before; i++)
        g_hash_table_insert(latest, (char *)run->chain.steps[i]->result, run->steps[i]);
    return latest;
}

static void add_results(struct sc_buffer *body, const struct task *task, size_t bytes_max)
{
    const struct run *run = task->run;
    g_autoptr(GHashTable) latest = latest_results(run, task->key.step);
    sc_buffer_add_text(body, "{");
    size_t begin = body->length;
    for (int i = 0; i < task->key.step && body->length <= bytes_max; i++) {
        const char *name = run->chain.steps[i]->result;
        if (latest && g_hash_table_lookup(latest, name) != run->steps[i])
            continue;
        sc_buffer_add_text(body, body->length > begin ? ",\"" : "\"");
        sc_buffer_add_text(body, name);
        sc_buffer_add_text(body, "\":");
        sc_buffer_add(body, run->steps[i]->result);
    }
    sc_buffer_add_text(body, "}");
}

static struct sc_span value_for_piece(const struct task *task, size_t piece)
{
    const struct pointer *pointer = task_step(task)->input->pieces[piece].pointer;
    const struct batch *batch = task->run->steps[task->key.step]->batch;
    if (!batch)
        return pointer_follow(pointer, task);
    if (pointer->root == POINTER_ITEM)
        return sc_json_follow(batch->values[task->key.item], pointer->rest);
    return batch->shared[piece];
}

/* False if the piece's pointer must find something, and does not. */
static bool add_piece(struct sc_buffer *body, const struct task *task, size_t index,
                      size_t bytes_max)
{
    const struct piece *piece = &task_step(task)->input->pieces[index];
    sc_buffer_add(body, piece->text);
    if (!piece->pointer)
        return true;
    if (piece->pointer->root == POINTER_ALL_RESULTS) {
        add_results(body, task, bytes_max);
    } else if (piece->pointer->root == POINTER_INDEX) {
        sc_buffer_printf(body, "%d", task->key.item);
    } else {
        struct sc_span value = value_for_piece(task, index);
        sc_buffer_add(body, value.text ? value : SC_JSON_NULL_TEXT);
        return value.text || piece->pointer->optional;
    }
    return true;
}

static enum sc_reason build_input(const struct task *task, size_t bytes_max, struct sc_buffer *body,
                                  struct sc_error *error)
{
    const struct input_template *input = task_step(task)->input;
    if (!input) {
        sc_buffer_add_text(body, "{\"request\":");
        sc_buffer_add(body, task->run->request);
        sc_buffer_add_text(body, ",\"results\":");
        add_results(body, task, bytes_max);
        sc_buffer_add_text(body, "}");
    }
    for (size_t i = 0; input && i < input->count && body->length <= bytes_max; i++) {
        if (!add_piece(body, task, i, bytes_max)) {
            sc_error_set(error, SC_CODE_INVALID, "input: %s found nothing",
                         input->pieces[i].pointer->text);
            return SC_REASON_INPUT_MISSING;
        }
    }
    if (body->length <= bytes_max)
        return SC_REASON_NONE;
    sc_error_set(
        error, SC_CODE_TOO_LARGE,
        "input: is larger than the %zu bytes that %s; give the step an input that takes less",
        bytes_max,
        task->policy->subject ? "the broker's max_payload leaves for a command"
                              : "a request may have");
    return SC_REASON_PAYLOAD_TOO_LARGE;
}

/* Room for the words that say that the later payloads were left out. */
enum { OMISSIONS_BYTES = 128 };

/* The absent span stands for a payload that is known not to fit. */
static void add_payload(struct sc_buffer *body, const char *name, struct sc_span payload,
                        size_t bytes_max)
{
    if (!payload.text || body->length + payload.length + OMISSIONS_BYTES > bytes_max) {
        sc_buffer_printf(body, ",\"%s_omitted\":true", name);
        return;
    }
    sc_buffer_printf(body, ",\"%s\":", name);
    sc_buffer_add(body, payload);
}

static void add_failure(struct sc_buffer *body, const struct run *run)
{
    sc_buffer_printf(
        body, "\"failure\":{\"reason\":\"%s\",\"step\":", sc_word(&sc_reasons, (int)run->reason));
    sc_buffer_add_string(body, run->failed_step);
    sc_buffer_add_text(body, ",\"message\":");
    sc_buffer_add_string(body, run->message);
    sc_buffer_add_text(body, "}");
}

static void build_compensation(const struct task *task, size_t bytes_max, struct sc_buffer *body)
{
    const struct run *run = task->run;
    const struct task *undone =
        run_find_task(run, (struct task_key){task->key.step, task->key.item, false});
    sc_buffer_add_text(body, "{");
    add_failure(body, run);
    if (undone) {
        sc_buffer_printf(body, ",\"step\":\"%s\",\"step_id\":\"%s\"", task_step(undone)->name,
                         task_id_text(undone).text);
        if (undone->key.item != NO_ITEM)
            sc_buffer_printf(body, ",\"index\":%d", undone->key.item);
        add_payload(body, "result", task_succeeded(undone) ? undone->result : SC_JSON_NULL_TEXT,
                    bytes_max);
    }
    add_payload(body, "request", run->request, bytes_max);
    if (undone && !undone->policy->subject && task_step(undone)->kind != STEP_WORKFLOW) {
        sc_buffer_add_text(body, ",\"input\":null");
    } else if (undone) {
        SC_BUFFER(input);
        struct sc_error error;
        bool built = build_input(undone, bytes_max, &input, &error) == SC_REASON_NONE;
        add_payload(body, "input", built ? buffer_whole(&input) : SC_NO_SPAN, bytes_max);
    }
    sc_buffer_add_text(body, "}");
}

enum sc_reason command_build(const struct task *task, size_t bytes_max, struct sc_buffer *body,
                             struct sc_error *error)
{
    assert(body->length == 0);
    if (!task->key.undo)
        return build_input(task, bytes_max, body, error);
    build_compensation(task, bytes_max, body);
    return SC_REASON_NONE;
}
