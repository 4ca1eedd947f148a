/* doc.h: the manual's tables and examples, so that tests can hold them against the code.
 * Each is found by the `#+name:` line above it. All text is kept (suite.h). */
#pragma once

#include "proto/vocabulary.h"
#include "tests/support/suite.h"

/* A column of a table below its heading, counted from 0, without Org's = and ~. Ends in NULL. */
const char *const *doc_column(const char *page, const char *table, int column);

/* The first column holds exactly these, in any order. */
void assert_table_lists(const char *page, const char *table, const char *const *expected);
void assert_table_lists_words(const char *page, const char *table,
                              const struct sc_vocabulary *vocabulary);

/* The contents of a source block. */
const char *doc_block(const char *page, const char *block);

/* The first group of each match, where ^ and $ are those of lines. Ends in NULL. */
const char *const *captures(const char *pattern, const char *text);

/* The values of a header's `#define PREFIX… "text"` lines, each after `before`. Ends in NULL. */
const char *const *header_texts(const char *header, const char *prefix, const char *before);
