#include "reporting/callers.h"

#include "engine/runtime/log.h"
#include "proto/subjects.h"
#include "reporting/views.h"

void caller_add(struct reporting *reporting, const struct instance *instance, int64_t attempt)
{
    db_run(reporting->db,
           "INSERT INTO callers VALUES (?, ?)"
           " ON CONFLICT DO UPDATE SET attempt = max(attempt, excluded.attempt)",
           DB_INT(instance->serial), DB_INT(attempt));
    if (!sc_report_is_open(instance->state))
        caller_tell(reporting, instance);
}

static void add_success(cJSON *event, struct db *db, const struct instance *instance)
{
    g_autofree char *warnings = view_warnings(db, instance);
    enum sc_outcome outcome = warnings ? SC_OUTCOME_COMPLETED_WITH_WARNINGS : SC_OUTCOME_COMPLETED;
    sc_add_text(event, "outcome", sc_word(&sc_outcomes, (int)outcome));
    sc_add_text(event, "message", warnings);
    cJSON_AddItemToObject(event, "result", view_outcome(db, instance));
}

/* A skipped report fails the step too: the steps after it count on results. Another attempt would
 * have the same key, and so find the same instance. */
static void add_failure(cJSON *event, const struct instance *instance, const char *cause)
{
    g_autofree char *message =
        g_strdup_printf("the report %s is %s (%s): %s", instance->definition,
                        sc_word(&sc_report_states, (int)instance->state), instance->id, cause);
    sc_add_text(event, "outcome", sc_word(&sc_outcomes, SC_OUTCOME_FAILED));
    sc_add_text(event, "message", message);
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
    if (!event)
        return;
    errand_put(reporting, ERRAND_TELL_CALLER, instance->id, SC_SUBJECT_STEP_COMPLETED, event);
    db_run(reporting->db, "DELETE FROM callers WHERE instance = ?", DB_INT(instance->serial));
}

void callers_hear_answer(struct reporting *reporting G_GNUC_UNUSED, const char *about,
                         struct sc_span answer G_GNUC_UNUSED, const struct sc_error *refusal)
{
    if (refusal)
        log_warning(REPORTING, "the step that triggered %s did not take its outcome: %s", about,
                    refusal->message);
}
