#include "engine/clock.h"
#include "engine/runtime/timers.h"
#include "tests/support/suite.h"

TEST(the_clock_runs_a_second_past_its_last_echo_and_no_further)
{
    struct engine_clock clock = {.caught_up = true};
    clock_hear_echo(&clock, 0);
    clock_advance(&clock, SC_SECOND / 2);
    ck_assert_int_eq(clock.now_ns, SC_SECOND / 2);
    clock_advance(&clock, SC_HOUR);
    ck_assert_int_eq(clock.now_ns, SC_SECOND);
    ck_assert_int_eq(clock_when(&clock, 2 * SC_SECOND), INT64_MAX);

    clock_hear_echo(&clock, SC_HOUR);
    ck_assert_int_eq(clock_when(&clock, 2 * SC_SECOND), SC_HOUR + SC_SECOND);
    clock_advance(&clock, SC_HOUR + 5);
    ck_assert_int_eq(clock.now_ns, SC_SECOND + 5);
}

TEST(the_clock_stands_still_until_the_engine_has_caught_up)
{
    struct engine_clock clock = {0};
    clock_hear_echo(&clock, 0);
    clock_advance(&clock, SC_SECOND / 2);
    ck_assert_int_eq(clock.now_ns, 0);
}

static void note_firing(void *context)
{
    static int64_t last_ns;
    struct timer *timer = context;
    ck_assert_int_ge(timer->due_ns, last_ns);
    last_ns = timer->due_ns;
    timer->due_ns = TIMER_NEVER;
}

TEST(timers_fire_in_order_however_they_were_moved)
{
    static struct timer all[500];
    struct timers timers = {0};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        all[i] = (struct timer){note_firing, &all[i], TIMER_NEVER, 0};
    for (int round = 0; round < 5000; round++)
        timers_set(&timers, &all[g_rand_int(random) % G_N_ELEMENTS(all)],
                   round % 4 == 0 ? TIMER_NEVER : g_rand_int_range(random, 1, 1000));

    ck_assert(!timers_fire_one(&timers, 0));
    while (timers_fire_one(&timers, 1000))
        continue;
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        ck_assert_int_eq(all[i].due_ns, TIMER_NEVER);
    timers_release(&timers);
}
