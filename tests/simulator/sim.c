#include "tests/simulator/sim.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "engine/core/memory.h"
#include "engine/runtime/timers.h"

struct sim sim;
static GRand *chance;
static struct timers agenda;
static GHashTable *tallies; /* of int64_t, by "GROUP THING" */

/* Some way short of a whole hour, so that trials cross the edges of the rollups. */
static const int64_t first_wall_ns = 20000 * SC_DAY - 3 * SC_SECOND;

void sim_begin(int seed)
{
    sim = (struct sim){.seed = seed, .traces = sim.traces, .now_ns = SC_HOUR};
    sim.wall_ahead_ns = first_wall_ns - sim.now_ns;
    chance = g_rand_new_with_seed((uint32_t)seed);
}

void sim_end(void)
{
    timers_release(&agenda);
    agenda = (struct timers){0};
    sc_arena_release(&sim.memory);
    g_rand_free(chance);
}

int below(int limit)
{
    return g_rand_int_range(chance, 0, limit);
}

bool one_in(int chances)
{
    return below(chances) == 0;
}

bool fault_one_in(int chances, const char *fault)
{
    if (sim.is_calm || !one_in(chances))
        return false;
    trace("FAULT: %s", fault);
    reached("fault", fault);
    return true;
}

void at_instant(int64_t due_ns, void (*happen)(void *context), void *context)
{
    struct timer *timer = sim_new(struct timer);
    *timer = (struct timer){.fire = happen, .context = context};
    timers_set(&agenda, timer, due_ns);
}

void after_ms(int delay_ms, void (*happen)(void *context), void *context)
{
    at_instant(sim.now_ns + delay_ms * SC_MILLISECOND, happen, context);
}

/* Each thing takes some time, so no two have the same stamp. */
void sim_step(void)
{
    promise(timers_next(&agenda) != TIMER_NEVER, "something is still to happen");
    sim.now_ns = MAX(sim.now_ns + 2000, timers_next(&agenda));
    timers_fire_one(&agenda, sim.now_ns);
}

void *sim_allocate(size_t size)
{
    return memset(arena_new(&sim.memory, size), 0, size);
}

const char *sim_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return sc_arena_copy(&sim.memory, sc_span_of(g_strdelimit(text, "'", '"')));
}

const char *text_in(struct sc_span json, const char *pointer)
{
    return sc_json_text(sc_json_follow(json, pointer), &sim.memory);
}

int64_t number_in(struct sc_span json, const char *pointer)
{
    struct sc_span value = sc_json_follow(json, pointer);
    int64_t number;
    return value.text && sc_json_integer(value, &number) ? number : -1;
}

void trace_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    printf("%10.3f %s\n", (double)(sim.now_ns - SC_HOUR) / SC_MILLISECOND, text);
}

void break_promise(const char *words, const char *condition)
{
    printf("seed %d breaks the promise that %s (%s)\n", sim.seed, words, condition);
    fflush(stdout);
    _Exit(EXIT_FAILURE);
}

void reached(const char *group, const char *thing)
{
    char name[128];
    g_strlcpy(name, group, sizeof name);
    g_strlcat(name, " ", sizeof name);
    g_strlcat(name, thing, sizeof name);
    if (!tallies)
        tallies = g_hash_table_new(g_str_hash, g_str_equal);
    int64_t *tally = g_hash_table_lookup(tallies, name);
    if (!tally)
        g_hash_table_insert(tallies, g_strdup(name), tally = g_new0(int64_t, 1));
    ++*tally;
}

void print_reached(void)
{
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(tallies), (GCompareFunc)strcmp);
    for (const GList *name = names; name; name = name->next)
        printf("%12" PRId64 "  %s\n", *(int64_t *)g_hash_table_lookup(tallies, name->data),
               (const char *)name->data);
}
