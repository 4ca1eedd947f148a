/* A report over a CSV file, from its trigger until its rows have been fetched, beside other
 * programs that answer the same query. Every result is held against the sqlite3 shell's. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "proto/client/message.h"
#include "proto/json.h"
#include "proto/reports.h"
#include "proto/times.h"
#include "tools/bench/asking.h"
#include "tools/bench/measures.h"
#include "tools/bench/trades.h"

#define ALL_ROLES "engine,reporting,compute,scheduler,alerts,dashboard"

enum { LOOK_MS = 50, LARGER_BY = 10, SMALL_TRADES = 100, SMALL_ROUNDS = 21, ROUNDS_MAX = 99 };

/* A new server, which has the report. */
typedef struct stage {
    temp_folder_t *folder;
    struct server *server;
    natsSubscription *notices;
    double peak_mb;
} stage_t;

static void stage_close(struct stage *stage)
{
    natsSubscription_Destroy(stage->notices);
    g_clear_pointer(&stage->server, server_stop);
    g_clear_pointer(&stage->folder, temp_folder_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(stage_t, stage_close)

/* The folder that it is made in is its sources folder too. */
static bool stage_open(struct stage *stage, const char *parent, struct sc_error *error)
{
    SC_ARENA(arena);
    if (!(stage->folder = temp_folder_new(parent, error)))
        return false;
    if (symlink("..", sc_arena_printf(&arena, "%s/sources", stage->folder)) != 0)
        return sc_fail(error, SC_CODE_UNAVAILABLE, "cannot make a link: %s", g_strerror(errno));
    stage->server = server_start((struct launch){stage->folder, .roles = ALL_ROLES}, error);
    if (!stage->server)
        return false;
    natsConnection_SubscribeSync(&stage->notices, stage->server->nats,
                                 SC_REPORT_FINISHED_PREFIX "trades");
    return tell(stage->server, SC_REPORT_SUBJECT_DEFINITIONS_PUT,
                json_printf(&arena, "{'name':'trades'," TRADES_REPORT "}"), error);
}

static bool await_notice(struct stage *stage, struct sc_error *error)
{
    natsMsg *notice = NULL;
    for (int waited_ms = 0; natsSubscription_NextMsg(&notice, stage->notices, LOOK_MS) != NATS_OK;
         waited_ms += LOOK_MS) {
        if (waited_ms > 5 * PATIENCE_MS)
            return sc_fail(error, SC_CODE_UNAVAILABLE, "the report does not end");
        double megabytes = peak_mb_with_children(stage->server->process);
        stage->peak_mb = MAX(stage->peak_mb, megabytes);
    }
    bool completed = expect(sc_message_body(notice), "/failure", "null", error);
    sc_message_free(notice);
    return completed;
}

static double seconds_since(int64_t began_ns)
{
    return (double)(sc_monotonic_ns() - began_ns) / SC_SECOND;
}

/* Its rows, which the arena owns, or the absent span. */
static struct sc_span time_report(struct stage *stage, double *seconds, struct sc_arena *arena,
                                  struct sc_error *error)
{
    int64_t began_ns = sc_monotonic_ns();
    struct sc_span answer =
        ask(stage->server, SC_REPORT_SUBJECT_TRIGGER, "{\"definition\":\"trades\"}", arena, error);
    if (!answer.text || !await_notice(stage, error))
        return SC_NO_SPAN;
    const char *body = json_printf(arena, "{'report_instance_id':%.*s,'table':'by_book'}",
                                   SC_SPAN_ARGS(sc_json_member(answer, "report_instance_id")));
    struct sc_span page = ask(stage->server, SC_REPORT_SUBJECT_RESULTS_GET, body, arena, error);
    *seconds = seconds_since(began_ns);
    return sc_json_member(page, "rows");
}

static struct sc_span time_command(struct stage *stage, double *seconds, struct sc_arena *arena,
                                   struct sc_error *error)
{
    g_autofree char *program = built_path(ENGINE_CTL);
    int64_t began_ns = sc_monotonic_ns();
    g_autofree char *output =
        output_of((const char *const[]){program, "report", "run", "trades", "--wait", "--json",
                                        "--data", stage->folder, NULL},
                  error);
    *seconds = seconds_since(began_ns);
    if (!output || !await_notice(stage, error))
        return SC_NO_SPAN;
    struct sc_span answer = sc_span_of(sc_arena_copy(arena, sc_span_of(output)));
    return sc_json_follow(answer, "/tables/by_book/rows");
}

typedef struct sc_span timer(struct stage *, double *seconds, struct sc_arena *, struct sc_error *);

static bool time_and_check(timer *run, struct stage *stage, const char *expected, double *seconds,
                           struct sc_error *error)
{
    SC_ARENA(arena);
    struct sc_span rows = run(stage, seconds, &arena, error);
    return rows.text && trades_compare(rows, expected, error);
}

/* ---- Large files ---- */

enum { SHELL, DUCKDB, FIRST, AGAIN, PEAK_MB, FIGURES };

struct contest {
    const char *folder, *path;
    bool has_rivals;
    char *expected;
    double figures[FIGURES][ROUNDS_MAX];
};

static bool time_rivals(struct contest *contest, int round, struct sc_error *error)
{
    int64_t began_ns = sc_monotonic_ns();
    g_free(contest->expected);
    contest->expected = trades_ask_sqlite(contest->path, error);
    contest->figures[SHELL][round] = seconds_since(began_ns);
    g_autofree char *duckdb = g_find_program_in_path("duckdb");
    if (!contest->expected || !duckdb)
        return contest->expected != NULL;
    began_ns = sc_monotonic_ns();
    g_autofree char *answer = trades_ask_duckdb(contest->path, error);
    contest->figures[DUCKDB][round] = seconds_since(began_ns);
    return answer != NULL;
}

static bool play_round(struct contest *contest, int round, struct sc_error *error)
{
    g_auto(stage_t) stage = {0};
    double(*figures)[ROUNDS_MAX] = contest->figures;
    if (contest->has_rivals || round == 0) {
        if (!time_rivals(contest, round, error))
            return false;
    } else {
        figures[SHELL][round] = figures[SHELL][0];
        figures[DUCKDB][round] = figures[DUCKDB][0];
    }
    if (!stage_open(&stage, contest->folder, error) ||
        !time_and_check(time_report, &stage, contest->expected, &figures[FIRST][round], error) ||
        !time_and_check(time_report, &stage, contest->expected, &figures[AGAIN][round], error))
        return false;
    figures[PEAK_MB][round] = MAX(stage.peak_mb, peak_mb_with_children(stage.server->process));
    return true;
}

static void print_line(const char *label, const double *figures)
{
    g_autofree char *duckdb = g_strdup_printf("%.2f", figures[DUCKDB]);
    printf("%-8s%12.2f%12s%12.2f%12.3f%12.0f\n", label, figures[SHELL],
           figures[DUCKDB] > 0 ? duckdb : "absent", figures[FIRST], figures[AGAIN],
           figures[PEAK_MB]);
}

static bool play(struct contest *contest, const struct trials *trials, int trades,
                 double medians[static FIGURES], struct sc_error *error)
{
    int rounds = MIN(trials->rounds, ROUNDS_MAX);
    printf("\n%d synthetic trades, in seconds%s\n%-8s%12s%12s%12s%12s%12s\n", trades,
           contest->has_rivals ? "" : "; the rivals run once", "round", "sqlite3", "duckdb",
           "report", "unchanged", "peak MB");
    if (!trades_write(contest->path, trades, (guint32)trials->fill.seed, error))
        return false;
    for (int round = 0; round < rounds; round++) {
        if (!play_round(contest, round, error))
            return false;
        for (int i = 0; i < FIGURES; i++)
            medians[i] = contest->figures[i][round];
        g_autofree char *label = g_strdup_printf("%d", round + 1);
        print_line(label, medians);
    }
    for (int i = 0; i < FIGURES; i++)
        medians[i] = median_of(contest->figures[i], rounds);
    print_line("median", medians);
    printf("The report takes %.2f of the shell's time, and on unchanged input is %.1f times as "
           "fast.\n",
           medians[FIRST] / medians[SHELL], medians[FIRST] / medians[AGAIN]);
    return true;
}

static bool measure_large(const struct trials *trials, const char *folder, const char *path,
                          struct sc_error *error)
{
    struct contest base = {folder, path, .has_rivals = true};
    struct contest larger = {folder, path, .has_rivals = false};
    double at_base[FIGURES], at_larger[FIGURES];
    bool played = play(&base, trials, trials->load, at_base, error) &&
                  play(&larger, trials, LARGER_BY * trials->load, at_larger, error);
    g_free(base.expected);
    g_free(larger.expected);
    if (played)
        printf("%d times the trades take %.1f times as long.\n", LARGER_BY,
               at_larger[FIRST] / at_base[FIRST]);
    return played;
}

/* ---- Small files ---- */

/* Each run has a file of its own, so that nothing is reused. */
static bool measure_small(const struct trials *trials, const char *folder, const char *path,
                          struct sc_error *error)
{
    static timer *const timers[] = {time_report, time_command};
    g_auto(stage_t) stage = {0};
    double seconds[2][SMALL_ROUNDS];
    if (!stage_open(&stage, folder, error))
        return false;
    for (int i = 0; i < 2 * SMALL_ROUNDS; i++) {
        g_autofree char *expected =
            trades_write(path, SMALL_TRADES, (guint32)trials->fill.seed + (guint32)i, error)
                ? trades_ask_sqlite(path, error)
                : NULL;
        if (!expected ||
            !time_and_check(timers[i % 2], &stage, expected, &seconds[i % 2][i / 2], error))
            return false;
    }
    printf("%d new synthetic trades, as the median of %d: %.1f ms over NATS, and %.1f ms through "
           "`engine-ctl report run --wait`.\n",
           SMALL_TRADES, SMALL_ROUNDS, 1000 * median_of(seconds[0], SMALL_ROUNDS),
           1000 * median_of(seconds[1], SMALL_ROUNDS));
    return true;
}

bool measure_reports(const struct trials *trials, struct sc_error *error)
{
    const char *parent = trials->fill.data_dir;
    g_autoptr(temp_folder_t) folder =
        check_unused(parent, error) ? temp_folder_new(parent, error) : NULL;
    if (!folder)
        return false;
    g_autofree char *path = g_build_filename(folder, "trades.csv", NULL);
    return measure_small(trials, folder, path, error) && measure_large(trials, folder, path, error);
}
