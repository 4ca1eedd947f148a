#include "engine/analytics/roster.h"

struct roster {
    GTree *entries; /* by key */
    GQueue by_recency;
};

static int by_key(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

static void entry_free(void *memory)
{
    struct roster_entry *entry = memory;
    histogram_release(&entry->durations);
    g_free(entry->key);
    g_free(entry);
}

struct roster *roster_new(void)
{
    struct roster *roster = g_new0(struct roster, 1);
    roster->entries = g_tree_new_full(by_key, NULL, NULL, entry_free);
    return roster;
}

void roster_free(struct roster *roster)
{
    if (!roster)
        return;
    g_tree_destroy(roster->entries);
    g_free(roster);
}

static struct roster_entry *add_entry(struct roster *roster, const char *key, const char *subject)
{
    if (roster->by_recency.length == ROSTER_ENTRIES_MAX) {
        struct roster_entry *oldest = g_queue_pop_head_link(&roster->by_recency)->data;
        g_tree_remove(roster->entries, oldest->key);
    }
    struct roster_entry *entry = g_new(struct roster_entry, 1);
    *entry = (struct roster_entry){
        .key = g_strdup(key), .subject = g_intern_string(subject), .by_recency.data = entry};
    const char *space = strchr(entry->key, ' ');
    entry->worker = space ? space + 1 : NULL;
    g_tree_insert(roster->entries, entry->key, entry);
    return entry;
}

void roster_hear(struct roster *roster, const struct task *task, const struct answer *answer,
                 int64_t now_ns)
{
    if (answer->kind == ANSWER_NO_RESPONDER)
        return;
    const char *subject = task->policy->subject;
    g_autofree char *named =
        answer->worker ? g_strconcat(subject, " ", answer->worker, NULL) : NULL;
    struct roster_entry *entry = g_tree_lookup(roster->entries, named ? named : subject);
    if (entry) {
        g_queue_unlink(&roster->by_recency, &entry->by_recency);
    } else {
        entry = add_entry(roster, named ? named : subject, subject);
        entry->first_heard_at_ns = now_ns;
    }
    g_queue_push_tail_link(&roster->by_recency, &entry->by_recency);
    entry->last_heard_at_ns = now_ns;
    entry->answers[answer->kind]++;
    if (task->sent_at_ns != 0 && answer->kind != ANSWER_ACCEPTED && answer->kind != ANSWER_BUSY)
        histogram_add(&entry->durations, MAX(now_ns - task->sent_at_ns, 0), 1);
}

const struct roster_entry *roster_next(const struct roster *roster, const char *key)
{
    GTreeNode *node = g_tree_upper_bound(roster->entries, key ? key : "");
    return node ? g_tree_node_value(node) : NULL;
}
