#include "reporting/sources/label.h"

#include <glib.h>

static enum label label_of_word(const char *text, size_t length)
{
    static const struct {
        struct sc_span word;
        enum label label;
    } words[] = {
        {{"total", 5}, SAYS_TOTAL},
        {{"totale", 6}, SAYS_TOTAL},
        {{"sum", 3}, SAYS_TOTAL},
        {{"totals", 6}, ONLY_TOTAL},
        {{"subtotal", 8}, ONLY_TOTAL},
        {{"sub-total", 9}, ONLY_TOTAL},
        {{"sub total", 9}, ONLY_TOTAL},
        {{"grand total", 11}, ONLY_TOTAL},
        {{"summe", 5}, ONLY_TOTAL},
        {{"gesamt", 6}, ONLY_TOTAL},
        {{"gesamtsumme", 11}, ONLY_TOTAL},
        {{"insgesamt", 9}, ONLY_TOTAL},
        {{"zwischensumme", 13}, ONLY_TOTAL},
        {{"gesamtergebnis", 14}, ONLY_TOTAL},
        {{"totaal", 6}, ONLY_TOTAL},
        {{"totaux", 6}, ONLY_TOTAL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (length == words[i].word.length && (text[0] | ' ') == words[i].word.text[0] &&
            g_ascii_strncasecmp(text, words[i].word.text, length) == 0)
            return words[i].label;
    }
    return UNLABELLED;
}

enum label label_of(struct sc_span cell)
{
    bool has_colon = cell.text[cell.length - 1] == ':';
    cell.length -= has_colon;
    enum label label = label_of_word(cell.text, cell.length);
    if (label != UNLABELLED)
        return has_colon ? ONLY_TOTAL : label;
    const char *first_space = memchr(cell.text, ' ', cell.length);
    if (!first_space)
        return UNLABELLED;
    const char *last_word = (const char *)memrchr(cell.text, ' ', cell.length) + 1;
    return label_of_word(cell.text, (size_t)(first_space - cell.text)) ||
                   label_of_word(last_word, (size_t)(cell.text + cell.length - last_word))
               ? MENTIONS_TOTAL
               : UNLABELLED;
}
