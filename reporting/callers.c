#include "reporting/callers.h"

#include "engine/runtime/log.h"
#include "proto/subjects.h"
#include "reporting/lifecycle.h"
#include "reporting/views.h"

static const int64_t pulse_every_ns = 2 * SC_SECOND;

static void pulse_later(struct reporting *reporting)
{
    reporting->pulsing = true;
    service_set_timer(reporting->service, &reporting->pulse, sc_monotonic_ns() + pulse_every_ns);
}

void caller_add(struct reporting *reporting, const struct instance *instance, struct caller caller)
{
    db_run(reporting->db,
           "INSERT INTO callers VALUES (?, ?, ?)"
           " ON CONFLICT DO UPDATE SET attempt = max(attempt, excluded.attempt)",
           DB_INT(instance->serial), DB_INT(caller.attempt), DB_TEXT(caller.run));
    if (!sc_report_is_open(instance->state))
        caller_tell(reporting, instance);
    else if (!reporting->pulsing)
        pulse_later(reporting);
}

/* The attempt alone would not do: a step that ran out of time is retried as the same attempt. */
bool caller_retries(struct db *db, const struct instance *instance, struct caller caller)
{
    return !sc_report_is_open(instance->state) && !sc_report_succeeded(instance->state) &&
           caller.attempt > db_scalar(db, "SELECT attempt FROM callers WHERE instance = ?",
                                      DB_INT(instance->serial));
}

/* ---- The outcome ---- */

static void add_success(cJSON *event, struct db *db, const struct instance *instance)
{
    g_autofree char *warnings = view_warnings(db, instance);
    enum sc_outcome outcome = warnings ? SC_OUTCOME_COMPLETED_WITH_WARNINGS : SC_OUTCOME_COMPLETED;
    sc_add_text(event, "outcome", sc_word(&sc_outcomes, (int)outcome));
    sc_add_text(event, "message", warnings);
    cJSON_AddItemToObject(event, "result", view_outcome(db, instance));
}

/* A skipped report fails the step too: the steps after it count on results. What an operator has
 * cancelled, only an operator starts again. */
static void add_failure(cJSON *event, const struct instance *instance, const char *cause)
{
    g_autofree char *message =
        g_strdup_printf("the report %s is %s (%s): %s", instance->definition,
                        sc_word(&sc_report_states, (int)instance->state), instance->id, cause);
    sc_add_text(event, "outcome", sc_word(&sc_outcomes, SC_OUTCOME_FAILED));
    sc_add_text(event, "message", message);
    if (instance->state == SC_REPORT_CANCELLED)
        sc_add_text(event, "retry", SC_RETRY_NEVER);
}

/* NULL if no step waits. */
static cJSON *completion_event(struct db *db, const struct instance *instance)
{
    g_auto(db_rows) row = db_query(db,
                                   "SELECT trigger_run, attempt, failure_message FROM callers"
                                   " JOIN instances ON serial = instance WHERE instance = ?",
                                   DB_INT(instance->serial));
    if (!db_next(&row))
        return NULL;
    cJSON *event = cJSON_CreateObject();
    sc_add_text(event, "step_id", db_text(&row, 0));
    sc_add_integer(event, "attempt", db_int(&row, 1));
    if (sc_report_succeeded(instance->state))
        add_success(event, db, instance);
    else
        add_failure(event, instance, db_text(&row, 2));
    return event;
}

void caller_tell(struct reporting *reporting, const struct instance *instance)
{
    cJSON *event = completion_event(reporting->db, instance);
    if (event)
        errand_put(reporting, ERRAND_TELL_CALLER, instance->id, SC_SUBJECT_STEP_COMPLETED, event);
}

void callers_hear_answer(struct reporting *reporting, const char *about,
                         struct sc_span answer G_GNUC_UNUSED, const struct sc_error *refusal)
{
    db_run(reporting->db,
           "DELETE FROM callers WHERE instance = (SELECT serial FROM instances WHERE id = ?)",
           DB_TEXT(about));
    if (refusal)
        log_warning(REPORTING, "the step that triggered %s did not take its outcome: %s", about,
                    refusal->message);
}

/* ---- Whether anyone still waits ---- */

void callers_pulse(void *context)
{
    struct reporting *reporting = context;
    reporting->pulsing = false;
    g_auto(db_rows) waiting = db_query(reporting->db,
                                       "SELECT id, trigger_run FROM callers CROSS JOIN instances"
                                       " ON serial = instance WHERE ended_at IS NULL",
                                       DB_NO_VALUES);
    while (db_next(&waiting)) {
        cJSON *beat = cJSON_CreateObject();
        sc_add_text(beat, "step_id", db_text(&waiting, 1));
        errand_put(reporting, ERRAND_PULSE_CALLER, db_text(&waiting, 0), SC_SUBJECT_HEARTBEAT,
                   beat);
        pulse_later(reporting);
    }
}

void callers_hear_pulse(struct reporting *reporting, const char *about, struct sc_span answer,
                        const struct sc_error *refusal)
{
    if (refusal || !sc_answer_check(&answer, &(struct sc_error){0}) ||
        !sc_span_equal(sc_json_member(answer, "wanted"), SC_LITERAL("false")))
        return;
    g_auto(db_rows) caller = db_query(
        reporting->db,
        "SELECT run FROM callers JOIN instances ON serial = instance WHERE id = ? AND run NOT NULL",
        DB_TEXT(about));
    if (!db_next(&caller))
        return;
    cJSON *question = cJSON_CreateObject();
    sc_add_text(question, "instance_id", db_text(&caller, 0));
    cJSON_AddFalseToObject(question, "payloads");
    errand_put(reporting, ERRAND_CHECK_CALLER, about, SC_SUBJECT_INSTANCES_GET, question);
}

/* A `failed` run keeps its work for an operator's retry, which will find the report again. */
static bool is_given_up(int status)
{
    return status == SC_RUN_COMPENSATING || status == SC_RUN_COMPENSATED ||
           status == SC_RUN_COMPENSATION_FAILED || status == SC_RUN_CANCELLED;
}

void callers_hear_run(struct reporting *reporting, const char *about, struct sc_span answer,
                      const struct sc_error *refusal)
{
    struct instance instance;
    if (refusal || !sc_answer_check(&answer, &(struct sc_error){0}) ||
        !instance_find(reporting->db, about, &instance))
        return;
    SC_ARENA(arena);
    const char *status = sc_json_text(sc_json_follow(answer, "/instance/status"), &arena);
    if (!is_given_up(sc_word_value(&sc_run_statuses, status)))
        return;
    const char *run = sc_json_text(sc_json_follow(answer, "/instance/instance_id"), &arena);
    lifecycle_cancel(reporting, &instance,
                     sc_arena_printf(&arena, "the run %s, which triggered it, is %s", run, status));
}
