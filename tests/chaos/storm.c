#include "tests/chaos/storm.h"

#include <stdio.h>
#include <sys/stat.h>

#include "tests/chaos/cast.h"
#include "tests/chaos/clock.h"
#include "tests/chaos/questions.h"
#include "tests/chaos/reports.h"
#include "tests/chaos/sagas.h"

enum {
    GAP_MS_MAX = 300,
    AIM_MS_MAX = 300,
    DOWN_MS_MAX = 600,
    FREEZE_MS_MAX = 2500,
    /* Long enough for a client to give up its connection, and for a step's silence to run out. */
    LONG_FREEZE_MS = 16000,
    KILLS_BETWEEN_LULLS = 100,
    HOUR_S = 3600,
};

struct storm {
    const struct settings *settings;
    GRand *random;
    FILE *log;
    GArray *deck; /* of actors' indices, so that all have their turn */
    int kills, freezes;
};

static int below(struct storm *storm, int bound)
{
    return g_rand_int_range(storm->random, 0, bound);
}

static void note(struct storm *storm, const char *deed, const char *object)
{
    fprintf(storm->log, "%s %s %s\n", sc_instant_text(sc_wall_clock_ns()).text, deed, object);
    fflush(storm->log);
    tally(1, "%s %s", deed, object);
}

static int64_t changed_at_ns(const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    return status.st_mtim.tv_sec * SC_SECOND + status.st_mtim.tv_nsec;
}

/* A process mostly waits, and harm at a random moment would seldom find it in the middle of work.
 */
static bool aim(const struct actor *actor)
{
    int64_t before_ns = changed_at_ns(actor->sign);
    for (int waited_ms = 0; waited_ms < AIM_MS_MAX; waited_ms++) {
        if (changed_at_ns(actor->sign) != before_ns)
            return true;
        cast_pass(SC_MILLISECOND);
    }
    return false;
}

static struct actor *draw(struct storm *storm)
{
    if (storm->deck->len == 0) {
        for (int i = 0; i < cast_size(); i++)
            g_array_insert_val(storm->deck, (guint)below(storm, i + 1), i);
    }
    struct actor *actor = cast_actor(g_array_index(storm->deck, int, 0));
    g_array_remove_index(storm->deck, 0);
    return actor;
}

static void kill_one(struct storm *storm)
{
    struct actor *actor = draw(storm);
    int64_t down_ns = below(storm, DOWN_MS_MAX) * SC_MILLISECOND;
    gulong delay_us = (gulong)below(storm, 20000) >> below(storm, 8);
    bool has_long_to_go = actor->due_ns - sc_monotonic_ns() > FREEZE_MS_MAX * SC_MILLISECOND;
    if (has_long_to_go)
        return;
    bool at_work = aim(actor);
    g_usleep(delay_us);
    if (!actor_kill(actor, down_ns))
        return;
    storm->kills++;
    note(storm, "kills of the", actor->name);
    tally(at_work, "kills just after a write");
}

static void freeze_one(struct storm *storm)
{
    struct actor *actor = cast_actor(storm->freezes++ % cast_size());
    bool is_long = below(storm, 50) == 0 && !storm->settings->hurry;
    int frozen_ms = is_long ? LONG_FREEZE_MS : below(storm, FREEZE_MS_MAX);
    aim(actor);
    if (actor_freeze(actor, frozen_ms * SC_MILLISECOND))
        note(storm, is_long ? "freezes for 16 s of the" : "freezes of the", actor->name);
}

/* To just before midnight the firings are on time; to any later hour they were missed. */
static void jump_ahead(struct storm *storm)
{
    int days = below(storm, 8) == 0 ? 3 : 1;
    reports_advance(days, below(storm, 2) ? -1 : below(storm, 20 * HOUR_S));
    note(storm, "clock jumps", "ahead");
}

static void jump_back(struct storm *storm)
{
    clock_go_back(below(storm, 2) ? 1 + below(storm, 10) : below(storm, 48 * HOUR_S));
    note(storm, "clock jumps", "back");
}

static void clear_up(void)
{
    cast_revive();
    reports_advance(1, HOUR_S);
}

/* Kills that came faster than the machine can start a process would prove nothing. */
static void await_progress(void)
{
    cast_revive();
    int sagas = sagas_ended(), reports = reports_completed();
    clear_up();
    AWAIT(sagas_ended() > sagas, "no saga ends in a lull");
    AWAIT(reports_completed() > reports, "no report completes in a lull");
}

/* A new engine sends its commands again at once, where the old one would wait for up to 10 s. */
static void hasten(struct storm *storm)
{
    if (storm->settings->hurry)
        actor_kill(cast_actor(0), 0);
}

void storm(const struct settings *settings)
{
    static void (*const round[])(struct storm *) = {
        jump_ahead, kill_one, freeze_one, kill_one,   kill_one, jump_back, kill_one,
        jump_ahead, kill_one, kill_one,   freeze_one, kill_one, kill_one,  freeze_one};
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)settings->seed);
    g_autoptr(GArray) deck = g_array_new(false, false, sizeof(int));
    struct storm storm = {
        .settings = settings, .random = random, .log = fopen("storm.log", "we"), .deck = deck};
    REQUIRE(storm.log, "cannot write storm.log");
    storm.freezes = below(&storm, cast_size());

    int next_lull = MIN(KILLS_BETWEEN_LULLS, settings->kills / 2);
    for (size_t turn = 0; storm.kills < settings->kills; turn++) {
        round[turn % G_N_ELEMENTS(round)](&storm);
        cast_pass(below(&storm, GAP_MS_MAX) * SC_MILLISECOND);
        reports_collect();
        if (storm.kills >= next_lull && storm.kills < settings->kills) {
            await_progress();
            printf("%d kills; %d sagas have ended, and %d reports\n", storm.kills, sagas_ended(),
                   reports_completed());
            fflush(stdout);
            next_lull += KILLS_BETWEEN_LULLS;
        }
    }
    fclose(storm.log);
    tally(storm.kills, "kills");
    clear_up();
    hasten(&storm);
}
