/* Adding, changing and looking at the scheduler's jobs. */
#include "proto/answer.h"
#include "proto/schedules.h"
#include "proto/subjects.h"
#include "tools/ctl/listing.h"
#include "tools/ctl/output.h"
#include "tools/ctl/runs/one_run.h"
#include "tools/ctl/schedules/schedules.h"

void remark_on_warning(struct sc_span answer, struct sc_arena *arena)
{
    if (is_given(sc_json_member(answer, "warning")))
        remark("Warning: %s.", text_in(answer, "/warning", arena));
}

/* ---- Cells ---- */

static const char *as_next(struct sc_span job, struct sc_arena *arena)
{
    if (is_given(sc_json_member(job, "paused_at")))
        return "paused";
    struct sc_span next = sc_json_member(job, "next_at");
    if (is_given(next))
        return as_time(next, arena);
    return sc_json_integer_at(job, "/unanswered") > 0 ? "held up" : "never";
}

/* A trigger accepts a firing even if it makes no run of it, and says so in its answer. */
static const char *as_outcome(struct sc_span entry, struct sc_arena *arena)
{
    const char *made = text_in(entry, "/answer/state", arena);
    if (g_str_equal(made, "skipped") || g_str_equal(made, "failed"))
        return made;
    return is_true_in(entry, "/answer/duplicate") ? "duplicate" : text_in(entry, "/state", arena);
}

static const char *as_brief_outcome(struct sc_span entry, struct sc_arena *arena)
{
    return joined(as_outcome(entry, arena), ": ", as_brief(sc_json_member(entry, "message"), arena),
                  arena);
}

static const char *as_detail(struct sc_span entry, struct sc_arena *arena)
{
    const char *detail = text_in(entry, "/message", arena);
    if (sc_json_integer_at(entry, "/count") > 1)
        detail = sc_arena_printf(arena, "%s, up to %s",
                                 count_text(sc_json_integer_at(entry, "/count"), "firing", arena),
                                 as_time(sc_json_member(entry, "last_scheduled_at"), arena));
    if (!*detail)
        detail = text_in(entry, "/answer/report_instance_id", arena);
    if (!*detail)
        detail = text_in(entry, "/answer/instance_id", arena);
    return joined(detail, "; ", text_in(entry, "/note", arena), arena);
}

static const char *as_catch_up(struct sc_span job, struct sc_arena *arena)
{
    return joined(text_in(job, "/catch_up", arena), ", up to ",
                  text_in(job, "/catch_up_limit", arena), arena);
}

/* ---- Changing ---- */

static bool tell_change(struct ctl *ctl, struct sc_span job, const char *change)
{
    struct sc_arena *arena = &ctl->arena;
    struct sc_span next = sc_json_member(job, "next_at");
    bool paused = is_given(sc_json_member(job, "paused_at"));
    if (ctl->json)
        print_json(job);
    else if (is_given(next))
        say("%s is %s, and next fires at %s", ctl_operand(ctl, 0), change, as_time(next, arena));
    else if (paused && !g_str_has_suffix(change, "paused"))
        say("%s is %s, and stays paused", ctl_operand(ctl, 0), change);
    else
        say("%s is %s", ctl_operand(ctl, 0), change);
    remark_on_warning(job, arena);
    return true;
}

/* Or each firing would be refused, when nobody is looking. */
static bool check_workflow(struct ctl *ctl, const char *type, struct sc_span request,
                           struct sc_error *error)
{
    if (sc_json_kind(request) != SC_JSON_OBJECT)
        return misuse(ctl, error,
                      "REQUEST: must be an object, to which each firing adds its scheduled_at and "
                      "as_of");
    struct sc_span found = ctl_ask(ctl, SC_SUBJECT_DEFINITIONS_GET, body_with("type", type), error);
    if (!found.text)
        return false;
    return !is_given(sc_json_member(found, "owner")) ||
           sc_fail(error, SC_CODE_CONFLICT,
                   "only its owner, %s, may start the workflow %s; a report is scheduled by the "
                   "`schedule` in its definition",
                   text_in(found, "/owner", &ctl->arena), type);
}

static cJSON *job_from_flags(const struct ctl *ctl, struct sc_span request)
{
    cJSON *job = body_with("name", ctl_operand(ctl, 0));
    sc_add_text(job, "cron", ctl_operand(ctl, 1));
    sc_add_text(job, "time_zone", ctl_flag(ctl, "tz"));
    sc_add_text(job, "catch_up", ctl_flag(ctl, "catch-up"));
    if (ctl_flag(ctl, "catch-up-limit"))
        sc_add_integer(job, "catch_up_limit", flag_count(ctl, "catch-up-limit", 0));
    const GPtrArray *calendars = ctl_flag_values(ctl, "calendar");
    if (calendars)
        cJSON_AddItemToObject(
            job, "calendars",
            cJSON_CreateStringArray((const char *const *)calendars->pdata, (int)calendars->len));
    const char *type = ctl_flag(ctl, "workflow");
    sc_add_text(job, "subject", type ? SC_SUBJECT_WORKFLOW_TRIGGER : ctl_flag(ctl, "subject"));
    if (type) {
        cJSON *body = cJSON_AddObjectToObject(job, "body");
        sc_add_text(body, "type", type);
        sc_add_json(body, "request", request);
    } else {
        sc_add_json(job, "body", request);
    }
    return job;
}

bool add_job(struct ctl *ctl, struct sc_error *error)
{
    const char *type = ctl_flag(ctl, "workflow"), *subject = ctl_flag(ctl, "subject");
    if (!type == !subject)
        return misuse(ctl, error, "say what to fire, with either --workflow or --subject");
    if (g_strcmp0(subject, SC_SUBJECT_WORKFLOW_TRIGGER) == 0)
        return misuse(ctl, error, "--subject: a workflow is scheduled with --workflow TYPE");
    struct sc_span request = SC_LITERAL("{}");
    if (!read_payload_operand(ctl, 2, "REQUEST", &request, error) ||
        (type && !check_workflow(ctl, type, request, error)))
        return false;
    struct sc_span job = ctl_ask(ctl, SC_SUBJECT_JOBS_PUT, job_from_flags(ctl, request), error);
    if (!job.text)
        return false;
    if (is_true_in(job, "/created"))
        return tell_change(ctl, job, "added");
    return tell_change(ctl, job, is_true_in(job, "/changed") ? "replaced" : "unchanged");
}

bool remove_job(struct ctl *ctl, struct sc_error *error)
{
    struct sc_span answer =
        ctl_remove_by_name(ctl, SC_SUBJECT_JOBS_GET, SC_SUBJECT_JOBS_REMOVE, error);
    return say_outcome(ctl, answer, "%s is removed", ctl_operand(ctl, 0));
}

bool pause_job(struct ctl *ctl, struct sc_error *error)
{
    struct sc_span job = ctl_ask_by_name(ctl, SC_SUBJECT_JOBS_PAUSE, error);
    return job.text &&
           tell_change(ctl, job, is_true_in(job, "/changed") ? "paused" : "already paused");
}

bool resume_job(struct ctl *ctl, struct sc_error *error)
{
    struct sc_span job = ctl_ask_by_name(ctl, SC_SUBJECT_JOBS_RESUME, error);
    return job.text &&
           tell_change(ctl, job, is_true_in(job, "/changed") ? "resumed" : "not paused");
}

/* ---- Looking ---- */

bool list_jobs(struct ctl *ctl, struct sc_error *error)
{
    static const struct column columns[] = {
        {"JOB", "/name", as_text, PLAIN},
        {"CRON", "/cron", as_text, PLAIN},
        {"ZONE", "/time_zone", as_text, PLAIN},
        {"CALENDARS", "/calendars", as_list, PLAIN},
        {"NEXT", "", as_next, PLAIN},
        {"LAST", "/last_firing/scheduled_at", as_time, PLAIN},
        {"OUTCOME", "/last_firing", as_brief_outcome, PLAIN},
        {"WARNING", "/warning", as_brief, PLAIN},
        {0},
    };
    static const struct listing listing = {
        SC_SUBJECT_JOBS_LIST, "jobs", STORED_ROWS, columns,
        "There are no such jobs; `engine-ctl schedule add` makes one, as does a `schedule` in a "
        "report's definition."};
    return print_listing(ctl, &listing, body_with("prefix", ctl_operand(ctl, 0)), error);
}

bool show_job(struct ctl *ctl, struct sc_error *error)
{
    static const struct column fields[] = {
        {"Job", "/name", as_text, PLAIN},
        {"Cron", "/cron", as_text, PLAIN},
        {"Zone", "/time_zone", as_text, PLAIN},
        {"Calendars", "/calendars", as_list, PLAIN},
        {"Catch up", "", as_catch_up, PLAIN},
        {"Subject", "/subject", as_text, PLAIN},
        {"Body", "/body", as_payload, PLAIN},
        {"Paused", "/paused_at", as_time, PLAIN},
        {"Next", "", as_next, PLAIN},
        {"Last", "/last_firing/scheduled_at", as_time, PLAIN},
        {"Outcome", "/last_firing", as_brief_outcome, PLAIN},
        {"Unanswered", "/unanswered", as_text, PLAIN},
        {"Warning", "/warning", as_text, PLAIN},
        {0},
    };
    struct sc_span answer = ctl_ask_by_name(ctl, SC_SUBJECT_JOBS_GET, error);
    if (!answer.text)
        return false;
    if (ctl->json)
        print_json(answer);
    else
        print_fields(fields, sc_json_member(answer, "job"));
    return true;
}

bool list_history(struct ctl *ctl, struct sc_error *error)
{
    static const struct column columns[] = {
        {"SCHEDULED", "/scheduled_at", as_time, PLAIN},
        {"AS OF", "/as_of", as_text, PLAIN},
        {"OUTCOME", "", as_outcome, STATUS},
        {"REASON", "/reason", as_text, PLAIN},
        {"DETAIL", "", as_detail, PLAIN},
        {0},
    };
    static const struct listing listing = {SC_SUBJECT_JOBS_HISTORY, "history", RECENT_ROWS, columns,
                                           "The job has neither fired nor passed anything over."};
    return print_listing(ctl, &listing, body_with("name", ctl_operand(ctl, 0)), error);
}
