#include "reporting/sources/sorter.h"

/* From so many words a first cell may be a sentence, and from so many it can hardly be a name. */
enum { SHORT_SENTENCE_WORDS = 5, LONG_SENTENCE_WORDS = 8 };

/* What speaks for a row being a note, or for its being data. */
struct signs {
    size_t words;     /* in its first cell */
    bool labelled;    /* "Source: …", "* …", "© …", where no data is */
    bool unlike_data; /* in having many more words */
    bool sentence;
    bool runs_on;              /* to its last cell, as prose does and a row of values does not */
    bool in_footer, set_apart; /* below a note; below a note or a blank row */
    bool has_value;            /* in a number or date column */
    bool has_misfit;           /* text in such a column */
};

static size_t count_words(struct sc_span text)
{
    size_t words = 1;
    for (size_t i = 1; i < text.length; i++)
        words += text.text[i] == ' ' && text.text[i - 1] != ' ';
    return words;
}

static bool has_colon_label(struct sc_span text)
{
    return text.text[text.length - 1] == ':' || memmem(text.text, text.length, ": ", 2);
}

static bool opens_a_note(struct sc_span text)
{
    static const char *const openings[] = {
        "# ",       "*",       "©",         "(c) ",       "---",          "===",
        "```",      "\x1a",    "end of ",   "as of",      "created",      "generated",
        "exported", "printed", "copyright", "disclaimer", "confidential",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(openings); i++) {
        size_t length = strlen(openings[i]);
        if (text.length >= length && g_ascii_strncasecmp(text.text, openings[i], length) == 0)
            return true;
    }
    return false;
}

void footer_learn(struct sorter *sorter, const struct record *record)
{
    struct sc_span first = record->cells[record->first_filled];
    size_t words = count_words(first);
    sorter->most_words = MAX(sorter->most_words, words);
    sorter->has_labels |= words > 1 && has_colon_label(first);
}

static void weigh_cells(const struct sorter *sorter, struct signs *signs)
{
    for (size_t i = 0; i < sorter->column_count; i++) {
        const struct column *column = &sorter->columns[i];
        if (column->declared->type == COLUMN_TEXT || column->reading.none)
            continue;
        signs->has_value |= column->reading.ways != NO_WAY;
        signs->has_misfit |= column->reading.ways == NO_WAY;
    }
}

static void weigh_words(const struct sorter *sorter, const struct record *record,
                        struct signs *signs)
{
    struct sc_span first = record->cells[record->first_filled];
    signs->words = count_words(first);
    signs->labelled = opens_a_note(first) || (has_colon_label(first) && !sorter->has_labels);
    size_t last = record->count - 1;
    while (record->cells[last].length == 0)
        last--;
    signs->runs_on =
        record->filled == 1 || count_words(record->cells[last]) > 1 ||
        (record->cells[last].length > 3 && g_ascii_islower(record->cells[last].text[0]));
    signs->in_footer = sorter->note_count > 0;
    signs->set_apart = sorter->after_blank || signs->in_footer;
    signs->unlike_data = sorter->rows > 0 && signs->words > 2 * sorter->most_words;
    if (signs->set_apart)
        signs->sentence =
            signs->words >= SHORT_SENTENCE_WORDS && (signs->unlike_data || record->filled == 1);
    else
        signs->sentence =
            signs->words >= LONG_SENTENCE_WORDS && signs->words > sorter->most_words + 2;
}

static bool takes_with_warning(struct sorter *sorter, const struct record *record)
{
    sorter_warn(sorter, record, "a footer", "");
    return true;
}

/* Prose may have just enough commas, and a label may have its value beside it. */
static bool takes_filled_row(struct sorter *sorter, const struct record *record,
                             const struct signs *signs)
{
    struct sc_span first = record->cells[record->first_filled];
    if (sorter->rows == 0 || (!signs->labelled && !(signs->sentence && signs->runs_on)))
        return false;
    if (first.text[first.length - 1] == ':' || (signs->has_misfit && record->filled == 1))
        return true;
    bool is_pair = signs->labelled && record->filled <= 2;
    if (!signs->set_apart || (!is_pair && !signs->runs_on))
        return false;
    bool may_be_data = !signs->has_misfit && record->filled == sorter->header->width;
    return !may_be_data || (signs->labelled && record->filled == 1) ||
           takes_with_warning(sorter, record);
}

/* A spreadsheet pads its notes to the table's width. */
static bool takes_padded_row(struct sorter *sorter, const struct record *record,
                             const struct signs *signs)
{
    if (signs->labelled || signs->sentence || signs->in_footer)
        return true;
    if (!signs->set_apart)
        return signs->unlike_data && takes_with_warning(sorter, record);
    if (signs->words < 2 || sorter->rows == 0)
        return false;
    return signs->words > sorter->most_words || takes_with_warning(sorter, record);
}

static bool takes_ragged_row(struct sorter *sorter, const struct record *record,
                             const struct signs *signs)
{
    /* "*ST Alpha" is a share, and "Created Holdings" could be. */
    if (signs->labelled)
        return record->filled <= 2 || signs->runs_on || !signs->has_value;
    if (signs->has_value || !signs->runs_on)
        return false;
    bool alone = record->filled == 1;
    if (signs->sentence || (alone && (signs->in_footer || signs->unlike_data ||
                                      (signs->set_apart && signs->words > 1))))
        return true;
    bool may_be_note = alone || (signs->words > sorter->most_words && sorter->rows > 0);
    return signs->set_apart && may_be_note && takes_with_warning(sorter, record);
}

bool footer_takes(struct sorter *sorter, const struct record *record, bool whole)
{
    struct signs signs = {0};
    weigh_cells(sorter, &signs);
    if (whole && signs.has_value)
        return false;
    weigh_words(sorter, record, &signs);
    if (!whole)
        return takes_ragged_row(sorter, record, &signs);
    return record->filled > 1 || sorter->header->width == 1
               ? takes_filled_row(sorter, record, &signs)
               : takes_padded_row(sorter, record, &signs);
}
