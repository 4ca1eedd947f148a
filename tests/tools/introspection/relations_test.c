/* The schema, and the durable relations of runs over synthetic traffic, with no server. */
#include <nats/nats.h>

#include "engine/runtime/db.h"
#include "tests/support/doc.h"
#include "tests/support/json.h"
#include "tests/support/process.h"
#include "tools/introspection/introspection.h"
#include "tools/introspection/reference.h"

/* ---- The schema ---- */

static bool is_plain(const char *name)
{
    return !g_str_has_suffix(name, "_raw") && !g_str_has_suffix(name, "_graph") &&
           !g_str_has_suffix(name, "_per_worker");
}

static void check_field(const struct relation *relation, const struct field *field)
{
    const char *name = field->name;
    bool names_instant = g_str_has_suffix(name, "_at") || g_str_equal(name, "at");
    ck_assert_msg(
        g_regex_match_simple("^[a-z][a-z0-9_]*$", name, 0, 0) &&
            !g_regex_match_simple("(^|_)(sum|total|avg|mean|ms|s|seconds)(_|$)", name, 0, 0) &&
            g_str_has_suffix(name, "_ns") == (field->type == FIELD_DURATION) &&
            g_str_has_suffix(name, "_histogram") == (field->type == FIELD_HISTOGRAM) &&
            g_str_has_prefix(name, "is_") == (field->type == FIELD_BOOLEAN) &&
            names_instant == (field->type == FIELD_INSTANT && !field_is(field, FIELD_ARGUMENT)),
        "%s.%s is not named as its type says", relation->name, name);
}

static void check_relation(const struct relation *relation)
{
    const char *name = relation->name;
    bool has_percentiles = field_position(relation, "p50_ns") >= 0;
    ck_assert_int_le(field_count(relation), FIELDS_MAX);
    ck_assert_msg(g_regex_match_simple("^[a-z_]+s(_raw|_graph|_per_worker)?$", name, 0, 0),
                  "%s is no plural with a known ending", name);
    ck_assert_msg(!is_plain(name) ||
                      (field_position(relation, "instance_id") < 0 &&
                       field_position(relation, "report_instance_id") < 0 && !relation->expand &&
                       !(relation->from && strstr(relation->from, "steps_raw"))),
                  "%s has a plain name, and reads single runs", name);
    ck_assert_msg(!g_str_has_suffix(name, "_raw") || !has_percentiles, "%s is summed", name);
    ck_assert_msg(!has_percentiles || field_position(relation, "duration_histogram") >= 0,
                  "%s has percentiles that cannot be merged", name);
    if (!g_str_has_suffix(name, "_per_worker"))
        return;
    const struct relation *whole =
        relation_named(textf("%.*s", (int)(strlen(name) - strlen("_per_worker")), name));
    ck_assert_msg(whole && whole->origin == relation->origin &&
                      field_position(whole, "worker") < 0 &&
                      field_position(relation, "worker") >= 0,
                  "%s breaks no relation down by worker", name);
}

TEST(every_name_follows_the_scheme)
{
    for (int i = 0; relation_at(i); i++) {
        check_relation(relation_at(i));
        ck_assert_ptr_eq(relation_named(relation_at(i)->name), relation_at(i));
        bool met_bulk = false;
        for (const struct field *field = relation_at(i)->fields; field->name; field++) {
            check_field(relation_at(i), field);
            met_bulk |= field_is(field, FIELD_BULKY);
            ck_assert_msg(!met_bulk || !field_is(field, FIELD_ARGUMENT), "%s comes too late in %s",
                          field->name, relation_at(i)->name);
        }
    }
}

TEST(the_reference_page_is_that_of_the_schema)
{
    ck_assert_msg(g_str_equal(read_file(source_path("doc/relations.org")), keep(reference_page())),
                  "it is stale; run engine-ctl relations --org > doc/relations.org");
}

/* ---- Over synthetic traffic ---- */

static const char *folder;
static struct introspection_limits limits = {PATIENCE_NS, 100000, 1 << 20};

static const char *give_folder(void *context G_GNUC_UNUSED, struct sc_error *error G_GNUC_UNUSED)
{
    return folder;
}

static void fill_folder(const char *runs)
{
    folder = textf("%s/data", scratch_folder());
    ck_assert_int_eq(process_run(ARGS(build_path("tools/bench/engine-bench"), "fill", folder,
                                      "--runs", runs, "--days", "1"))
                         .status,
                     0);
    ck_assert_int_eq(nats_Open(-1), NATS_OK);
}

/* The rows, or the message of the failure. */
static const char *rows_of(const char *sql)
{
    SC_BUFFER(answer);
    struct sc_error error;
    if (!introspect(&(struct introspection){sql, limits, give_folder, NULL, NULL}, &answer, &error))
        return textf("%s", error.message);
    return json_at(answer.text, "/rows");
}

static void assert_same_rows(const char *a, const char *b)
{
    const char *a_rows = rows_of(a), *b_rows = rows_of(b);
    ck_assert_msg(g_str_has_prefix(a_rows, "[["), "%s gives %s", a, a_rows);
    ck_assert_msg(g_str_equal(a_rows, b_rows), "%s gives %.900s\n%s gives %.900s", a, a_rows, b,
                  b_rows);
}

TEST(aggregates_equal_the_sums_of_their_raw_rows)
{
    fill_folder("500");
    assert_same_rows("select type, count, failed, retries, p90_ns, duration_histogram from runs"
                     " order by 1",
                     "select type, count(*), count(failure_reason), sum(retries),"
                     " histogram_percentile(histogram_of(duration_ns), 0.9),"
                     " histogram_of(duration_ns) from runs_raw group by 1");
    assert_same_rows(
        "select type, failure_reason, failed_step, count from failures(ago('13h')) order by 1, 2, "
        "3",
        "select type, failure_reason, failed_step, count(*) from runs_raw"
        " where failure_reason not null and coalesce(ended_at, started_at) collate instant"
        " >= ago('13h') group by 1, 2, 3");
    assert_same_rows(
        "select type, step, kind, subject, count, failed, warned, retries, duration_histogram"
        " from steps order by 1, 2, 3, 4",
        "select type, step, kind, subject, sum(count), sum(failed), sum(warned), sum(retries),"
        " histogram_merge(duration_histogram) from steps_per_worker group by 1, 2, 3, 4");
    assert_same_rows("select type, step, kind, subject, worker, count, p50_ns, max_ns"
                     " from steps_per_worker(ago('13h')) order by 1, 2, 3, 4, 5",
                     "select type, step, kind, subject, worker, count(*),"
                     " histogram_percentile(histogram_of(duration_ns), 0.5),"
                     " histogram_percentile(histogram_of(duration_ns), 1)"
                     " from steps_raw where ended_at >= ago('13h') group by 1, 2, 3, 4, 5");
    assert_same_rows("select status, sum(count) from statuses(ago('2d'), null, '1h') group by 1",
                     "select status, count(*) from runs_raw group by 1");
    assert_same_rows("select instance_id, step, item, kind, attempts from steps_raw"
                     " where subject not null and attempts > 0 order by 1, 2, 3, 4",
                     "select instance_id, step, item, kind, count(distinct attempt)"
                     " from attempts_raw group by 1, 2, 3, 4");
}

/* Each is asked of its relation, and of a copy that no condition or order can be handed to. */
static const struct {
    const char *relation, *rest;
} searches[] = {
    {"runs_raw", "where started_at > (select min(started_at) from runs_raw) order by started_at"},
    {"runs_raw", "where ended_at = (select max(ended_at) from runs_raw)"},
    {"runs_raw", "where ended_at <= (select min(ended_at) from runs_raw)"},
    {"runs_raw", "where type = 'order' or status = 'failed' or instance_id = 'x' order by 1"},
    {"runs_raw", "where instance_id < 'o' or instance_id = (select min(instance_id) from runs_raw)"
                 " order by instance_id desc"},
    {"runs_raw",
     "where type = 'ORDER' collate nocase and version = '1' and retries < 0.5 order by 1"},
    {"runs_raw", "where type in ('order', 'refund') and priority in (0, 1) order by 1"},
    {"runs_raw",
     "as a right join runs_raw as b on a.instance_id = b.parent order by b.instance_id"},
    {"steps_raw", "where ended_at >= ago('12h') and started_at < ago('11h') order by 1, 3, 4, 5"},
    {"steps_raw", "where type = 'refund' or instance_id = (select min(instance_id) from runs_raw"
                  " where type = 'refund') order by 1, 3, 4, 5"},
    {"attempts_raw", "where started_at between ago('13h') and ago('12h') order by 1, 3, 4, 5, 7"},
    {"labels_raw", "where name = 'region' and value = 'us' order by 3"},
    {"runs_graph", "where ancestor in (select instance_id from runs_raw) order by 1"},
};

TEST(a_search_finds_what_a_scan_does)
{
    fill_folder("150");
    for (size_t i = 0; i < G_N_ELEMENTS(searches); i++) {
        const char *name = searches[i].relation, *rest = searches[i].rest;
        const char *differences = rows_of(
            textf("with copy as materialized (select * from %s),"
                  " searched as materialized (select * from %s %s),"
                  " scanned as materialized (select * from copy %s)"
                  " select (select count(*) > 0 from scanned),"
                  " (select count(*) from searched) - (select count(*) from scanned),"
                  " (select count(*) from (select * from searched except select * from scanned))",
                  name, name, rest, rest));
        ck_assert_msg(g_str_equal(differences, "[[1,0,0]]"), "%s %s: %s", name, rest, differences);
    }
    assert_same_rows("select instance_id from runs_raw order by started_at desc limit 5",
                     "select instance_id from runs_raw order by +started_at desc limit 5");
}

/* Runs that cannot be loaded show which ones a query reads. */
TEST(a_narrow_query_or_an_aggregate_loads_no_other_run)
{
    fill_folder("150");
    struct sc_error error;
    struct db *db = db_open_writer(textf("%s/engine.db", folder), ARGS(""), &error);
    db_run(db, "UPDATE runs SET definition = 0 WHERE ended_at < ? AND type <> 'signup'",
           DB_INT(sc_wall_clock_ns() - 10 * SC_HOUR));
    db_close(db);
    for (const char *const *narrow = ARGS(
             "steps_raw where started_at > ago('9h')", "attempts_raw where type = 'signup'",
             "runs_raw as run join events_raw using (instance_id) where run.ended_at > ago('9h')",
             "steps_per_worker(ago('9h'))", "steps", "runs");
         *narrow; narrow++)
        ck_assert_str_eq(rows_of(textf("select count(*) > 0 from %s", *narrow)), "[[1]]");
    assert_contains(rows_of("select count(*) from steps_raw"), "engine.db: ");
}

TEST(instants_compare_as_times_however_they_are_written)
{
    fill_folder("150");
    const char *count = "select count(*) from runs_raw where started_at >= ";
    for (const char *const *same = ARGS("datetime(at)", "strftime('%Y-%m-%d %H:%M', at)",
                                        "strftime('%Y-%m-%dT%H:%M', at)",
                                        "strftime('%Y-%m-%dT%H:%M:00+02:00', at, '+2 hours')");
         *same; same++) {
        const char *with =
            textf("with bound (at) as (select '%s') ",
                  sc_instant_text((sc_wall_clock_ns() / SC_HOUR - 9) * SC_HOUR).text);
        assert_same_rows(textf("%s%s(select at from bound)", with, count),
                         textf("%s%s(select %s from bound)", with, count, *same));
    }
    assert_contains(rows_of(textf("%s'yesterday'", count)), "'yesterday' is no instant");
    assert_contains(rows_of(textf("%s1700000000", count)), "write a date in single quotes");
}

static const struct {
    const char *sql, *words;
} refusals[] = {
    {"delete from runs_raw", "may not be modified"},
    {"create table t (a)", "can only read"},
    {"attach 'other.db' as other", "can only read"},
    {"pragma user_version = 2", "can only read"},
    {"select * from run", "did you mean runs?"},
    {"select * from tasks", "there is no relation tasks"},
    {"select \"typo\" from runs", "no such column: "},
    {"select :as_of", "no parameters"},
    {"select ?", "no parameters"},
    {"select x'00'", "holds a blob"},
    {"select ago('soon')", "ago() takes a duration"},
    {"select * from runs where since > ago('1h')", "give it with ="},
    {"select * from runs where every = '1h'", "runs: every: needs since"},
    {"select histogram_percentile('[1]', 0.5)", "no histogram"},
    {"select histogram_percentile('[]', 99)", "a fraction"},
    {"select histogram_of('1s')", "ends in _ns"},
    {"select * from reports", "the folder in which the reporting role has run"},
    {"select * from firings", "the folder in which the scheduler role has run"},
};

TEST(what_cannot_be_answered_is_refused_with_its_cause)
{
    fill_folder("5");
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++)
        assert_contains(rows_of(refusals[i].sql), refusals[i].words);
}

#define ENDLESS "(with recursive n (i) as (select 1 union all select i + 1 from n) select i from n)"

TEST(a_query_is_held_to_its_rows_and_its_time)
{
    fill_folder("5");
    limits.rows = 2;
    ck_assert_str_eq(rows_of("select * from " ENDLESS " limit 2"), "[[1],[2]]");
    assert_contains(rows_of("select * from " ENDLESS " limit 3"), "more than 2 rows");
    limits.time_ns = 50 * SC_MILLISECOND;
    assert_contains(rows_of("select count(*) from " ENDLESS), "past its limit of 50ms");
    assert_contains(rows_of("select count(*) from " ENDLESS ", steps_raw"), "past its limit");
}

static gint is_reading = 1;

static void *keep_writing(void *db)
{
    while (g_atomic_int_get(&is_reading)) {
        db_run(db, "UPDATE starts SET traceparent = hex(randomblob(20000))", DB_NO_VALUES);
        g_usleep(1000);
    }
    return NULL;
}

TEST(a_query_gives_way_before_a_writers_log_grows_far)
{
    fill_folder("5");
    struct sc_error error;
    struct db *db = db_open_writer(textf("%s/engine.db", folder), ARGS(""), &error);
    GThread *writer = g_thread_new("writer", keep_writing, db);
    const char *outcome =
        rows_of("select min(i) from " ENDLESS " where i > (select count(*) from runs_raw)");
    g_atomic_int_set(&is_reading, 0);
    g_thread_join(writer);
    db_close(db);
    assert_contains(outcome, "engine.db-wal grow by 1 MiB");
}
