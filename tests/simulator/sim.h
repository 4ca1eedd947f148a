/* sim.h: one trial's time, chance and memory. Nothing else varies, so a seed replays exactly.
 *
 *     actors.c   clients, workers and an operator, who behave badly until the calm
 *     network.c  the broker and its stream, which lose, repeat and reorder
 *     process.c  the real engine, on a simulated runtime that can die between any two actions
 *     model.c    what the contract allows, given only the messages of committed turns
 *     audit.c    the engine's own account at the end, held against the model
 */
#pragma once

#include <glib.h>

#include "proto/json.h"
#include "proto/times.h"

struct sim {
    int seed;
    bool traces;
    bool is_calm;           /* no more faults, and workers only succeed */
    int64_t now_ns;         /* monotonic */
    int64_t wall_ahead_ns;  /* of that */
    struct sc_arena memory; /* released when the trial ends */
};
extern struct sim sim;

void sim_begin(int seed);
void sim_end(void);

static inline int64_t sim_wall_ns(void)
{
    return sim.now_ns + sim.wall_ahead_ns;
}

int below(int limit);
bool one_in(int chances);

/* The same, but never once it is calm; and it counts the fault. */
bool fault_one_in(int chances, const char *fault);

/* Calls `happen` after that long. sim_step() lets the next thing happen. */
void after_ms(int delay_ms, void (*happen)(void *context), void *context);
void at_instant(int64_t due_ns, void (*happen)(void *context), void *context);
void sim_step(void);

/* Zeroed, and the trial's. Text is JSON with ' for ". */
#define sim_new(type) ((type *)sim_allocate(sizeof(type)))
void *sim_allocate(size_t size);
const char *sim_text(const char *format, ...) SC_PRINTF(1, 2);

/* What a JSON Pointer finds: a string's text, or a number; NULL, or -1, for null or nothing. */
const char *text_in(struct sc_span json, const char *pointer);
int64_t number_in(struct sc_span json, const char *pointer);

#define trace(...) (sim.traces ? trace_line(__VA_ARGS__) : (void)0)
void trace_line(const char *format, ...) SC_PRINTF(1, 2);

/* Ends the program, naming the seed, unless the promise is kept. */
#define promise(kept, words) ((kept) ? (void)0 : break_promise(words, #kept))
_Noreturn void break_promise(const char *words, const char *condition);

/* How often each thing was reached, over all trials. */
void reached(const char *group, const char *thing);
void print_reached(void);
