/* render.h: a completed instance as files. engine-ctl and deliveries both write them through this,
 * and differ only in where the rows come from. No table has to fit in memory. */
#pragma once

#include <glib.h>

#include "proto/reader.h"

enum file_format { FILE_CSV, FILE_JSON, FILE_XLSX, FILE_HTML };
extern const struct sc_vocabulary file_formats; /* each word is also the files' extension */
#define FORMAT_BIT(format) (1U << (format))

/* Takes a JSON array of nulls, numbers and strings. */
typedef bool row_taker(void *taker, struct sc_span row, struct sc_error *error);

/* Hands over a table's first `count` rows in order. It may be asked for a table more than once. */
struct row_source {
    bool (*read)(void *context, const char *table, int64_t count, row_taker *take, void *taker,
                 struct sc_error *error);
    void *context;
};

struct document_parts {
    struct sc_span instance;   /* as instances.get gives it */
    struct sc_span tables;     /* the instance's, or some of them */
    struct sc_span definition; /* the instance's version; may be absent for CSV and JSON */
    struct row_source rows;
};

/* One thread at a time uses it, until a call fails. It borrows its parts until the close. */
typedef struct document document_t;
struct document *document_open(struct document_parts parts, struct sc_error *error);
void document_close(struct document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(document_t, document_close)

/* One file: TABLE.csv, or REPORT.html and so on with every table. */
struct rendition {
    const char *name;
    enum file_format format;
    size_t table; /* for CSV */
    int64_t rows;
};

/* The files that a set of FORMAT_BIT()s makes, ending in a zeroed one. The document owns them. */
const struct rendition *document_renditions(struct document *document, unsigned formats);

/* Writes over `path`, which is left in any state by a failure, and does not sync it. Its folder
 * also holds nameless files meanwhile. */
SC_MUST_CHECK bool render_to_file(struct document *document, const struct rendition *rendition,
                                  const char *path, struct sc_error *error);

/* For all but XLSX. Each piece ends where a row does. */
typedef bool piece_taker(void *taker, struct sc_span piece, struct sc_error *error);
SC_MUST_CHECK bool render_in_pieces(struct document *document, const struct rendition *rendition,
                                    piece_taker *take, void *taker, struct sc_error *error);
