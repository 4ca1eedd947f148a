/* Each folder beside this file holds one version's databases, which this build must take over. */
#include <glob.h>

#include "proto/alerts.h"
#include "proto/schedules.h"
#include "tests/reporting/reports.h"
#include "tests/support/database.h"

#define ADVICE                                                                                     \
    "A schema script whose format is stored must not be edited: undo the edit, and append a "      \
    "script to the role's `migrations`. Only if version " STEPCHAIN_VERSION                        \
    " is the one that differs, and is not released, run `tests/formats/store BUILD_FOLDER`"

static const char *const *paths_like(const char *pattern)
{
    glob_t found;
    ck_assert_msg(glob(pattern, 0, NULL, &found) == 0, "there is no %s", pattern);
    const char *const *paths = ARGS(NULL);
    for (size_t i = 0; i < found.gl_pathc; i++)
        paths = args_join(paths, ARGS(textf("%s", found.gl_pathv[i])));
    globfree(&found);
    return args_join(paths, NULL);
}

static const char *name_of(const char *path, const char *ending)
{
    const char *name = strrchr(path, '/') + 1;
    return textf("%.*s", (int)(strlen(name) - strlen(ending)), name);
}

static void load(const char *version, const char *data)
{
    ck_assert_int_eq(g_mkdir_with_parents(data, 0700), 0);
    for (const char *const *script = paths_like(textf("%s*.sql", version)); *script; script++)
        sql_change(textf("%s/%s.db", data, name_of(*script, ".sql")), read_file(*script));
}

/* Without comments and layout, which may be edited. */
static const char *schema_of(const char *path)
{
    const char *sql =
        sql_rows(path, "SELECT sql || ';' FROM sqlite_schema WHERE sql NOT NULL ORDER BY name");
    g_autoptr(GRegex) idle = g_regex_new("--.*|\\s", 0, 0, NULL);
    return keep(g_regex_replace_literal(idle, sql, -1, 0, "", 0, NULL));
}

static void assert_same_schema(const char *stored_path, const char *new_path, const char *version)
{
    const char *upgraded = schema_of(stored_path), *fresh = schema_of(new_path);
    size_t statement = 0;
    for (size_t i = 0; upgraded[i] && upgraded[i] == fresh[i]; i++)
        statement = upgraded[i] == ';' ? i + 1 : statement;
    ck_assert_msg(g_str_equal(upgraded, fresh),
                  "A new %s.db differs from the one in %s, upgraded. " ADVICE
                  ".\nupgraded: %.600s\nnew:      %.600s",
                  name_of(new_path, ".db"), version, upgraded + statement, fresh + statement);
}

static int64_t format_of(const char *path)
{
    return sql_number(path, "PRAGMA user_version");
}

TEST(a_stored_format_is_followed_by_migrations_and_never_edited)
{
    g_autoptr(world_t) world = world_open(NULL);
    world_stop_server(world);
    const char *const *fresh = paths_like(textf("%s/*.db", world->data));
    for (const char *const *version = paths_like(source_path("tests/formats/*/")); *version;
         version++) {
        world->data = scratch_folder();
        load(*version, world->data);
        /* Before the server runs, which an edit may well stop. */
        for (const char *const *path = fresh; *path; path++) {
            const char *old = textf("%s/%s", world->data, name_of(*path, ""));
            if (g_file_test(old, G_FILE_TEST_EXISTS) && format_of(old) >= format_of(*path))
                assert_same_schema(old, *path, *version);
        }
        world_start_server(world, NULL);
        world_stop_server(world);
        for (const char *const *path = fresh; *path; path++)
            assert_same_schema(textf("%s/%s", world->data, name_of(*path, "")), *path, *version);
    }
    for (const char *const *path = fresh; *path; path++) {
        const char *script =
            source_path(textf("tests/formats/" STEPCHAIN_VERSION "/%s.sql", name_of(*path, ".db")));
        ck_assert_msg(g_file_test(script, G_FILE_TEST_EXISTS),
                      "there is no %s; run `tests/formats/store BUILD_FOLDER`", script);
    }
}

static void finish_runs(struct world *world)
{
    struct responder *worker = responder_open(world, "do.*");
    struct responder *undoer = responder_open(world, "undo.*");
    world_ok(world, SC_SUBJECT_DISPATCH_RESUME, json("{'type':'saga'}"));
    call_complete(expect_call(worker, "do.b"), "2");
    call_complete(expect_call(undoer, "undo.a"), "null");
    for (const char *const *id = ARGS("ended", "forward", "undoing"); *id; id++) {
        const char *run = world_ended_run(world, *id);
        assert_json(run, "/status", g_str_equal(*id, "undoing") ? "'compensated'" : "'completed'");
        assert_json(run, "/steps/0/result", "'kept'");
    }
}

static void finish_instances(struct world *world)
{
    write_file(textf("%s/trades.csv", world->sources), "Book,Amount\nA,10\nA,20.5\nB,30\n");
    const char *open = world_ok(world, SC_REPORT_SUBJECT_INSTANCES_LIST, "");
    ck_assert_int_eq(count_at(open, "/instances"), 2);
    world_ok(world, SC_SUBJECT_DISPATCH_RESUME, json("{'type':'report_execution'}"));
    for (int i = 0; i < 2; i++) {
        const char *id = text_at(open, textf("/instances/%d/report_instance_id", i));
        assert_json(ended_report(world, id), "/state", "'completed'");
        assert_json(rows_of(world, id, "total"), "", TOTAL_ROWS);
    }
}

static void finish_firing(struct world *world)
{
    const struct call *firing = next_call(responder_open(world, "to.job"));
    assert_contains(sc_message_header(firing->message, SC_HEADER_SCHEDULED_AT), "2024-02-29");
    assert_json(firing->body, "", "{'n':1}");
    call_complete(firing, json("{'success':true,'heard':'at last'}"));
    WAIT_UNTIL(strstr(world_ok(world, SC_SUBJECT_JOBS_HISTORY, json("{'name':'job'}")), "at last"));
}

TEST(the_open_work_of_every_stored_version_is_finished)
{
    for (const char *const *version = paths_like(source_path("tests/formats/*/")); *version;
         version++) {
        g_autoptr(world_t) world = world_open_broker(NULL);
        load(*version, world->data);
        world_start_server(world, NULL);
        finish_firing(world);
        finish_runs(world);
        finish_instances(world);
        world_ok(world, SC_ALERT_SUBJECT_RULES_GET, json("{'name':'backlog'}"));
    }
}
