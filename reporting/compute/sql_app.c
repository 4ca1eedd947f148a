#include "reporting/compute/sql_app.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sysexits.h>

#include "proto/times.h"
#include "reporting/artifacts/file.h"
#include "reporting/artifacts/tarball.h"
#include "reporting/compute/output.h"
#include "reporting/compute/sql_input.h"
#include "reporting/compute/sql_query.h"

const struct sql_limits sql_app_limits = {
    .sandbox = {10 * SC_MINUTE, INT64_C(1) << 30},
    .output_bytes = INT64_C(1) << 30,
};

bool sql_app_run(const struct sql_limits *limits, struct sc_error *error)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(SQL_APP_COMMAND, &text, NULL, NULL))
        return sc_fail(error, SC_CODE_INVALID, "only the compute role runs " SQL_APP_ARGUMENT);
    SC_ARENA(arena);
    struct compute_command command;
    if (!compute_command_read(sc_span_of(text), &arena, &command, error))
        return false;
    if (g_mkdir_with_parents(OUTPUT_TOP, 0700) != 0)
        return fail_errno(error, "make", OUTPUT_TOP);

    sqlite3_hard_heap_limit64(limits->sandbox.memory_bytes);
    g_autoptr(sqlite3) db = tables_create(OUTPUT_RESULTS, error);
    return db && sql_input_attach(db, &command, error) &&
           sql_queries_run(db, &command, limits, error);
}

int sql_app_main(void)
{
    /* Bounds the files in which SQLite sorts. Past it a write fails, which names the query. */
    const struct rlimit file_size = {TARBALL_BYTES_MAX, TARBALL_BYTES_MAX};
    (void)signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &file_size);

    struct sc_error error;
    if (sql_app_run(&sql_app_limits, &error))
        return EX_OK;
    (void)fprintf(stderr, "%.880s\n", error.message);
    return error.code == SC_CODE_UNAVAILABLE ? EX_TEMPFAIL : EX_DATAERR;
}
