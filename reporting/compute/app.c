#include "reporting/compute/app.h"

#include <inttypes.h>

#include "proto/answer.h"
#include "reporting/artifacts/chance.h"
#include "reporting/artifacts/file.h"
#include "reporting/compute/child.h"
#include "reporting/compute/output.h"
#include "reporting/compute/package.h"
#include "reporting/compute/sql_app.h"

static const int64_t program_time_ns = SC_HOUR;

/* The sql app keeps its own limit, which names the query, but not while it reads CSV files. */
static const int64_t sql_loading_ns = 20 * SC_MINUTE;

bool app_check(const struct app *app, struct sc_error *error)
{
    if (app_is_sql(app->name))
        return !(app->program || app->arguments || app->environment) ||
               sc_fail(error, SC_CODE_INVALID,
                       "[app sql] is built in, and takes only slots, timeout and memory-mib");
    if (!app->program)
        return sc_fail(error, SC_CODE_INVALID, "[app %s] needs a program", app->name);
    g_autofree char *path = g_find_program_in_path(app->program);
    if (!path)
        return sc_fail(error, SC_CODE_INVALID, "[app %s]: there is no program %s that can be run",
                       app->name, app->program);
    for (const char *const *each = app->environment; each && *each; each++) {
        if (!strchr(*each, '=') || **each == '=')
            return sc_fail(error, SC_CODE_INVALID,
                           "[app %s]: environment must be words such as NAME=VALUE", app->name);
    }
    return true;
}

/* Takes the object. */
static bool write_json(const char *path, cJSON *object, struct sc_error *error)
{
    g_autofree char *text = sc_json_finish(object);
    return file_save(path, sc_span_of(text), error);
}

/* ---- The sql app ---- */

static bool run_sql(const struct app *app, const struct compute_command *command,
                    struct scratch *work, struct wanted wanted, struct sc_error *error)
{
    int64_t time_ns = app->time_ns ? app->time_ns : sandbox_limits.time_ns;
    int64_t memory = app->memory_mib ? (int64_t)app->memory_mib << 20 : sandbox_limits.memory_bytes;
    g_autofree char *time_limit = g_strdup_printf(SQL_APP_TIME "=%" PRId64, time_ns);
    g_autofree char *memory_limit = g_strdup_printf(SQL_APP_MEMORY "=%" PRId64, memory);
    const struct child child = {
        .command = (const char *const[]){"/proc/self/exe", "engine-server", SQL_APP_ARGUMENT, NULL},
        .environment = (const char *const[]){time_limit, memory_limit, NULL},
        .folder = scratch_path(work, ""),
        .time_ns = time_ns + sql_loading_ns,
    };
    if (!write_json(scratch_path(work, SQL_APP_COMMAND), compute_command_json(command), error))
        return false;
    g_autoptr(GString) tail = g_string_new("");
    if (child_run(&child, wanted, tail, error)) {
        if (!g_file_test(scratch_path(work, SQL_APP_REPEATABLE), G_FILE_TEST_EXISTS))
            chance_note();
        return true;
    }
    /* What it prints is a whole message. */
    if (error->code == SC_CODE_INVALID && tail->len > 0)
        sc_error_set(error, SC_CODE_INVALID, "%s", tail->str);
    return false;
}

/* ---- Other programs ---- */

static cJSON *job_json(struct bindings bindings)
{
    cJSON *job = cJSON_CreateObject();
    sc_add_text(job, "as_of", bindings.as_of);
    sc_add_json(job, "parameters", sc_span_of(bindings.parameters));
    return job;
}

/* The same for a script, which cannot read JSON. */
static GStrv environment_for(const struct app *app, struct bindings bindings)
{
    SC_ARENA(arena);
    g_autoptr(GStrvBuilder) variables = g_strv_builder_new();
    if (app->environment)
        g_strv_builder_addv(variables, (const char **)app->environment);
    g_strv_builder_add(variables, sc_arena_printf(&arena, "STEPCHAIN_AS_OF=%s", bindings.as_of));
    for (struct sc_json_walk walk = sc_json_walk(sc_span_of(bindings.parameters));
         sc_json_next(&walk);) {
        const char *name = sc_json_text(walk.key, &arena), *text = sc_json_text(walk.value, &arena);
        if (name && !sc_name_fault(name))
            g_strv_builder_add(variables,
                               sc_arena_printf(&arena, "STEPCHAIN_PARAMETER_%s=%s", name,
                                               text ? text : sc_arena_copy(&arena, walk.value)));
    }
    return g_strv_builder_end(variables);
}

static bool add_log_tail(struct scratch *work, struct sc_error *error)
{
    g_autofree char *tail = output_log_tail(scratch_path(work, OUTPUT_LOG));
    return tail && sc_fail(error, error->code, "%s; " OUTPUT_LOG ": %s", error->message, tail);
}

static bool run_program(const struct app *app, const struct compute_command *command,
                        struct scratch *work, struct wanted wanted, struct sc_error *error)
{
    if (!folder_make(scratch_path(work, PACKAGE_TOP), error) ||
        !write_json(package_path(work, PACKAGE_JOB), job_json(command->bindings), error))
        return false;
    g_autofree char *path = g_find_program_in_path(app->program);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    const char *file = path ? path : app->program;
    g_strv_builder_add_many(words, file, file, NULL);
    if (app->arguments)
        g_strv_builder_addv(words, (const char **)app->arguments);
    g_auto(GStrv) command_line = g_strv_builder_end(words);
    g_auto(GStrv) environment = environment_for(app, command->bindings);
    const struct child child = {
        .command = (const char *const *)command_line,
        .environment = (const char *const *)environment,
        .folder = scratch_path(work, ""),
        .time_ns = app->time_ns ? app->time_ns : program_time_ns,
        .memory_bytes = (int64_t)app->memory_mib << 20,
    };
    g_autoptr(GString) tail = g_string_new("");
    if (!child_run(&child, wanted, tail, error))
        return add_log_tail(work, error);
    return tail->len == 0 ||
           file_save(scratch_path(work, OUTPUT_PRINTED), sc_span_of(tail->str), error);
}

bool app_run(const struct app *app, const struct compute_command *command, struct scratch *work,
             struct wanted wanted, struct sc_error *error)
{
    if (app_is_sql(app->name))
        return run_sql(app, command, work, wanted, error);
    chance_note(); /* it may read anything */
    return (folder_make(scratch_path(work, OUTPUT_TOP), error) &&
            run_program(app, command, work, wanted, error)) ||
           sc_fail_within(error, "%s", app->name);
}
