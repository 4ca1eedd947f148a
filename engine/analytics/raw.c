#include "engine/analytics/raw.h"

#include "engine/analytics/series.h"

#define COLUMNS                                                                                    \
    "SELECT coalesce(ended_at, runs.started_at) AS at, type, status, runs.failure_reason,"         \
    " failed_step, runs.started_at, ended_at, retries,"                                            \
    " iif(?3 IS NULL, NULL, (SELECT labels FROM starts WHERE run = runs.id))"

static struct db_value status_value(enum sc_run_status status)
{
    return DB_TEXT(sc_word(&sc_run_statuses, (int)status));
}

static struct raw_scan begin(const struct question *question, db_rows rows)
{
    bool has_row = db_next(&rows);
    return (struct raw_scan){question, rows, has_row};
}

struct raw_scan raw_scan_by_time(struct db *db, const struct question *question, int64_t since_ns,
                                 int64_t until_ns)
{
    static const char sql[] =
        COLUMNS " FROM runs WHERE ended_at >= ?1 AND ended_at < ?2 UNION ALL " COLUMNS
                " FROM series CROSS JOIN runs INDEXED BY runs_by_kind USING (status, type)"
                " WHERE family = ?7 AND status IN (?4, ?5, ?6)"
                " AND runs.failure_reason IS series.failure_reason AND failed_step IS step"
                " AND started_at >= ?1 AND started_at < ?2";
    return begin(question,
                 db_query(db, sql, DB_INT(since_ns), DB_INT(until_ns), DB_TEXT(question->label),
                          status_value(SC_RUN_QUEUED), status_value(SC_RUN_IN_PROGRESS),
                          status_value(SC_RUN_COMPENSATING), DB_INT(FAMILY_RUNS)));
}

struct raw_scan raw_scan_by_label(struct db *db, const struct question *question, int64_t since_ns,
                                  int64_t until_ns)
{
    static const char sql[] =
        COLUMNS " FROM labels CROSS JOIN runs ON runs.id = labels.run"
                " WHERE name = ?3 AND value = ?4 AND at >= ?1 AND at < ?2 ORDER BY at";
    return begin(question,
                 db_query(db, sql, DB_INT(since_ns), DB_INT(until_ns), DB_TEXT(question->label),
                          DB_TEXT(question->only[SC_BY_LABEL][0])));
}

/* A grouping has the values that the rollups have, whichever tier a run is read from. */
static const char *label_of(const struct raw_scan *scan, struct sc_arena *arena)
{
    const struct question *question = scan->question;
    struct sc_span labels = db_span(&scan->rows, 8);
    const char *value =
        labels.text ? sc_json_text(sc_json_member(labels, question->label), arena) : NULL;
    struct db *db = scan->rows.db;
    return !value || question->only[SC_BY_LABEL] ||
                   family_knows_value(db, family_of_label(db, question->label), value)
               ? value
               : LABEL_OTHER;
}

static void add_run(const struct raw_scan *scan, struct groups *groups)
{
    const db_rows *row = &scan->rows;
    struct run_outline outline = {
        .status = (enum sc_run_status)MAX(sc_word_value(&sc_run_statuses, db_text(row, 2)), 0),
        .reason = (enum sc_reason)MAX(sc_word_value(&sc_reasons, db_text(row, 3)), 0),
        .failed_step = db_text(row, 4),
        .ended_at_ns = db_int(row, 6),
        .retries = db_int(row, 7),
    };
    struct fact fact = fact_of_run(db_text(row, 1), db_int(row, 5), &outline);
    SC_ARENA(arena);
    fact.traits.of[SC_BY_LABEL] = label_of(scan, &arena);
    struct share share = groups_share(groups, &fact.traits);
    if (!share.group)
        return;
    groups_add(groups, &share, 1, fact.retries);
    if (fact.duration_ns != NO_DURATION)
        histogram_add(&share.group->sums.durations, fact.duration_ns, 1);
}

void raw_scan_add(struct raw_scan *scan, struct groups *groups, int64_t until_ns)
{
    for (; scan->has_row && db_int(&scan->rows, 0) < until_ns; scan->has_row = db_next(&scan->rows))
        add_run(scan, groups);
}
