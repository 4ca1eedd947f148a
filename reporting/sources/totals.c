/* Which rows are totals, where the source's `totals` does not say. A row "adds up" if one of its
 * numbers is the sum of that column, from the top or since the last total, and "has gaps" if it
 * leaves a cell empty that all rows above fill. A fault fails the report.
 *
 *     row                                               at the end           with data below
 *     "Subtotal", or any label with gaps; adds up       passed over          passed over
 *     the same; does not add up                         fault                fault
 *     "Total", no gaps; adds up                         passed over          fault
 *     "Total", no gaps; does not add up                 fault                data
 *     "Total USD" or only numbers; adds up to the cent  passed over, warned  fault
 *     the first row, labelled; is the sum of the rest                        fault
 *     "Average", "Count"                                fault                data
 *     no label, has gaps; adds up to the cent           data, warned         data, warned
 *     no label, no gaps; so sums four rows or more      data, warned         data
 */
#include <inttypes.h>
#include <math.h>

#include "reporting/sources/sorter.h"

#define ADVICE                                                                                     \
    "; give the source \"totals\": \"skip\" to leave such rows out, or \"data\" to keep them"
/* For a row so like data that not even "skip" drops it. */
#define UNSURE_ADVICE                                                                              \
    "; remove it or leave it out with \"where\", and give the source \"totals\": \"data\""
#define NOT_THE_SUM "looks like a total, but is not the sum of the rows above" ADVICE
#define MAY_BE_EITHER "may be a total or data" ADVICE
#define HOLDS_THE_SUM "was taken as data, though it holds the sum of the rows above"
#define TOPS_THE_REST "looks like the total of the rows below"

/* A total is often of values that were then rounded. One with a label may be 0.1% off; any other,
 * no more than rounding to cents explains. */
enum closeness { ROUGHLY, TO_THE_CENT };

/* Of fewer rows, a last one such as the 30 of 10, 20, 30 is too often the sum by chance. */
enum { TERMS_BEYOND_CHANCE = 4 };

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
                   enum closeness closeness)
{
    for (int way = 0; way < WAY_COUNT && sum->terms >= terms_min; way++) {
        double size = fabs(sum->values[way]), slack = 1e-3 * size;
        if (closeness == TO_THE_CENT)
            slack = MIN(slack, 0.005 * (double)(sum->terms + 1) + 1e-9 * size);
        if (reading->ways & 1U << way &&
            fabs(reading->values[way] - sum->values[way]) <= slack + 1e-9)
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
static bool adds_up(const struct sorter *sorter, int64_t terms_min, enum closeness closeness)
{
    for (size_t i = 0; i < sorter->column_count; i++) {
        const struct reading *reading = &sorter->columns[i].reading;
        if (has_number(&sorter->columns[i]) &&
            (is_sum(reading, &sorter->sums[i].all, terms_min, closeness) ||
             is_sum(reading, &sorter->sums[i].since_total, terms_min, closeness)))
            return true;
    }
    return false;
}

static bool is_zero(const struct reading *reading)
{
    return reading->values[0] == 0 && reading->values[1] == 0;
}

/* Whether the row has a number that is not zero, or one below such numbers. */
static bool has_sum_to_meet(const struct sorter *sorter)
{
    for (size_t i = 0; i < sorter->column_count; i++) {
        const struct reading *reading = &sorter->columns[i].reading;
        if (has_number(&sorter->columns[i]) && (sorter->sums[i].all.terms > 0 || !is_zero(reading)))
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
    sc_error_set(error, SC_CODE_INVALID, "line %" PRId64 " (\"%.*s\") %s", record->place.line,
                 CELL_ARGS(record->cells[record->first_filled]), doubt);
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
        describe_doubt(record, MAY_BE_EITHER, &sorter->last_total);
    return pass_over(sorter);
}

static enum row_kind pass_over_with_warning(struct sorter *sorter, const struct record *record)
{
    if (sorter->source->totals != TOTALS_SKIP)
        sorter_warn(sorter, record, "a total", ADVICE);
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

/* A zero is the sum of any rows that balance. */
static bool is_sum_beyond_chance(const struct sorter *sorter)
{
    for (size_t i = 0; i < sorter->column_count; i++) {
        const struct reading *reading = &sorter->columns[i].reading;
        if (has_number(&sorter->columns[i]) && !is_zero(reading) &&
            is_sum(reading, &sorter->sums[i].all, TERMS_BEYOND_CHANCE, TO_THE_CENT))
            return true;
    }
    return false;
}

/* Its label may be in a language that we do not know. */
static enum row_kind sort_unlabelled(struct sorter *sorter, const struct record *record)
{
    if (!is_sparse(sorter, record))
        return is_sum_beyond_chance(sorter)
                   ? keep_unless_last(sorter, record, HOLDS_THE_SUM UNSURE_ADVICE, true)
                   : ROW_DATA;
    if (!adds_up(sorter, 2, TO_THE_CENT))
        return ROW_DATA;
    if (sorter->source->totals == TOTALS_SKIP ||
        (record->first_filled > 0 && holds_only_numbers(record, 0)))
        return pass_over_with_warning(sorter, record);
    struct sc_error warning;
    describe_doubt(record, HOLDS_THE_SUM ADVICE, &warning);
    gathered_warn(sorter->filling->gathered, "%s", warning.message);
    return ROW_DATA;
}

static enum row_kind sort_with_gaps(struct sorter *sorter, const struct record *record,
                                    enum label label, struct sc_error *error)
{
    bool bare = holds_only_numbers(record, record->first_filled + 1);
    /* The rows that were left out are in the file's total, and perhaps not in ours. */
    bool checkable = has_sum_to_meet(sorter) && sorter->filling->gathered->left_out == 0;
    if (sorter->source->totals == TOTALS_SKIP ||
        adds_up(sorter, bare || label != SAYS_TOTAL ? 1 : 2, ROUGHLY) ||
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
                                    enum label label, struct sc_error *error)
{
    if (label == MENTIONS_TOTAL)
        return adds_up(sorter, 2, TO_THE_CENT) ? pass_over_with_warning(sorter, record) : ROW_DATA;
    bool is_total = adds_up(sorter, 1, ROUGHLY);
    if (sorter->source->totals == TOTALS_SKIP || (is_total && label == ONLY_TOTAL))
        return pass_over(sorter);
    if (adds_up(sorter, holds_only_numbers(record, record->first_filled + 1) ? 1 : 2, ROUGHLY))
        return pass_over_if_last(sorter, record);
    if (label == ONLY_TOTAL && has_sum_to_meet(sorter)) {
        describe_doubt(record, NOT_THE_SUM, error);
        return ROW_FAULT;
    }
    return keep_unless_last(sorter, record, is_total ? MAY_BE_EITHER : NOT_THE_SUM, false);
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

/* A row such as "2026-03-31,Total,30" has its label further on. Any name may stand there, so it
 * counts only in a row that adds up, and in a column that did not begin with one. */
static enum label later_label(const struct sorter *sorter, const struct record *record)
{
    if (!adds_up(sorter, 1, ROUGHLY))
        return UNLABELLED;
    for (size_t i = record->first_filled + 1; i < sorter->header->width; i++) {
        if (record->cells[i].length == 0 || sorter->first_row.has_label[i])
            continue;
        enum label label = label_of(record->cells[i]);
        if (label >= SAYS_TOTAL || (label == MENTIONS_TOTAL && is_sparse(sorter, record) &&
                                    adds_up(sorter, 2, TO_THE_CENT)))
            return label;
    }
    return UNLABELLED;
}

enum row_kind totals_sort(struct sorter *sorter, const struct record *record, bool whole,
                          struct sc_error *error)
{
    if (sorter->source->totals == TOTALS_DATA)
        return ROW_DATA;
    enum label label = label_of(record->cells[record->first_filled]);
    if (!whole)
        return record->count < sorter->header->width ? sort_short(sorter, record, label) : ROW_DATA;
    if (label == SUMMARY)
        return sorter->source->totals == TOTALS_SKIP
                   ? pass_over(sorter)
                   : keep_unless_last(sorter, record, "may be a summary of the rows above" ADVICE,
                                      false);
    if (label == UNLABELLED)
        label = later_label(sorter, record);
    if (label == UNLABELLED)
        return sort_unlabelled(sorter, record);
    return is_sparse(sorter, record) ? sort_with_gaps(sorter, record, label, error)
                                     : sort_filled_in(sorter, record, label, error);
}

static void add_to(struct sum *sum, const struct reading *reading)
{
    bool counts = false;
    for (int way = 0; way < WAY_COUNT; way++) {
        double value = reading->ways & 1U << way ? reading->values[way] : 0;
        sum->values[way] += value;
        counts |= value != 0;
    }
    sum->terms += counts;
}

static void learn_first_row(struct sorter *sorter, const struct record *record)
{
    for (size_t i = 0; i < sorter->header->width; i++)
        sorter->first_row.has_label[i] =
            record->cells[i].length > 0 && label_of(record->cells[i]) != UNLABELLED;
    for (size_t i = 0; i < sorter->column_count; i++)
        sorter->sums[i].first = sorter->columns[i].reading;
    sorter->first_row.label = label_of(record->cells[record->first_filled]);
    describe_doubt(record,
                   sorter->first_row.label == MENTIONS_TOTAL ? TOPS_THE_REST UNSURE_ADVICE
                                                             : TOPS_THE_REST ADVICE,
                   &sorter->first_row.doubt);
}

void totals_learn(struct sorter *sorter, const struct record *record)
{
    if (sorter->rows == 1)
        learn_first_row(sorter, record);
    for (size_t i = 0; i < sorter->column_count; i++) {
        add_to(&sorter->sums[i].all, &sorter->columns[i].reading);
        add_to(&sorter->sums[i].since_total, &sorter->columns[i].reading);
    }
}

static bool begins_with_total(const struct sorter *sorter)
{
    enum label label = sorter->first_row.label;
    if (label < MENTIONS_TOTAL || sorter->source->totals == TOTALS_DATA)
        return false;
    for (size_t i = 0; i < sorter->column_count; i++) {
        const struct reading *first = &sorter->sums[i].first;
        struct sum rest = sorter->sums[i].all;
        rest.terms--;
        for (int way = 0; way < WAY_COUNT; way++)
            rest.values[way] -= first->values[way];
        if (sorter->columns[i].declared->type == COLUMN_NUMBER && !is_zero(first) &&
            is_sum(first, &rest, 2, label == MENTIONS_TOTAL ? TO_THE_CENT : ROUGHLY))
            return true;
    }
    return false;
}

bool totals_finish(struct sorter *sorter, struct sc_error *error)
{
    if (begins_with_total(sorter)) {
        *error = sorter->first_row.doubt;
        return false;
    }
    if (sorter->rows == 0 || sorter->doubt.row != sorter->rows)
        return true;
    if (!sorter->doubt.only_warns) {
        *error = sorter->doubt.reason;
        return false;
    }
    gathered_warn(sorter->filling->gathered, "%s", sorter->doubt.reason.message);
    return true;
}
