#include "reporting/lifecycle.h"

#include "engine/runtime/log.h"
#include "proto/client/message.h"
#include "reporting/callers.h"
#include "reporting/deliver/deliveries.h"
#include "reporting/results.h"
#include "reporting/runs.h"
#include "reporting/views.h"

static void announce(struct reporting *reporting, const struct instance *instance,
                     const struct failure *failure)
{
    const char *state = sc_word(&sc_report_states, (int)instance->state);
    if (failure)
        log_warning(REPORTING, "%s as of %s is %s (%s): %s%s%s", instance->definition,
                    instance->as_of, state, instance->id, failure->step ? failure->step : "",
                    failure->step ? ": " : "", failure->message);
    else
        log_info(REPORTING, "%s as of %s is %s (%s)", instance->definition, instance->as_of, state,
                 instance->id);
    g_autofree char *subject = g_strconcat(SC_REPORT_FINISHED_PREFIX, instance->definition, NULL);
    g_autofree char *notice = sc_json_finish(view_outcome(reporting->db, instance));
    service_send(reporting->service, sc_message_new(subject, NULL, sc_span_of(notice), NULL));
}

static void advance_queue(struct reporting *reporting, const struct instance *ended)
{
    struct instance rival, next;
    if (!instance_find_rival(reporting->db, ended, &rival) &&
        instance_find_first_queued(reporting->db, ended->definition, &next)) {
        instance_move(reporting->db, &next, SC_REPORT_PENDING, NULL);
        run_start(reporting, &next);
    }
}

static void end(struct reporting *reporting, struct instance *instance, enum sc_report_state state,
                const struct failure *failure)
{
    if (!instance_move(reporting->db, instance, state, failure))
        return;
    if (sc_report_succeeded(state))
        deliveries_add(reporting, instance);
    announce(reporting, instance, failure);
    caller_tell(reporting, instance);
    advance_queue(reporting, instance);
}

static const char *own_reason(enum sc_report_reason reason)
{
    return sc_word(&sc_report_reasons, (int)reason);
}

static void enqueue(struct reporting *reporting, struct instance *instance)
{
    if (instances_queued(reporting->db, instance->definition) < SC_REPORT_QUEUE_MAX) {
        instance_move(reporting->db, instance, SC_REPORT_QUEUED, NULL);
        return;
    }
    g_autofree char *message = g_strdup_printf(
        "%d instances of %s are queued already; trigger it again when fewer are waiting",
        SC_REPORT_QUEUE_MAX, instance->definition);
    end(reporting, instance, SC_REPORT_FAILED,
        &(struct failure){NULL, own_reason(SC_REPORT_REASON_QUEUE_FULL), message});
}

static void turn_away(struct reporting *reporting, struct instance *instance,
                      const struct instance *rival, enum sc_report_policy policy)
{
    g_autofree char *message =
        g_strdup_printf("the instance %s of %s is still open, and concurrency_policy is \"%s\"",
                        rival->id, rival->definition, sc_word(&sc_report_policies, (int)policy));
    end(reporting, instance, policy == SC_REPORT_POLICY_SKIP ? SC_REPORT_SKIPPED : SC_REPORT_FAILED,
        &(struct failure){NULL, own_reason(SC_REPORT_REASON_CONCURRENCY_POLICY), message});
}

/* A queue always has a pending or running instance at its head, so no rival means no queue. */
void lifecycle_admit(struct reporting *reporting, struct instance *instance,
                     enum sc_report_policy policy)
{
    struct instance rival;
    if (policy == SC_REPORT_POLICY_ALLOW || !instance_find_rival(reporting->db, instance, &rival))
        run_start(reporting, instance);
    else if (policy == SC_REPORT_POLICY_QUEUE)
        enqueue(reporting, instance);
    else
        turn_away(reporting, instance, &rival, policy);
}

void lifecycle_complete(struct reporting *reporting, struct instance *instance)
{
    if (!results_recorded(reporting->db, instance)) {
        lifecycle_fail(reporting, instance,
                       (struct failure){NULL, own_reason(SC_REPORT_REASON_RESULTS_LOST),
                                        "its run has finished, but reporting's database does not "
                                        "hold the results; run the report again"});
        return;
    }
    g_autofree char *warnings = view_warnings(reporting->db, instance);
    end(reporting, instance, warnings ? SC_REPORT_COMPLETED_WITH_WARNINGS : SC_REPORT_COMPLETED,
        NULL);
}

void lifecycle_fail(struct reporting *reporting, struct instance *instance, struct failure failure)
{
    bool cancelled = sc_word_value(&sc_reasons, failure.reason) == SC_REASON_CANCELLED;
    if (!failure.message)
        failure.message = failure.reason;
    end(reporting, instance, cancelled ? SC_REPORT_CANCELLED : SC_REPORT_FAILED, &failure);
}

void lifecycle_cancel(struct reporting *reporting, struct instance *instance, const char *why)
{
    if (sc_report_is_open(instance->state) && instance->state != SC_REPORT_QUEUED)
        run_call_off(reporting, instance);
    end(reporting, instance, SC_REPORT_CANCELLED,
        &(struct failure){NULL, sc_word(&sc_reasons, SC_REASON_CANCELLED), why});
}

bool lifecycle_hear_cancel(void *context, struct request *request)
{
    const char *id = sc_read_text(&request->reader, "report_instance_id", SC_REQUIRED, sc_id_fault);
    struct instance instance;
    if (!sc_reader_finish(&request->reader) ||
        !instance_get(request->db, id, &instance, &request->error))
        return false;
    lifecycle_cancel(context, &instance, "an operator cancelled it");
    const char *state = sc_word(&sc_report_states, (int)instance.state);
    sc_add_text(request->answer, "report_instance_id", instance.id);
    sc_add_text(request->answer, "state", state);
    return instance.state == SC_REPORT_CANCELLED ||
           sc_fail(&request->error, SC_CODE_CONFLICT, "the report instance %s has already ended %s",
                   id, state);
}
