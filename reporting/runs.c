#include "reporting/runs.h"
#include "reporting/reporting.h"

#include "engine/runtime/log.h"
#include "proto/subjects.h"
#include "reporting/lifecycle.h"

static const int64_t reconcile_every_ns = 15 * SC_SECOND;

/* ---- Starting ---- */

void runs_define_workflow(struct reporting *reporting)
{
    errand_put(reporting, ERRAND_DEFINE_WORKFLOW, SC_REPORT_WORKFLOW_TYPE,
               SC_SUBJECT_DEFINITIONS_PUT, cJSON_CreateRaw(reporting_report_execution_json));
}

void runs_hear_definition(struct reporting *reporting G_GNUC_UNUSED, const char *about,
                          struct sc_span answer G_GNUC_UNUSED, const struct sc_error *refusal)
{
    if (refusal)
        log_error(REPORTING, "the engine refused the workflow %s: %s", about, refusal->message);
}

static void put_start(struct reporting *reporting, const struct instance *instance,
                      enum errand errand)
{
    cJSON *start = cJSON_CreateObject();
    sc_add_text(start, "type", SC_REPORT_WORKFLOW_TYPE);
    sc_add_text(start, "instance_id", instance->id);
    cJSON *labels = cJSON_AddObjectToObject(start, "labels");
    sc_add_text(labels, "report", instance->definition);
    sc_add_text(labels, "as_of", instance->as_of);
    cJSON *request = cJSON_AddObjectToObject(start, "request");
    sc_add_text(request, "report_instance_id", instance->id);
    sc_add_text(request, "definition", instance->definition);
    sc_add_text(request, "as_of", instance->as_of);
    sc_add_text(request, "pre_processing", sc_word(&pre_processings, instance->has_prepared_input));
    sc_add_text(request, "post_processing", sc_word(&post_processings, instance->ignores_results));
    errand_put(reporting, errand, instance->id, SC_SUBJECT_START, start);
}

void run_start(struct reporting *reporting, const struct instance *instance)
{
    db_run(reporting->db, "UPDATE instances SET started_at = ? WHERE serial = ?",
           DB_INT(sc_wall_clock_ns()), DB_INT(instance->serial));
    put_start(reporting, instance, ERRAND_START);
}

/* For an engine whose database is new. Steps that have finished answer from their records. */
static void start_again(struct reporting *reporting, const struct instance *instance)
{
    runs_define_workflow(reporting);
    put_start(reporting, instance, ERRAND_START_AGAIN);
}

static bool find_open(struct reporting *reporting, const char *id, struct instance *instance)
{
    return instance_find(reporting->db, id, instance) && sc_report_is_open(instance->state);
}

void runs_hear_last_start(struct reporting *reporting, const char *about,
                          struct sc_span answer G_GNUC_UNUSED, const struct sc_error *refusal)
{
    struct instance instance;
    if (!find_open(reporting, about, &instance))
        return;
    if (!refusal) {
        instance_move(reporting->db, &instance, SC_REPORT_RUNNING, NULL);
        return;
    }
    g_autofree char *message = g_strconcat("the engine refused its run: ", refusal->message, NULL);
    const char *reason = sc_word(&sc_report_reasons, SC_REPORT_REASON_START_REFUSED);
    lifecycle_fail(reporting, &instance, (struct failure){NULL, reason, message});
}

void runs_hear_start(struct reporting *reporting, const char *about, struct sc_span answer,
                     const struct sc_error *refusal)
{
    struct instance instance;
    if (refusal && refusal->code == SC_CODE_NOT_FOUND && find_open(reporting, about, &instance))
        start_again(reporting, &instance);
    else
        runs_hear_last_start(reporting, about, answer, refusal);
}

/* ---- Ending ---- */

void run_call_off(struct reporting *reporting, const struct instance *instance)
{
    errand_withdraw(reporting, ERRAND_START, instance->id);
    errand_withdraw(reporting, ERRAND_START_AGAIN, instance->id);
    cJSON *cancel = cJSON_CreateObject();
    sc_add_text(cancel, "instance_id", instance->id);
    errand_put(reporting, ERRAND_CANCEL_RUN, instance->id, SC_SUBJECT_INSTANCES_CANCEL, cancel);
}

bool runs_hear_failure(void *context, struct request *request)
{
    struct sc_reader *body = &request->reader, cause;
    struct sc_span started_with = sc_read_value(body, "request", SC_REQUIRED, SC_JSON_OBJECT);
    struct sc_span failed_with = sc_read_value(body, "failure", SC_REQUIRED, SC_JSON_OBJECT);
    if (!sc_reader_finish(body))
        return false;
    sc_reader_enter(&cause, body, failed_with, "failure");
    struct failure failure;
    failure.reason = sc_read_text(&cause, "reason", SC_REQUIRED, sc_name_fault);
    failure.step = sc_read_text(&cause, "step", SC_OPTIONAL, sc_name_fault);
    failure.message = sc_read_text(&cause, "message", SC_OPTIONAL, NULL);
    if (!sc_reader_finish(&cause))
        return false;

    /* With no such instance there is nothing to undo, and a refusal would only be retried. */
    const char *id = sc_json_text(sc_json_member(started_with, "report_instance_id"), body->arena);
    struct instance instance;
    bool found = instance_find(request->db, id, &instance);
    if (found)
        lifecycle_fail(context, &instance, failure);
    sc_add_text(request->answer, "state",
                found ? sc_word(&sc_report_states, (int)instance.state) : NULL);
    return true;
}

void runs_reconcile(void *context)
{
    struct reporting *reporting = context;
    g_auto(db_rows) running =
        db_query(reporting->db, "SELECT id FROM instances WHERE state = 'running'", DB_NO_VALUES);
    while (db_next(&running)) {
        cJSON *question = cJSON_CreateObject();
        sc_add_text(question, "instance_id", db_text(&running, 0));
        errand_put(reporting, ERRAND_CHECK_RUN, db_text(&running, 0), SC_SUBJECT_INSTANCES_GET,
                   question);
    }
    service_set_timer(reporting->service, &reporting->reconcile,
                      sc_monotonic_ns() + reconcile_every_ns);
}

static void follow_run(struct reporting *reporting, struct instance *instance, struct sc_span run)
{
    SC_ARENA(arena);
    const char *word = sc_json_text(sc_json_member(run, "status"), &arena);
    int status = sc_word_value(&sc_run_statuses, word);
    if (status < 0 || sc_run_is_open((enum sc_run_status)status))
        return;
    struct failure failure = {
        .step = sc_json_text(sc_json_member(run, "failed_step"), &arena),
        .reason = sc_json_text(sc_json_member(run, "failure_reason"), &arena),
        .message = sc_json_text(sc_json_member(run, "error"), &arena),
    };
    if (sc_run_succeeded((enum sc_run_status)status))
        lifecycle_complete(reporting, instance);
    else if (failure.reason)
        lifecycle_fail(reporting, instance, failure);
}

void runs_hear_check(struct reporting *reporting, const char *about, struct sc_span answer,
                     const struct sc_error *refusal)
{
    struct instance instance;
    if (!find_open(reporting, about, &instance))
        return;
    if (refusal && refusal->code == SC_CODE_NOT_FOUND) {
        log_warning(REPORTING, "the engine does not know the run %s; starting it again", about);
        start_again(reporting, &instance);
    } else if (!refusal && sc_answer_check(&answer, &(struct sc_error){0})) {
        follow_run(reporting, &instance, sc_json_member(answer, "instance"));
    }
}
