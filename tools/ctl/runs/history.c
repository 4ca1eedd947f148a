#include "tools/ctl/runs/history.h"

#include "proto/subjects.h"
#include "tools/ctl/listing.h"
#include "tools/ctl/output.h"
#include "tools/ctl/runs/one_run.h"
#include "tools/ctl/runs/run_view.h"
#include "tools/ctl/watch.h"

enum { EVENT_WIDTH = 14 };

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
    struct ctl *ctl;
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
        if (follower->ctl->json)
            print_json(event);
        else
            say("%s  %s", as_precise_time(sc_json_member(event, "at"), &arena), words);
    }
    g_free(words);
}

/* The run was looked at first, so if it has ended, the history that is read here is whole. */
static bool print_new_events(void *context, struct sc_span run, bool is_open,
                             struct sc_error *error)
{
    struct follower *follower = context;
    SC_ARENA(arena);
    g_autoptr(cJSON) body = body_with("instance_id", ctl_operand(follower->ctl, 0));
    struct paging events = ctl_paging(follower->ctl, SC_SUBJECT_INSTANCES_HISTORY, "history", body);
    follower->look++;
    return paging_visit(&events, print_if_new, follower, &arena, error) && output_flush(error) &&
           (is_open || judge_end(run, sc_run_succeeded, error));
}

bool follow_history(struct ctl *ctl, struct sc_error *error)
{
    g_autoptr(GHashTable) tallies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct follower follower = {.ctl = ctl, .tallies = tallies};
    return narrate_run(ctl, ctl_operand(ctl, 0), (struct narrator){print_new_events, &follower},
                       error);
}
