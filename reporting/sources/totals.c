#include <inttypes.h>
#include <math.h>

#include "reporting/sources/sorter.h"

#define ADVICE                                                                                     \
    "give the source \"totals\": \"skip\" to leave such rows out, or \"data\" to keep them"

/* A total is often of values that were then rounded. Without a label it must be exact. */
static const double labelled_tolerance = 1e-3, exact_tolerance = 1e-9;

/* "Total" is also a company, so no label is proof. */
enum label {
    UNLABELLED,
    MENTIONS_TOTAL, /* "Total USD", "Rates total", "Total SA" */
    SAYS_TOTAL,
};

static bool is_total_word(const char *text, size_t length)
{
    static const struct sc_span words[] = {
        {"total", 5},  {"totals", 6},    {"subtotal", 8},     {"sub-total", 9},
        {"sum", 3},    {"summe", 5},     {"gesamt", 6},       {"gesamtsumme", 11},
        {"totale", 6}, {"totaal", 6},    {"insgesamt", 9},    {"zwischensumme", 13},
        {"totaux", 6}, {"sub total", 9}, {"grand total", 11}, {"gesamtergebnis", 14},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (length == words[i].length && (text[0] | ' ') == words[i].text[0] &&
            g_ascii_strncasecmp(text, words[i].text, length) == 0)
            return true;
    }
    return false;
}

static enum label label_of(struct sc_span cell)
{
    if (cell.text[cell.length - 1] == ':')
        cell.length--;
    if (is_total_word(cell.text, cell.length))
        return SAYS_TOTAL;
    const char *first_space = memchr(cell.text, ' ', cell.length);
    if (!first_space)
        return UNLABELLED;
    const char *last_word = (const char *)memrchr(cell.text, ' ', cell.length) + 1;
    return is_total_word(cell.text, (size_t)(first_space - cell.text)) ||
                   is_total_word(last_word, (size_t)(cell.text + cell.length - last_word))
               ? MENTIONS_TOTAL
               : UNLABELLED;
}

/* Whether it leaves a cell empty that all the data has filled. */
static bool is_sparse(const struct sorter *sorter, const struct record *record)
{
    for (size_t i = 0; i < sorter->header->width && sorter->rows > 0; i++) {
        if (record->cells[i].length == 0 && !sorter->ever_empty[i])
            return true;
    }
    return false;
}

struct tally {
    size_t numbers, sums; /* in the row, and those of them that are the sum of what is above */
};

static bool is_near(double value, double sum, double tolerance)
{
    return fabs(value - sum) <= tolerance * fabs(sum) + exact_tolerance;
}

static struct tally tally_of(const struct sorter *sorter, double tolerance)
{
    struct tally tally = {0};
    for (size_t i = 0; i < sorter->source->column_count; i++) {
        const struct reading *reading = &sorter->columns[i].reading;
        if (sorter->columns[i].declared->type != COLUMN_NUMBER || reading->ways == NO_WAY)
            continue;
        bool is_sum = false;
        for (int way = 0; way < WAY_COUNT; way++) {
            double value = reading->values[way];
            is_sum |= reading->ways & 1U << way &&
                      (is_near(value, sorter->sums[i].all[way], tolerance) ||
                       is_near(value, sorter->sums[i].since_total[way], tolerance));
        }
        tally.numbers++;
        tally.sums += is_sum && sorter->rows > 0;
    }
    return tally;
}

static enum row_kind pass_over(struct sorter *sorter)
{
    for (size_t i = 0; i < sorter->source->column_count; i++)
        memset(sorter->sums[i].since_total, 0, sizeof sorter->sums[i].since_total);
    return ROW_OTHER;
}

static void describe_doubt(const struct record *record, const char *doubt, struct sc_error *error)
{
    sc_error_set(error, SC_CODE_INVALID, "line %" PRId64 " (\"%.*s\") %s; " ADVICE,
                 record->place.line, CELL_ARGS(record->cells[record->first_filled]), doubt);
}

static bool holds_only_numbers(const struct record *record)
{
    for (size_t i = 0; i < record->count; i++) {
        struct reading reading = read_number(record->cells[i], DECIMAL_UNSTATED);
        if (!reading.none && reading.ways == NO_WAY)
            return false;
    }
    return true;
}

static enum row_kind sort_unlabelled(struct sorter *sorter, const struct record *record)
{
    if (sorter->rows < 2 || !is_sparse(sorter, record) ||
        tally_of(sorter, exact_tolerance).sums == 0)
        return ROW_DATA;
    bool told = sorter->source->totals == TOTALS_SKIP;
    if (told || (record->first_filled > 0 && holds_only_numbers(record))) {
        if (!told)
            sorter_warn(sorter, record, "a total");
        return pass_over(sorter);
    }
    describe_doubt(record, "was taken as data, though it holds the sum of the rows above",
                   &sorter->doubt.reason);
    sorter->doubt.row = sorter->rows + 1;
    sorter->doubt.only_warns = true;
    return ROW_DATA;
}

static enum row_kind sort_labelled(struct sorter *sorter, const struct record *record,
                                   enum label label, struct sc_error *error)
{
    struct tally tally = tally_of(sorter, labelled_tolerance);
    bool sparse = is_sparse(sorter, record), told = sorter->source->totals == TOTALS_SKIP;
    if (label == MENTIONS_TOTAL && !sparse) {
        if (tally_of(sorter, exact_tolerance).sums == 0 || sorter->rows < 2)
            return ROW_DATA;
        if (!told)
            sorter_warn(sorter, record, "a total");
        return pass_over(sorter);
    }
    if (told || tally.sums > 0 || (label == SAYS_TOTAL && sparse && tally.numbers == 0))
        return pass_over(sorter);
    if (tally.numbers == 0 && label == MENTIONS_TOTAL)
        return ROW_DATA;
    /* Filled in like the others and with data after it, it is one of them. */
    describe_doubt(record, "looks like a total, but is not the sum of the rows above",
                   sparse ? error : &sorter->doubt.reason);
    sorter->doubt.row = sorter->rows + 1;
    sorter->doubt.only_warns = false;
    return sparse ? ROW_FAULT : ROW_DATA;
}

enum row_kind totals_sort(struct sorter *sorter, const struct record *record, bool whole,
                          struct sc_error *error)
{
    if (sorter->source->totals == TOTALS_DATA)
        return ROW_DATA;
    enum label label = label_of(record->cells[record->first_filled]);
    if (!whole)
        return label == SAYS_TOTAL && record->count < sorter->header->width ? pass_over(sorter)
                                                                            : ROW_DATA;
    return label == UNLABELLED ? sort_unlabelled(sorter, record)
                               : sort_labelled(sorter, record, label, error);
}
