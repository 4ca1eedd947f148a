#include "tests/support/doc.h"

static const char *const *keep_list(GPtrArray *list)
{
    g_ptr_array_add(list, NULL);
    return (const void *)keep((char *)g_ptr_array_free(list, false));
}

/* The text after the line that names it. */
static const char *named(const char *page, const char *name)
{
    const char *marker = textf("#+name: %s\n", name);
    const char *at = strstr(read_file(source_path(page)), marker);
    ck_assert_msg(at, "%s has nothing named %s", page, name);
    return at + strlen(marker);
}

const char *const *doc_column(const char *page, const char *table, int column)
{
    g_auto(GStrv) lines = g_strsplit(named(page, table), "\n", -1);
    GPtrArray *cells = g_ptr_array_new();
    for (char **line = lines + 1; *line && **line == '|'; line++) {
        if (g_str_has_prefix(*line, "|-"))
            continue;
        g_auto(GStrv) row = g_strsplit(*line + 1, "|", -1);
        ck_assert_int_lt(column, g_strv_length(row));
        g_auto(GStrv) parts = g_strsplit_set(g_strstrip(row[column]), "=~", -1);
        g_ptr_array_add(cells, (void *)keep(g_strjoinv("", parts)));
    }
    return keep_list(cells);
}

void assert_table_lists(const char *page, const char *table, const char *const *expected)
{
    const char *const *listed = doc_column(page, table, 0);
    for (const char *const *word = expected; *word; word++)
        ck_assert_msg(g_strv_contains(listed, *word), "%s of %s lacks %s", table, page, *word);
    for (const char *const *word = listed; *word; word++)
        ck_assert_msg(g_strv_contains(expected, *word), "%s of %s has %s, which the code has not",
                      table, page, *word);
}

void assert_table_lists_words(const char *page, const char *table,
                              const struct sc_vocabulary *vocabulary)
{
    GPtrArray *words = g_ptr_array_new();
    for (int value = 0; value < vocabulary->count; value++) {
        if (vocabulary->words[value])
            g_ptr_array_add(words, (void *)vocabulary->words[value]);
    }
    assert_table_lists(page, table, keep_list(words));
}

const char *doc_block(const char *page, const char *block)
{
    const char *begin = strchr(named(page, block), '\n');
    const char *end = begin ? strstr(begin, "\n#+end_") : NULL;
    ck_assert_msg(end, "%s of %s is no block", block, page);
    return keep(g_strndup(begin + 1, (size_t)(end - begin)));
}

const char *const *captures(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GPtrArray *found = g_ptr_array_new();
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_ptr_array_add(found, (void *)keep(g_match_info_fetch(match, 1)));
    return keep_list(found);
}

const char *const *header_texts(const char *header, const char *prefix, const char *before)
{
    const char *definition = textf("^#define %s[^\"\n]*\"(.*)\"$", prefix);
    GPtrArray *texts = g_ptr_array_new();
    for (const char *const *text = captures(definition, read_file(source_path(header))); *text;
         text++)
        g_ptr_array_add(texts, (void *)textf("%s%s", before, *text));
    return keep_list(texts);
}
