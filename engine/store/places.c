#include "engine/store/places.h"

#include "proto/bounds.h"

enum { FIRST_ITEM_PAIR = SC_STEPS_MAX + 1 };

int64_t task_place(struct task_key key)
{
    int64_t pair = key.step;
    if (key.item != NO_ITEM)
        pair = FIRST_ITEM_PAIR + (int64_t)key.step * SC_ITEMS_MAX + key.item;
    return 2 * pair + key.undo;
}

struct task_key task_key_at(int64_t place)
{
    int64_t pair = place / 2, item_pair = pair - FIRST_ITEM_PAIR;
    if (item_pair < 0)
        return (struct task_key){(int)pair, NO_ITEM, place % 2};
    return (struct task_key){(int)(item_pair / SC_ITEMS_MAX), (int)(item_pair % SC_ITEMS_MAX),
                             place % 2};
}

int64_t places_needed(const struct chain *chain)
{
    struct task_key last = {chain->length, NO_ITEM, true};
    for (int i = 0; i < chain->length; i++) {
        if (chain->steps[i]->for_each)
            last = (struct task_key){i, SC_ITEMS_MAX - 1, true};
    }
    return task_place(last) + 1;
}
