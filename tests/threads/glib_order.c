/* Tells ThreadSanitizer the order that GLib keeps between threads. GLib's locks are futexes in code
 * that is not instrumented, so without this all that they guard would look like a race. libnats and
 * SQLite lock with pthreads, which it sees by itself.
 *
 * Each function here takes the place of GLib's own, calls it, and states no more than it promises.
 */
#include <dlfcn.h>
#include <glib.h>
#include <sanitizer/tsan_interface.h>

#define REAL(name) (__extension__(__typeof__(name) *) dlsym(RTLD_NEXT, #name))

/* The dynamic linker's work is too slow for a function that is called often. */
#define OFTEN(name)                                                                                \
    static __typeof__(name) *real_##name;                                                          \
    __attribute__((constructor(101))) static void find_##name(void)                                \
    {                                                                                              \
        real_##name = REAL(name);                                                                  \
    }

/* In the sanitizer's library, but not in its header. */
void AnnotateIgnoreWritesBegin(const char *file, int line);
void AnnotateIgnoreWritesEnd(const char *file, int line);

/* For a call that touches only GLib's own memory, under a lock of GLib's own. */
#define UNWATCHED(statement)                                                                       \
    do {                                                                                           \
        AnnotateIgnoreWritesBegin(__FILE__, __LINE__);                                             \
        statement;                                                                                 \
        AnnotateIgnoreWritesEnd(__FILE__, __LINE__);                                               \
    } while (0)

/* ---- Locks ---- */

OFTEN(g_mutex_lock)
OFTEN(g_mutex_unlock)

static void note_locked(GMutex *mutex)
{
    __tsan_mutex_pre_lock(mutex, 0);
    __tsan_mutex_post_lock(mutex, 0, 0);
}

static void note_unlocking(GMutex *mutex)
{
    __tsan_mutex_pre_unlock(mutex, 0);
    __tsan_mutex_post_unlock(mutex, 0);
}

void g_mutex_lock(GMutex *mutex)
{
    real_g_mutex_lock(mutex);
    note_locked(mutex);
}

void g_mutex_unlock(GMutex *mutex)
{
    note_unlocking(mutex);
    real_g_mutex_unlock(mutex);
}

void g_cond_wait(GCond *condition, GMutex *mutex)
{
    note_unlocking(mutex);
    REAL(g_cond_wait)(condition, mutex);
    note_locked(mutex);
}

gboolean g_cond_wait_until(GCond *condition, GMutex *mutex, gint64 until)
{
    note_unlocking(mutex);
    gboolean signalled = REAL(g_cond_wait_until)(condition, mutex, until);
    note_locked(mutex);
    return signalled;
}

struct first_time {
    GOnce *once;
    GThreadFunc work;
    void *argument;
};

static void *do_once(void *context)
{
    const struct first_time *first = context;
    void *result = first->work(first->argument);
    __tsan_release((void *)&first->once->status);
    return result;
}

void *g_once_impl(GOnce *once, GThreadFunc work, void *argument)
{
    void *result = REAL(g_once_impl)(once, do_once, &(struct first_time){once, work, argument});
    __tsan_acquire((void *)&once->status);
    return result;
}

/* ---- Queues ---- */

void g_async_queue_push(GAsyncQueue *queue, void *item)
{
    __tsan_release(queue);
    UNWATCHED(REAL(g_async_queue_push)(queue, item));
}

void g_async_queue_push_front(GAsyncQueue *queue, void *item)
{
    __tsan_release(queue);
    UNWATCHED(REAL(g_async_queue_push_front)(queue, item));
}

static void *popped(GAsyncQueue *queue, void *item)
{
    if (item)
        __tsan_acquire(queue);
    return item;
}

void *g_async_queue_pop(GAsyncQueue *queue)
{
    void *item;
    UNWATCHED(item = REAL(g_async_queue_pop)(queue));
    return popped(queue, item);
}

void *g_async_queue_try_pop(GAsyncQueue *queue)
{
    void *item;
    UNWATCHED(item = REAL(g_async_queue_try_pop)(queue));
    return popped(queue, item);
}

void *g_async_queue_timeout_pop(GAsyncQueue *queue, guint64 timeout)
{
    void *item;
    UNWATCHED(item = REAL(g_async_queue_timeout_pop)(queue, timeout));
    return popped(queue, item);
}

/* ---- Pools ---- */

/* Pushes are released to the whole, and finished jobs to `context`. */
struct pool_work {
    GFunc work;
    void *context;
};

static void do_job(void *job, void *context)
{
    struct pool_work *pool = context;
    __tsan_acquire(pool);
    pool->work(job, pool->context);
    __tsan_release(&pool->context);
}

GThreadPool *g_thread_pool_new(GFunc work, void *context, int threads, gboolean exclusive,
                               GError **error)
{
    struct pool_work *wrapped = malloc(sizeof *wrapped);
    if (!wrapped)
        abort();
    *wrapped = (struct pool_work){work, context};
    GThreadPool *pool;
    UNWATCHED(pool = REAL(g_thread_pool_new)(do_job, wrapped, threads, exclusive, error));
    return pool;
}

gboolean g_thread_pool_push(GThreadPool *pool, void *job, GError **error)
{
    gboolean pushed;
    __tsan_release(pool->user_data);
    UNWATCHED(pushed = REAL(g_thread_pool_push)(pool, job, error));
    return pushed;
}

void g_thread_pool_free(GThreadPool *pool, gboolean immediate, gboolean wait)
{
    struct pool_work *wrapped = pool->user_data;
    UNWATCHED(REAL(g_thread_pool_free)(pool, immediate, wait));
    if (wait) {
        __tsan_acquire(&wrapped->context);
        free(wrapped);
    }
}

/* ---- What GLib makes once, under its own lock, and never changes ---- */

const char *g_strerror(int number)
{
    const char *text;
    UNWATCHED(text = REAL(g_strerror)(number));
    return text;
}
