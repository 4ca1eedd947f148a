/* writers.h: the writer of each format. */
#pragma once

#include "reporting/render/document.h"

/* Text on its way out. A writer adds to `text`, and calls sink_pass() after each row. */
struct sink {
    GString *text;
    piece_taker *take;
    void *taker;
};
SC_MUST_CHECK bool sink_pass(struct sink *sink, struct sc_error *error);

SC_MUST_CHECK bool write_csv(const struct document *document, const struct doc_table *table,
                             struct sink *sink, struct sc_error *error);
SC_MUST_CHECK bool write_json(const struct document *document, struct sink *sink,
                              struct sc_error *error);
SC_MUST_CHECK bool write_html(struct document *document, struct sink *sink, struct sc_error *error);
SC_MUST_CHECK bool write_xlsx(struct document *document, const char *path, struct sc_error *error);
