#include "engine/core/batch.h"

#include <assert.h>

#include "engine/core/command.h"
#include "engine/core/run.h"
#include "proto/bounds.h"

static struct batch *batch_new(const struct task *step, struct sc_span array, size_t count)
{
    const struct input_template *input = task_step(step)->input;
    struct batch *batch = g_new0(struct batch, 1);
    batch->values = g_new(struct sc_span, count);
    batch->items = g_new0(struct task *, count);
    for (struct sc_json_walk walk = sc_json_walk(array); sc_json_next(&walk);)
        batch->values[batch->count++] = walk.value;

    batch->shared = g_new0(struct sc_span, input->count);
    for (size_t i = 0; i < input->count; i++) {
        const struct pointer *pointer = input->pieces[i].pointer;
        if (pointer && pointer_is_into_run(pointer))
            batch->shared[i] = pointer_follow(pointer, step);
    }
    return batch;
}

enum sc_reason batch_attach(struct task *step, struct sc_error *error)
{
    const struct pointer *pointer = task_step(step)->for_each;
    struct sc_span array = pointer_follow(pointer, step);
    if (!array.text || sc_json_kind(array) != SC_JSON_ARRAY) {
        sc_error_set(error, SC_CODE_INVALID, "for_each: %s found %s", pointer->text,
                     array.text ? "something that is not an array" : "nothing");
        return SC_REASON_INPUT_MISSING;
    }
    size_t count = sc_json_count(array);
    if (count > SC_ITEMS_MAX) {
        sc_error_set(error, SC_CODE_TOO_LARGE, "for_each: %s has %zu items, past the limit of %d",
                     pointer->text, count, SC_ITEMS_MAX);
        return SC_REASON_PAYLOAD_TOO_LARGE;
    }
    step->batch = batch_new(step, array, count);
    return SC_REASON_NONE;
}

void batch_free(struct batch *batch)
{
    if (!batch)
        return;
    g_free(batch->values);
    g_free(batch->items);
    g_free(batch->shared);
    g_free(batch);
}

static struct sc_span result_of(const struct task *item)
{
    return task_succeeded(item) ? item->result : SC_JSON_NULL_TEXT;
}

static void count_end(struct batch *batch, const struct task *item)
{
    batch->completed += item->state == TASK_COMPLETED;
    batch->warned += item->state == TASK_WARNED;
    batch->failed += item->state == TASK_FAILED;
    batch->result_bytes += result_of(item).length + 1;
}

void batch_recount(struct batch *batch)
{
    batch->next = batch->open = batch->completed = batch->warned = batch->failed = 0;
    batch->result_bytes = 0;
    for (size_t i = 0; i < batch->count; i++) {
        batch->open += task_is_open(batch->items[i]);
        if (task_has_ended(batch->items[i]))
            count_end(batch, batch->items[i]);
    }
}

void batch_abandon(struct batch *batch, const char *why, struct decision *decision)
{
    for (size_t i = 0; i < batch->count; i++) {
        if (task_is_open(batch->items[i]))
            task_fail(batch->items[i], SC_REASON_CANCELLED, g_strdup(why), decision);
    }
    batch_recount(batch);
}

static char *warning_of(const struct batch *batch)
{
    for (size_t i = 0; batch->failed + batch->warned > 0 && i < batch->count; i++) {
        if (batch->items[i]->state == (batch->failed > 0 ? TASK_FAILED : TASK_WARNED))
            return g_strdup_printf("of %zu items, %zu failed and %zu warned; item %zu: %s",
                                   batch->count, batch->failed, batch->warned, i,
                                   batch->items[i]->message);
    }
    return NULL;
}

static void complete_step(struct task *step, struct decision *decision)
{
    const struct batch *batch = step->batch;
    GString *array = g_string_sized_new(batch->result_bytes + 2);
    g_string_append_c(array, '[');
    for (size_t i = 0; i < batch->count; i++) {
        struct sc_span result = result_of(batch->items[i]);
        if (i > 0)
            g_string_append_c(array, ',');
        g_string_append_len(array, result.text, (gssize)result.length);
    }
    g_string_append_c(array, ']');
    size_t length = array->len;
    task_succeed(step, (struct sc_span){g_string_free(array, false), length}, warning_of(batch),
                 decision);
}

/* An item that is opened cannot end at once: its command or its child is the driver's to start. */
static void open_items(struct task *step, struct decision *decision)
{
    struct batch *batch = step->batch;
    for (; batch->next < batch->count && batch->open < task_step(step)->parallel; batch->next++) {
        struct task *item =
            run_task(step->run, (struct task_key){step->key.step, (int)batch->next, false});
        if (item->state == TASK_PENDING) {
            run_open_task(item, decision);
            batch->open++;
        }
    }
}

void batch_open(struct task *step, struct decision *decision)
{
    task_open(step, TASK_GATHERING, decision);
    struct sc_error error;
    enum sc_reason reason = step->batch ? SC_REASON_NONE : batch_attach(step, &error);
    if (reason != SC_REASON_NONE)
        task_fail(step, reason, g_strdup(error.message), decision);
}

void batch_advance(struct task *step, struct decision *decision)
{
    assert(step->state == TASK_GATHERING);
    if (step->batch->result_bytes >= SC_PAYLOAD_BYTES_MAX) {
        task_fail(step, SC_REASON_PAYLOAD_TOO_LARGE,
                  g_strdup_printf("the items' results together pass the limit of %d bytes",
                                  SC_PAYLOAD_BYTES_MAX),
                  decision);
        return;
    }
    open_items(step, decision);
    if (step->batch->open == 0)
        complete_step(step, decision);
}

void batch_on_item_ended(struct task *step, struct task *item, struct decision *decision)
{
    struct batch *batch = step->batch;
    assert(batch->open > 0);
    batch->open--;
    count_end(batch, item);
    if (batch->failed > task_step(step)->tolerate)
        task_fail(step, item->reason,
                  batch->count == 1 ? g_strdup(item->message)
                                    : g_strdup_printf("item %d: %s", item->key.item, item->message),
                  decision);
    else if (sc_run_is_open(item->child_status))
        run_cancel_child(item, decision);
}
