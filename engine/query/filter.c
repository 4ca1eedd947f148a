#include "engine/query/filter.h"

#include "engine/analytics/series.h"

/* How far an index is counted to see whether it is short: further where its rows need no sorting.
 */
enum { COUNTED_IN_ORDER = 20000, COUNTED_TO_SORT = 4000 };

/* A part of an index that holds all the runs that can match. Its keys are ?1 and ?2. */
struct walk {
    const char *rows;
    const char *keys[2];
    bool is_in_order;
};

#define LABEL_ROWS "labels AS walk WHERE name = ?1 AND value = ?2"
#define RUN_ROWS(index, condition) "runs AS walk INDEXED BY " index " WHERE " condition

static void offer(GArray *walks, const char *rows, const char *key, bool is_in_order)
{
    if (key)
        g_array_append_vals(walks, &(struct walk){rows, {key}, is_in_order}, 1);
}

/* Those that are likely to be short come first. */
static void offer_walks(GArray *walks, const struct filter *filter)
{
    bool by_end = filter->by_end;
    offer(walks, RUN_ROWS("failures_by_step", "failed_step = ?1"), filter->failed_step, by_end);
    offer(walks,
          by_end ? RUN_ROWS("failures_by_reason", "failure_reason = ?1")
                 : RUN_ROWS("runs_by_reason", "failure_reason = ?1"),
          filter->reason, true);
    if (by_end && filter->status && !g_str_has_prefix(filter->status, "completed"))
        offer(walks, RUN_ROWS("failures_by_status", "status = ?1 AND failure_reason IS NOT NULL"),
              filter->status, true);
    for (const struct label *label = filter->labels; label < filter->labels + filter->label_count;
         label++)
        g_array_append_vals(walks, &(struct walk){LABEL_ROWS, {label->name, label->value}, !by_end},
                            1);
    offer(walks, RUN_ROWS("runs_by_type", "type = ?1"), filter->type, !by_end);
    offer(walks, RUN_ROWS("runs_by_status", "status = ?1"), filter->status, !by_end);
    offer(walks,
          by_end ? RUN_ROWS("runs_by_end", "walk.ended_at IS NOT NULL")
                 : RUN_ROWS("runs_by_time", "1"),
          "", true);
}

static const char *time_column(const struct filter *filter)
{
    return filter->by_end ? "ended_at" : "started_at";
}

/* INT64_MAX if it is too long to count. */
static int64_t length_of(struct db *db, const struct walk *walk, const struct filter *filter)
{
    int64_t limit = walk->is_in_order ? COUNTED_IN_ORDER : COUNTED_TO_SORT;
    g_autofree char *bounds = g_strdup_printf(" AND %s BETWEEN ?3 AND ?4", time_column(filter));
    g_autofree char *sql = g_strdup_printf("SELECT count(*) FROM (SELECT 1 FROM %s%s LIMIT ?5)",
                                           walk->rows, walk->is_in_order ? bounds : "");
    int64_t length = db_scalar(db, sql, DB_TEXT(walk->keys[0]), DB_TEXT(walk->keys[1]),
                               DB_INT(filter->since_ns), DB_INT(filter->before_ns), DB_INT(limit));
    return length < limit ? length : INT64_MAX;
}

static struct walk choose_walk(struct db *db, const struct filter *filter)
{
    g_autoptr(GArray) offered = g_array_new(false, false, sizeof(struct walk));
    offer_walks(offered, filter);
    const struct walk *walks = &g_array_index(offered, struct walk, 0), *best = walks;
    while (!best->is_in_order)
        best++;
    /* The last holds every run, so one other that is in order needs no counting. */
    if (offered->len == 1 || (offered->len == 2 && best == walks))
        return *best;
    int64_t shortest = INT64_MAX;
    for (const struct walk *walk = walks; walk < walks + offered->len; walk++) {
        int64_t length = length_of(db, walk, filter);
        best = length < shortest ? walk : best;
        shortest = MIN(shortest, length);
    }
    return *best;
}

/* The statistics know each combination that any run has had. Without this, two common values that
 * never meet would cost a walk to the end. */
static bool has_ever_matched(struct db *db, const struct filter *filter)
{
    return db_scalar(db,
                     "SELECT 1 FROM series WHERE family = ?1 AND (?2 IS NULL OR type = ?2)"
                     " AND (?3 IS NULL OR status = ?3) AND (?4 IS NULL OR failure_reason = ?4)"
                     " AND (?5 IS NULL OR step = ?5) LIMIT 1",
                     DB_INT(FAMILY_RUNS), DB_TEXT(filter->type), DB_TEXT(filter->status),
                     DB_TEXT(filter->reason), DB_TEXT(filter->failed_step));
}

enum { FIXED_VALUES = 9 };

/* A label's row is tested before the run's, which lies further away. */
static GString *sql_for(const struct walk *walk, const struct filter *filter)
{
    bool is_label = walk->keys[1] != NULL;
    const char *id = is_label ? "walk.run" : "walk.id";
    g_autofree char *at = g_strconcat(
        is_label && filter->by_end ? "(SELECT ended_at FROM runs WHERE id = walk.run)" : "walk.",
        is_label && filter->by_end ? "" : time_column(filter), NULL);
    GString *sql = g_string_new("");
    g_string_printf(sql,
                    "SELECT %s AS at, %s AS found FROM %s AND at >= ?3 AND (at, found) < (?4, ?5)",
                    at, id, walk->rows);
    for (int i = 0; i < filter->label_count; i++) {
        if (filter->labels[i].name != walk->keys[0])
            g_string_append_printf(sql,
                                   " AND EXISTS (SELECT 1 FROM labels WHERE name = ?%d AND value = "
                                   "?%d AND started_at = walk.started_at AND run = %s)",
                                   FIXED_VALUES + 2 * i + 1, FIXED_VALUES + 2 * i + 2, id);
    }
    g_string_append_printf(
        sql,
        " AND (coalesce(?6, ?7, ?8, ?9) IS NULL OR EXISTS (SELECT 1 FROM runs WHERE id = %s"
        " AND (?6 IS NULL OR type = ?6) AND (?7 IS NULL OR status = ?7)"
        " AND (?8 IS NULL OR failure_reason = ?8) AND (?9 IS NULL OR failed_step = ?9)))"
        " ORDER BY at DESC, found DESC LIMIT ?%d",
        id, FIXED_VALUES + 2 * filter->label_count + 1);
    return sql;
}

db_rows filter_runs(struct db *db, const struct filter *filter)
{
    struct walk walk = choose_walk(db, filter);
    struct db_value values[FIXED_VALUES + 2 * SC_LABELS_MAX + 2] = {
        DB_TEXT(walk.keys[0]),     DB_TEXT(walk.keys[1]),     DB_INT(filter->since_ns),
        DB_INT(filter->before_ns), DB_INT(filter->before_id), DB_TEXT(filter->type),
        DB_TEXT(filter->status),   DB_TEXT(filter->reason),   DB_TEXT(filter->failed_step)};
    struct db_value *next = values + FIXED_VALUES;
    for (int i = 0; i < filter->label_count; i++) {
        *next++ = DB_TEXT(filter->labels[i].name);
        *next++ = DB_TEXT(filter->labels[i].value);
    }
    *next = DB_INT(has_ever_matched(db, filter) ? SC_PAGE_MAX + 1 : 0);
    g_autoptr(GString) sql = sql_for(&walk, filter);
    return db_query_with(db, sql->str, values);
}
