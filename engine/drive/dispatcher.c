/* Follows open tasks, and keeps their timers. */
#include "engine/drive/flight.h"

/* A type's timers are on its own clock, so a pause moves none of them. */
struct type_clock {
    struct dispatcher *dispatcher;
    char *name;
    struct pace pace;
    struct timers timers;
    struct timer earliest;
    GQueue flights;
};

static void track_earliest(struct type_clock *type)
{
    int64_t due_ns = type->pace.paused ? NEVER : timers_next(&type->timers);
    timers_set(&type->dispatcher->timers, &type->earliest,
               due_ns == NEVER ? NEVER : due_ns + type->pace.lag_ns);
}

static void fire_earliest(void *context)
{
    struct type_clock *type = context;
    timers_fire_one(&type->timers, pace_clock(&type->pace, type->dispatcher->decision->now));
    track_earliest(type);
}

static struct type_clock *type_named(struct dispatcher *dispatcher, const char *name)
{
    struct type_clock *type = g_hash_table_lookup(dispatcher->types, name);
    if (type)
        return type;
    type = g_new(struct type_clock, 1);
    *type = (struct type_clock){
        .dispatcher = dispatcher,
        .name = g_strdup(name),
        .earliest = {.fire = fire_earliest, .context = type},
    };
    g_hash_table_insert(dispatcher->types, type->name, type);
    return type;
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
        .type = type_named(dispatcher, task->run->definition->type),
        .in_type.data = flight,
        .timer = {.fire = wake, .context = flight},
        .sleep = {.fire = wake, .context = flight},
        .window = task_awaits_worker(task) ? window_of(dispatcher, task->policy->subject) : NULL,
        /* After a restart, what was under way goes before what had been waiting. */
        .ticket =
            dispatcher->tickets++ - (dispatcher->held && task->doubts > 0 ? INT64_MAX / 2 : 0),
    };
    g_queue_push_tail_link(&flight->type->flights, &flight->in_type);
    return flight;
}

static void flight_free(struct flight *flight)
{
    g_queue_unlink(&flight->type->flights, &flight->in_type);
    flight->task->flight = NULL;
    g_free(flight);
}

static void track_unsent(struct flight *flight, bool is_unsent)
{
    if (is_unsent == (flight->in_unsent.data != NULL))
        return;
    flight->in_unsent.data = is_unsent ? flight : NULL;
    (is_unsent ? g_queue_push_tail_link : g_queue_unlink)(&flight->dispatcher->unsent,
                                                          &flight->in_unsent);
}

static void follow(struct dispatcher *dispatcher, struct task *task)
{
    if (task_is_open(task) && !task->flight)
        task->flight = flight_new(dispatcher, task);
    struct flight *flight = task->flight;
    if (!flight)
        return;
    if (flight->window)
        window_follow(flight);
    track_unsent(flight, task->state == TASK_READY && !task->has_row);
    timers_set(&dispatcher->sleeps, &flight->sleep, task_wall_due(task));
    timers_set(&flight->type->timers, &flight->timer, task_due(task));
    track_earliest(flight->type);
    if (!task_is_open(task))
        flight_free(flight);
}

void dispatcher_settle(struct dispatcher *dispatcher)
{
    do {
        for (struct task *task; (task = decision_take_moved(dispatcher->decision));)
            follow(dispatcher, task);
    } while (!dispatcher->held && windows_send_one(dispatcher));
}

void dispatcher_record_unsent(struct dispatcher *dispatcher)
{
    for (GList *link = dispatcher->unsent.head; link; link = link->next)
        task_record(((struct flight *)link->data)->task, dispatcher->decision);
}

/* ---- Parked runs ---- */

static bool find_berth(const struct run *run, struct berth *berth)
{
    *berth = (struct berth){{NEVER, NEVER}, NULL, INT64_MAX};
    for (unsigned i = 0; i < run->tasks->len; i++) {
        const struct task *task = run->tasks->pdata[i];
        if (!task->flight)
            continue;
        if (!task_is_at_rest(task) || task->flight->has_place)
            return false;
        berth->due.clock_ns = MIN(berth->due.clock_ns, task_due(task));
        berth->due.wall_ns = MIN(berth->due.wall_ns, task_wall_due(task));
        if (task->state != TASK_READY)
            continue;
        if (berth->subject && berth->subject != task->policy->subject)
            return false;
        berth->subject = task->policy->subject;
        berth->ticket = MIN(berth->ticket, task->flight->ticket);
    }
    return true;
}

bool dispatcher_let_go(struct run *run, struct berth *berth)
{
    if (!find_berth(run, berth))
        return false;
    for (unsigned i = 0; i < run->tasks->len; i++) {
        struct flight *flight = ((struct task *)run->tasks->pdata[i])->flight;
        if (!flight)
            continue;
        if (flight->window)
            window_let_go(flight);
        timers_set(&flight->dispatcher->sleeps, &flight->sleep, NEVER);
        timers_set(&flight->type->timers, &flight->timer, NEVER);
        track_earliest(flight->type);
        flight_free(flight);
    }
    return true;
}

void dispatcher_take_back(struct dispatcher *dispatcher, struct run *run, int64_t ticket)
{
    for (unsigned i = 0; i < run->tasks->len; i++) {
        struct task *task = run->tasks->pdata[i];
        if (!task_is_open(task))
            continue;
        task->flight = flight_new(dispatcher, task);
        if (task->state == TASK_READY)
            task->flight->ticket = ticket;
        follow(dispatcher, task);
    }
}

void dispatcher_skip_tickets(struct dispatcher *dispatcher, int64_t ticket)
{
    dispatcher->tickets = MAX(dispatcher->tickets, ticket + 1);
}

/* ---- Time ---- */

struct moment dispatcher_next_due(const struct dispatcher *dispatcher)
{
    return (struct moment){timers_next(&dispatcher->timers), timers_next(&dispatcher->sleeps)};
}

bool dispatcher_fire_one(struct dispatcher *dispatcher)
{
    struct moment now = dispatcher->decision->now;
    return timers_fire_one(&dispatcher->sleeps, now.wall_ns) ||
           timers_fire_one(&dispatcher->timers, now.clock_ns);
}

const struct pace *dispatcher_pace(struct dispatcher *dispatcher, const char *type)
{
    return &type_named(dispatcher, type)->pace;
}

void dispatcher_set_pace(struct dispatcher *dispatcher, const char *name, struct pace pace)
{
    struct type_clock *type = type_named(dispatcher, name);
    type->pace = pace;
    /* The timer that would give a task its row stands still in a pause. */
    for (GList *link = type->flights.head; link; link = link->next)
        task_record(((struct flight *)link->data)->task, dispatcher->decision);
    track_earliest(type);
    windows_fill_soon(dispatcher);
}

void dispatcher_hold(struct dispatcher *dispatcher)
{
    dispatcher->held = true;
    GHashTableIter types;
    g_hash_table_iter_init(&types, dispatcher->types);
    for (void *type; g_hash_table_iter_next(&types, NULL, &type);) {
        for (GList *link = ((struct type_clock *)type)->flights.head; link; link = link->next)
            task_on_outage(((struct flight *)link->data)->task, dispatcher->decision);
    }
}

void dispatcher_release(struct dispatcher *dispatcher)
{
    dispatcher->held = false;
}

bool dispatcher_is_held(const struct dispatcher *dispatcher)
{
    return dispatcher->held;
}

/* ---- Life ---- */

static void type_free(void *memory)
{
    struct type_clock *type = memory;
    while (type->flights.head)
        flight_free(type->flights.head->data);
    timers_release(&type->timers);
    g_free(type->name);
    g_free(type);
}

struct dispatcher *dispatcher_new(const struct dispatcher_settings *settings,
                                  struct decision *decision)
{
    struct dispatcher *dispatcher = g_new(struct dispatcher, 1);
    *dispatcher = (struct dispatcher){
        .settings = *settings,
        .decision = decision,
        .held = true,
        .types = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, type_free),
        .windows = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, window_free),
    };
    return dispatcher;
}

void dispatcher_free(struct dispatcher *dispatcher)
{
    if (!dispatcher)
        return;
    g_hash_table_destroy(dispatcher->types);
    g_hash_table_destroy(dispatcher->windows);
    timers_release(&dispatcher->timers);
    timers_release(&dispatcher->sleeps);
    sc_buffer_release(&dispatcher->body);
    g_free(dispatcher);
}
