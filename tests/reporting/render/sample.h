/* sample.h: rendering a report of one table, `t`, with no server, and reading the files back.
 * All text is kept until the test ends. */
#pragma once

#include <libxml/tree.h>

#include "reporting/render/render.h"
#include "tests/support/json.h"

/* JSON is spelled as for json(), except in `rows`, where text may hold anything. */
struct sample {
    const char *columns; /* the items of an array */
    const char *rows;    /* the same, in real JSON */
    int64_t repeats;     /* of all the rows; 0 for once */
    const char *look;    /* the members of the table's presentation, or NULL */
    const char *more;    /* further members of the instance, or NULL */
};

/* The path of the file, or NULL with the cause. */
const char *try_to_render(struct sample sample, enum file_format format, struct sc_error *error);
const char *rendered(struct sample sample, enum file_format format);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)

xmlDoc *page_of(struct sample sample);

/* A member of a workbook: as text, and parsed, which insists that it is well formed. Its elements
 * have the prefix x. */
const char *part_text(const char *workbook, const char *name);
xmlDoc *part_of(const char *workbook, const char *name);

/* The text of each node that an XPath finds, with | between them. */
const char *found(xmlDoc *document, const char *path);
int count_found(xmlDoc *document, const char *path);

/* The items of an array of rows, numbered from 0. */
const char *numbered_rows(int count, const char *(*row)(int number));
