/* Each subject's line of commands, its window and its rate. */
#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

#include "engine/core/command.h"
#include "engine/core/memory.h"
#include "engine/drive/flight.h"
#include "proto/bounds.h"
#include "proto/client/message.h"
#include "proto/subjects.h"
#include "proto/times.h"

/* max_payload counts headers too. Ours, at their longest, are shorter than this. */
enum { HEADER_BYTES_MAX = 1024 };

/* Turns come a little late, so a fast rate could never be reached if it could not make that up. */
static const int64_t rate_slack_ns = 5 * SC_MILLISECOND;

struct window {
    struct dispatcher *dispatcher;
    char *subject;
    size_t commands, bytes;
    size_t no_worker;
    GSequence *line;
    GPtrArray *lanes;
    GList to_fill, slow_send;

    int64_t interval_ns, next_send_ns;
    struct timer rate_timer;
};

static void list_once(GQueue *list, GList *link, struct window *window)
{
    if (link->data)
        return;
    link->data = window;
    g_queue_push_tail_link(list, link);
}

static void fill_soon(void *context)
{
    struct window *window = context;
    list_once(&window->dispatcher->windows_to_fill, &window->to_fill, window);
}

struct window *window_of(struct dispatcher *dispatcher, const char *subject)
{
    struct window *window = g_hash_table_lookup(dispatcher->windows, subject);
    if (window)
        return window;
    window = g_new(struct window, 1);
    *window = (struct window){
        .dispatcher = dispatcher,
        .subject = g_strdup(subject),
        .line = g_sequence_new(NULL),
        .lanes = g_ptr_array_new_with_free_func(g_free),
        .rate_timer = {.fire = fill_soon, .context = window},
    };
    g_hash_table_insert(dispatcher->windows, window->subject, window);
    return window;
}

void window_free(void *window)
{
    g_sequence_free(((struct window *)window)->line);
    g_ptr_array_unref(((struct window *)window)->lanes);
    g_free(((struct window *)window)->subject);
    g_free(window);
}

/* ---- The line ---- */

static int compare_turns(struct turn a, struct turn b)
{
    if ((a.ticket < 0) != (b.ticket < 0))
        return a.ticket < 0 ? -1 : 1;
    if (a.priority != b.priority)
        return b.priority - a.priority;
    return (a.ticket > b.ticket) - (a.ticket < b.ticket);
}

static struct turn turn_of(const struct flight *flight)
{
    return (struct turn){flight->task->run->priority, flight->ticket};
}

/* Resends go first, since they have their places. The items of a run that was parked share a
 * ticket. */
static int by_turn(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    const struct flight *a = left, *b = right;
    if (a->has_place != b->has_place)
        return b->has_place - a->has_place;
    int order = compare_turns(turn_of(a), turn_of(b));
    return order != 0 ? order : a->task->key.item - b->task->key.item;
}

static void leave_line(struct flight *flight)
{
    if (flight->in_line)
        g_sequence_remove(g_steal_pointer(&flight->in_line));
    fill_soon(flight->window);
}

static void take_place(struct flight *flight)
{
    flight->has_place = true;
    flight->window->commands++;
    flight->window->bytes += flight->bytes;
}

static void leave_place(struct flight *flight)
{
    leave_line(flight);
    flight->has_place = false;
    flight->window->commands--;
    flight->window->bytes -= flight->bytes;
}

void window_follow(struct flight *flight)
{
    const struct task *task = flight->task;
    struct window *window = flight->window;
    bool paused = task->run->pace->paused;
    bool will_be_resent = !paused && (task->state == TASK_READY || task->state == TASK_TURNED_AWAY);
    if (flight->has_place && task->state != TASK_SENT && !will_be_resent)
        leave_place(flight);

    bool stands_in_line = task->state == TASK_READY && !paused;
    if (flight->in_line && !stands_in_line)
        leave_line(flight);
    if (!flight->in_line && stands_in_line) {
        flight->in_line = g_sequence_insert_sorted(window->line, flight, by_turn, NULL);
        fill_soon(window);
    }

    window->no_worker -= flight->counted_no_worker;
    flight->counted_no_worker = flight->has_place && task->found_no_worker;
    window->no_worker += flight->counted_no_worker;
}

void window_let_go(struct flight *flight)
{
    leave_line(flight);
}

void windows_fill_soon(struct dispatcher *dispatcher)
{
    GHashTableIter windows;
    g_hash_table_iter_init(&windows, dispatcher->windows);
    for (void *window; g_hash_table_iter_next(&windows, NULL, &window);)
        fill_soon(window);
}

struct lane *dispatcher_lane(struct dispatcher *dispatcher, const char *subject, const char *type)
{
    struct window *window = window_of(dispatcher, subject);
    const struct pace *pace = dispatcher_pace(dispatcher, type);
    fill_soon(window);
    for (unsigned i = 0; i < window->lanes->len; i++) {
        if (((struct lane *)window->lanes->pdata[i])->pace == pace)
            return window->lanes->pdata[i];
    }
    struct lane *lane = g_new(struct lane, 1);
    *lane = (struct lane){.pace = pace};
    g_ptr_array_add(window->lanes, lane);
    return lane;
}

static struct flight *first_in_line(const struct window *window)
{
    GSequenceIter *first = g_sequence_get_begin_iter(window->line);
    return g_sequence_iter_is_end(first) ? NULL : g_sequence_get(first);
}

/* The lane whose first run goes before that flight, which may be NULL; or NULL. */
static const struct lane *lane_before(const struct window *window, const struct flight *flight)
{
    const struct lane *best = NULL;
    for (unsigned i = 0; i < window->lanes->len; i++) {
        const struct lane *lane = window->lanes->pdata[i];
        if (lane->first_run != 0 && !lane->pace->paused &&
            (!best || compare_turns(lane->turn, best->turn) < 0))
            best = lane;
    }
    return best && (!flight ||
                    (!flight->has_place && compare_turns(best->turn, turn_of(flight)) < 0))
               ? best
               : NULL;
}

const struct lane *dispatcher_take_wanted_lane(struct dispatcher *dispatcher)
{
    return g_steal_pointer(&dispatcher->wanted_lane);
}

/* ---- Sending ---- */

static void publish(struct dispatcher *dispatcher, const struct task *task)
{
    const struct run *run = task->run;
    struct step_id_text id = task_id_text(task);
    char attempt[16], silence_ms[24], reply[SC_SUBJECT_BYTES_MAX + 1];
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

static bool rate_allows(struct window *window)
{
    struct dispatcher *dispatcher = window->dispatcher;
    if (window->interval_ns == 0 || window->next_send_ns <= dispatcher->decision->now.clock_ns)
        return true;
    timers_set(&dispatcher->timers, &window->rate_timer, window->next_send_ns);
    return false;
}

static void spend_rate(struct window *window)
{
    struct dispatcher *dispatcher = window->dispatcher;
    int64_t now_ns = dispatcher->decision->now.clock_ns;
    bool was_waiting = now_ns - window->next_send_ns <= rate_slack_ns;
    window->next_send_ns = (was_waiting ? window->next_send_ns : now_ns) + window->interval_ns;
    if (window->interval_ns >= SC_SECOND)
        list_once(&dispatcher->slow_sends, &window->slow_send, window);
}

/* An empty window takes any command, or a large one would wait for ever. */
static bool has_room(const struct window *window, size_t bytes)
{
    const struct dispatcher_settings *settings = &window->dispatcher->settings;
    return window->commands == 0 || (window->commands < settings->window_commands &&
                                     window->bytes + bytes <= settings->window_bytes);
}

static bool has_room_for(const struct flight *flight)
{
    return flight->has_place || has_room(flight->window, flight->bytes);
}

/* False if the flight has to go on waiting. */
static bool try_to_send(struct dispatcher *dispatcher, struct flight *flight)
{
    assert(flight->task->state == TASK_READY);
    if (!has_room_for(flight) || !rate_allows(flight->window))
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
    if (flight->window->interval_ns > 0)
        spend_rate(flight->window);
    task_on_sent(flight->task, dispatcher->decision);
    publish(dispatcher, flight->task);
    return true;
}

bool windows_send_one(struct dispatcher *dispatcher)
{
    dispatcher->wanted_lane = NULL;
    for (GList *link; (link = dispatcher->windows_to_fill.head);) {
        struct window *window = link->data;
        struct flight *first = first_in_line(window);
        const struct lane *lane = lane_before(window, first);
        if (lane && has_room(window, 0) && rate_allows(window)) {
            dispatcher->wanted_lane = lane;
            return false;
        }
        if (!lane && first && try_to_send(dispatcher, first))
            return true;
        g_queue_unlink(&dispatcher->windows_to_fill, link);
        link->data = NULL;
    }
    return false;
}

void dispatcher_set_rate(struct dispatcher *dispatcher, const char *subject, int64_t interval_ns,
                         int64_t next_ns)
{
    struct window *window = window_of(dispatcher, subject);
    window->interval_ns = interval_ns;
    window->next_send_ns = next_ns;
    fill_soon(window);
}

/* ---- Telling ---- */

static struct subject_load load_of(const struct window *window)
{
    size_t waiting = (size_t)g_sequence_get_length(window->line);
    for (unsigned i = 0; i < window->lanes->len; i++) {
        const struct lane *lane = window->lanes->pdata[i];
        waiting += lane->pace->paused ? 0 : (size_t)lane->count;
    }
    return (struct subject_load){window->subject, window->commands, waiting, window->no_worker,
                                 window->next_send_ns};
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
    for (void *window; g_hash_table_iter_next(&windows, NULL, &window);) {
        struct subject_load load = load_of(window);
        if (load.unanswered + load.waiting > 0)
            g_array_append_val(loads, load);
    }
    g_array_sort(loads, by_subject);
    return loads;
}

bool dispatcher_take_slow_send(struct dispatcher *dispatcher, struct subject_load *load)
{
    GList *link = g_queue_pop_head_link(&dispatcher->slow_sends);
    if (link)
        *load = load_of(g_steal_pointer(&link->data));
    return link != NULL;
}

struct holdup dispatcher_holdup(const struct task *task)
{
    const struct flight *flight = task->flight;
    assert(task->state == TASK_READY && flight);
    struct holdup holdup = {.cause = HOLDUP_PAUSE, .load = load_of(flight->window)};
    if (!flight->in_line)
        return holdup;
    holdup.ahead = (size_t)g_sequence_iter_get_position(flight->in_line);
    holdup.ticket = flight->ticket;
    if (flight->dispatcher->held)
        holdup.cause = HOLDUP_BROKER;
    else
        holdup.cause = has_room_for(first_in_line(flight->window)) ? HOLDUP_RATE : HOLDUP_WINDOW;
    return holdup;
}
