/* Percentiles as standard SQL defines them. */
#include <assert.h>
#include <float.h>
#include <math.h>

#include "reporting/sql/aggregates.h"

/* Up to this many newcomers are cheaper to put in their places than to sort with the rest. */
enum { INSERTIONS_MAX = 64 };

struct sample {
    double *values;
    size_t count, sorted; /* the first `sorted` are in order */
    double fraction;
};

static int compare(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

/* Of the first sorted value that is not below this one. */
static size_t position_of(const struct sample *sample, double value)
{
    size_t low = 0;
    for (size_t high = sample->sorted; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (sample->values[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void sort(struct sample *sample)
{
    if (sample->count - sample->sorted > INSERTIONS_MAX) {
        qsort(sample->values, sample->count, sizeof *sample->values, compare);
        sample->sorted = sample->count;
    }
    for (; sample->sorted < sample->count; sample->sorted++) {
        double value = sample->values[sample->sorted];
        size_t at = position_of(sample, value);
        memmove(&sample->values[at + 1], &sample->values[at], (sample->sorted - at) * sizeof value);
        sample->values[at] = value;
    }
}

static bool take_fraction(sqlite3_context *context, struct sample *sample, sqlite3_value *value)
{
    int type = sqlite3_value_numeric_type(value);
    double fraction = sqlite3_value_double(value);
    const char *fault = NULL;
    if ((type != SQLITE_INTEGER && type != SQLITE_FLOAT) || fraction < 0 || fraction > 1)
        fault = "a percentile's fraction must be from 0 to 1, as 0.99 is";
    else if (sample->count > 0 && fraction != sample->fraction)
        fault = "a percentile's fraction must be the same in all the rows of a group";
    if (fault)
        sqlite3_result_error(context, fault, -1);
    sample->fraction = fraction;
    return !fault;
}

static void add_value(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct sample *sample = sqlite3_aggregate_context(context, sizeof *sample);
    if (!sample) {
        sqlite3_result_error_nomem(context);
        return;
    }
    if (count == 1)
        sample->fraction = 0.5;
    if ((count == 2 && !take_fraction(context, sample, values[1])) ||
        !aggregate_takes(context, values[0], "take a percentile of"))
        return;
    double *room = aggregate_grow(context, sample->values, sample->count, sizeof *room);
    if (room) {
        sample->values = room;
        sample->values[sample->count++] = sqlite3_value_double(values[0]);
    }
}

static void remove_value(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **values)
{
    if (!aggregate_takes(context, values[0], "take a percentile of"))
        return;
    struct sample *sample = sqlite3_aggregate_context(context, 0);
    sort(sample);
    size_t at = position_of(sample, sqlite3_value_double(values[0]));
    assert(at < sample->count);
    sample->sorted = --sample->count;
    memmove(&sample->values[at], &sample->values[at + 1], (sample->count - at) * sizeof(double));
}

/* (1 - 0.99) * 500 is 5.000000000000004 in doubles, and must not come to mean the sixth value. */
static double rank_of(double fraction, size_t count)
{
    double rank = fraction * (double)count;
    return fabs(rank - round(rank)) <= 4 * DBL_EPSILON * (double)count ? round(rank) : rank;
}

static double continuous(const struct sample *sample)
{
    double rank = rank_of(sample->fraction, sample->count - 1);
    double below = sample->values[(size_t)floor(rank)], above = sample->values[(size_t)ceil(rank)];
    return below == above ? below : below + (rank - floor(rank)) * (above - below);
}

static double discrete(const struct sample *sample)
{
    return sample->values[(size_t)fmax(ceil(rank_of(sample->fraction, sample->count)), 1) - 1];
}

static const struct percentile {
    const char *name;
    int arguments;
    double (*choose)(const struct sample *sample);
} percentiles[] = {
    {"percentile_cont", 2, continuous},
    {"percentile_disc", 2, discrete},
    {"median", 1, continuous},
};

static void give_percentile(sqlite3_context *context)
{
    const struct percentile *percentile = sqlite3_user_data(context);
    struct sample *sample = sqlite3_aggregate_context(context, 0);
    if (sample && sample->count > 0) {
        sort(sample);
        sqlite3_result_double(context, percentile->choose(sample));
    }
}

static void finish_percentile(sqlite3_context *context)
{
    give_percentile(context);
    struct sample *sample = sqlite3_aggregate_context(context, 0);
    if (sample)
        sqlite3_free(sample->values);
}

bool percentiles_install(sqlite3 *db, struct sc_error *error)
{
    const struct aggregate aggregate = {add_value, remove_value, give_percentile,
                                        finish_percentile};
    for (size_t i = 0; i < G_N_ELEMENTS(percentiles); i++) {
        const struct percentile *each = &percentiles[i];
        if (!aggregate_install(db, each->name, each->arguments, &aggregate, each, error))
            return false;
    }
    return true;
}
