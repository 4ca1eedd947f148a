#include "engine/analytics/ends.h"

#include "engine/analytics/series.h"

struct ends {
    GPtrArray *tallies;
    GHashTable *index; /* the same, as a set */
};

static struct tally *tally_of(struct ends *ends, const char *type, const char *status,
                              const char *reason)
{
    struct traits traits = {
        {[SC_BY_TYPE] = type, [SC_BY_STATUS] = status, [SC_BY_REASON] = reason}};
    struct tally *tally = g_hash_table_lookup(ends->index, &traits);
    if (tally)
        return tally;
    if (ends->tallies->len >= ENDS_TALLIES_MAX && !g_str_equal(type, ENDS_OTHER))
        return tally_of(ends, ENDS_OTHER, status, reason);
    tally = g_new0(struct tally, 1);
    for (int i = 0; i < SC_DIMENSION_COUNT; i++)
        tally->traits.of[i] = g_intern_string(traits.of[i]);
    g_ptr_array_add(ends->tallies, tally);
    g_hash_table_add(ends->index, tally);
    return tally;
}

/* The past, which may be of workflows that nobody runs any more, gets only half of the room. */
struct ends *ends_new(struct db *db)
{
    struct ends *ends = g_new(struct ends, 1);
    *ends = (struct ends){g_ptr_array_new_with_free_func(g_free),
                          g_hash_table_new(traits_hash, traits_equal)};
    g_auto(db_rows) rows = db_query(
        db, "SELECT type, status, failure_reason FROM series WHERE family = ? ORDER BY id DESC",
        DB_INT(FAMILY_RUNS));
    while (ends->tallies->len < ENDS_TALLIES_MAX / 2 && db_next(&rows)) {
        if (sc_word_value(&sc_run_statuses, db_text(&rows, 1)) >= SC_RUN_COMPLETED)
            tally_of(ends, db_text(&rows, 0), db_text(&rows, 1), db_text(&rows, 2));
    }
    return ends;
}

void ends_free(struct ends *ends)
{
    g_hash_table_destroy(ends->index);
    g_ptr_array_unref(ends->tallies);
    g_free(ends);
}

void ends_count(struct ends *ends, const struct run *run)
{
    struct tally *tally =
        tally_of(ends, run->definition->type, sc_word(&sc_run_statuses, (int)run->status),
                 sc_word(&sc_reasons, (int)run->reason));
    tally->count++;
}

const GPtrArray *ends_tallies(const struct ends *ends)
{
    return ends->tallies;
}
