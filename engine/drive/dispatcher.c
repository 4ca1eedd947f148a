#include "engine/drive/dispatcher.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

#include "engine/core/command.h"
#include "engine/core/memory.h"
#include "engine/runtime/timers.h"
#include "proto/client/link.h"
#include "proto/subjects.h"
#include "proto/times.h"

/* max_payload counts headers too. Ours, at their longest, are shorter than this. */
enum { HEADER_BYTES_MAX = 1024 };

struct dispatcher {
    struct dispatcher_settings settings;
    struct decision *decision;
    GHashTable *windows; /* by subject */
    GQueue windows_to_fill;
    GQueue flights;
    struct timers timers;
    struct sc_buffer body;
    bool held;
};

struct window {
    const char *subject;
    size_t commands, bytes;
    size_t no_worker;
    GQueue resending; /* ready flights that have a place */
    GQueue waiting;   /* and that have none */
    GList to_fill;
};

/* The dispatcher's side of an open task. */
struct flight {
    struct dispatcher *dispatcher;
    struct task *task;
    struct window *window;
    size_t bytes; /* of its command, once that has been built */
    bool has_place, counted_no_worker;
    GQueue *queue; /* that it is in, if any */
    GList in_queue, in_all;
    struct timer timer;
};

static struct window *window_of(struct dispatcher *dispatcher, const char *subject)
{
    struct window *window = g_hash_table_lookup(dispatcher->windows, subject);
    if (!window) {
        window = g_new0(struct window, 1);
        window->subject = subject;
        g_hash_table_insert(dispatcher->windows, (char *)subject, window);
    }
    return window;
}

static void fill_soon(struct dispatcher *dispatcher, struct window *window)
{
    if (window->to_fill.data)
        return;
    window->to_fill.data = window;
    g_queue_push_tail_link(&dispatcher->windows_to_fill, &window->to_fill);
}

/* ---- Following a task ---- */

static void wake(void *context)
{
    struct flight *flight = context;
    run_on_timer(flight->task, flight->dispatcher->decision);
}

static struct flight *flight_new(struct dispatcher *dispatcher, struct task *task)
{
    struct flight *flight = g_new(struct flight, 1);
    *flight = (struct flight){
        .dispatcher = dispatcher,
        .task = task,
        .window = window_of(dispatcher, task->policy->subject),
        .in_queue.data = flight,
        .in_all.data = flight,
        .timer = {.fire = wake, .context = flight},
    };
    g_queue_push_tail_link(&dispatcher->flights, &flight->in_all);
    return flight;
}

static void flight_free(struct flight *flight)
{
    g_queue_unlink(&flight->dispatcher->flights, &flight->in_all);
    flight->task->flight = NULL;
    g_free(flight);
}

static void set_queue(struct flight *flight, GQueue *queue)
{
    if (flight->queue == queue)
        return;
    if (flight->queue)
        g_queue_unlink(flight->queue, &flight->in_queue);
    if (queue)
        g_queue_push_tail_link(queue, &flight->in_queue);
    flight->queue = queue;
    fill_soon(flight->dispatcher, flight->window);
}

static void take_place(struct flight *flight)
{
    flight->has_place = true;
    flight->window->commands++;
    flight->window->bytes += flight->bytes;
}

static void leave_place(struct flight *flight)
{
    flight->has_place = false;
    flight->window->commands--;
    flight->window->bytes -= flight->bytes;
    fill_soon(flight->dispatcher, flight->window);
}

static void follow(struct dispatcher *dispatcher, struct task *task)
{
    bool flies = task_is_open(task) && task->state != TASK_GATHERING;
    if (flies && !task->flight)
        task->flight = flight_new(dispatcher, task);
    struct flight *flight = task->flight;
    if (!flight)
        return;

    struct window *window = flight->window;
    bool ready = task->state == TASK_READY;
    if (flight->has_place && !ready && task->state != TASK_SENT && task->state != TASK_TURNED_AWAY)
        leave_place(flight);
    set_queue(flight, !ready ? NULL : flight->has_place ? &window->resending : &window->waiting);
    window->no_worker -= flight->counted_no_worker;
    flight->counted_no_worker = flies && task->found_no_worker;
    window->no_worker += flight->counted_no_worker;

    timers_set(&dispatcher->timers, &flight->timer, task_due(task));
    if (!flies)
        flight_free(flight);
}

/* ---- Sending ---- */

static void publish(struct dispatcher *dispatcher, const struct task *task)
{
    const struct run *run = task->run;
    struct step_id_text id = task_id_text(task);
    char attempt[16], silence_ms[24], reply[160];
    snprintf(attempt, sizeof attempt, "%d", task->attempts);
    snprintf(silence_ms, sizeof silence_ms, "%" PRId64,
             task_silence_allowed(task) / SC_MILLISECOND);
    snprintf(reply, sizeof reply, "%s.%s.%s", dispatcher->settings.inbox, id.text, attempt);
    const char *headers[] = {
        SC_HEADER_STEP_ID,
        id.text,
        SC_HEADER_INSTANCE_ID,
        run->instance_id,
        SC_HEADER_ATTEMPT,
        attempt,
        SC_HEADER_HEARTBEAT_MS,
        silence_ms,
        SC_HEADER_CORRELATION_ID,
        run->correlation_id,
        SC_HEADER_TRACEPARENT,
        run->traceparent,
        NULL,
    };
    const struct port *port = &dispatcher->settings.port;
    port->send(port->context, sc_message_new(task->policy->subject, reply,
                                             buffer_whole(&dispatcher->body), headers));
}

/* An empty window takes any command, or a large one would wait for ever. */
static bool has_room_for(const struct flight *flight)
{
    const struct dispatcher_settings *settings = &flight->dispatcher->settings;
    const struct window *window = flight->window;
    return flight->has_place || window->commands == 0 ||
           (window->commands < settings->window_commands &&
            window->bytes + flight->bytes <= settings->window_bytes);
}

/* False if the flight has to go on waiting. */
static bool try_to_send(struct dispatcher *dispatcher, struct flight *flight)
{
    assert(flight->task->state == TASK_READY);
    if (!has_room_for(flight))
        return false;
    const struct port *port = &dispatcher->settings.port;
    size_t bytes_max = MAX(port->max_payload(port->context), HEADER_BYTES_MAX) - HEADER_BYTES_MAX;
    struct sc_error error;
    sc_buffer_clear(&dispatcher->body);
    enum sc_reason reason = command_build(flight->task, bytes_max, &dispatcher->body, &error);
    if (reason != SC_REASON_NONE) {
        run_on_unsendable(flight->task, reason, error.message, dispatcher->decision);
        return true;
    }
    if (!flight->has_place) {
        flight->bytes = dispatcher->body.length;
        if (!has_room_for(flight))
            return false;
        take_place(flight);
    }
    task_on_sent(flight->task, dispatcher->decision);
    publish(dispatcher, flight->task);
    return true;
}

/* Sends one command at most, since doing so can move any other task. */
static bool send_next(struct dispatcher *dispatcher)
{
    for (GList *link; !dispatcher->held && (link = dispatcher->windows_to_fill.head);) {
        struct window *window = link->data;
        GList *next = window->resending.head ? window->resending.head : window->waiting.head;
        if (next && try_to_send(dispatcher, next->data))
            return true;
        g_queue_unlink(&dispatcher->windows_to_fill, link);
        link->data = NULL;
    }
    return false;
}

void dispatcher_settle(struct dispatcher *dispatcher)
{
    do {
        for (struct task *task; (task = decision_take_moved(dispatcher->decision));)
            follow(dispatcher, task);
    } while (send_next(dispatcher));
}

/* ---- The rest ---- */

struct dispatcher *dispatcher_new(const struct dispatcher_settings *settings,
                                  struct decision *decision)
{
    struct dispatcher *dispatcher = g_new(struct dispatcher, 1);
    *dispatcher = (struct dispatcher){
        .settings = *settings,
        .decision = decision,
        .windows = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
        .held = true,
    };
    return dispatcher;
}

void dispatcher_free(struct dispatcher *dispatcher)
{
    if (!dispatcher)
        return;
    while (dispatcher->flights.head)
        flight_free(dispatcher->flights.head->data);
    g_hash_table_destroy(dispatcher->windows);
    timers_release(&dispatcher->timers);
    sc_buffer_release(&dispatcher->body);
    g_free(dispatcher);
}

void dispatcher_hold(struct dispatcher *dispatcher)
{
    dispatcher->held = true;
    for (GList *link = dispatcher->flights.head; link; link = link->next)
        task_on_outage(((struct flight *)link->data)->task, dispatcher->decision);
}

void dispatcher_release(struct dispatcher *dispatcher)
{
    dispatcher->held = false;
}

int64_t dispatcher_next_due(const struct dispatcher *dispatcher)
{
    return dispatcher->held ? NEVER : timers_next(&dispatcher->timers);
}

bool dispatcher_fire_one(struct dispatcher *dispatcher)
{
    return !dispatcher->held &&
           timers_fire_one(&dispatcher->timers, dispatcher->decision->now.clock_ns);
}

static int by_subject(const void *a, const void *b)
{
    return strcmp(((const struct subject_load *)a)->subject,
                  ((const struct subject_load *)b)->subject);
}

GArray *dispatcher_loads(const struct dispatcher *dispatcher)
{
    GArray *loads = g_array_new(false, false, sizeof(struct subject_load));
    GHashTableIter windows;
    g_hash_table_iter_init(&windows, dispatcher->windows);
    for (void *value; g_hash_table_iter_next(&windows, NULL, &value);) {
        const struct window *window = value;
        struct subject_load load = {window->subject, window->commands, window->waiting.length,
                                    window->no_worker};
        if (load.unanswered + load.waiting > 0)
            g_array_append_val(loads, load);
    }
    g_array_sort(loads, by_subject);
    return loads;
}
