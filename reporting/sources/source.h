/* source.h: what a report's definition says about one file of input. */
#pragma once

#include "proto/reader.h"

enum { SOURCE_COLUMNS_MAX = 1000 };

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

/* The settings for what a file's own values may leave open. */
enum decimal_mark { DECIMAL_UNSTATED, DECIMAL_POINT, DECIMAL_COMMA };
enum date_order { DATE_ORDER_UNSTATED, DATE_ORDER_DMY, DATE_ORDER_MDY, DATE_ORDER_YMD };
enum totals_rule { TOTALS_UNSTATED, TOTALS_SKIP, TOTALS_DATA };

struct source_column {
    const char *name; /* as declared */
    const char *sql_name;
    enum column_type type;
};

struct source {
    const char *table; /* the name of the member that declares it: "trades" */
    enum source_format format;
    const char *file; /* relative; may hold {as_of} */
    struct source_column *columns;
    size_t column_count;

    const char *encoding; /* NULL for UTF-8 */
    enum decimal_mark decimal;
    enum date_order date_order;
    enum totals_rule totals;

    struct sc_span json; /* as written */
};

/* Reads the member `name` of the parent's object. NULL if it is absent or at fault, which the
 * parent's finish reports. The parent's arena owns the source. */
const struct source *source_read(struct sc_reader *parent, const char *name, enum sc_need need);

/* The same for an object that the caller has walked to. */
const struct source *source_of(const struct sc_reader *parent, const char *name,
                               struct sc_span object);

/* The name of a file below the sources folder, in which {as_of} stands for the report's date. */
sc_text_check source_file_fault;

/* `file` with the date in place. The caller frees it. */
char *source_file_name(const char *file, const char *as_of);

/* A declared name in lower case, with _ for each run of what is neither letter nor digit, and none
 * at the ends. The caller frees it. */
char *source_sql_name(const char *name);

/* Adds a column, for which there must be room, unless SQL could not tell it from the others. */
SC_MUST_CHECK bool source_add_column(struct source *source, const char *name, enum column_type type,
                                     struct sc_arena *arena, struct sc_error *error);

/* Zeroed memory from the arena. Like GLib, it aborts if there is none. */
void *source_allocate(struct sc_arena *arena, size_t size);
