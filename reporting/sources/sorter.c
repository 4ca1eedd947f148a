#include "reporting/sources/sorter.h"

#include <inttypes.h>
#include <stdio.h>

#include "proto/utf8.h"

/* As much of a row as is needed to leave it out later. */
struct note {
    int64_t line;
    struct sc_error fault;
    char text[128];
};

void sorter_init(struct sorter *sorter, struct filling *filling)
{
    *sorter = (struct sorter){
        filling,
        filling->source,
        filling->header,
        filling->columns,
        filling->column_count,
        .ever_empty = g_new0(bool, filling->header->width),
        .sums = g_new0(struct sums, filling->column_count),
        .first_row.has_label = g_new0(bool, filling->header->width),
        .notes = g_ptr_array_new_with_free_func(g_free),
    };
}

void sorter_clear(struct sorter *sorter)
{
    g_free(sorter->ever_empty);
    g_free(sorter->sums);
    g_free(sorter->first_row.has_label);
    g_ptr_array_unref(sorter->notes);
}

void sorter_warn(struct sorter *sorter, const struct record *record, const char *what,
                 const char *advice)
{
    if (sorter->warning[0])
        return;
    snprintf(sorter->warning, sizeof sorter->warning,
             "line %" PRId64 " (\"%.*s\") was taken as %s, not as data%s", record->place.line,
             CELL_ARGS(record->cells[record->first_filled]), what, advice);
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

static void take_note(struct sorter *sorter, const struct record *record, bool whole)
{
    sorter->note_count++;
    if (sorter->notes->len > MAX(sorter->source->tolerate, PASSED_OVER_LINES_MAX))
        return;
    struct sc_span first = record->cells[record->first_filled];
    struct note *note = g_new(struct note, 1);
    note->line = record->place.line;
    snprintf(note->text, sizeof note->text, "%.*s", SC_SPAN_ARGS(first));
    if (whole)
        sc_error_set(&note->fault, SC_CODE_INVALID,
                     "line %" PRId64 ", column %zu: \"%.*s\" reads as a note, but data follows it; "
                     "remove the row or fill it in",
                     record->place.line, record->first_filled + 1, CELL_ARGS(first));
    else
        describe_shape(sorter, record, &note->fault);
    g_ptr_array_add(sorter->notes, note);
}

/* With data below them, the rows that could only be the end of the table were something else. */
static bool take_back_the_end(struct sorter *sorter, struct sc_error *error)
{
    if (sorter->last_total.code != SC_CODE_NONE) {
        *error = sorter->last_total;
        return false;
    }
    for (guint i = 0; i < sorter->notes->len; i++) {
        const struct note *note = sorter->notes->pdata[i];
        struct sc_span text = sc_span_of(note->text);
        struct record record = {.place.line = note->line, .cells = &text, .count = 1};
        *error = note->fault;
        if (!filling_leave_out(sorter->filling, &record, error))
            return false;
    }
    if (sorter->note_count > 0)
        g_ptr_array_set_size(sorter->notes, 0);
    sorter->note_count = 0;
    sorter->warning[0] = '\0';
    return true;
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
    totals_learn(sorter, record);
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
        take_note(sorter, record, whole);
        return ROW_OTHER;
    }
    enum row_kind kind = totals_sort(sorter, record, whole, error);
    if (kind == ROW_OTHER)
        gathered_pass_over(sorter->filling->gathered, record->place.line);
    if (kind != ROW_DATA)
        return kind;
    if (!whole) {
        describe_shape(sorter, record, error);
        return ROW_BAD;
    }
    if (!take_back_the_end(sorter, error))
        return ROW_FAULT;
    learn(sorter, record);
    return ROW_DATA;
}

bool sorter_finish(struct sorter *sorter, struct sc_error *error)
{
    struct gathered *gathered = sorter->filling->gathered;
    for (guint i = 0; i < sorter->notes->len; i++)
        gathered_pass_over(gathered, ((const struct note *)sorter->notes->pdata[i])->line);
    gathered->passed_over += sorter->note_count - sorter->notes->len;
    if (sorter->warning[0])
        gathered_warn(gathered, "%s", sorter->warning);
    return totals_finish(sorter, error);
}
