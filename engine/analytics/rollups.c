#include "engine/analytics/rollups.h"

#include "engine/analytics/cells.h"
#include "engine/analytics/series.h"
#include "engine/analytics/tiers.h"
#include "engine/runtime/log.h"
#include "engine/store/load.h"

/* A rebuild first deletes the cells, and then counts the runs in the order of their ids. */
enum { REBUILD_DELETING = 0, REBUILD_SLICE_FACTS = 500 };
#define NO_REBUILD INT64_MAX

struct rollups {
    struct db *db;
    struct catalog *catalog;
    struct series_book *book;
    struct cells *cells;

    struct horizons horizons;
    bool has_expired_cells;
    int64_t rebuild_next;   /* the runs from this id on are left to the rebuild */
    int64_t facts_deferred; /* to it, in this turn */
};

struct rollups *rollups_new(struct db *db, struct catalog *catalog)
{
    struct rollups *rollups = g_new(struct rollups, 1);
    *rollups = (struct rollups){
        .db = db,
        .catalog = catalog,
        .book = series_book_load(db),
        .cells = cells_new(db),
        .horizons = horizons_load(db),
        .has_expired_cells = true,
        .rebuild_next =
            db_scalar(db, "SELECT coalesce(rebuild_next, ?) FROM engine", DB_INT(NO_REBUILD)),
    };
    return rollups;
}

void rollups_free(struct rollups *rollups)
{
    cells_free(rollups->cells);
    series_book_free(rollups->book);
    g_free(rollups);
}

/* ---- Counting ---- */

/* A `sign` of 0 only makes the series known. */
static void count_in_family(struct rollups *rollups, int64_t family, const struct fact *fact,
                            int sign)
{
    int64_t series = series_number(rollups->book, family, &fact->traits);
    for (int tier = SC_TIER_MINUTE; sign != 0 && tier < SC_TIER_COUNT; tier++) {
        struct cell_key key = {tier, family, round_down(fact->at_ns, tier_grain_ns[tier]), series};
        if (key.at_ns >= rollups->horizons.from_ns[tier])
            cells_add(rollups->cells, key, fact, sign);
    }
}

static void count_with_labels(struct rollups *rollups, struct fact fact, struct sc_span labels,
                              int sign)
{
    count_in_family(rollups, FAMILY_RUNS, &fact, sign);
    if (!labels.text)
        return;
    SC_ARENA(arena);
    for (struct sc_json_walk walk = sc_json_walk(labels); sc_json_next(&walk);) {
        const char **value = &fact.traits.of[SC_BY_LABEL];
        *value = sc_json_text(walk.value, &arena);
        int64_t family = series_track_label(rollups->book, sc_json_text(walk.key, &arena), value);
        if (family != FAMILY_NONE)
            count_in_family(rollups, family, &fact, sign);
    }
}

static bool can_be_rebuilt(const struct rollups *rollups, const struct fact *fact)
{
    return fact->at_ns >= round_up(rollups->horizons.from_ns[SC_TIER_RAW], SC_HOUR);
}

static bool is_deferred(struct rollups *rollups, const struct run *run, const struct fact *fact)
{
    bool deferred = run->id >= rollups->rebuild_next && can_be_rebuilt(rollups, fact);
    rollups->facts_deferred += deferred;
    return deferred;
}

void rollups_count_run(struct rollups *rollups, const struct run *run, int sign)
{
    struct fact fact = fact_of_run(run->definition->type, run->started_at_ns, &run->stored);
    /* Lists find runs through their series, so those cannot wait for a rebuild. */
    count_with_labels(rollups, fact, run->labels, is_deferred(rollups, run, &fact) ? 0 : sign);
}

void rollups_count_task(struct rollups *rollups, const struct task *task, int sign)
{
    struct fact fact = fact_of_task(task);
    if (!is_deferred(rollups, task->run, &fact))
        count_in_family(rollups, FAMILY_STEPS, &fact, sign);
}

/* ---- Rebuilding ---- */

static void set_rebuild_next(struct rollups *rollups, int64_t id)
{
    rollups->rebuild_next = id;
    db_run(rollups->db, "UPDATE engine SET rebuild_next = nullif(?, ?)", DB_INT(id),
           DB_INT(NO_REBUILD));
}

void rollups_rebuild(struct rollups *rollups)
{
    set_rebuild_next(rollups, REBUILD_DELETING);
}

bool rollups_are_rebuilding(const struct rollups *rollups)
{
    return rollups->rebuild_next != NO_REBUILD;
}

/* Returns how many facts it looked at. */
static int64_t recount_run(struct rollups *rollups, int64_t id)
{
    g_autoptr(run_t) run = store_load_run(rollups->db, rollups->catalog, id);
    if (!run)
        return 1;
    struct fact fact = fact_of_run(run->definition->type, run->started_at_ns, &run->stored);
    if (can_be_rebuilt(rollups, &fact))
        count_with_labels(rollups, fact, run->labels, 1);
    for (unsigned i = 0; i < run->tasks->len; i++) {
        fact = fact_of_task(run->tasks->pdata[i]);
        if (task_has_ended(run->tasks->pdata[i]) && can_be_rebuilt(rollups, &fact))
            count_in_family(rollups, FAMILY_STEPS, &fact, 1);
    }
    return 1 + run->tasks->len;
}

/* Beside its slice it matches what the turn deferred, so that it ends under any load. */
static void rebuild_a_slice(struct rollups *rollups)
{
    int64_t from_ns = round_up(rollups->horizons.from_ns[SC_TIER_RAW], SC_HOUR);
    for (int tier = SC_TIER_MINUTE;
         rollups->rebuild_next == REBUILD_DELETING && tier < SC_TIER_COUNT; tier++) {
        if (cells_delete_some(rollups->cells, tier, from_ns, TIME_LAST))
            return;
    }
    int64_t id = rollups->rebuild_next;
    for (int64_t facts = REBUILD_SLICE_FACTS + rollups->facts_deferred; facts > 0; id++) {
        id = db_scalar(rollups->db, "SELECT min(id) FROM runs WHERE id >= ?", DB_INT(id));
        if (id == 0)
            break;
        facts -= recount_run(rollups, id);
    }
    set_rebuild_next(rollups, id != 0 ? id : NO_REBUILD);
    if (id == 0)
        log_info("engine", "the rollups are rebuilt");
}

/* ---- Expiry ---- */

void rollups_note_purge(struct rollups *rollups, int64_t before_ns)
{
    struct horizons before = rollups->horizons;
    if (before_ns <= before.from_ns[SC_TIER_RAW])
        return;
    db_run(rollups->db, "UPDATE engine SET runs_kept_from_at = ?", DB_INT(before_ns));
    rollups->horizons = horizons_after(before_ns);
    rollups->has_expired_cells |=
        rollups->horizons.from_ns[SC_TIER_MINUTE] != before.from_ns[SC_TIER_MINUTE];
}

static bool expire_a_slice(struct rollups *rollups)
{
    for (int tier = SC_TIER_MINUTE; tier < SC_TIER_COUNT; tier++) {
        if (cells_delete_some(rollups->cells, tier, TIME_FIRST, rollups->horizons.from_ns[tier]))
            return true;
    }
    return false;
}

void rollups_end_turn(struct rollups *rollups)
{
    if (rollups_are_rebuilding(rollups))
        rebuild_a_slice(rollups);
    else if (rollups->has_expired_cells)
        rollups->has_expired_cells = expire_a_slice(rollups);
    rollups->facts_deferred = 0;
    cells_write(rollups->cells);
}

bool rollups_have_more_to_do(const struct rollups *rollups)
{
    return rollups_are_rebuilding(rollups) || rollups->has_expired_cells;
}
