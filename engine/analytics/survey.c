#include "engine/analytics/survey.h"

#include "engine/analytics/buckets.h"
#include "engine/analytics/raw.h"
#include "engine/analytics/series.h"

struct reading {
    struct survey *survey;
    struct db *db;
    struct reach reach;

    int64_t families[2]; /* to read; either may be FAMILY_NONE */
    bool by_label;       /* the rollups do not have the label that is asked for */
    GHashTable *shares;  /* struct series_shares, by the series' number */
    bool met_damage;
};

/* ---- Choosing what to read ---- */

/* The runs that lack a label are all runs, less those that have it. */
struct series_shares {
    struct share added, taken;
};

static bool counts_unlabelled(const struct question *question)
{
    return question->label && !question->only[SC_BY_LABEL];
}

static bool choose_families(struct reading *reading, struct sc_error *error)
{
    const struct question *question = reading->survey->question;
    word_list values = question->only[SC_BY_LABEL];
    int64_t labelled =
        question->label ? family_of_label(reading->db, question->label) : FAMILY_NONE;
    reading->families[0] = values                       ? FAMILY_NONE
                           : question->of == SC_OF_RUNS ? FAMILY_RUNS
                                                        : FAMILY_STEPS;
    reading->families[1] = labelled;
    reading->by_label = values && !family_knows_value(reading->db, labelled, values[0]);
    if (counts_unlabelled(question) && labelled == FAMILY_NONE &&
        db_scalar(reading->db, "SELECT 1 FROM labels WHERE name = ? LIMIT 1",
                  DB_TEXT(question->label)))
        return sc_fail(error, SC_CODE_INVALID,
                       "group_by: only the first %d names of labels can be grouped by, and \"%s\" "
                       "came later; it can still be a filter",
                       SC_TRACKED_LABELS_MAX, question->label);
    return true;
}

static void share_family(struct reading *reading, int64_t family)
{
    struct groups *groups = reading->survey->groups;
    g_auto(db_rows) rows = series_in_family(reading->db, family);
    for (struct traits traits; db_next(&rows);) {
        int64_t number = series_of_row(&rows, &traits);
        struct series_shares shares = {.added = groups_share(groups, &traits)};
        if (g_steal_pointer(&traits.of[SC_BY_LABEL]) &&
            counts_unlabelled(reading->survey->question))
            shares.taken = groups_share(groups, &traits);
        if (shares.added.group)
            g_hash_table_insert(reading->shares, GSIZE_TO_POINTER(number),
                                g_memdup2(&shares, sizeof shares));
    }
}

/* ---- Reading ---- */

static void add_cell(struct reading *reading, const struct share *share, const db_rows *cell,
                     int sign)
{
    groups_add(reading->survey->groups, share, sign * db_int(cell, 1), sign * db_int(cell, 2));
    if (reading->survey->question->metrics >> SC_METRIC_P50 != 0)
        reading->met_damage |=
            !histogram_merge_stored(&share->group->sums.durations, db_span(cell, 3), sign);
}

static void read_cells(struct reading *reading, int64_t family, struct span span)
{
    g_auto(db_rows) cells =
        db_query(reading->db,
                 "SELECT series, count, retries, duration_histogram FROM rollups"
                 " WHERE tier = ? AND family = ? AND minute >= ? AND minute < ?",
                 DB_INT(span.tier), DB_INT(family), DB_INT(span.since_ns / SC_MINUTE),
                 DB_INT(span.until_ns / SC_MINUTE));
    while (db_next(&cells)) {
        const struct series_shares *shares =
            g_hash_table_lookup(reading->shares, GSIZE_TO_POINTER(db_int(&cells, 0)));
        if (shares)
            add_cell(reading, &shares->added, &cells, 1);
        if (shares && shares->taken.group)
            add_cell(reading, &shares->taken, &cells, -1);
    }
}

static void read_span(struct reading *reading, struct span span)
{
    struct survey *survey = reading->survey;
    survey->tiers |= 1U << span.tier;
    if (span.tier == SC_TIER_RAW) {
        struct raw_scan scan =
            raw_scan_by_time(reading->db, survey->question, span.since_ns, span.until_ns);
        raw_scan_add(&scan, survey->groups, span.until_ns);
        db_rows_close(&scan.rows);
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(reading->families); i++) {
        if (reading->families[i] != FAMILY_NONE)
            read_cells(reading, reading->families[i], span);
    }
}

static void hand_over(struct survey *survey, int64_t bucket_ns)
{
    survey->bucket_ns = bucket_ns;
    groups_take(survey->groups, survey->take, survey->context);
}

static void read_by_plan(struct reading *reading, const int64_t *edges, unsigned buckets)
{
    for (size_t i = 0; i < G_N_ELEMENTS(reading->families); i++)
        share_family(reading, reading->families[i]);
    for (unsigned i = 0; i < buckets; i++) {
        struct plan plan = plan_window(&reading->reach, edges[i], edges[i + 1]);
        for (int j = 0; j < plan.length; j++)
            read_span(reading, plan.spans[j]);
        hand_over(reading->survey, edges[i]);
    }
}

/* In one scan, since a label's index does not go by the time of a run's end. */
static void read_by_label(struct reading *reading, const int64_t *edges, unsigned buckets)
{
    struct survey *survey = reading->survey;
    survey->tiers = 1U << SC_TIER_RAW;
    struct raw_scan scan =
        raw_scan_by_label(reading->db, survey->question, edges[0], edges[buckets]);
    for (unsigned i = 0; i < buckets; i++) {
        raw_scan_add(&scan, survey->groups, edges[i + 1]);
        hand_over(survey, edges[i]);
    }
    db_rows_close(&scan.rows);
}

bool survey_make(struct survey *survey, struct db *db, int64_t now_ns, struct sc_error *error)
{
    const struct question *question = survey->question;
    g_autoptr(GHashTable) shares = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct reading reading = {.survey = survey, .db = db, .shares = shares};
    if (db_scalar(db, "SELECT rebuild_next IS NOT NULL FROM engine", DB_NO_VALUES))
        return sc_fail(error, SC_CODE_UNAVAILABLE, "the rollups are being rebuilt");
    if (!choose_families(&reading, error))
        return false;
    reading.reach = (struct reach){
        .horizons = horizons_load(db),
        .finest = question->of == SC_OF_RUNS ? SC_TIER_RAW : SC_TIER_MINUTE,
        .coarsest = reading.by_label ? SC_TIER_RAW : question->coarsest,
    };
    g_autoptr(GArray) edges = buckets_cut(question, &reading.reach, now_ns, error);
    if (!edges)
        return false;
    survey->since_ns = g_array_index(edges, int64_t, 0);
    survey->until_ns = g_array_index(edges, int64_t, edges->len - 1);
    (reading.by_label ? read_by_label : read_by_plan)(&reading, &g_array_index(edges, int64_t, 0),
                                                      edges->len - 1);
    return !reading.met_damage ||
           sc_fail(error, SC_CODE_UNAVAILABLE, "a rollup is damaged; rebuilding them mends it");
}
