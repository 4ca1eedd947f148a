#include "engine/query/filter.h"

#include "engine/analytics/series.h"

enum { MISSES_IN_A_TURN = 64 };

/* What it costs to read a row of an index, to sort one by its run's end, and to look a run up. */
enum { ROW_COST = 1, SORT_COST = 8, LOOKUP_COST = 16 };

/* More starts are sifted than ends are missed, to reach back to the runs that took long. */
enum { TURNS_BEFORE_HELP = 2, TURNS_PER_SIFT = 16, SIFT_RUNS = 1536 };

/* The conditions are the labels, by their positions, and then the kind. */
enum { KIND = SC_LABELS_MAX, CONDITIONS };

struct search {
    struct db *db;
    const struct filter *filter;
    struct standing reached;

    struct walk *walks[CONDITIONS]; /* NULL for a condition that has none */
    int turn, misses;
    int64_t cost, pause_cost;

    /* Only by ends: see help_with_labels(). */
    int turns;
    bool has_sorted_label;
    GHashTable *sifted_out; /* a set of ids */
    struct standing sifted; /* among the starts */
};

/* ---- Walks ---- */

#define OF_KIND " WHERE status = ?1 AND type = ?2 AND failure_reason IS ?3 AND failed_step IS ?4"
#define OF_LABEL " WHERE name = ?1 AND value = ?2"

/* By starts, and by ends. */
static const char *const all_runs[] = {
    STRAND_SQL("started_at", "id", "runs INDEXED BY runs_by_time WHERE true"),
    STRAND_SQL("ended_at", "id", "runs INDEXED BY runs_by_end WHERE true"),
};
static const char *const runs_of_kind[] = {
    STRAND_SQL("started_at", "id", "runs INDEXED BY runs_by_kind" OF_KIND),
    STRAND_SQL("ended_at", "id", "runs INDEXED BY ends_by_kind" OF_KIND),
};
static const char *const runs_of_label[] = {
    STRAND_SQL("started_at", "run", "labels" OF_LABEL),
    STRAND_SQL("ended_at", "id", "labels CROSS JOIN runs ON id = run" OF_LABEL),
};

static bool asks_for_kind(const struct filter *filter)
{
    return filter->type || filter->status || filter->reason || filter->failed_step;
}

#define MATCHING_KINDS                                                                             \
    "SELECT status, type, failure_reason, step FROM series"                                        \
    " WHERE (?1 IS NULL OR type = ?1) AND (?2 IS NULL OR status = ?2)"                             \
    " AND (?3 IS NULL OR failure_reason = ?3) AND (?4 IS NULL OR step = ?4)"                       \
    " AND family = ? AND label IS ?"

/* The statistics know each kind that there has been, and which of them a tracked label has met. */
static db_rows possible_kinds(struct db *db, const struct filter *filter)
{
    struct db_value values[4 + 2 * CONDITIONS + 1] = {
        DB_TEXT(filter->type),        DB_TEXT(filter->status), DB_TEXT(filter->reason),
        DB_TEXT(filter->failed_step), DB_INT(FAMILY_RUNS),     DB_NULL};
    struct db_value *next = values + 6;
    g_autoptr(GString) sql = g_string_new(MATCHING_KINDS);
    for (int i = 0; i < filter->label_count; i++) {
        int64_t family = family_of_label(db, filter->labels[i].name);
        if (!family_knows_value(db, family, filter->labels[i].value))
            continue;
        g_string_append(sql, " INTERSECT " MATCHING_KINDS);
        *next++ = DB_INT(family);
        *next++ = DB_TEXT(filter->labels[i].value);
    }
    return db_query_with(db, sql->str, values);
}

static void add_kinds(struct walk *walk, struct db *db, const struct filter *filter)
{
    g_auto(db_rows) kinds = possible_kinds(db, filter);
    while (db_next(&kinds)) {
        const char *kind[] = {db_text(&kinds, 0), db_text(&kinds, 1), db_text(&kinds, 2),
                              db_text(&kinds, 3)};
        walk_add_strand(walk, runs_of_kind[filter->by_end], kind, false);
    }
}

static void open_walk(struct search *search, int condition)
{
    const struct filter *filter = search->filter;
    struct walk *walk = search->walks[condition] = walk_new(search->db, filter->since_ns);
    if (condition != KIND) {
        const struct label *label = &filter->labels[condition];
        walk_add_strand(walk, runs_of_label[filter->by_end],
                        (const char *[STRAND_KEYS]){label->name, label->value}, filter->by_end);
    } else if (asks_for_kind(filter)) {
        add_kinds(walk, search->db, filter);
    } else {
        walk_add_strand(walk, all_runs[filter->by_end], (const char *[STRAND_KEYS]){0}, false);
    }
}

/* ---- Labels, by ends ---- */

static bool fits_pointer(int64_t id)
{
    return (int64_t)(gsize)id == id;
}

static void sort_rare_labels(struct search *search)
{
    for (int i = 0; i < search->filter->label_count; i++) {
        const struct label *label = &search->filter->labels[i];
        if (db_scalar(search->db, "SELECT 1 FROM labels" OF_LABEL " LIMIT 1 OFFSET ?3",
                      DB_TEXT(label->name), DB_TEXT(label->value),
                      DB_INT(search->pause_cost / SORT_COST)))
            continue;
        open_walk(search, i);
        search->has_sorted_label = true;
    }
}

/* Most runs end soon after they start, and by starts it is cheap to tell which have the labels. So
 * of the next runs by starts, those that lack one are noted before the search comes to their ends.
 */
static void sift_starts(struct search *search)
{
    if (search->reached.at_ns < search->sifted.at_ns)
        search->sifted = (struct standing){search->reached.at_ns, INT64_MAX};
    struct filter slice = {.label_count = search->filter->label_count, .after = search->sifted};
    memcpy(slice.labels, search->filter->labels, sizeof slice.labels);

    struct walk *starts = walk_new(search->db, INT64_MIN);
    walk_add_strand(starts, all_runs[false], (const char *[STRAND_KEYS]){0}, false);
    for (int i = 0; i < SIFT_RUNS && walk_next(starts, &search->sifted); i++) {
        if (fits_pointer(search->sifted.id))
            g_hash_table_add(search->sifted_out, GSIZE_TO_POINTER(search->sifted.id));
        search->cost += ROW_COST;
    }
    walk_free(starts);

    slice.since_ns = search->sifted.at_ns;
    g_autoptr(search_t) labelled = search_new(search->db, &slice, INT_MAX);
    for (struct standing run; search_next(labelled, &run) == SEARCH_FOUND;)
        g_hash_table_remove(search->sifted_out, GSIZE_TO_POINTER(run.id));
    search->cost += labelled->cost;
}

static bool is_sifted_out(const struct search *search, int64_t id)
{
    return fits_pointer(id) && g_hash_table_contains(search->sifted_out, GSIZE_TO_POINTER(id));
}

/* Labels are kept in the order of starts, so by ends each miss is a lookup. Where there are many,
 * a rare label is sorted into a walk, and failing that the misses are made cheap. */
static void help_with_labels(struct search *search)
{
    int turn = search->turns++;
    if (turn == TURNS_BEFORE_HELP)
        sort_rare_labels(search);
    if (turn % TURNS_PER_SIFT == TURNS_BEFORE_HELP && !search->has_sorted_label)
        sift_starts(search);
}

/* ---- Searching ---- */

static bool has_label(struct search *search, const struct label *label)
{
    static const char *const sql[] = {
        "SELECT 1 FROM labels" OF_LABEL " AND started_at = ?3 AND run = ?4",
        "SELECT 1 FROM labels" OF_LABEL
        " AND started_at = (SELECT started_at FROM runs WHERE id = ?4) AND run = ?4",
    };
    search->cost += LOOKUP_COST;
    return db_scalar(search->db, sql[search->filter->by_end], DB_TEXT(label->name),
                     DB_TEXT(label->value), DB_INT(search->reached.at_ns),
                     DB_INT(search->reached.id));
}

static bool is_of_kind(struct search *search)
{
    const struct filter *filter = search->filter;
    if (!asks_for_kind(filter))
        return true;
    search->cost += LOOKUP_COST;
    return db_scalar(
        search->db,
        "SELECT 1 FROM runs WHERE id = ?1"
        " AND (?2 IS NULL OR type = ?2) AND (?3 IS NULL OR status = ?3)"
        " AND (?4 IS NULL OR failure_reason = ?4) AND (?5 IS NULL OR failed_step = ?5)",
        DB_INT(search->reached.id), DB_TEXT(filter->type), DB_TEXT(filter->status),
        DB_TEXT(filter->reason), DB_TEXT(filter->failed_step));
}

/* The walk that reached the run vouches for its own condition. */
static bool has_reached_match(struct search *search)
{
    search->cost += ROW_COST;
    if (is_sifted_out(search, search->reached.id))
        return false;
    for (int i = 0; i < search->filter->label_count; i++) {
        if (i != search->turn && !has_label(search, &search->filter->labels[i]))
            return false;
    }
    return search->turn == KIND || is_of_kind(search);
}

static void pass_turn(struct search *search)
{
    search->misses = 0;
    if (search->filter->by_end)
        help_with_labels(search);
    do
        search->turn = (search->turn + 1) % CONDITIONS;
    while (!search->walks[search->turn]);
}

enum search_outcome search_next(struct search *search, struct standing *reached)
{
    while (walk_next(search->walks[search->turn], &search->reached)) {
        *reached = search->reached;
        if (has_reached_match(search))
            return SEARCH_FOUND;
        if (search->cost >= search->pause_cost)
            return SEARCH_PAUSED;
        if (++search->misses == MISSES_IN_A_TURN)
            pass_turn(search);
    }
    return SEARCH_ENDED;
}

struct search *search_new(struct db *db, const struct filter *filter, int lookups)
{
    struct search *search = g_new(struct search, 1);
    *search = (struct search){.db = db,
                              .filter = filter,
                              .reached = filter->after,
                              .turn = KIND,
                              .sifted_out = g_hash_table_new(NULL, NULL),
                              .sifted = {INT64_MAX, 0},
                              .pause_cost = (int64_t)lookups * LOOKUP_COST};
    for (int i = 0; !filter->by_end && i < filter->label_count; i++)
        open_walk(search, i);
    if (asks_for_kind(filter) || !search->walks[0])
        open_walk(search, KIND);
    pass_turn(search);
    return search;
}

void search_free(struct search *search)
{
    for (int i = 0; i < CONDITIONS; i++)
        g_clear_pointer(&search->walks[i], walk_free);
    g_hash_table_destroy(search->sifted_out);
    g_free(search);
}
