#include "tests/chaos/chaos.h"

int seeded(int seed, int which, int bound)
{
    g_autoptr(GRand) random =
        g_rand_new_with_seed_array((guint32[]){(guint32)seed, (guint32)which}, 2);
    return g_rand_int_range(random, 0, bound);
}
