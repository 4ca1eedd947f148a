#include "engine/analytics/groups.h"

struct groups {
    const struct question *question;
    GStringChunk *texts;
    GHashTable *all; /* a set */
    GPtrArray *touched;
    struct sums total;
};

static void group_free(void *group)
{
    histogram_release(&((struct group *)group)->sums.durations);
    g_free(group);
}

struct groups *groups_new(const struct question *question)
{
    struct groups *groups = g_new(struct groups, 1);
    *groups = (struct groups){
        .question = question,
        .texts = g_string_chunk_new(1024),
        .all = g_hash_table_new_full(traits_hash, traits_equal, group_free, NULL),
        .touched = g_ptr_array_new(),
    };
    return groups;
}

void groups_free(struct groups *groups)
{
    histogram_release(&groups->total.durations);
    g_ptr_array_unref(groups->touched);
    g_hash_table_destroy(groups->all);
    g_string_chunk_free(groups->texts);
    g_free(groups);
}

static struct group *group_of(struct groups *groups, struct traits traits)
{
    for (int i = 0; i < SC_DIMENSION_COUNT; i++)
        traits.of[i] = has_bit(groups->question->grouped, i) ? traits.of[i] : NULL;
    struct group *group = g_hash_table_lookup(groups->all, &traits);
    if (group)
        return group;
    group = g_new0(struct group, 1);
    for (int i = 0; i < SC_DIMENSION_COUNT; i++)
        group->traits.of[i] =
            traits.of[i] ? g_string_chunk_insert_const(groups->texts, traits.of[i]) : NULL;
    g_hash_table_add(groups->all, group);
    return group;
}

struct share groups_share(struct groups *groups, const struct traits *traits)
{
    if (!question_admits(groups->question, traits))
        return (struct share){0};
    /* A step's status is spelt as a run's, but for `skipped`, which is none of these. */
    int status = sc_word_value(&sc_run_statuses, traits->of[SC_BY_STATUS]);
    bool has_failed = traits->of[SC_BY_REASON] != NULL;
    return (struct share){
        .group = group_of(groups, *traits),
        .is_open = status >= 0 && sc_run_is_open(status) && !has_failed,
        .has_failed = has_failed,
        .has_warned = status == SC_RUN_COMPLETED_WITH_WARNINGS,
    };
}

void groups_add(struct groups *groups, const struct share *share, int64_t count, int64_t retries)
{
    struct group *group = share->group;
    if (!group->is_touched)
        g_ptr_array_add(groups->touched, group);
    group->is_touched = true;
    group->sums.count += count;
    group->sums.open += share->is_open * count;
    group->sums.failed += share->has_failed * count;
    group->sums.warned += share->has_warned * count;
    group->sums.retries += retries;
}

static int largest_first(const void *left, const void *right)
{
    const struct group *a = *(void *const *)left, *b = *(void *const *)right;
    int order = (a->sums.count < b->sums.count) - (a->sums.count > b->sums.count);
    for (int i = 0; order == 0 && i < SC_DIMENSION_COUNT; i++)
        order = g_strcmp0(a->traits.of[i], b->traits.of[i]);
    return order;
}

static void move_sums(struct sums *to, struct sums *from)
{
    to->count += from->count;
    to->open += from->open;
    to->failed += from->failed;
    to->warned += from->warned;
    to->retries += from->retries;
    histogram_merge(&to->durations, &from->durations);
    histogram_clear(&from->durations);
    *from = (struct sums){.durations = from->durations};
}

void groups_take(struct groups *groups, group_taker *take, void *context)
{
    g_ptr_array_sort(groups->touched, largest_first);
    for (unsigned i = 0; i < groups->touched->len; i++) {
        struct group *group = groups->touched->pdata[i];
        if (group->sums.count > 0)
            take(context, group);
        move_sums(&groups->total, &group->sums);
        group->is_touched = false;
    }
    g_ptr_array_set_size(groups->touched, 0);
}

const struct sums *groups_total(const struct groups *groups)
{
    return &groups->total;
}
