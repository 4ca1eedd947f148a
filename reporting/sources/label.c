#include "reporting/sources/label.h"

#include <glib.h>

#include "reporting/sources/records.h"

#define WORD(text)                                                                                 \
    {                                                                                              \
        text, sizeof(text) - 1                                                                     \
    }

static enum label label_of_word(const char *text, size_t length)
{
    static const struct {
        struct sc_span word;
        enum label label;
    } words[] = {
        {WORD("total"), SAYS_TOTAL},
        {WORD("totale"), SAYS_TOTAL},
        {WORD("sum"), SAYS_TOTAL},
        {WORD("somme"), SAYS_TOTAL},
        {WORD("suma"), SAYS_TOTAL},
        {WORD("ergebnis"), SAYS_TOTAL},
        {WORD("totals"), ONLY_TOTAL},
        {WORD("subtotal"), ONLY_TOTAL},
        {WORD("sub-total"), ONLY_TOTAL},
        {WORD("sub total"), ONLY_TOTAL},
        {WORD("grand total"), ONLY_TOTAL},
        {WORD("summe"), ONLY_TOTAL},
        {WORD("gesamt"), ONLY_TOTAL},
        {WORD("gesamtsumme"), ONLY_TOTAL},
        {WORD("insgesamt"), ONLY_TOTAL},
        {WORD("zwischensumme"), ONLY_TOTAL},
        {WORD("gesamtergebnis"), ONLY_TOTAL},
        {WORD("teilergebnis"), ONLY_TOTAL},
        {WORD("totaux"), ONLY_TOTAL},
        {WORD("sous-total"), ONLY_TOTAL},
        {WORD("sous total"), ONLY_TOTAL},
        {WORD("total général"), ONLY_TOTAL},
        {WORD("total general"), ONLY_TOTAL},
        {WORD("totale complessivo"), ONLY_TOTAL},
        {WORD("totaal"), ONLY_TOTAL},
        {WORD("subtotaal"), ONLY_TOTAL},
        {WORD("eindtotaal"), ONLY_TOTAL},
        {WORD("average"), SUMMARY},
        {WORD("count"), SUMMARY},
        {WORD("trailer"), SUMMARY},
        {WORD("mittelwert"), SUMMARY},
        {WORD("durchschnitt"), SUMMARY},
        {WORD("anzahl"), SUMMARY},
        {WORD("moyenne"), SUMMARY},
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
    if (has_colon)
        cell = cell_trim((struct sc_span){cell.text, cell.length - 1});
    enum label label = label_of_word(cell.text, cell.length);
    if (label != UNLABELLED)
        return has_colon && label == SAYS_TOTAL ? ONLY_TOTAL : label;
    const char *first_space = memchr(cell.text, ' ', cell.length);
    if (!first_space)
        return UNLABELLED;
    const char *last_word = (const char *)memrchr(cell.text, ' ', cell.length) + 1;
    return label_of_word(cell.text, (size_t)(first_space - cell.text)) >= SAYS_TOTAL ||
                   label_of_word(last_word, (size_t)(cell.text + cell.length - last_word)) >=
                       SAYS_TOTAL
               ? MENTIONS_TOTAL
               : UNLABELLED;
}
