#include "tools/ctl/watch.h"

#include "proto/reports.h"
#include "proto/subjects.h"
#include "tools/ctl/output.h"
#include "tools/ctl/runs/run_view.h"

#define LIVE_PAUSE_NS (100 * SC_MILLISECOND)
#define QUIET_PAUSE_NS SC_SECOND

/* A look at a long chain or history is costly for the server, so it is followed by this many times
 * its own length in rest. That has a limit, as a look may also have lasted through an outage. */
enum { REST_FACTOR = 4 };
#define LONGEST_REST_NS (4 * SC_SECOND)

struct sight {
    bool open;
    const char *status;
    struct sc_span run; /* may be absent */
};

struct quarry {
    const char *noun, *show_verb;
    const char *subject, *id_member, *notices;
    bool (*look)(struct ctl *ctl, const char *id, struct sight *sight, struct sc_arena *arena,
                 struct sc_error *error);
};

bool wants_to_wait(const struct ctl *ctl)
{
    return ctl_flag(ctl, "wait") || ctl_flag(ctl, "timeout");
}

struct sc_span glance_at_run(struct ctl *ctl, const char *id, struct sc_arena *arena,
                             struct sc_error *error)
{
    cJSON *body = body_with("instance_id", id);
    cJSON_AddFalseToObject(body, "payloads");
    return sc_json_member(session_ask(ctl->session, SC_SUBJECT_INSTANCES_GET, body, arena, error),
                          "instance");
}

static bool look_at_run(struct ctl *ctl, const char *id, struct sight *sight,
                        struct sc_arena *arena, struct sc_error *error)
{
    sight->run = glance_at_run(ctl, id, arena, error);
    sight->status = text_in(sight->run, "/status", arena);
    sight->open = sc_run_is_open(sc_word_value(&sc_run_statuses, sight->status));
    return sight->run.text != NULL;
}

static bool look_at_report(struct ctl *ctl, const char *id, struct sight *sight,
                           struct sc_arena *arena, struct sc_error *error)
{
    struct sc_span answer = session_ask(ctl->session, SC_REPORT_SUBJECT_INSTANCES_GET,
                                        body_with("report_instance_id", id), arena, error);
    if (!answer.text)
        return false;
    sight->status = text_in(answer, "/instance/state", arena);
    sight->open = sc_report_is_open(sc_word_value(&sc_report_states, sight->status));
    const char *run_id = text_in(answer, "/instance/instance_id", arena);
    if (!sight->open || !*run_id)
        return true;
    /* The start may not have reached the engine yet. */
    sight->run = glance_at_run(ctl, run_id, arena, error);
    return sight->run.text || error->code == SC_CODE_NOT_FOUND;
}

/* With no frame to show it, a missing worker would look like a hang. */
static bool tell_of_missing_worker(struct sc_span run, struct sc_arena *arena)
{
    for (struct sc_json_walk step = sc_json_walk(array_in(run, "/steps")); sc_json_next(&step);) {
        if (strcmp(text_in(step.value, "/waiting_for", arena), "worker") == 0) {
            complain("still waiting, though no worker serves %s; start one for the step %s",
                     text_in(step.value, "/subject", arena), text_in(step.value, "/name", arena));
            return true;
        }
    }
    return false;
}

/* So would a pause, a queue, or a signal that has not come. */
static bool tell_of_holdup(struct sc_span run, struct sc_arena *arena)
{
    const char *holdup = NULL;
    for (struct sc_json_walk step = sc_json_walk(array_in(run, "/steps")); sc_json_next(&step);) {
        if (strcmp(text_in(step.value, "/waiting_for", arena), "signal") == 0)
            holdup = "needs a signal";
    }
    if (strcmp(text_in(run, "/status", arena), "queued") == 0)
        holdup = "is queued";
    if (is_true_in(run, "/paused"))
        holdup = "is paused";
    if (holdup)
        complain("still waiting, as the run %s; `engine-ctl why %s` says more", holdup,
                 shell_word(text_in(run, "/instance_id", arena), arena));
    return holdup || tell_of_missing_worker(run, arena);
}

static const struct quarry a_run = {
    "run", "show", SC_SUBJECT_INSTANCES_GET, "instance_id", SC_FINISHED_PREFIX ">", look_at_run,
};

static const struct quarry a_report = {
    "report",
    "report show",
    SC_REPORT_SUBJECT_INSTANCES_GET,
    "report_instance_id",
    SC_REPORT_FINISHED_PREFIX ">",
    look_at_report,
};

/* `narrator` may be NULL. */
static bool follow(struct ctl *ctl, const struct quarry *quarry, const char *id,
                   const struct narrator *narrator, struct sc_error *error)
{
    session_begin_waiting(ctl->session, quarry->notices, flag_duration(ctl, "timeout", 0));
    int64_t began_ns = sc_monotonic_ns();
    for (bool told = false;;) {
        SC_ARENA(arena);
        struct sight sight = {0};
        int64_t looked_ns = sc_monotonic_ns();
        if (!quarry->look(ctl, id, &sight, &arena, error) ||
            (narrator && !narrator->tell(narrator->context, sight.run, sight.open, error)))
            return false;
        if (!sight.open)
            return true;
        bool draws = !ctl->json && frame_height_max() > 0;
        if (draws)
            draw_progress(sc_arena_printf(&arena, "%s %s: %s", quarry->noun, id, sight.status),
                          sight.run);
        bool live = draws || narrator;
        if (!live && !told && looked_ns - began_ns > SESSION_GRACE_NS)
            told = tell_of_holdup(sight.run, &arena);
        int64_t rest_ns = REST_FACTOR * (sc_monotonic_ns() - looked_ns);
        int64_t pause_ns = live ? CLAMP(rest_ns, LIVE_PAUSE_NS, LONGEST_REST_NS) : QUIET_PAUSE_NS;
        if (!session_pause(ctl->session, pause_ns, quarry->id_member, id, error))
            return false;
    }
}

static struct sc_span watch(struct ctl *ctl, const struct quarry *quarry, const char *id,
                            struct sc_error *error)
{
    /* An outage is outlasted, but a server that was never there is an error. */
    if (!ctl->session->was_answered &&
        !ctl_ask(ctl, quarry->subject, body_with(quarry->id_member, id), error).text)
        return SC_NO_SPAN;
    if (follow(ctl, quarry, id, NULL, error))
        return ctl_ask(ctl, quarry->subject, body_with(quarry->id_member, id), error);
    if (error->code == SC_CODE_UNAVAILABLE)
        sc_error_set(error, error->code,
                     "%s; the %s goes on, and `engine-ctl %s %s --wait` follows it", error->message,
                     quarry->noun, quarry->show_verb, shell_word(id, &ctl->arena));
    return SC_NO_SPAN;
}

static void point_to_why(struct ctl *ctl, const char *id, struct sc_error *error)
{
    if (ctl->session->waiting && error->code == SC_CODE_UNAVAILABLE)
        sc_error_set(error, error->code, "%s; `engine-ctl why %s` says what the run waits for",
                     error->message, shell_word(id, &ctl->arena));
}

struct sc_span watch_run(struct ctl *ctl, const char *id, struct sc_error *error)
{
    struct sc_span answer = watch(ctl, &a_run, id, error);
    if (!answer.text)
        point_to_why(ctl, id, error);
    return answer;
}

struct sc_span watch_report(struct ctl *ctl, const char *id, struct sc_error *error)
{
    return watch(ctl, &a_report, id, error);
}

bool narrate_run(struct ctl *ctl, const char *id, struct narrator narrator, struct sc_error *error)
{
    if (follow(ctl, &a_run, id, &narrator, error))
        return true;
    point_to_why(ctl, id, error);
    return false;
}
