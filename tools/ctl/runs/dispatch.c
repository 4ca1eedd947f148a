/* The verbs that hold commands back. */
#include "proto/answer.h"
#include "proto/subjects.h"
#include "tools/ctl/cells.h"
#include "tools/ctl/output.h"
#include "tools/ctl/runs/step_subjects.h"
#include "tools/ctl/verbs.h"

static bool set_paused(struct ctl *ctl, const char *subject, const char *state,
                       struct sc_error *error)
{
    const char *type = ctl_operand(ctl, 0);
    bool all = ctl_flag(ctl, "all") != NULL;
    if (all == (type != NULL))
        return misuse(ctl, error, "%s needs either TYPE or --all", ctl->verb->name);
    cJSON *body = body_with("type", type);
    cJSON_AddBoolToObject(body, "all", all);
    struct sc_span answer = ctl_ask(ctl, subject, body, error);
    return say_outcome(ctl, answer, "%s is %s", all ? "every type" : type, state);
}

static bool pause_dispatch(struct ctl *ctl, struct sc_error *error)
{
    return set_paused(ctl, SC_SUBJECT_DISPATCH_PAUSE, "paused", error);
}

static bool resume_dispatch(struct ctl *ctl, struct sc_error *error)
{
    return set_paused(ctl, SC_SUBJECT_DISPATCH_RESUME, "going on", error);
}

/* It may be meant for a definition that is still to come, or for runs of an older version. */
static void warn_if_unused(struct ctl *ctl, const char *subject)
{
    struct sc_error ignored;
    g_autoptr(GTree) subjects = step_subjects(ctl, &ignored);
    if (subjects && !g_tree_lookup(subjects, subject))
        complain("warning: no workflow's newest version has a step on %s", subject);
}

static bool set_rate(struct ctl *ctl, const char *subject, const char *limit,
                     struct sc_error *error)
{
    cJSON *body = body_with("subject", subject);
    sc_add_text(body, "rate", limit);
    if (!ctl_ask(ctl, SC_SUBJECT_DISPATCH_RATE, body, error).text)
        return false;
    if (limit)
        warn_if_unused(ctl, subject);
    return true;
}

/* Without RATE it only looks: a question must not lift a limit. */
static bool rate(struct ctl *ctl, struct sc_error *error)
{
    const char *subject = ctl_operand(ctl, 0), *limit = ctl_operand(ctl, 1);
    if (limit) {
        limit = strcmp(limit, "off") == 0 ? NULL : limit;
        if (limit && !sc_rate_parse(limit, &(int64_t){0}))
            return misuse(ctl, error, "RATE \"%.200s\": must be like 50/s, 600/m or 1/30s, or off",
                          limit);
        if (!set_rate(ctl, subject, limit, error))
            return false;
    } else {
        struct sc_span status = ctl_ask(ctl, SC_SUBJECT_STATUS, cJSON_CreateObject(), error);
        if (!status.text)
            return false;
        limit = sc_json_text(sc_json_member(sc_json_member(status, "rates"), subject), &ctl->arena);
    }
    cJSON *answer = sc_answer_new();
    sc_add_text(answer, "subject", subject);
    sc_add_text(answer, "rate", limit);
    return say_outcome(ctl, json_of(answer, &ctl->arena), "%s %s%s", subject,
                       limit ? "is limited to " : "has no rate limit", limit ? limit : "");
}

const struct verb dispatch_verbs[] = {
    {
        .name = "pause",
        .operands = "[TYPE]",
        .summary = "send no more of a workflow's commands, and stop its deadlines",
        .details = LINES("Starts and answers are still taken. A pause outlasts restarts."),
        .examples = LINES("engine-ctl pause order", "engine-ctl pause --all"),
        .flags = FLAGS({"all", NULL, NULL, "every workflow, with those that are defined later"}),
        .finder = "definitions",
        .run = pause_dispatch,
    },
    {
        .name = "resume",
        .operands = "[TYPE]",
        .summary = "end a pause",
        .examples = LINES("engine-ctl resume order", "engine-ctl resume --all"),
        .flags = FLAGS({"all", NULL, NULL, "every workflow"}),
        .finder = "definitions",
        .run = resume_dispatch,
    },
    {
        .name = "rate",
        .operands = "SUBJECT [RATE]",
        .summary = "limit how fast commands go to a subject, or show the limit",
        .details =
            LINES("RATE is like 50/s, 600/m or 1/30s; off removes it. It outlasts restarts."),
        .examples = LINES("engine-ctl rate pay.charge 50/s", "engine-ctl rate pay.charge off"),
        .run = rate,
    },
    {0},
};
