#include "reporting/sources/sorter.h"

enum { SENTENCE_WORDS_MIN = 5 };

/* What speaks for a row being a note, or for its being data. */
struct signs {
    size_t words;    /* in its first cell */
    bool labelled;   /* "Source: …", "* …", "© …" */
    bool sentence;   /* too long for a name, or unlike the data's first cells */
    bool set_apart;  /* by a blank row, or by the notes above it */
    bool has_value;  /* in a number or date column */
    bool has_misfit; /* text in such a column */
};

static size_t count_words(struct sc_span text)
{
    size_t words = 1;
    for (size_t i = 1; i < text.length; i++)
        words += text.text[i] == ' ' && text.text[i - 1] != ' ';
    return words;
}

static bool is_labelled(struct sc_span text)
{
    static const char *const openings[] = {"# ", "*", "©", "(c) ", "---", "===", "```", "\x1a"};
    for (size_t i = 0; i < G_N_ELEMENTS(openings); i++) {
        size_t length = strlen(openings[i]);
        if (text.length >= length && memcmp(text.text, openings[i], length) == 0)
            return true;
    }
    return text.text[text.length - 1] == ':' || memmem(text.text, text.length, ": ", 2);
}

static void weigh_cells(const struct sorter *sorter, struct signs *signs)
{
    for (size_t i = 0; i < sorter->source->column_count; i++) {
        const struct column *column = &sorter->columns[i];
        if (column->declared->type == COLUMN_TEXT || column->reading.none)
            continue;
        signs->has_value |= column->reading.ways != NO_WAY;
        signs->has_misfit |= column->reading.ways == NO_WAY;
    }
}

static void weigh_words(const struct sorter *sorter, struct sc_span first, struct signs *signs)
{
    signs->words = count_words(first);
    signs->labelled = is_labelled(first);
    signs->set_apart = sorter->after_blank || sorter->footer_fault.code != SC_CODE_NONE;
    bool unlike_data = sorter->rows > 0 && !sorter->begins_with_phrases;
    signs->sentence = signs->words >= 2 * SENTENCE_WORDS_MIN ||
                      (signs->words >= SENTENCE_WORDS_MIN && (unlike_data || signs->set_apart));
}

/* A spreadsheet pads its notes to the table's width, and prose may have just enough commas. */
static bool takes_whole_row(struct sorter *sorter, const struct record *record,
                            const struct signs *signs)
{
    struct sc_span first = record->cells[record->first_filled];
    if (sorter->header->width == 1 && !signs->has_misfit)
        return signs->set_apart && (signs->labelled || signs->sentence);
    if (record->filled > 1)
        return first.text[first.length - 1] == ':' ||
               (signs->has_misfit && !sorter->begins_with_phrases &&
                (signs->labelled || signs->sentence));
    if (signs->labelled || signs->sentence || sorter->footer_fault.code != SC_CODE_NONE)
        return true;
    if (sorter->rows == 0 || sorter->begins_with_phrases || signs->words < 2)
        return false;
    return signs->set_apart || signs->words > 2;
}

static bool takes_ragged_row(struct sorter *sorter, const struct record *record,
                             const struct signs *signs)
{
    if (signs->labelled || (signs->sentence && !signs->has_value))
        return true;
    bool unlike_data = signs->words > 1 && !sorter->begins_with_phrases;
    if (record->filled == 1 && !signs->has_value) {
        if (sorter->footer_fault.code != SC_CODE_NONE || (signs->set_apart && signs->words > 1) ||
            (unlike_data && signs->words > 2))
            return true;
        if (!signs->set_apart && signs->words < 3)
            return false;
    } else if (!signs->set_apart || signs->words < 2 || (signs->has_value && !unlike_data)) {
        return false;
    } else if (unlike_data && !signs->has_value) {
        return true;
    }
    sorter_warn(sorter, record, "a footer");
    return true;
}

bool footer_takes(struct sorter *sorter, const struct record *record, bool whole)
{
    struct signs signs = {0};
    weigh_cells(sorter, &signs);
    if (whole && signs.has_value)
        return false;
    weigh_words(sorter, record->cells[record->first_filled], &signs);
    return whole ? takes_whole_row(sorter, record, &signs)
                 : takes_ragged_row(sorter, record, &signs);
}
