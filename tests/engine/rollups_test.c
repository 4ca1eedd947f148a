/* The real runner and store over simulated months, with retries, kills, retention and rebuilds.
 * Random questions must get the answers of a model, which is a plain list of the runs. */
#include "engine/analytics/survey.h"
#include "engine/query/query.h"
#include "engine/store/save.h"
#include "tests/engine/scenario.h"

extern const char engine_store_schema_sql[];

enum { SEEDS = 12, EVENTS = 900, QUESTIONS = 40 };
#define FIRST_INSTANT (INT64_C(20000) * SC_DAY)

struct model_run {
    int64_t id, started_at_ns, ended_at_ns;
    const char *type, *status, *reason, *desk;
};

static GRand *chance;
static struct db *db;
static struct runner *runner;
static struct retention retention;
static struct moment now;
static GArray *model;
static unsigned tiers_seen;

static int below(int limit)
{
    return g_rand_int_range(chance, 0, limit);
}

/* ---- The engine ---- */

static void drop(void *context G_GNUC_UNUSED, natsMsg *message)
{
    natsMsg_Destroy(message);
}

static size_t max_payload(void *context G_GNUC_UNUSED)
{
    return 1 << 20;
}

static void boot(void)
{
    runner_free(runner);
    runner = runner_new(db, &(struct dispatcher_settings){1, 1, "inbox", {drop, max_payload, NULL}},
                        now);
}

static void define_types(void)
{
    for (const char *const *type = ARGS("a", "b"); *type; type++) {
        struct sc_error error;
        bool changed;
        struct definition *definition = definition_parse(
            sc_span_of(
                json("{'type':'%s','steps':[{'name':'w','wait':'go'},{'name':'f','fail':'no',"
                     "'when':{'pointer':'$/results/w','equals':1}}]}",
                     *type)),
            &error);
        catalog_put(runner->catalog, db, definition, 1, &changed);
        definition_free(definition);
    }
}

static void end_turn(void)
{
    runner_settle(runner);
    retention_take_slice(&retention, runner);
    runner_end_turn(runner);
}

/* Under `id` each run has a value of its own, so most of those are not tracked. */
static void start_one(void)
{
    static const char *const desks[] = {NULL, "fx", "rates"};
    struct model_run run = {.type = below(2) ? "a" : "b",
                            .desk = desks[below(3)],
                            .status = "in_progress",
                            .started_at_ns = now.wall_ns};
    g_autofree char *id = g_strdup_printf("%u", model->len);
    g_autofree char *labels =
        run.desk ? g_strdup_printf("{\"desk\":\"%s\",\"id\":\"%s\"}", run.desk, id) : NULL;
    struct sc_error error;
    struct run_origin origin = {
        .definition = catalog_find(runner->catalog, db, run.type, 0, &error),
        .instance_id = id,
        .request = SC_JSON_NULL_TEXT,
        .labels = sc_span_of(labels),
    };
    run.id = runner_start(runner, origin, &error)->id;
    g_array_append_val(model, run);
}

static void move_one(void)
{
    struct model_run *known = &g_array_index(model, struct model_run, below((int)model->len));
    bool is_open = known->ended_at_ns == 0;
    if (!is_open && !g_str_equal(known->status, "failed"))
        return;
    struct run *run = runner_any_run(runner, known->id);
    struct sc_error error;
    int roll = below(5);
    bool moved = true;
    if (roll == 0) {
        moved = run_cancel(run, "why", &runner->decision, &error);
        known->status = "cancelled";
        known->reason = is_open ? "cancelled" : known->reason;
    } else if (is_open) {
        run_on_signal(run, "go", roll < 3 ? SC_LITERAL("1") : SC_LITERAL("0"), &runner->decision);
        known->status = roll < 3 ? "failed" : "completed";
        known->reason = roll < 3 ? "step_failed" : NULL;
    } else if (roll < 3) {
        moved = run_retry(run, &runner->decision, &error);
    } else {
        moved = run_resolve(run, &(struct resolution){"f", NO_ITEM, SC_JSON_NULL_TEXT, "n"},
                            &runner->decision, &error);
        known->status = "completed";
        known->reason = NULL;
    }
    ck_assert(moved);
    known->ended_at_ns = run->ended_at_ns;
}

static void live(int64_t longest_pause_ns)
{
    for (int i = 0; i < EVENTS; i++) {
        int64_t pause_ns =
            1000 * (1 + (int64_t)(g_rand_double(chance) *
                                  (double)(below(8) ? SC_MINUTE : longest_pause_ns) / 1000));
        now = (struct moment){now.clock_ns + pause_ns, now.wall_ns + pause_ns};
        runner_begin_turn(runner, now);
        int roll = below(200);
        if (roll < 70 || model->len == 0)
            start_one();
        else if (roll < 190)
            move_one();
        else if (roll < 197)
            boot();
        else
            rollups_rebuild(runner->rollups);
        end_turn();
    }
    while (rollups_have_more_to_do(runner->rollups))
        end_turn();
}

/* ---- Questions ---- */

static const char *ask(const char *question)
{
    natsMsg *message = sc_message_new("s", NULL, sc_span_of(question), NULL);
    struct request request;
    request_open(&request, message, db, 1 << 20);
    ck_assert_msg(get_stats(NULL, &request), "%s: %s", question, request.error.message);
    const char *answer = keep(cJSON_PrintUnformatted(request.answer));
    request_close(&request);
    natsMsg_Destroy(message);
    return answer;
}

static int64_t integer_at(const char *text, const char *pointer)
{
    return g_ascii_strtoll(json_at(text, pointer), NULL, 10);
}

static int64_t instant_at(const char *text, const char *pointer)
{
    int64_t instant_ns;
    ck_assert(sc_instant_parse(text_at(text, pointer), &instant_ns));
    return instant_ns;
}

/* A group's runs in a time. NULL for the desk or the reason means that the run has none. */
struct selection {
    int64_t since_ns, until_ns;
    const char *type, *desk, *reason;
};

static int by_value(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static int64_t time_of(const struct model_run *run)
{
    return run->ended_at_ns != 0 ? run->ended_at_ns : run->started_at_ns;
}

/* Returns the row's count. */
static int64_t check_row(const char *row, struct selection group)
{
    g_autoptr(GArray) durations = g_array_new(false, false, sizeof(int64_t));
    int64_t count = 0;
    for (unsigned i = 0; i < model->len; i++) {
        const struct model_run *run = &g_array_index(model, struct model_run, i);
        if (time_of(run) < group.since_ns || time_of(run) >= group.until_ns ||
            !g_str_equal(run->type, group.type) || g_strcmp0(run->desk, group.desk) != 0 ||
            g_strcmp0(run->reason, group.reason) != 0)
            continue;
        count++;
        if (run->ended_at_ns != 0)
            g_array_append_vals(durations, &(int64_t){run->ended_at_ns - run->started_at_ns}, 1);
    }
    ck_assert_int_eq(integer_at(row, "/count"), count);
    g_array_sort(durations, by_value);
    int64_t median_ns =
        durations->len ? g_array_index(durations, int64_t, (durations->len - 1) / 2) : 0;
    ck_assert_int_le(llabs(integer_at(row, "/p50_ns") - median_ns), median_ns / 64 + 1000);
    return count;
}

static const char *word_at(const char *row, const char *pointer)
{
    return json_is(row, pointer, "null") ? NULL : text_at(row, pointer);
}

static void check_answer(const char *answer, int64_t every_ns)
{
    int64_t since_ns = instant_at(answer, "/since"), until_ns = instant_at(answer, "/until");
    int64_t listed = 0, expected = 0;
    for (struct sc_json_walk walk = sc_json_walk(sc_span_of(json_at(answer, "/rows")));
         sc_json_next(&walk);) {
        const char *row = textf("%.*s", SC_SPAN_ARGS(walk.value));
        int64_t at_ns = every_ns ? instant_at(row, "/at") : since_ns;
        int64_t end_ns =
            every_ns ? MIN(round_down(at_ns, every_ns) + every_ns, until_ns) : until_ns;
        listed += check_row(row, (struct selection){at_ns, end_ns, text_at(row, "/type"),
                                                    word_at(row, "/label"),
                                                    word_at(row, "/failure_reason")});
    }
    for (unsigned i = 0; i < model->len; i++) {
        int64_t at_ns = time_of(&g_array_index(model, struct model_run, i));
        expected += at_ns >= since_ns && at_ns < until_ns;
    }
    ck_assert_int_eq(listed, expected);
    ck_assert_int_eq(integer_at(answer, "/total/count"), expected);
}

static void ask_at_random(void)
{
    int64_t a_ns =
        time_of(&g_array_index(model, struct model_run, below((int)model->len))) / 1000 * 1000;
    int64_t b_ns =
        a_ns + (below(2) ? below(200) * (SC_MINUTE + SC_SECOND) : below(60) * (SC_DAY + SC_SECOND));
    int64_t every_ns = below(2) ? 0 : SC_DAY;
    const char *answer = ask(json("{'since':'%s','until':'%s','every':%s,'group_by':['type','"
                                  "failure_reason','label.desk'],'metrics':['count','p50_ns']}",
                                  sc_instant_text(a_ns).text, sc_instant_text(b_ns).text,
                                  every_ns ? "'1d'" : "null"));
    check_answer(answer, every_ns);
    /* The window is widened only where the finer tiers have gone, and then by less than an hour. */
    int64_t slack_ns = a_ns - SC_MINUTE >= horizons_load(db).from_ns[SC_TIER_RAW] ? 1 : SC_HOUR;
    int64_t since_ns = instant_at(answer, "/since"), until_ns = instant_at(answer, "/until");
    ck_assert(since_ns <= a_ns && a_ns - since_ns < slack_ns);
    ck_assert(until_ns >= b_ns && until_ns - b_ns < slack_ns);
    for (int tier = 0; tier < SC_TIER_COUNT; tier++)
        tiers_seen |= strstr(json_at(answer, "/tiers"), sc_word(&sc_tiers, tier)) ? 1U << tier : 0;
}

static void begin(int seed, int64_t retention_ns)
{
    ck_assert_int_eq(nats_Open(-1), NATS_OK);
    struct sc_error error;
    chance = g_rand_new_with_seed((uint32_t)seed);
    model = g_array_new(false, false, sizeof(struct model_run));
    db = db_open_writer(textf("%s/engine.db", scratch_folder()), ARGS(engine_store_schema_sql),
                        &error);
    ck_assert_ptr_nonnull(freopen(textf("%s/log", scratch_folder()), "w", stderr));
    retention = (struct retention){.age_ns = retention_ns, .copies_judged_until_ns = NEVER};
    now = (struct moment){1, FIRST_INSTANT};
    db_begin(db);
    boot();
    define_types();
}

static void end(void)
{
    struct sc_error error;
    ck_assert_msg(db_commit(db, &error), "%s", error.message);
    runner_free(runner);
    db_close(db);
}

TEST_ROUNDS(every_answer_equals_a_scan_of_all_the_runs_there_have_been, SEEDS)
{
    begin(_i, _i % 2 ? 20 * SC_DAY : SC_DURATION_MAX);
    live(_i % 2 ? 2 * SC_DAY : SC_HOUR);
    for (int i = 0; i < QUESTIONS; i++)
        ask_at_random();
    ck_assert_int_eq(tiers_seen, (1 << SC_TIER_COUNT) - 1);
    /* Where retention ran, it has taken runs, and then minutes, that were still counted above. */
    ck_assert_int_eq(db_scalar(db, "SELECT count(*) FROM runs", DB_NO_VALUES) < model->len, _i % 2);
    ck_assert_int_eq(db_scalar(db, "SELECT min(minute) FROM rollups WHERE tier = 1", DB_NO_VALUES) >
                         (FIRST_INSTANT + 30 * SC_DAY) / SC_MINUTE,
                     _i % 2);
    end();
}

static const char *dump_of_rollups(void)
{
    g_auto(db_rows) row =
        db_query(db,
                 "SELECT group_concat(printf('%d %d %d %d %d %d %s', tier, family, minute, series, "
                 "count, retries, hex(duration_histogram))) FROM rollups",
                 DB_NO_VALUES);
    ck_assert(db_next(&row));
    return textf("%s", db_text(&row, 0));
}

TEST(a_rebuild_mends_damage_and_gives_the_same_rows_each_time)
{
    begin(1, SC_DURATION_MAX);
    live(SC_HOUR);
    const char *sound = dump_of_rollups();
    db_run(db, "UPDATE rollups SET count = 99, duration_histogram = x'ff' WHERE series % 2",
           DB_NO_VALUES);
    for (int i = 0; i < 2; i++) {
        rollups_rebuild(runner->rollups);
        while (rollups_have_more_to_do(runner->rollups)) {
            end_turn();
            boot();
            end_turn();
        }
        ck_assert(g_str_equal(dump_of_rollups(), sound));
    }
    end();
}

TEST(labels_that_are_ids_stay_bounded_and_searchable)
{
    begin(1, SC_DURATION_MAX);
    live(SC_HOUR);
    ck_assert_int_eq(db_scalar(db, "SELECT count(DISTINCT label) FROM series", DB_NO_VALUES),
                     SC_TRACKED_LABELS_MAX + 2);
    int labelled = 0;
    const char *first = NULL, *last = NULL;
    for (unsigned i = 0; i < model->len; i++) {
        if (!g_array_index(model, struct model_run, i).desk)
            continue;
        last = ask(json("{'labels':{'id':'%u'},'metrics':'count'}", i));
        first = first ? first : last;
        assert_json(last, "/total", "{'count':1}");
        labelled++;
    }
    assert_json(first, "/tiers", "['hour']");
    assert_json(last, "/tiers", "['raw']");
    const char *grouped = ask(json("{'group_by':'label.id','metrics':'count'}"));
    assert_contains(grouped, json("{'label':'(other)','other':true,'count':%d}",
                                  labelled - SC_TRACKED_LABELS_MAX));
    ck_assert_str_eq(
        json_at(ask(json("{'group_by':'label.id','metrics':'count','coarsest_tier':'raw'}")),
                "/rows"),
        json_at(grouped, "/rows"));
    end();
}

static const struct {
    const char *members, *tiers;
} plans[] = {
    {"'since':'2024-10-04T01:00:00Z','until':'2024-10-04T05:00:00Z'", "['hour']"},
    {"'since':'2024-10-04T01:00:00Z'", "['hour']"},
    {"'since':'2024-10-04T01:30:00Z','until':'2024-10-04T05:00:00Z'", "['hour','minute']"},
    {"'since':'2024-10-04T01:30:00Z','until':'2024-10-04T02:29:00Z'", "['minute']"},
    {"'since':'2024-10-04T01:30:10Z','until':'2024-10-04T05:00:00Z'", "['hour','minute','raw']"},
    {"'since':'2024-10-04T01:30:10Z','until':'2024-10-04T05:00:00Z','of':'steps'",
     "['hour','minute']"},
    {"'since':'2024-10-04T01:30:10Z','until':'2024-10-04T01:30:50Z'", "['raw']"},
    {"'since':'2024-10-04T01:00:00Z','until':'2024-10-04T05:00:00Z','every':'30m'", "['minute']"},
    {"'since':'2024-10-04T01:00:00Z','until':'2024-10-04T05:00:00Z','every':'2h'", "['hour']"},
    {"'since':'2024-10-04T00:00:00Z','until':'2024-10-06T00:00:00Z','every':'1d','time_zone':'Asia/"
     "Kolkata'",
     "['hour','minute']"},
    {"'since':'2024-10-04T01:00:00Z','until':'2024-10-04T05:00:00Z','coarsest_tier':'minute'",
     "['minute']"},
};

TEST(the_planner_reads_the_coarsest_tier_that_fits)
{
    begin(1, SC_DURATION_MAX);
    for (size_t i = 0; i < G_N_ELEMENTS(plans); i++)
        assert_json(ask(json("{%s}", plans[i].members)), "/tiers", plans[i].tiers);
    end();
}

TEST(days_follow_the_zones_clocks_through_a_change)
{
    begin(1, SC_DURATION_MAX);
    for (const char *const *at = ARGS("2024-10-26T22:59:00Z", "2024-10-26T23:00:00Z",
                                      "2024-10-27T23:59:00Z", "2024-10-28T00:00:00Z");
         *at; at++) {
        ck_assert(sc_instant_parse(*at, &now.wall_ns));
        runner_begin_turn(runner, now);
        start_one();
        end_turn();
    }
    assert_json(ask(json("{'since':'2024-10-25T23:00:00Z','until':'2024-10-30T00:00:00Z','every':'"
                         "1d','time_zone':'Europe/London','metrics':'count'}")),
                "/rows",
                "[{'at':'2024-10-25T23:00:00Z','count':1},{'at':'2024-10-26T23:00:00Z','count':2},{"
                "'at':'2024-10-28T00:00:00Z','count':1}]");
    end();
}

TEST(a_histograms_error_is_as_stated_at_every_size)
{
    for (int64_t ns = 0; ns < SC_DURATION_MAX; ns += ns / 97 + 333) {
        g_auto(histogram_t) one = {0};
        g_auto(histogram_t) copy = {0};
        g_autoptr(GString) bytes = g_string_new("");
        histogram_add(&one, ns, 300);
        histogram_write(&one, bytes);
        if (!histogram_merge_stored(&copy, (struct sc_span){bytes->str, bytes->len}, 1) ||
            llabs(histogram_quantile(&copy, 990) - ns) > MAX(ns / 64, 1000))
            ck_abort_msg("%" G_GINT64_FORMAT " ns came back otherwise", ns);
    }
}
