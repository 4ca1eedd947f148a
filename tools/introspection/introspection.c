#include "tools/introspection/introspection.h"

#include <inttypes.h>

#include "proto/times.h"
#include "reporting/sql/cells.h"
#include "reporting/sql/sandbox.h"
#include "tools/introspection/histograms.h"
#include "tools/introspection/instants.h"
#include "tools/introspection/virtual_tables.h"

enum { ANSWER_BYTES_MAX = 256 << 20 };

/* The reading keeps the time, since most of that is spent outside the sandbox's connection. */
static const struct sandbox_limits memory_only = {SC_DURATION_MAX, INT64_C(1) << 30};

static bool may_go_on(const void *reading)
{
    return reading_may_go_on((struct reading *)reading);
}

static bool refuse_parameters(struct sc_error *error)
{
    return sc_fail(error, SC_CODE_INVALID, "a query has no parameters; write the value in place");
}

/* The sandbox speaks of a report's tables. */
static bool reword(struct sc_error *error)
{
    static const char missing[] = "no such table: ";
    if (g_str_has_prefix(error->message, "not authorized"))
        return sc_fail(error, SC_CODE_INVALID, "a query is one SELECT, which can only read");
    if (g_str_has_prefix(error->message, "unknown parameter"))
        return refuse_parameters(error);
    if (g_str_has_prefix(error->message, "no such column"))
        error->code = SC_CODE_NOT_FOUND;
    if (!g_str_has_prefix(error->message, missing))
        return false;
    const char *rest = error->message + strlen(missing);
    g_autofree char *typed = g_strndup(rest, strcspn(rest, " "));
    return relation_unknown(typed, error);
}

static bool write_answer(const struct introspection *asked, struct sandbox *sandbox,
                         struct sc_buffer *answer, struct sc_error *error)
{
    g_autoptr(sqlite3_stmt) select = sandbox_prepare(sandbox, asked->sql, error);
    if (!select)
        return reword(error);
    if (sqlite3_bind_parameter_count(select) > 0)
        return refuse_parameters(error);
    for (int i = 0; i < sqlite3_column_count(select); i++) {
        sc_buffer_add_text(answer, i == 0 ? "{\"columns\":[" : ",");
        g_autofree char *name = arithmetic_column_name(select, i);
        sc_buffer_add_string(answer, name);
    }
    sc_buffer_add_text(answer, "],\"rows\":[");
    for (int64_t count = 0; sandbox_next(sandbox, select, error); count++) {
        if (count == asked->limits.rows)
            return sc_fail(error, SC_CODE_TOO_LARGE,
                           "the query gives more than %" PRId64
                           " rows; narrow it, end it with LIMIT, or raise --limit",
                           count);
        sc_buffer_add_text(answer, count > 0 ? "," : "");
        if (!row_add_json(answer, select, error))
            return false;
        if (answer->length > ANSWER_BYTES_MAX)
            return sc_fail(error, SC_CODE_TOO_LARGE, "the answer would pass its limit of %d MiB",
                           ANSWER_BYTES_MAX >> 20);
    }
    sc_buffer_add_text(answer, "]}");
    return error->code == SC_CODE_NONE || reword(error);
}

static bool run(struct reading *reading, struct sc_buffer *answer, struct sc_error *error)
{
    g_autoptr(sandbox_t) sandbox = sandbox_open(reading->sql, (struct bindings){0}, &memory_only,
                                                (struct wanted){may_go_on, reading}, error);
    /* Sorting in memory is held to the limit, and leaves no payload in a temporary file. */
    return sandbox && tables_run(reading->sql, error, "PRAGMA temp_store = MEMORY") &&
           ((instants_install(reading) && histograms_install(reading->sql)) ||
            tables_fail(reading->sql, error)) &&
           virtual_tables_install(reading, error) &&
           write_answer(reading->asked, sandbox, answer, error);
}

bool introspect(const struct introspection *asked, struct sc_buffer *answer, struct sc_error *error)
{
    sqlite3 *sql = tables_create(":memory:", error);
    if (!sql)
        return false;
    /* The sandbox rations only large values, and only while a query runs. */
    sqlite3_hard_heap_limit64(memory_only.memory_bytes);
    struct reading reading;
    reading_begin(&reading, asked, sql);
    bool answered = run(&reading, answer, error) && reading.fault.code == SC_CODE_NONE;
    if (reading.fault.code != SC_CODE_NONE)
        *error = reading.fault;
    sqlite3_close(sql);
    reading_end(&reading);
    return answered;
}
