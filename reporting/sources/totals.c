#include <inttypes.h>
#include <math.h>

#include "reporting/sources/label.h"
#include "reporting/sources/sorter.h"

#define ADVICE                                                                                     \
    "give the source \"totals\": \"skip\" to leave such rows out, or \"data\" to keep them"
#define NOT_THE_SUM "looks like a total, but is not the sum of the rows above"

/* A total is often of values that were then rounded. Without a label it must be exact. */
static const double labelled_tolerance = 1e-3, exact_tolerance = 1e-9;

/* Whether it leaves a cell empty that all the data has filled. */
static bool is_sparse(const struct sorter *sorter, const struct record *record)
{
    for (size_t i = 0; i < sorter->header->width && sorter->rows > 0; i++) {
        if (record->cells[i].length == 0 && !sorter->ever_empty[i])
            return true;
    }
    return false;
}

static bool is_sum(const struct reading *reading, const struct sum *sum, int64_t terms_min,
                   double tolerance)
{
    for (int way = 0; way < WAY_COUNT && sum->terms >= terms_min; way++) {
        if (reading->ways & 1U << way && fabs(reading->values[way] - sum->values[way]) <=
                                             tolerance * fabs(sum->values[way]) + exact_tolerance)
            return true;
    }
    return false;
}

static bool has_number(const struct column *column)
{
    return column->declared->type == COLUMN_NUMBER && column->reading.ways != NO_WAY;
}

static bool has_declared_number(const struct sorter *sorter)
{
    for (size_t i = 0; i < sorter->column_count; i++) {
        if (has_number(&sorter->columns[i]))
            return true;
    }
    return false;
}

/* Whether one of the row's numbers is the sum of so many above it. Zeros do not count: in a column
 * of them, every row would. */
static bool adds_up(const struct sorter *sorter, int64_t terms_min, double tolerance)
{
    for (size_t i = 0; i < sorter->column_count; i++) {
        const struct reading *reading = &sorter->columns[i].reading;
        if (has_number(&sorter->columns[i]) &&
            (is_sum(reading, &sorter->sums[i].all, terms_min, tolerance) ||
             is_sum(reading, &sorter->sums[i].since_total, terms_min, tolerance)))
            return true;
    }
    return false;
}

/* Whether the row has a number that is not zero, or one below such numbers. */
static bool has_sum_to_meet(const struct sorter *sorter)
{
    for (size_t i = 0; i < sorter->column_count; i++) {
        const struct reading *reading = &sorter->columns[i].reading;
        if (has_number(&sorter->columns[i]) &&
            (sorter->sums[i].all.terms > 0 || reading->values[0] != 0 || reading->values[1] != 0))
            return true;
    }
    return false;
}

static bool holds_only_numbers(const struct record *record, size_t first)
{
    for (size_t i = first; i < record->count; i++) {
        struct reading reading = read_number(record->cells[i], DECIMAL_UNSTATED);
        if (!reading.none && reading.ways == NO_WAY)
            return false;
    }
    return true;
}

static void describe_doubt(const struct record *record, const char *doubt, struct sc_error *error)
{
    sc_error_set(error, SC_CODE_INVALID, "line %" PRId64 " (\"%.*s\") %s; " ADVICE,
                 record->place.line, CELL_ARGS(record->cells[record->first_filled]), doubt);
}

static enum row_kind pass_over(struct sorter *sorter)
{
    for (size_t i = 0; i < sorter->column_count; i++)
        sorter->sums[i].since_total = (struct sum){0};
    return ROW_OTHER;
}

/* Among the data, a row can meet the sum above it by chance. */
static enum row_kind pass_over_if_last(struct sorter *sorter, const struct record *record)
{
    if (sorter->source->totals != TOTALS_SKIP && sorter->last_total.code == SC_CODE_NONE)
        describe_doubt(record, "may be a total or data", &sorter->last_total);
    return pass_over(sorter);
}

static enum row_kind pass_over_with_warning(struct sorter *sorter, const struct record *record)
{
    if (sorter->source->totals != TOTALS_SKIP)
        sorter_warn(sorter, record, "a total");
    return pass_over_if_last(sorter, record);
}

/* Filled in like the others and with data after it, it is one of them. */
static enum row_kind keep_unless_last(struct sorter *sorter, const struct record *record,
                                      const char *doubt, bool only_warns)
{
    describe_doubt(record, doubt, &sorter->doubt.reason);
    sorter->doubt.row = sorter->rows + 1;
    sorter->doubt.only_warns = only_warns;
    return ROW_DATA;
}

static enum row_kind sort_unlabelled(struct sorter *sorter, const struct record *record)
{
    if (!is_sparse(sorter, record) || !adds_up(sorter, 2, exact_tolerance))
        return ROW_DATA;
    if (sorter->source->totals == TOTALS_SKIP ||
        (record->first_filled > 0 && holds_only_numbers(record, 0)))
        return pass_over_with_warning(sorter, record);
    return keep_unless_last(sorter, record,
                            "was taken as data, though it holds the sum of the rows above", true);
}

static enum row_kind sort_with_gaps(struct sorter *sorter, const struct record *record,
                                    enum label label, struct sc_error *error)
{
    bool bare = holds_only_numbers(record, record->first_filled + 1);
    /* The rows that were left out are in the file's total, and perhaps not in ours. */
    bool checkable = has_sum_to_meet(sorter) && sorter->filling->gathered->left_out == 0;
    if (sorter->source->totals == TOTALS_SKIP ||
        adds_up(sorter, bare || label != SAYS_TOTAL ? 1 : 2, labelled_tolerance) ||
        (label == ONLY_TOTAL && !checkable))
        return pass_over(sorter);
    if (label == SAYS_TOTAL && bare && !checkable)
        return pass_over_if_last(sorter, record);
    if (label == MENTIONS_TOTAL && !has_declared_number(sorter))
        return ROW_DATA;
    describe_doubt(record, NOT_THE_SUM, error);
    return ROW_FAULT;
}

static enum row_kind sort_filled_in(struct sorter *sorter, const struct record *record,
                                    enum label label)
{
    if (label == MENTIONS_TOTAL)
        return adds_up(sorter, 2, exact_tolerance) ? pass_over_with_warning(sorter, record)
                                                   : ROW_DATA;
    bool is_total = adds_up(sorter, 1, labelled_tolerance);
    if (sorter->source->totals == TOTALS_SKIP || (is_total && label == ONLY_TOTAL))
        return pass_over(sorter);
    if (adds_up(sorter, holds_only_numbers(record, record->first_filled + 1) ? 1 : 2,
                labelled_tolerance))
        return pass_over_if_last(sorter, record);
    return keep_unless_last(sorter, record, is_total ? "may be a total or data" : NOT_THE_SUM,
                            false);
}

static enum row_kind sort_short(struct sorter *sorter, const struct record *record,
                                enum label label)
{
    if (label == ONLY_TOTAL)
        return pass_over(sorter);
    return label == SAYS_TOTAL && holds_only_numbers(record, record->first_filled + 1)
               ? pass_over_if_last(sorter, record)
               : ROW_DATA;
}

enum row_kind totals_sort(struct sorter *sorter, const struct record *record, bool whole,
                          struct sc_error *error)
{
    if (sorter->source->totals == TOTALS_DATA)
        return ROW_DATA;
    enum label label = label_of(record->cells[record->first_filled]);
    if (!whole)
        return record->count < sorter->header->width ? sort_short(sorter, record, label) : ROW_DATA;
    if (label == UNLABELLED)
        return sort_unlabelled(sorter, record);
    return is_sparse(sorter, record) ? sort_with_gaps(sorter, record, label, error)
                                     : sort_filled_in(sorter, record, label);
}
