/* cast.h: the processes under test, and their supervisor. For the main thread, with which they die.
 */
#pragma once

#include "tests/chaos/chaos.h"
#include "tests/support/machine.h"

struct actor {
    const char *name;
    const char *sign; /* a path that changes when it is at work */
    GStrv command;    /* NULL for the private broker, which the server runs */
    const char *data; /* a data folder to audit, or NULL */
    int network;      /* a descriptor of the namespace in which it is a host of its name, or 0 */
    bool keeps_true_time, needs_broker, is_dismissed;

    GPid process;   /* 0 while it is down */
    bool frozen;    /* by SIGSTOP */
    int64_t due_ns; /* when it is to be started or thawed */
};

#define COMMAND(...) g_strdupv((char **)(const char *[]){__VA_ARGS__, NULL})

extern const char server_path[], ctl_path[];

/* The two that serve the sagas. */
struct actor library_worker(void);
struct actor program_worker(void);

/* Once, before the first is added. */
void cast_prepare(void);

/* Takes its command. It starts at the next tending. */
struct actor *cast_add(struct actor actor);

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

/* SIGTERM, without waiting. It must end cleanly, and is not started again. */
void actor_dismiss(struct actor *actor);

/* SIGTERM, on which each server must end cleanly. */
void cast_close(void);

/* The name of a living process below this one that is none of the cast, or NULL. The caller frees
 * it. Orphans come to this process, so none escapes. */
char *cast_stray(void);
