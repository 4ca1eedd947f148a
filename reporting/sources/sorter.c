#include "reporting/sources/sorter.h"

#include <inttypes.h>
#include <stdio.h>

#include "proto/utf8.h"

void sorter_init(struct sorter *sorter, const struct source *source, const struct header *header,
                 const struct column *columns)
{
    *sorter = (struct sorter){source, header, columns, .ever_empty = g_new0(bool, header->width),
                              .sums = g_new0(struct sums, source->column_count)};
}

void sorter_clear(struct sorter *sorter)
{
    g_free(sorter->ever_empty);
    g_free(sorter->sums);
}

void sorter_warn(struct sorter *sorter, const struct record *record, const char *what)
{
    if (sorter->warning[0])
        return;
    snprintf(sorter->warning, sizeof sorter->warning,
             "line %" PRId64 " (\"%.*s\") was taken as %s, not as data", record->place.line,
             CELL_ARGS(record->cells[record->first_filled]), what);
    sc_utf8_repair(sorter->warning);
}

/* Or a rule of dashes. In a file of one column, a dash is a row with no value. */
static bool is_blank(const struct sorter *sorter, const struct record *record)
{
    for (size_t i = record->first_filled; i < record->count; i++) {
        for (size_t at = 0; at < record->cells[i].length; at++) {
            if (record->cells[i].text[at] != '-')
                return false;
        }
    }
    return record->filled == 0 || sorter->header->width > 1;
}

/* Empty cells past the header's are harmless if every row has them. In one row alone they may
 * mean that a separator inside a value has pushed the rest along. */
static bool is_whole(const struct sorter *sorter, const struct record *record)
{
    const struct header *header = sorter->header;
    if (record->count <= header->count)
        return record->count >= header->width && sorter->cell_count == 0;
    for (size_t i = header->width; i < record->count; i++) {
        if (record->cells[i].length > 0)
            return false;
    }
    return sorter->rows == 0 || record->count == sorter->cell_count;
}

static void describe_shape(const struct sorter *sorter, const struct record *record,
                           struct sc_error *error)
{
    const struct header *header = sorter->header;
    size_t expected = sorter->cell_count ? sorter->cell_count : header->count;
    const char *model = sorter->cell_count ? "the rows above have" : "the header has";
    if (record->count < header->width)
        sc_error_set(error, SC_CODE_INVALID,
                     "line %" PRId64 ", column \"%.80s\": the row ends before this column; it has "
                     "%zu of the header's %zu values",
                     record->place.line, header->cells[record->count], record->count,
                     header->width);
    else
        sc_error_set(error, SC_CODE_INVALID,
                     "line %" PRId64 ", column %zu: the row has %zu values where %s %zu; a value "
                     "with the separator in it needs quotes",
                     record->place.line, MIN(record->count, expected) + 1, record->count, model,
                     expected);
}

static void begin_footer(struct sorter *sorter, const struct record *record, bool whole)
{
    if (sorter->footer_fault.code != SC_CODE_NONE)
        return;
    if (whole)
        sc_error_set(&sorter->footer_fault, SC_CODE_INVALID,
                     "line %" PRId64 ", column %zu: \"%.*s\" reads as a note, but data follows it; "
                     "remove the row or fill it in",
                     record->place.line, record->first_filled + 1,
                     CELL_ARGS(record->cells[record->first_filled]));
    else
        describe_shape(sorter, record, &sorter->footer_fault);
}

static void learn(struct sorter *sorter, const struct record *record)
{
    sorter->rows++;
    sorter->after_blank = false;
    if (record->count > sorter->header->count)
        sorter->cell_count = record->count;
    for (size_t i = 0; i < sorter->header->width; i++)
        sorter->ever_empty[i] |= record->cells[i].length == 0;
    footer_learn(sorter, record);
    for (size_t i = 0; i < sorter->source->column_count; i++) {
        const struct reading *reading = &sorter->columns[i].reading;
        for (int way = 0; way < WAY_COUNT; way++) {
            double value = reading->ways & 1U << way ? reading->values[way] : 0;
            sorter->sums[i].all[way] += value;
            sorter->sums[i].since_total[way] += value;
        }
    }
}

enum row_kind sorter_sort(struct sorter *sorter, const struct record *record,
                          struct sc_error *error)
{
    if (is_blank(sorter, record)) {
        sorter->after_blank = true;
        return ROW_OTHER;
    }
    if (header_repeats(sorter->header, record))
        return ROW_OTHER;
    bool whole = is_whole(sorter, record);
    if (footer_takes(sorter, record, whole)) {
        begin_footer(sorter, record, whole);
        return ROW_OTHER;
    }
    enum row_kind kind = totals_sort(sorter, record, whole, error);
    if (kind != ROW_DATA)
        return kind;
    if (!whole) {
        describe_shape(sorter, record, error);
        return ROW_FAULT;
    }
    if (sorter->footer_fault.code != SC_CODE_NONE) {
        *error = sorter->footer_fault;
        return ROW_FAULT;
    }
    learn(sorter, record);
    return ROW_DATA;
}

bool sorter_finish(struct sorter *sorter, struct sc_error *error)
{
    if (sorter->rows == 0 || sorter->doubt.row != sorter->rows)
        return true;
    if (!sorter->doubt.only_warns) {
        *error = sorter->doubt.reason;
        return false;
    }
    g_strlcpy(sorter->warning, sorter->doubt.reason.message, sizeof sorter->warning);
    return true;
}
