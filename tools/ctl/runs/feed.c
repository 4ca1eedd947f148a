/* Ends come as notices. Starts have none, and are found by listing what is newer than the last. */
#include "tools/ctl/runs/feed.h"

#include "proto/answer.h"
#include "proto/bounds.h"
#include "proto/client/message.h"
#include "proto/subjects.h"
#include "tools/ctl/input.h"
#include "tools/ctl/output.h"
#include "tools/ctl/runs/run_view.h"

enum { ROUND_MS = 200, EVENT_WIDTH = 19, MICROSECOND_NS = 1000 };

struct feed {
    struct ctl *ctl;
    const char *type;
    int64_t newest_start_ns;
};

/* One round's events, as JSON. */
struct round {
    struct sc_arena *arena;
    GPtrArray *starts, *ends;
    int64_t newest_start_ns;
};

static void *event_of(struct sc_span run, const char *event, int64_t at_ns, struct sc_arena *arena)
{
    cJSON *object = body_with("event", event);
    sc_add_instant(object, "at", at_ns);
    sc_add_json(object, "type", sc_json_member(run, "type"));
    sc_add_json(object, "instance_id", sc_json_member(run, "instance_id"));
    sc_add_json(object, "failure_reason",
                strcmp(event, "started") == 0 ? SC_NO_SPAN : sc_json_member(run, "failure_reason"));
    return (void *)json_of(object, arena).text;
}

static void print_event(const struct ctl *ctl, const char *json, struct sc_arena *arena)
{
    struct sc_span event = sc_span_of(json);
    if (ctl->json) {
        print_json(event);
        return;
    }
    say("%s  %-*s  %s  %s", as_precise_time(sc_json_member(event, "at"), arena), EVENT_WIDTH,
        text_in(event, "/event", arena), text_in(event, "/type", arena),
        joined(text_in(event, "/instance_id", arena), "  ",
               text_in(event, "/failure_reason", arena), arena));
}

static void add_end(struct round *round, natsMsg *notice)
{
    struct sc_span run = sc_message_body(notice);
    struct sc_error ignored;
    if (sc_json_validate(&run, SC_MESSAGE_DEPTH_MAX, &ignored))
        g_ptr_array_add(round->ends, event_of(run, text_in(run, "/status", round->arena),
                                              sc_wall_clock_ns(), round->arena));
}

static void gather_ends(natsSubscription *notices, struct round *round)
{
    int64_t end_ns = sc_monotonic_ns() + ROUND_MS * SC_MILLISECOND;
    for (int64_t left_ms; (left_ms = (end_ns - sc_monotonic_ns()) / SC_MILLISECOND) > 0;) {
        natsMsg *notice = NULL;
        natsStatus status = natsSubscription_NextMsg(&notice, notices, left_ms);
        if (status == NATS_OK)
            add_end(round, notice);
        else if (status == NATS_SLOW_CONSUMER)
            complain("runs end faster than they can be shown, and some are left out");
        else if (status != NATS_TIMEOUT)
            nats_Sleep(left_ms);
        sc_message_free(notice);
    }
}

static void add_start(void *context, struct sc_span run)
{
    struct round *round = context;
    int64_t at_ns = sc_json_instant_at(run, "/started_at");
    round->newest_start_ns = MAX(round->newest_start_ns, at_ns);
    g_ptr_array_add(round->starts, event_of(run, "started", at_ns, round->arena));
}

/* The ends are gathered first and printed last, so that none comes before its run's start. */
static bool take_round(struct feed *feed, struct sc_error *error)
{
    SC_ARENA(arena);
    g_autoptr(GPtrArray) starts = g_ptr_array_new();
    g_autoptr(GPtrArray) ends = g_ptr_array_new();
    struct round round = {&arena, starts, ends, feed->newest_start_ns};
    gather_ends(feed->ctl->session->broker.notices, &round);

    g_autoptr(cJSON) filter = body_with("type", feed->type);
    sc_add_instant(filter, "since", feed->newest_start_ns + MICROSECOND_NS);
    struct paging runs = ctl_paging(feed->ctl, SC_SUBJECT_INSTANCES_LIST, "instances", filter);
    if (!paging_visit(&runs, add_start, &round, &arena, error))
        return false;
    feed->newest_start_ns = round.newest_start_ns;
    for (unsigned i = starts->len; i-- > 0;)
        print_event(feed->ctl, starts->pdata[i], &arena);
    for (unsigned i = 0; i < ends->len; i++)
        print_event(feed->ctl, ends->pdata[i], &arena);
    return true;
}

bool follow_feed(struct ctl *ctl, const char *type, struct sc_error *error)
{
    const char *notices = sc_arena_printf(&ctl->arena, SC_FINISHED_PREFIX "%s", type ? type : ">");
    ctl->session->broker.notices_subject = notices;
    cJSON *body = body_with("type", type);
    sc_add_integer(body, "limit", 1);
    struct sc_span newest = ctl_ask(ctl, SC_SUBJECT_INSTANCES_LIST, body, error);
    if (!newest.text)
        return false;

    struct feed feed = {ctl, type, sc_json_instant_at(newest, "/instances/0/started_at")};
    session_begin_waiting(ctl->session, notices, flag_duration(ctl, "timeout", 0));
    if (!ctl->json)
        remark("Watching %s start and end; Ctrl-C stops.",
               type ? sc_arena_printf(&ctl->arena, "runs of %s", type) : "all runs");
    while (session_pause(ctl->session, 0, NULL, NULL, error) && take_round(&feed, error)) {
        if (!output_flush(error))
            return false;
    }
    /* A feed has no end of its own, so that of the waiting is no failure. */
    return error->code == SC_CODE_UNAVAILABLE;
}
