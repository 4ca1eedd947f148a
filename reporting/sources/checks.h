/* checks.h: queries over a report's sources that should find nothing.
 *
 *     "checks": {"priced": "select ticker from trades where price is null",
 *                "large": {"sql": "select * from trades where quantity > 1e6", "level": "warn"}}
 */
#pragma once

#include "reporting/sources/gathered.h"
#include "reporting/sources/source.h"

enum { CHECKS_MAX = 64, CHECK_ROWS_KEPT_MAX = 100 };

enum check_level { CHECK_FAIL, CHECK_WARN };
extern const struct sc_vocabulary check_levels;

struct check {
    const char *name, *sql;
    enum check_level level;
};

struct checks {
    struct check *each;
    size_t count;
};

/* Reads the optional member `checks`. The reader's arena owns the result. */
struct checks checks_read(struct sc_reader *reader, const struct parameters *parameters);

/* What one check found. */
struct finding {
    int64_t row_count;
    GPtrArray *rows; /* the first of them, each as text: "currency = NOK, trades = 3" */
};

/* `keys` are the artifacts of the sources, and `findings` has room for each check. Rows are no
 * failure here. The caller clears every finding, which begins as zeros, whatever the outcome. */
SC_MUST_CHECK bool checks_run(struct checks checks, const struct source *const *sources,
                              const char *const *keys, size_t count,
                              const struct gathering *gathering, struct finding *findings,
                              struct sc_error *error);
void finding_clear(struct finding *finding);

/* For a person, with the first few rows. The caller frees it. */
char *finding_text(const struct check *check, const struct finding *finding);
