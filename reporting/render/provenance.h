/* provenance.h: what a reader needs to know of an instance, in words, for a page or a workbook.
 * The caller frees each array; the document owns the text. */
#pragma once

#include "reporting/render/document.h"

/* Its warnings, and any other reason not to take it for the report of its day. */
GPtrArray *document_cautions(struct document *document);

struct fact {
    const char *label, *text;
    const char *digest; /* a SHA-256, or "" */
};

/* What traces its numbers to their definition and inputs. */
GArray *document_facts(struct document *document);
