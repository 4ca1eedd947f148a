#include "tools/alerts/watch.h"

#include "tools/alerts/bell.h"
#include "tools/alerts/judge.h"
#include "tools/alerts/notices.h"

/* The wall clock can jump, so it is looked at often, and not waited for. */
static const int64_t nap_ns = 100 * SC_MILLISECOND;
/* A minute's last facts are committed a moment after it has ended. */
static const int64_t lag_ns = 2 * SC_SECOND;
static const int64_t retry_ns = 2 * SC_SECOND;
/* Ticks that were missed are made up for, in order, if they are no older than this. */
static const int64_t catch_up_ns = 15 * SC_MINUTE;

struct watch {
    struct alerts *alerts;
    struct bell bell;
    GThread *thread;
};

/* One evaluation of each rule that is due. */
struct round {
    struct alerts *alerts;
    int64_t tick_ns;
    bool retries; /* those too that had no answer at this tick */
    GPtrArray *evaluations;
};

static void evaluation_free(void *pointer)
{
    struct evaluation *evaluation = pointer;
    g_array_unref(evaluation->reading.samples);
    sc_arena_release(&evaluation->arena);
    g_free(evaluation);
}

/* Only statistics can be asked about the past. */
static int64_t tick_to_read(const struct rule *rule, int64_t judged_ns, int64_t now_ns)
{
    if (rule->signal != SC_SIGNAL_STATS || judged_ns == 0)
        return now_ns;
    return CLAMP(judged_ns + SC_MINUTE, now_ns - catch_up_ns, now_ns);
}

static void collect(void *context, struct db *db)
{
    struct round *round = context;
    g_auto(db_rows) rows =
        db_query(db,
                 "SELECT content, watched_since, judged_tick, completed_as_of FROM rules"
                 " WHERE tried_tick IS NOT ? OR (? AND cause NOT NULL) ORDER BY name",
                 DB_INT(round->tick_ns), DB_INT(round->retries));
    while (db_next(&rows)) {
        struct evaluation *evaluation = g_new0(struct evaluation, 1);
        struct reading *reading = &evaluation->reading;
        evaluation->content = sc_arena_copy(&evaluation->arena, db_span(&rows, 0));
        evaluation->watched_since_ns = db_int(&rows, 1);
        reading->samples = g_array_new(false, false, sizeof(struct sample));
        bool is_valid = rule_parse(sc_span_of(evaluation->content), &evaluation->arena,
                                   &evaluation->rule, &reading->fault);
        reading->tick_ns = is_valid
                               ? tick_to_read(&evaluation->rule, db_int(&rows, 2), round->tick_ns)
                               : round->tick_ns;
        if (db_text(&rows, 3))
            reading->completed_as_of = sc_arena_copy(&evaluation->arena, db_span(&rows, 3));
        g_ptr_array_add(round->evaluations, evaluation);
    }
}

static void judge_all(void *context, struct db *db G_GNUC_UNUSED)
{
    struct round *round = context;
    for (unsigned i = 0; i < round->evaluations->len; i++)
        judge(round->alerts, round->evaluations->pdata[i], round->tick_ns);
}

static void see_to_notices(void *alerts, struct db *db G_GNUC_UNUSED)
{
    notices_tick(alerts);
}

/* Says whether any rule is still behind the tick. Sets *unanswered if a role was unavailable. */
static bool make_round(struct alerts *alerts, int64_t tick_ns, bool retries, bool *unanswered)
{
    g_autoptr(GPtrArray) evaluations = g_ptr_array_new_with_free_func(evaluation_free);
    struct round round = {alerts, tick_ns, retries, evaluations};
    if (!service_call(alerts->service, collect, &round) || evaluations->len == 0)
        return false;
    bool is_behind = false;
    struct asker *asker = asker_new(alerts->service, alerts->host);
    for (unsigned i = 0; i < evaluations->len; i++) {
        struct evaluation *evaluation = evaluations->pdata[i];
        if (evaluation->rule.watched)
            signal_read(evaluation, asker);
        *unanswered |= evaluation->reading.fault.code == SC_CODE_UNAVAILABLE;
        is_behind |= evaluation->reading.tick_ns != tick_ns;
    }
    asker_free(asker);
    /* A role that is silent because this process is stopping is no news. */
    return !host_wait(alerts->host, 0) && service_call(alerts->service, judge_all, &round) &&
           is_behind;
}

static void *keep_watch(void *context)
{
    struct watch *watch = context;
    struct alerts *alerts = watch->alerts;
    int64_t last_tick_ns = 0, retry_at_ns = 0;
    for (enum bell_news news = BELL_RUNG; news != BELL_STOPPED;
         news = bell_wait(&watch->bell, nap_ns)) {
        int64_t tick_ns = (sc_wall_clock_ns() - lag_ns) / SC_MINUTE * SC_MINUTE;
        bool is_new = tick_ns != last_tick_ns, retries = sc_monotonic_ns() >= retry_at_ns;
        if (!is_new && !retries && news == BELL_QUIET)
            continue;
        if (is_new && !service_call(alerts->service, see_to_notices, alerts))
            break;
        last_tick_ns = tick_ns;
        if (retries)
            retry_at_ns = TIMER_NEVER;
        bool unanswered = false;
        while (make_round(alerts, tick_ns, retries, &unanswered))
            retries = false;
        if (unanswered)
            retry_at_ns = MIN(retry_at_ns, sc_monotonic_ns() + retry_ns);
    }
    return NULL;
}

struct watch *watch_start(struct alerts *alerts)
{
    struct watch *watch = g_new0(struct watch, 1);
    watch->alerts = alerts;
    watch->thread = g_thread_new("alerts-watch", keep_watch, watch);
    return watch;
}

void watch_wake(struct watch *watch)
{
    bell_ring(&watch->bell);
}

void watch_close(struct watch *watch)
{
    if (!watch)
        return;
    bell_stop(&watch->bell);
    g_thread_join(watch->thread);
    g_free(watch);
}
