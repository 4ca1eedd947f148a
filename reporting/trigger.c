#include "reporting/trigger.h"

#include "proto/client/message.h"
#include "proto/schedules.h"
#include "proto/subjects.h"
#include "reporting/callers.h"
#include "reporting/catalogue.h"
#include "reporting/lifecycle.h"

/* The rest of a backfill waits at the scheduler, where it can be cancelled, and where today's
 * report does not queue behind it. */
enum { BACKFILL_OPEN_MAX = 4 };

struct trigger {
    const char *definition;
    const char *key, *as_of; /* each may be NULL */
    bool is_firing, backfills, catches_up;
    struct sc_span parameters;
    struct caller caller;
};

static const char *read_header(struct request *request, const char *name, sc_text_check *check)
{
    const char *value = sc_foreign_header(request->message, name, &request->arena);
    const char *fault = value ? check(value) : NULL;
    if (fault)
        sc_reader_refuse(&request->reader, name, SC_CODE_INVALID, "%s", fault);
    return value;
}

static int64_t attempt_of(struct request *command)
{
    const char *attempt = sc_foreign_header(command->message, SC_HEADER_ATTEMPT, &command->arena);
    return attempt ? MAX(1, g_ascii_strtoll(attempt, NULL, 10)) : 1;
}

static bool read_trigger(struct request *request, struct trigger *trigger)
{
    struct sc_reader *body = &request->reader;
    trigger->definition = sc_read_text(body, "definition", SC_REQUIRED, sc_name_fault);
    const char *own_key = sc_read_text(body, "idempotency_key", SC_OPTIONAL, sc_id_fault);
    const char *own_as_of = sc_read_text(body, "as_of", SC_OPTIONAL, as_of_fault);
    trigger->parameters = sc_read_value(body, "parameters", SC_OPTIONAL, SC_JSON_OBJECT);
    const char *firing = read_header(request, SC_HEADER_FIRING_ID, sc_id_fault);
    const char *firing_as_of = read_header(request, SC_HEADER_AS_OF, as_of_fault);
    const char *step_id = read_header(request, SC_HEADER_STEP_ID, sc_id_fault);
    const char *reason = read_header(request, SC_HEADER_FIRING_REASON, sc_name_fault);

    trigger->is_firing = firing != NULL;
    trigger->backfills = g_strcmp0(reason, SC_FIRING_BACKFILL) == 0;
    trigger->catches_up = g_strcmp0(reason, SC_FIRING_CATCH_UP) == 0;
    trigger->key = step_id ? step_id : firing ? firing : own_key;
    trigger->as_of = own_as_of ? own_as_of : firing_as_of;
    if (step_id)
        trigger->caller = (struct caller){attempt_of(request),
                                          read_header(request, SC_HEADER_INSTANCE_ID, sc_id_fault)};
    return sc_reader_finish(body);
}

bool trigger_prepare(struct request *request, const char *definition, struct sc_span parameters,
                     struct origin *origin)
{
    struct sc_error *error = &request->error;
    if ((origin->version == 0 &&
         !catalogue_newest(request->db, definition, &origin->version, error)) ||
        !catalogue_load(request->db, definition, origin->version, &request->arena,
                        &origin->definition, error))
        return sc_fail_within(error, "definition");
    return parameters_settle(&origin->definition.parameters, parameters, &request->arena,
                             &origin->parameters, error);
}

bool trigger_refuse_key(const char *key, const struct instance *instance, struct sc_error *error)
{
    return sc_fail(error, SC_CODE_CONFLICT,
                   "idempotency_key: \"%s\" has been used for %s as of %s (%s); another report, "
                   "date, parameter or rerun needs a key of its own",
                   key, instance->definition, instance->as_of, instance->id);
}

void trigger_answer(struct request *request, const struct instance *instance, bool duplicate)
{
    sc_add_text(request->answer, "report_instance_id", instance->id);
    sc_add_text(request->answer, "state", sc_word(&sc_report_states, (int)instance->state));
    cJSON_AddBoolToObject(request->answer, "duplicate", duplicate);
}

/* A trigger that leaves as_of out may be repeated after midnight. */
static bool check_repeat(const struct trigger *trigger, const struct instance *instance,
                         struct request *request)
{
    struct origin origin = {.version = instance->version};
    return (g_str_equal(trigger->definition, instance->definition) &&
            (!trigger->as_of || g_str_equal(trigger->as_of, instance->as_of)) &&
            trigger_prepare(request, trigger->definition, trigger->parameters, &origin) &&
            db_scalar(request->db, "SELECT overrides = ? FROM instances WHERE serial = ?",
                      DB_TEXT(origin.parameters.overrides), DB_INT(instance->serial))) ||
           trigger_refuse_key(trigger->key, instance, &request->error);
}

/* A backlog is put off where another trigger would fail, since the scheduler asks again. */
static bool check_room(struct db *db, const struct trigger *trigger, struct sc_error *error)
{
    bool full =
        instances_queued(db, trigger->definition) >= SC_REPORT_QUEUE_MAX ||
        (trigger->backfills && instances_open(db, trigger->definition, true) >= BACKFILL_OPEN_MAX);
    return !full || sc_fail(error, SC_CODE_UNAVAILABLE, "%s is busy with earlier firings",
                            trigger->definition);
}

/* `skip` and `fail` are for a report that overruns. The firings of a backlog come together by
 * design, so they take turns, and so does a timely firing that has only them in its way. */
static enum sc_report_policy policy_for(struct db *db, const struct trigger *trigger,
                                        const struct origin *origin)
{
    enum sc_report_policy policy = origin->definition.policy;
    bool takes_turn = origin->backlog ||
                      (trigger->is_firing && instances_open(db, trigger->definition, false) == 0);
    return takes_turn && policy != SC_REPORT_POLICY_ALLOW ? SC_REPORT_POLICY_QUEUE : policy;
}

/* A step's retry is for the date of its first try, even if that was left to be today. */
static bool create(struct reporting *reporting, const struct trigger *trigger,
                   const struct instance *last_try, struct request *request,
                   struct instance *instance)
{
    struct origin origin = {.key = trigger->key, .rerun_of = last_try ? last_try->id : NULL};
    if (!trigger_prepare(request, trigger->definition, trigger->parameters, &origin))
        return false;
    struct sc_time_text today = report_date(&origin.definition, sc_wall_clock_ns());
    origin.as_of = trigger->as_of ? trigger->as_of : last_try ? last_try->as_of : today.text;
    origin.backlog = trigger->backfills ||
                     (trigger->catches_up && origin.definition.schedule.catch_up == CATCH_UP_ALL);
    if (origin.backlog && !check_room(reporting->db, trigger, &request->error))
        return false;
    enum sc_report_policy policy = policy_for(reporting->db, trigger, &origin);
    *instance = instance_create(reporting->db, &origin);
    lifecycle_admit(reporting, instance, policy);
    return true;
}

static bool pull(struct reporting *reporting, const struct trigger *trigger,
                 struct request *request)
{
    struct instance earlier = {0};
    bool known = instance_find_by_key(reporting->db, trigger->key, &earlier);
    bool duplicate = known && !caller_retries(reporting->db, &earlier, trigger->caller);
    struct instance instance = earlier;
    if (duplicate ? !check_repeat(trigger, &earlier, request)
                  : !create(reporting, trigger, known ? &earlier : NULL, request, &instance))
        return false;
    if (trigger->caller.attempt > 0)
        caller_add(reporting, &instance, trigger->caller);
    trigger_answer(request, &instance, duplicate);
    return true;
}

void trigger_hear(void *context, natsMsg *message)
{
    struct reporting *reporting = context;
    struct request request;
    request_open(&request, message, reporting->db, service_max_payload(reporting->service));
    struct trigger trigger = {0};
    bool accepted = read_trigger(&request, &trigger) && pull(reporting, &trigger, &request);
    natsMsg *reply = request_reply(&request, accepted);
    if (reply && accepted && trigger.caller.attempt > 0)
        natsMsgHeader_Set(reply, SC_HEADER_OUTCOME, sc_word(&sc_outcomes, SC_OUTCOME_ACCEPTED));
    service_send(reporting->service, reply);
    request_close(&request);
}
