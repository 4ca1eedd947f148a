#include "reporting/compute/sql_app.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sysexits.h>

#include "reporting/artifacts/chance.h"
#include "reporting/artifacts/file.h"
#include "reporting/artifacts/tarball.h"
#include "reporting/compute/child.h"
#include "reporting/compute/output.h"
#include "reporting/compute/sql_input.h"
#include "reporting/compute/sql_query.h"

/* SQLite sorts as much as the main cache holds, and then merges such runs. Runs that fit a core's
 * own cache make a large GROUP BY a third faster than those of its default size. */
enum { SORT_RUN_PAGES = 32 };

bool sql_app_run(const struct sql_limits *limits, struct sc_error *error)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(SQL_APP_COMMAND, &text, NULL, NULL))
        return sc_fail(error, SC_CODE_INVALID, "only the compute role runs " SQL_APP_ARGUMENT);
    SC_ARENA(arena);
    struct compute_command command;
    if (!compute_command_read(sc_span_of(text), &arena, &command, error))
        return false;
    if (!folder_make(OUTPUT_TOP, error))
        return false;

    sqlite3_hard_heap_limit64(limits->sandbox.memory_bytes);
    g_autoptr(sqlite3) db = tables_create(OUTPUT_RESULTS, error);
    return db && tables_run(db, error, "PRAGMA main.cache_size = %d", SORT_RUN_PAGES) &&
           sql_input_attach(db, &command, error) && sql_queries_run(db, &command, limits, error);
}

static int64_t limit_in(const char *variable)
{
    const char *text = g_getenv(variable);
    return text ? g_ascii_strtoll(text, NULL, 10) : 0;
}

int sql_app_main(void)
{
    /* Bounds the files in which SQLite sorts. Past it a write fails, which names the query. */
    const struct rlimit file_size = {TARBALL_BYTES_MAX, TARBALL_BYTES_MAX};
    (void)signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &file_size);
    sqlite3_config(SQLITE_CONFIG_PMASZ, (unsigned)SORT_RUN_PAGES);

    struct sc_error error;
    const struct sql_limits limits = {{limit_in(SQL_APP_TIME), limit_in(SQL_APP_MEMORY)},
                                      SQL_OUTPUT_BYTES_MAX};
    if (sql_app_run(&limits, &error) &&
        (chance_count() > 0 || file_save(SQL_APP_REPEATABLE, SC_LITERAL(""), &error)))
        return EX_OK;
    (void)fprintf(stderr, "%.*s\n", CHILD_TAIL_BYTES_MAX - 1, error.message);
    return error.code == SC_CODE_UNAVAILABLE ? EX_TEMPFAIL : EX_DATAERR;
}
