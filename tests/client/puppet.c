#include "tests/client/puppet.h"

static GMutex lock;
static GCond changed;
static GQueue begun, released;
static int begun_count;

static void wait_for_the_test(struct sc_step *step, void *context G_GNUC_UNUSED)
{
    g_mutex_lock(&lock);
    g_queue_push_tail(&begun, step);
    begun_count++;
    g_cond_broadcast(&changed);
    while (!g_queue_remove(&released, step))
        g_cond_wait(&changed, &lock);
    g_mutex_unlock(&lock);
}

struct sc_client *client_open(const struct world *world)
{
    struct sc_client *client;
    assert_ok(sc_connect(world->url, &client));
    return client;
}

struct sc_worker *puppet_serve(struct sc_client *client, const struct sc_serve_options *options)
{
    struct sc_worker *worker;
    assert_ok(sc_serve(client, PUPPET_SUBJECT, wait_for_the_test, NULL, options, &worker));
    return worker;
}

struct sc_step *next_step(void)
{
    int64_t until_us = g_get_monotonic_time() + PATIENCE_NS / 1000;
    g_mutex_lock(&lock);
    while (g_queue_is_empty(&begun))
        ck_assert_msg(g_cond_wait_until(&changed, &lock, until_us), "no handler began");
    struct sc_step *step = g_queue_pop_head(&begun);
    g_mutex_unlock(&lock);
    return step;
}

void release(struct sc_step *step)
{
    g_mutex_lock(&lock);
    g_queue_push_tail(&released, step);
    g_cond_broadcast(&changed);
    g_mutex_unlock(&lock);
}

void complete(struct sc_step *step, const char *result)
{
    sc_step_complete(step, result);
    release(step);
}

int handlers_begun(void)
{
    g_mutex_lock(&lock);
    int count = begun_count;
    g_mutex_unlock(&lock);
    return count;
}
