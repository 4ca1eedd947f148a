/* Random filters over synthetic runs must find what one plain scan does. */
#include "engine/query/filter.h"
#include "tests/engine/scenario.h"
#include "tests/support/process.h"

enum { FILTERS = 300 };

static GRand *chance;
static struct db *db;
static int pauses;

static bool one_in(int count)
{
    return g_rand_int_range(chance, 0, count) == 0;
}

/* Each value comes from a run of its own, so that many of them never meet. */
static const char *of_some_run(const char *column)
{
    g_auto(db_rows) row = db_query(
        db, textf("SELECT %s FROM plain WHERE %s NOT NULL AND rowid >= ? LIMIT 1", column, column),
        DB_INT(g_rand_int_range(chance, 0, 3000)));
    ck_assert(db_next(&row));
    return textf("%s", db_text(&row, 0));
}

static int64_t some_instant(void)
{
    return g_ascii_strtoll(of_some_run(one_in(2) ? "started_at" : "ended_at"), NULL, 10);
}

static struct filter random_filter(void)
{
    struct filter filter = {.by_end = one_in(2), .since_ns = INT64_MIN, .after = {INT64_MAX, 0}};
    filter.type = one_in(3) ? of_some_run("type") : NULL;
    filter.status = one_in(4) ? of_some_run("status") : NULL;
    filter.reason = one_in(8) ? of_some_run("failure_reason") : NULL;
    filter.failed_step = one_in(8) ? of_some_run("failed_step") : NULL;
    for (const char *const *name = ARGS("region", "channel", "customer", "campaign"); *name;
         name++) {
        if (one_in(2))
            filter.labels[filter.label_count++] = (struct label){*name, of_some_run(*name)};
    }
    if (one_in(4))
        filter.since_ns = some_instant();
    if (one_in(4))
        filter.after = (struct standing){some_instant(), one_in(2) ? 0 : INT64_MAX};
    return filter;
}

static char *scanned(const struct filter *filter)
{
    g_autoptr(GString) labels = g_string_new("");
    for (int i = 0; i < filter->label_count; i++)
        g_string_append_printf(labels, " AND %s = '%s'", filter->labels[i].name,
                               filter->labels[i].value);
    g_auto(db_rows) rows = db_query(
        db,
        textf("SELECT id, %s AS at FROM plain WHERE type = coalesce(?, type)"
              " AND status = coalesce(?, status) AND failure_reason IS coalesce(?, failure_reason)"
              " AND failed_step IS coalesce(?, failed_step) AND at >= ? AND (at, id) < (?, ?)%s"
              " ORDER BY at DESC, id DESC",
              filter->by_end ? "ended_at" : "started_at", labels->str),
        DB_TEXT(filter->type), DB_TEXT(filter->status), DB_TEXT(filter->reason),
        DB_TEXT(filter->failed_step), DB_INT(filter->since_ns), DB_INT(filter->after.at_ns),
        DB_INT(filter->after.id));
    GString *ids = g_string_new("");
    while (db_next(&rows))
        g_string_append_printf(ids, " %s", db_text(&rows, 0));
    return g_string_free(ids, false);
}

/* After each pause a new search goes on, as for the next page. */
static char *searched(struct filter filter, int lookups)
{
    GString *ids = g_string_new("");
    for (enum search_outcome outcome = SEARCH_PAUSED; outcome == SEARCH_PAUSED;) {
        g_autoptr(search_t) search = search_new(db, &filter, lookups);
        struct standing run = filter.after;
        while ((outcome = search_next(search, &run)) == SEARCH_FOUND)
            g_string_append_printf(ids, " %" G_GINT64_FORMAT, run.id);
        ck_assert(outcome == SEARCH_ENDED || filter.label_count > 0);
        pauses += outcome == SEARCH_PAUSED;
        filter.after = run;
    }
    return g_string_free(ids, false);
}

static void open_filled(const char *folder)
{
    ck_assert_int_eq(process_run(ARGS(build_path("tools/bench/engine-bench"), "fill", folder,
                                      "--runs", "5000", "--days", "1"))
                         .status,
                     0);
    struct sc_error error;
    db = db_open_reader(textf("%s/engine.db", folder), &error);
    db_begin(db);
    db_script(db, "CREATE TEMP TABLE plain AS SELECT id, type, status, failure_reason, failed_step,"
                  " started_at, ended_at, labels ->> 'region' AS region, labels ->> 'channel' AS"
                  " channel, labels ->> 'customer' AS customer, labels ->> 'campaign' AS campaign"
                  " FROM runs JOIN starts ON run = id");
}

static void close_filled(void)
{
    struct sc_error error;
    ck_assert_msg(db_commit(db, &error), "%s", error.message);
    db_close(db);
}

TEST(a_search_finds_what_a_scan_does_and_in_its_order)
{
    open_filled(textf("%s/data", scratch_folder()));
    chance = g_rand_new_with_seed(1);
    int with_matches = 0;
    for (int i = 0; i < FILTERS; i++) {
        struct filter filter = random_filter();
        int lookups = one_in(2) ? INT_MAX : g_rand_int_range(chance, 1, 1000);
        g_autofree char *found = searched(filter, lookups), *expected = scanned(&filter);
        ck_assert_msg(g_str_equal(found, expected), "filter %d:%.200s, not%.200s", i, found,
                      expected);
        with_matches += *found != '\0';
    }
    ck_assert_int_gt(with_matches, FILTERS / 3);
    ck_assert_int_gt(pauses, FILTERS / 3);
    close_filled();
}

TEST(a_list_with_many_misses_comes_in_short_pages_that_leave_nothing_out)
{
    g_autoptr(world_t) world = world_open_broker(NULL);
    open_filled(world->data);
    int64_t expected = db_scalar(db,
                                 "SELECT count(*) FROM plain WHERE region = 'eu'"
                                 " AND channel = 'mobile' AND type = 'order'",
                                 DB_NO_VALUES);
    close_filled();
    world_start_server(world, ARGS("--role", "engine"));
    int64_t found = 0, pages = 0;
    for (const char *cursor = "null"; pages == 0 || !g_str_equal(cursor, "null"); pages++) {
        const char *page = world_ok(world, SC_SUBJECT_INSTANCES_LIST,
                                    json("{'labels':{'region':'eu','channel':'mobile'},"
                                         "'type':'order','limit':1000,'cursor':%s}",
                                         cursor));
        found += count_at(page, "/instances");
        cursor = json_at(page, "/cursor");
    }
    ck_assert_int_eq(found, expected);
    ck_assert_int_lt(found, 1000);
    ck_assert_int_gt(pages, 1);
}
