#include "tools/ctl/runs/history.h"

#include "proto/subjects.h"
#include "tools/ctl/listing.h"
#include "tools/ctl/output.h"
#include "tools/ctl/runs/one_run.h"
#include "tools/ctl/runs/run_view.h"
#include "tools/ctl/watch.h"

#define LOOK_PAUSE_NS (200 * SC_MILLISECOND)

/* A look at a long history is costly for the server, which gets this many times as long to rest. */
enum { REST_FACTOR = 4, EVENT_WIDTH = 14 };

bool print_history(struct ctl *ctl, struct sc_error *error)
{
    static const struct listing listing = {SC_SUBJECT_INSTANCES_HISTORY, "history", ALL_ROWS,
                                           history_columns, "Nothing has happened."};
    return print_listing(ctl, &listing, body_with("instance_id", ctl_operand(ctl, 0)), error);
}

/* An event has no id, and its place and time can change: a first send is inferred until the step
 * has a row. So events are told apart by what they say, and equal ones are counted. */
struct tally {
    unsigned printed, seen, look;
};

struct follower {
    bool json;
    GHashTable *tallies;
    unsigned look;
};

static void print_if_new(void *context, struct sc_span event)
{
    struct follower *follower = context;
    SC_ARENA(arena);
    const char *about =
        joined(as_event_step(event, &arena), " on ", text_in(event, "/subject", &arena), &arena);
    char *words = g_strchomp(
        g_strdup_printf("%-*s  %s", EVENT_WIDTH, text_in(event, "/event", &arena),
                        joined(about, ": ", text_in(event, "/message", &arena), &arena)));
    if (!g_hash_table_contains(follower->tallies, words))
        g_hash_table_insert(follower->tallies, g_strdup(words), g_new0(struct tally, 1));
    struct tally *tally = g_hash_table_lookup(follower->tallies, words);
    tally->seen = tally->look == follower->look ? tally->seen + 1 : 1;
    tally->look = follower->look;
    if (tally->seen > tally->printed) {
        tally->printed++;
        if (follower->json)
            print_json(event);
        else
            say("%s  %s", as_precise_time(sc_json_member(event, "at"), &arena), words);
    }
    g_free(words);
}

static bool follow(struct ctl *ctl, struct sc_error *error)
{
    const char *id = ctl_operand(ctl, 0);
    g_autoptr(cJSON) body = body_with("instance_id", id);
    g_autoptr(GHashTable) tallies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct follower follower = {ctl->json, tallies, 0};
    session_begin_waiting(ctl->session, SC_FINISHED_PREFIX ">", flag_duration(ctl, "timeout", 0));
    for (;; follower.look++) {
        SC_ARENA(arena);
        int64_t looked_ns = sc_monotonic_ns();
        /* The status first: the history of a run that has ended is whole. */
        struct sc_span run = glance_at_run(ctl, id, &arena, error);
        struct paging events = ctl_paging(ctl, SC_SUBJECT_INSTANCES_HISTORY, "history", body);
        if (!run.text || !paging_visit(&events, print_if_new, &follower, &arena, error) ||
            !output_flush(error))
            return false;
        const char *status = text_in(run, "/status", &arena);
        if (!sc_run_is_open(sc_word_value(&sc_run_statuses, status)))
            return judge_end(run, sc_run_succeeded, error);
        if (!ctl->json && frame_height_max() > 0)
            draw_progress(sc_arena_printf(&arena, "run %s: %s", id, status), run);
        int64_t rest_ns = REST_FACTOR * (sc_monotonic_ns() - looked_ns);
        if (!session_pause(ctl->session, MAX(rest_ns, LOOK_PAUSE_NS), "instance_id", id, error))
            return false;
    }
}

bool follow_history(struct ctl *ctl, struct sc_error *error)
{
    if (follow(ctl, error))
        return true;
    point_to_why(ctl, ctl_operand(ctl, 0), error);
    return false;
}
