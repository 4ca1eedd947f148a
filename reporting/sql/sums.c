#include "reporting/sql/aggregates.h"

#include <math.h>
#include <stdint.h>

struct sum {
    int64_t count;
    double rounded,
        lost;      /* Neumaier's summation: the second is what rounding took from the first */
    int64_t whole; /* the exact sum, while every term is an integer */
    bool has_real, overflowed;
};

static void add_real(struct sum *sum, double term)
{
    double next = sum->rounded + term;
    if (isfinite(next))
        sum->lost += fabs(sum->rounded) >= fabs(term) ? (sum->rounded - next) + term
                                                      : (term - next) + sum->rounded;
    sum->rounded = next;
}

/* A window that moves on takes its oldest term out again, with the sign -1. */
static void count_term(sqlite3_context *context, sqlite3_value *value, int sign)
{
    struct sum *sum = sqlite3_aggregate_context(context, sizeof *sum);
    /* Text adds up as it would in a column of numbers, so that the sum does not divide as an
     * integer. */
    bool is_integer = sqlite3_value_type(value) == SQLITE_INTEGER;
    if (!sum) {
        sqlite3_result_error_nomem(context);
    } else if (aggregate_takes(context, value, "add up")) {
        int64_t whole = is_integer ? sqlite3_value_int64(value) : 0;
        sum->overflowed |= sign > 0 ? __builtin_add_overflow(sum->whole, whole, &sum->whole)
                                    : __builtin_sub_overflow(sum->whole, whole, &sum->whole);
        sum->has_real |= !is_integer;
        sum->count += sign;
        add_real(sum, sign * sqlite3_value_double(value));
    }
}

static void add_term(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **values)
{
    count_term(context, values[0], 1);
}

static void remove_term(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **values)
{
    count_term(context, values[0], -1);
}

/* NULL if there are no terms. */
static const struct sum *sum_of(sqlite3_context *context)
{
    const struct sum *sum = sqlite3_aggregate_context(context, 0);
    return sum && sum->count > 0 ? sum : NULL;
}

static void give_total(sqlite3_context *context)
{
    const struct sum *sum = sum_of(context);
    sqlite3_result_double(context, sum ? sum->rounded + sum->lost : 0);
}

static void give_sum(sqlite3_context *context)
{
    const struct sum *sum = sum_of(context);
    if (!sum)
        sqlite3_result_null(context);
    else if (sum->has_real)
        give_total(context);
    else if (sum->overflowed)
        sqlite3_result_error(context, "integer overflow", -1);
    else
        sqlite3_result_int64(context, sum->whole);
}

static void give_average(sqlite3_context *context)
{
    const struct sum *sum = sum_of(context);
    if (sum)
        sqlite3_result_double(context, (sum->rounded + sum->lost) / (double)sum->count);
}

bool sums_install(sqlite3 *db, struct sc_error *error)
{
    static const struct {
        const char *name;
        aggregate_result *give;
    } functions[] = {{"sum", give_sum}, {"total", give_total}, {"avg", give_average}};
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        const struct aggregate aggregate = {add_term, remove_term, functions[i].give,
                                            functions[i].give};
        if (!aggregate_install(db, functions[i].name, 1, &aggregate, NULL, error))
            return false;
    }
    return true;
}
