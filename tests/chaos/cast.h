/* cast.h: the processes under test, and their supervisor. For the main thread, with which they die.
 */
#pragma once

#include "tests/chaos/chaos.h"

struct actor {
    const char *name;
    const char *sign; /* a path that changes when it is at work */
    GStrv command;    /* NULL for the private broker, which the server runs */
    bool keeps_true_time, needs_broker;

    GPid process;   /* 0 while it is down */
    bool frozen;    /* by SIGSTOP */
    int64_t due_ns; /* when it is to be started or thawed */
};

/* Starts them all. The first is the one with the engine. */
void cast_open(const struct settings *settings);
int cast_size(void);
struct actor *cast_actor(int index);

/* Starts and thaws those that are due. One that has ended by itself is a fault. */
void cast_tend(void);

/* Tends them for that long. */
void cast_pass(int64_t duration_ns);

/* Makes them all due. */
void cast_revive(void);

/* Each is false if there was no process to do it to. */
bool actor_kill(struct actor *actor, int64_t down_ns);
bool actor_freeze(struct actor *actor, int64_t frozen_ns);

/* SIGTERM, on which each server must end cleanly. */
void cast_close(void);

/* The name of a living process below this one that is none of the cast, or NULL. The caller frees
 * it. Orphans come to this process, so none escapes. */
char *cast_stray(void);
