/* source.h: what a report's definition says about one table of input. */
#pragma once

#include "proto/reader.h"
#include "proto/times.h"

enum { SOURCE_COLUMNS_MAX = 1000, SOURCE_TOLERATE_MAX = 10000 };

/* The gathering steps' deadlines, in report_execution.json, allow for it. */
#define SOURCE_WAIT_MAX_NS (12 * SC_HOUR)

enum column_type { COLUMN_TEXT, COLUMN_NUMBER, COLUMN_DATE };
extern const struct sc_vocabulary column_types;

/* A table of ORE's portfolio has a row for each trade, in the file's order, whose column `xml` is
 * the whole <Trade> element. */
enum source_format {
    SOURCE_CSV,
    SOURCE_SQLITE,
    SOURCE_ORE_PORTFOLIO,
    SOURCE_ORE_MARKET,
    SOURCE_ORE_FIXINGS,
    SOURCE_REPORT,
};
extern const struct sc_vocabulary source_formats;

/* The settings for what a file's own values may leave open. */
enum decimal_mark { DECIMAL_UNSTATED, DECIMAL_POINT, DECIMAL_COMMA };
enum date_order { DATE_ORDER_UNSTATED, DATE_ORDER_DMY, DATE_ORDER_MDY, DATE_ORDER_YMD };
enum totals_rule { TOTALS_UNSTATED, TOTALS_SKIP, TOTALS_DATA };
extern const struct sc_vocabulary date_orders;

struct source_column {
    const char *name; /* as declared */
    const char *sql_name;
    enum column_type type;
    bool verbatim; /* text that another program will match byte for byte */
};

/* Turns columns that are not declared into rows: one for each cell that has a value. */
struct unpivot {
    struct source_column name, value; /* of the table: the column's heading, and the cell */
    const char *const *headings;      /* ends in NULL; itself NULL for all */
};

struct source {
    const char *table; /* the name of the member that declares it: "trades" */
    enum source_format format;
    const char *file;                  /* relative; may hold {as_of}. NULL for a report's table */
    const char *query;                 /* of a SQLite file */
    const char *report, *report_table; /* in place of a file */
    struct sc_span report_parameters;  /* an object; may be absent */

    struct source_column *columns; /* declared, or fixed by the format; there may be none */
    size_t column_count;
    const struct unpivot *unpivot; /* may be NULL */
    const char *where;             /* may be NULL */

    const char *encoding; /* NULL for UTF-8 */
    enum decimal_mark decimal;
    enum date_order date_order;
    enum totals_rule totals;

    int64_t tolerate;
    bool allow_empty;
    int64_t wait_ns, settle_ns;

    struct sc_span json; /* as written */
};

/* Reads the member `name` of the parent's object. NULL if it is absent or at fault, which the
 * parent's finish reports. The parent's arena owns the source. */
const struct source *source_read(struct sc_reader *parent, const char *name, enum sc_need need);

/* The same for an object that the caller has walked to. */
const struct source *source_of(const struct sc_reader *parent, const char *name,
                               struct sc_span object);

/* Zeroed memory from the arena, and a copy of text there. Like GLib, they abort if there is none.
 */
void *allocate_or_abort(struct sc_arena *arena, size_t size);
const char *copy_or_abort(struct sc_arena *arena, const char *text);

/* ---- file_name.c ---- */

/* The name of a file below the sources folder, in which {as_of} or {as_of:%Y%m%d} stands for the
 * report's date. */
sc_text_check source_file_fault;

/* `file`, which has passed that check, with the date in place. The caller frees it. */
char *source_file_name(const char *file, const char *as_of);

/* ---- declaration.c ---- */

/* A declared name in lower case, with _ for each run of what is neither letter nor digit, and none
 * at the ends. The caller frees it. */
char *source_sql_name(const char *name);

/* Adds a column, for which there must be room, unless SQL could not tell it from the others. */
SC_MUST_CHECK bool source_add_column(struct source *source, const char *name, enum column_type type,
                                     struct sc_arena *arena, struct sc_error *error);

/* A column of the table: the declared ones, and after them the two that `unpivot` makes. NULL past
 * the last. */
const struct source_column *source_column_at(const struct source *source, size_t index);

/* Reads the values of the members `columns` and `unpivot`, either of which may be absent. */
SC_MUST_CHECK bool source_declare(struct source *source, const struct sc_reader *reader,
                                  struct sc_span columns, struct sc_span unpivot);
