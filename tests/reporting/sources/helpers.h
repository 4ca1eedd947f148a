/* helpers.h: gathers one source, named trades, as of 2026-03-31. All text is kept. */
#pragma once

#include "reporting/sources/gather.h"
#include "tests/reporting/artifacts/helpers.h"

/* Of the last gathering. */
extern struct gathered gathered;
extern struct sc_error error;

/* The test's own. */
const char *sources_folder(void);
const char *data_folder(void);

const char *write_source(const char *file, const char *content);

/* `members` are spelled as for json(). Unless they say otherwise, a file needs no time to settle.
 * SQL can name the parameter :book, which is A. */
bool gather_from(const char *folder, const char *file, const char *members, struct wanted wanted);
bool gather_file(const char *file, const char *members);

/* Writes t.csv, and gathers it. */
bool gather(const char *content, const char *members);

/* On the last artifact. Cells have | between them, and rows a space. */
const char *query(const char *sql);
