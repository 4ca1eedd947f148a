/* Two threads count under GLib's locks: under one lock, or with an argument under one each. The
 * sanitizer must pass the first and report the second, or its silence about the rest means nothing.
 */
#include <glib.h>

static GMutex locks[2];
static int count;

static void *add_one(void *lock)
{
    g_mutex_lock(lock);
    count++;
    g_mutex_unlock(lock);
    return NULL;
}

int main(int argument_count, char **arguments G_GNUC_UNUSED)
{
    GThread *other = g_thread_new("other", add_one, &locks[0]);
    add_one(&locks[argument_count > 1]);
    g_thread_join(other);
    return count == 0;
}
