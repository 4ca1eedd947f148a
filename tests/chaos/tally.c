#include <stdio.h>

#include "tests/chaos/chaos.h"

static GTree *counts;
static GMutex lock;

static int by_name(const void *one, const void *other, void *unused G_GNUC_UNUSED)
{
    return strcmp(one, other);
}

void tally(int count, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *name = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_mutex_lock(&lock);
    if (!counts)
        counts = g_tree_new_full(by_name, NULL, g_free, g_free);
    if (!g_tree_lookup(counts, name))
        g_tree_insert(counts, g_strdup(name), g_new0(int, 1));
    *(int *)g_tree_lookup(counts, name) += count;
    g_mutex_unlock(&lock);
}

void tally_print(void)
{
    for (GTreeNode *node = g_tree_node_first(counts); node; node = g_tree_node_next(node))
        printf("%7d  %s\n", *(int *)g_tree_node_value(node), (char *)g_tree_node_key(node));
}
