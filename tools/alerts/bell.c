#include "tools/alerts/bell.h"

#include "proto/times.h"

static void raise_flag(struct bell *bell, bool *flag)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&bell->lock);
    *flag = true;
    g_cond_signal(&bell->changed);
}

void bell_ring(struct bell *bell)
{
    raise_flag(bell, &bell->rung);
}

void bell_stop(struct bell *bell)
{
    raise_flag(bell, &bell->stopped);
}

enum bell_news bell_wait(struct bell *bell, int64_t timeout_ns)
{
    int64_t until_us = g_get_monotonic_time() + timeout_ns / (SC_SECOND / G_USEC_PER_SEC);
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&bell->lock);
    while (!bell->rung && !bell->stopped &&
           g_cond_wait_until(&bell->changed, &bell->lock, until_us))
        continue;
    enum bell_news news = bell->rung ? BELL_RUNG : BELL_QUIET;
    bell->rung = false;
    return bell->stopped ? BELL_STOPPED : news;
}
