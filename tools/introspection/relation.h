/* relation.h: what can be selected from. These tables are the schema: SQLite's declarations, the
 * listings and the reference page are all made from them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "proto/error.h"
#include "proto/vocabulary.h"

enum field_type {
    FIELD_TEXT,
    FIELD_INTEGER,
    FIELD_REAL,
    FIELD_BOOLEAN,
    FIELD_INSTANT, /* nanoseconds until it is handed to the user's SQL, and then text */
    FIELD_DURATION,
    FIELD_HISTOGRAM,
    FIELD_JSON,
};
extern const struct sc_vocabulary field_types;

enum field_flag {
    FIELD_INDEXED = 1 << 0,
    FIELD_KEY = 1 << 1 | FIELD_INDEXED, /* and one value has few rows */
    FIELD_WITHIN_RUN = 1 << 2,          /* an instant between its run's start and end */
    FIELD_BULKY = 1 << 3,               /* a payload or a histogram. `*` leaves these two out */
    FIELD_ARGUMENT = 1 << 4,
    FIELD_RUN_KEY = 1 << 5 | FIELD_KEY, /* its SQL is TABLE.instance_id, of a table of runs */
};

/* A column. A list of them ends in a zeroed one, and has at most FIELDS_MAX. Arguments come before
 * what is bulky, since SQLite gives those of relation(A, B) to the first hidden columns. */
struct field {
    const char *name;
    enum field_type type;
    const char *meaning;
    const char *sql; /* over the relation's `from`, if the value comes from there */
    unsigned flags;
};
enum { FIELDS_MAX = 32 };
#define FIELDS(...) ((const struct field[]){__VA_ARGS__, {0}})

/* Where rows come from: a role's file, or the memory of the running engine. */
enum origin { ORIGIN_ENGINE, ORIGIN_REPORTING, ORIGIN_SCHEDULER, ORIGIN_ALERTS, ORIGIN_PROCESS };
extern const struct sc_vocabulary origin_roles; /* of those that are files */

struct scan;
struct run;

/* Its rows are made in one of three ways:
 * - `from` alone is a FROM clause over the origin's file, to which a query's conditions are added;
 * - with `expand`, that clause finds runs, each of which is loaded and made into rows;
 * - `fill` makes all the rows at once, from the arguments and whatever it takes `from` to be. */
struct relation {
    const char *name;
    const char *row;            /* what one row is */
    const char *across_workers; /* what to expect */
    const char *notes;          /* may be NULL */
    enum origin origin;
    const struct field *fields;

    const char *from;
    const char *key; /* with `from` alone: SQL that tells its rows apart */
    void (*expand)(struct scan *scan, struct run *run);
    bool (*fill)(struct scan *scan);

    /* For a graph: the same rows as `from`, walked from the other end, if this field is known. */
    const char *far_end, *from_far_end;
};

/* Each list ends in a zeroed one. */
extern const struct relation statistics_relations[], run_relations[], task_relations[],
    definition_relations[], process_relations[], schedule_relations[], report_relations[],
    alert_relations[];

/* All of them, in the order of the lists above; NULL past the last. */
const struct relation *relation_at(int index);

/* NULL, and -1, if there is none. */
const struct relation *relation_named(const char *name);
int field_position(const struct relation *relation, const char *name);

/* Fails with `not_found`, naming the one that was most likely meant. */
bool relation_unknown(const char *typed, struct sc_error *error);

int field_count(const struct relation *relation);

static inline bool field_is(const struct field *field, enum field_flag flag)
{
    return (field->flags & flag) == flag;
}

/* Words that many relations share. */
#define SAME_ACROSS_WORKERS "does not depend on workers"
#define SUMMED_ACROSS_WORKERS "all workers together, each fact counted once"
