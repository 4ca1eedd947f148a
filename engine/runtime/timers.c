#include "engine/runtime/timers.h"

#include <glib.h>

static void place(struct timers *timers, struct timer *timer, size_t position)
{
    timers->heap[position] = timer;
    timer->position = position;
}

/* Puts the timer where it belongs, starting from the free `position`. */
static void settle(struct timers *timers, struct timer *timer, size_t position)
{
    struct timer **heap = timers->heap;
    for (; position > 1 && heap[position / 2]->due_ns > timer->due_ns; position /= 2)
        place(timers, heap[position / 2], position);
    for (size_t child; (child = 2 * position) <= timers->count; position = child) {
        if (child < timers->count && heap[child + 1]->due_ns < heap[child]->due_ns)
            child++;
        if (heap[child]->due_ns >= timer->due_ns)
            break;
        place(timers, heap[child], position);
    }
    place(timers, timer, position);
}

static void disarm(struct timers *timers, struct timer *timer)
{
    struct timer *last = timers->heap[timers->count--];
    if (last != timer)
        settle(timers, last, timer->position);
    timer->position = 0;
}

static size_t add_position(struct timers *timers)
{
    if (++timers->count >= timers->capacity) {
        timers->capacity = 2 * timers->count;
        timers->heap = g_renew(struct timer *, timers->heap, timers->capacity);
    }
    return timers->count;
}

void timers_set(struct timers *timers, struct timer *timer, int64_t due_ns)
{
    timer->due_ns = due_ns;
    if (due_ns != TIMER_NEVER)
        settle(timers, timer, timer->position > 0 ? timer->position : add_position(timers));
    else if (timer->position > 0)
        disarm(timers, timer);
}

int64_t timers_next(const struct timers *timers)
{
    return timers->count > 0 ? timers->heap[1]->due_ns : TIMER_NEVER;
}

bool timers_fire_one(struct timers *timers, int64_t now_ns)
{
    if (timers->count == 0 || timers_next(timers) > now_ns)
        return false;
    struct timer *timer = timers->heap[1];
    disarm(timers, timer);
    if (timer->fire)
        timer->fire(timer->context);
    return true;
}

void timers_release(struct timers *timers)
{
    g_free(timers->heap);
    *timers = (struct timers){0};
}
