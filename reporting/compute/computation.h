/* computation.h: what a report's definition says about how its results are computed: the members
 * `app`, `queries`, `split` and `ore`.
 *
 * The app runs once for each workunit, and the outputs are joined. The queries then run once, on
 * all of it, so that splitting never changes a total. The sql app's part is the queries that are
 * marked `per_workunit`; with no split, it is all of them, and there is nothing to join. */
#pragma once

#include "reporting/compute/queries.h"
#include "reporting/sources/source.h"
#include "reporting/sql/parameters.h"

#define SQL_APP "sql"

enum { WORKUNITS_MAX = 256 };

struct split {
    int workunits;  /* at most; 0 for no split */
    const char *by; /* the column whose equal values stay together; NULL for none */
};

/* A file that ore.xml names in `parameter`, and that is written from a source. */
struct ore_feed {
    const char *parameter;
    const struct source *source;
};

struct ore_settings {
    const char *template;   /* NULL unless the package is made from one */
    const char **analytics; /* the active ones, up to a NULL; NULL for the template's own */
    const char **outputs;   /* required beside those that ore.xml names, up to a NULL; or NULL */
    struct ore_feed *feeds;
    size_t feed_count;
};

struct computation {
    const char *app;
    struct queries queries;
    struct split split;
    struct ore_settings ore;

    /* The rest of the definition, as far as it bears on the above. */
    struct parameters parameters;
    const struct source *const *sources;
    size_t source_count;
};

/* Asks the reader for the members. Its arena owns the result. */
struct computation computation_read(struct sc_reader *reader, struct parameters parameters,
                                    const struct source *const *sources, size_t source_count);

bool app_is_sql(const char *app);

/* Whether the one output holds the results as they are. */
bool computation_is_direct(const struct computation *computation);

/* NULL if there is none of that name. */
const struct source *computation_source(const struct computation *computation, const char *name);
