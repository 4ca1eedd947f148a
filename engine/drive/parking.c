#include "engine/drive/parking.h"

#include "engine/drive/gates.h"

/* Reloading a run with more tasks, for each of its events, would cost more than it saves. */
enum { PARKED_TASKS_MAX = 512 };

struct parked_type {
    const struct pace *pace;
    int64_t first_due_ns; /* on that clock; never too late, but it may be too early */
};

struct parking {
    struct runner *runner;
    struct db *db;
    int64_t count;
    GHashTable *types;     /* by their interned names */
    int64_t first_wake_ns; /* of a sleep; likewise */

    GQueue by_idleness; /* runs in memory, but those that were found to be busy */
    size_t bytes;
};

/* ---- Runs in memory ---- */

static void leave_queue(struct parking *parking, struct run *run)
{
    if (g_steal_pointer(&run->by_idleness.data))
        g_queue_unlink(&parking->by_idleness, &run->by_idleness);
}

void parking_touch(struct parking *parking, struct run *run, size_t more_bytes)
{
    run->bytes += more_bytes;
    parking->bytes += more_bytes;
    leave_queue(parking, run);
    run->by_idleness.data = run;
    g_queue_push_tail_link(&parking->by_idleness, &run->by_idleness);
}

void parking_forget(struct parking *parking, struct run *run)
{
    parking->bytes -= run->bytes;
    leave_queue(parking, run);
}

/* ---- Lanes ---- */

static void change_lane(struct parking *parking, const char *subject, const char *type,
                        int64_t change)
{
    struct lane *lane = dispatcher_lane(parking->runner->dispatcher, subject, type);
    lane->count += change;
    g_auto(db_rows) first =
        db_query(parking->db,
                 "SELECT run, priority, ticket FROM parked WHERE subject = ? AND type = ?"
                 " ORDER BY priority DESC, ticket LIMIT 1",
                 DB_TEXT(subject), DB_TEXT(type));
    lane->first_run = db_next(&first) ? db_int(&first, 0) : 0;
    if (lane->first_run != 0)
        lane->turn = (struct turn){(int)db_int(&first, 1), db_int(&first, 2)};
}

int64_t parking_wanted_run(struct parking *parking)
{
    const struct lane *lane = dispatcher_take_wanted_lane(parking->runner->dispatcher);
    return lane ? lane->first_run : 0;
}

int64_t parking_ahead(const struct parking *parking, const struct task *task, int64_t ticket,
                      int64_t count_max)
{
    return db_scalar(
        parking->db,
        "SELECT count(*) FROM (SELECT priority, ticket FROM parked WHERE subject = ?1 LIMIT ?4)"
        " WHERE priority > ?2 OR (priority = ?2 AND ticket < ?3)",
        DB_TEXT(task->policy->subject), DB_INT(task->run->priority), DB_INT(ticket),
        DB_INT(count_max));
}

/* ---- Timers ---- */

static struct parked_type *type_named(struct parking *parking, const char *name)
{
    struct parked_type *type = g_hash_table_lookup(parking->types, name);
    if (type)
        return type;
    type = g_new(struct parked_type, 1);
    *type = (struct parked_type){dispatcher_pace(parking->runner->dispatcher, name), NEVER};
    g_hash_table_insert(parking->types, (char *)g_intern_string(name), type);
    return type;
}

struct moment parking_next_due(const struct parking *parking)
{
    struct moment due = {NEVER, parking->first_wake_ns};
    GHashTableIter types;
    g_hash_table_iter_init(&types, parking->types);
    for (void *value; g_hash_table_iter_next(&types, NULL, &value);) {
        const struct parked_type *type = value;
        if (!type->pace->paused && type->first_due_ns != NEVER)
            due.clock_ns = MIN(due.clock_ns, type->first_due_ns + type->pace->lag_ns);
    }
    return due;
}

/* Takes rows of a run and its time, earliest first, and corrects *first_ns by them. */
static int64_t first_if_due(db_rows rows, int64_t now_ns, int64_t *first_ns)
{
    *first_ns = db_next(&rows) ? db_int(&rows, 1) : NEVER;
    int64_t id = *first_ns <= now_ns ? db_int(&rows, 0) : 0;
    db_rows_close(&rows);
    return id;
}

int64_t parking_due_run(struct parking *parking)
{
    struct moment now = parking->runner->decision.now;
    int64_t id = 0;
    if (parking->first_wake_ns <= now.wall_ns)
        id = first_if_due(db_query(parking->db,
                                   "SELECT run, wakes_at FROM parked WHERE wakes_at IS NOT NULL "
                                   "ORDER BY wakes_at LIMIT 1",
                                   DB_NO_VALUES),
                          now.wall_ns, &parking->first_wake_ns);
    GHashTableIter types;
    g_hash_table_iter_init(&types, parking->types);
    for (void *name, *value; id == 0 && g_hash_table_iter_next(&types, &name, &value);) {
        struct parked_type *type = value;
        int64_t clock_ns = pace_clock(type->pace, now);
        if (!type->pace->paused && type->first_due_ns <= clock_ns)
            id = first_if_due(db_query(parking->db,
                                       "SELECT run, due_clock FROM parked WHERE type = ? AND "
                                       "due_clock IS NOT NULL ORDER BY due_clock LIMIT 1",
                                       DB_TEXT(name)),
                              clock_ns, &type->first_due_ns);
    }
    return id;
}

/* ---- In and out ---- */

static struct db_value unless_never(int64_t instant_ns)
{
    return instant_ns == NEVER ? DB_NULL : DB_INT(instant_ns);
}

static void park(struct parking *parking, const struct run *run, const struct berth *berth)
{
    const char *name = run->definition->type;
    db_run(parking->db, "INSERT INTO parked VALUES (?, ?, ?, ?, ?, ?, ?)", DB_INT(run->id),
           DB_TEXT(name), unless_never(berth->due.clock_ns), unless_never(berth->due.wall_ns),
           DB_TEXT(berth->subject), DB_INT(run->priority), DB_INT(berth->ticket));
    parking->count++;
    gates_park(parking->runner->gates, run);
    parking->first_wake_ns = MIN(parking->first_wake_ns, berth->due.wall_ns);
    struct parked_type *type = type_named(parking, name);
    type->first_due_ns = MIN(type->first_due_ns, berth->due.clock_ns);
    if (berth->subject)
        change_lane(parking, berth->subject, name, 1);
}

struct run *parking_park_one(struct parking *parking, size_t budget_bytes)
{
    while (parking->bytes > budget_bytes && parking->by_idleness.head) {
        struct run *run = parking->by_idleness.head->data;
        leave_queue(parking, run);
        struct berth berth;
        if (run->tasks->len <= PARKED_TASKS_MAX && dispatcher_let_go(run, &berth)) {
            park(parking, run, &berth);
            return run;
        }
    }
    return NULL;
}

bool parking_has(const struct parking *parking, int64_t run_id)
{
    return parking->count > 0 &&
           db_scalar(parking->db, "SELECT 1 FROM parked WHERE run = ?", DB_INT(run_id));
}

void parking_take_out(struct parking *parking, struct run *run)
{
    g_auto(db_rows) row = db_query(
        parking->db, "DELETE FROM parked WHERE run = ? RETURNING subject, ticket", DB_INT(run->id));
    if (!db_next(&row)) {
        db_fail(parking->db, "run \"%s\" is active, and neither in memory nor parked",
                run->instance_id);
        return;
    }
    g_autofree char *subject = g_strdup(db_text(&row, 0));
    int64_t ticket = db_int(&row, 1);
    db_rows_close(&row);
    parking->count--;
    gates_unpark(parking->runner->gates, run);
    if (subject)
        change_lane(parking, subject, run->definition->type, -1);
    run_resume(run, &parking->runner->decision);
    dispatcher_take_back(parking->runner->dispatcher, run, ticket);
}

/* ---- Life ---- */

static void load_lanes(struct parking *parking)
{
    g_auto(db_rows) lanes = db_query(parking->db,
                                     "SELECT subject, type, count(*), max(ticket) FROM parked "
                                     "WHERE subject IS NOT NULL GROUP BY 1, 2",
                                     DB_NO_VALUES);
    while (db_next(&lanes)) {
        change_lane(parking, db_text(&lanes, 0), db_text(&lanes, 1), db_int(&lanes, 2));
        dispatcher_skip_tickets(parking->runner->dispatcher, db_int(&lanes, 3));
    }
}

struct parking *parking_load(struct runner *runner)
{
    struct parking *parking = g_new(struct parking, 1);
    *parking = (struct parking){
        .runner = runner,
        .db = runner->db,
        .count = db_scalar(runner->db, "SELECT count(*) FROM parked", DB_NO_VALUES),
        .types = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
    };
    runner->active += parking->count;
    load_lanes(parking);
    g_auto(db_rows) types =
        db_query(runner->db,
                 "SELECT DISTINCT type FROM definitions WHERE EXISTS (SELECT 1 FROM parked WHERE "
                 "type = definitions.type AND due_clock IS NOT NULL)",
                 DB_NO_VALUES);
    while (db_next(&types))
        type_named(parking, db_text(&types, 0))->first_due_ns = 0;
    return parking;
}

void parking_free(struct parking *parking)
{
    g_hash_table_destroy(parking->types);
    g_free(parking);
}
