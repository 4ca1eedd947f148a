#include "engine/query/filter.h"

#include "engine/analytics/series.h"

enum { MISSES_IN_A_TURN = 64 };

/* What reading a row of an index costs, against looking a run up, and the work after which a search
 * by ends first reviews its labels. */
enum { ROW_COST = 1, LOOKUP_COST = 16, FIRST_REVIEW_COST = 4096 };
enum { GATHERED_MAX = 200000 };

/* The conditions are the labels, by their positions, and then the kind. */
enum { KIND = SC_LABELS_MAX, CONDITIONS };

struct search {
    struct db *db;
    const struct filter *filter;
    struct standing reached;

    struct walk *walks[CONDITIONS]; /* NULL for a condition that has none */
    int turn, misses;

    /* Only by ends: see review_labels(). */
    GHashTable *gathered[SC_LABELS_MAX];
    int64_t cost, next_review_cost;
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

/* The set of the ids of its runs, cut to a pointer's size; or NULL if there are that many. */
static GHashTable *gather(struct db *db, const struct label *label, int64_t too_many)
{
    if (db_scalar(db, "SELECT 1 FROM labels" OF_LABEL " LIMIT 1 OFFSET ?3", DB_TEXT(label->name),
                  DB_TEXT(label->value), DB_INT(too_many - 1)))
        return NULL;
    GHashTable *ids = g_hash_table_new(NULL, NULL);
    g_auto(db_rows) rows = db_query(db, "SELECT run FROM labels" OF_LABEL, DB_TEXT(label->name),
                                    DB_TEXT(label->value));
    while (db_next(&rows))
        g_hash_table_add(ids, GSIZE_TO_POINTER(db_int(&rows, 0)));
    return ids;
}

/* Labels are kept in the order of starts. Once it would cost no more than the search has so far, a
 * label's runs are gathered, which makes a miss cheap; and likewise sorted into a walk. */
static void review_labels(struct search *search)
{
    search->next_review_cost *= 2;
    for (int i = 0; i < search->filter->label_count; i++) {
        GHashTable **ids = &search->gathered[i];
        if (!*ids)
            *ids = gather(search->db, &search->filter->labels[i],
                          MIN(search->cost / ROW_COST, GATHERED_MAX));
        if (*ids && !search->walks[i] && g_hash_table_size(*ids) <= search->cost / LOOKUP_COST)
            open_walk(search, i);
    }
}

static bool is_in_gathered(const struct search *search, int64_t id)
{
    for (int i = 0; i < search->filter->label_count; i++) {
        if (search->gathered[i] &&
            !g_hash_table_contains(search->gathered[i], GSIZE_TO_POINTER(id)))
            return false;
    }
    return true;
}

/* ---- Searching ---- */

static bool has_label(const struct search *search, const struct label *label)
{
    static const char *const sql[] = {
        "SELECT 1 FROM labels" OF_LABEL " AND started_at = ?3 AND run = ?4",
        "SELECT 1 FROM labels" OF_LABEL
        " AND started_at = (SELECT started_at FROM runs WHERE id = ?4) AND run = ?4",
    };
    return db_scalar(search->db, sql[search->filter->by_end], DB_TEXT(label->name),
                     DB_TEXT(label->value), DB_INT(search->reached.at_ns),
                     DB_INT(search->reached.id));
}

static bool is_of_kind(const struct search *search)
{
    const struct filter *filter = search->filter;
    return !asks_for_kind(filter) ||
           db_scalar(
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
    if (!is_in_gathered(search, search->reached.id))
        return false;
    search->cost += LOOKUP_COST;
    for (int i = 0; i < search->filter->label_count; i++) {
        if (i != search->turn && !has_label(search, &search->filter->labels[i]))
            return false;
    }
    return search->turn == KIND || is_of_kind(search);
}

static void pass_turn(struct search *search)
{
    search->misses = 0;
    if (search->filter->by_end && search->cost >= search->next_review_cost)
        review_labels(search);
    do
        search->turn = (search->turn + 1) % CONDITIONS;
    while (!search->walks[search->turn]);
}

bool search_next(struct search *search, struct standing *found)
{
    while (walk_next(search->walks[search->turn], &search->reached)) {
        if (has_reached_match(search)) {
            *found = search->reached;
            return true;
        }
        if (++search->misses == MISSES_IN_A_TURN)
            pass_turn(search);
    }
    return false;
}

struct search *search_new(struct db *db, const struct filter *filter)
{
    struct search *search = g_new(struct search, 1);
    *search = (struct search){.db = db,
                              .filter = filter,
                              .reached = filter->after,
                              .turn = KIND,
                              .next_review_cost = FIRST_REVIEW_COST};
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
    for (int i = 0; i < SC_LABELS_MAX; i++)
        g_clear_pointer(&search->gathered[i], g_hash_table_destroy);
    g_free(search);
}
