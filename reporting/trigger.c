#include "reporting/trigger.h"

#include "proto/client/link.h"
#include "proto/schedules.h"
#include "proto/subjects.h"
#include "reporting/callers.h"
#include "reporting/catalogue.h"
#include "reporting/lifecycle.h"

struct trigger {
    const char *definition;
    const char *key, *as_of; /* each may be NULL */
    int64_t attempt;         /* 0 unless it is a workflow's step */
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
    const char *firing = read_header(request, SC_HEADER_FIRING_ID, sc_id_fault);
    const char *firing_as_of = read_header(request, SC_HEADER_AS_OF, as_of_fault);
    const char *step_id = read_header(request, SC_HEADER_STEP_ID, sc_id_fault);

    trigger->key = step_id ? step_id : firing ? firing : own_key;
    trigger->as_of = own_as_of ? own_as_of : firing_as_of;
    trigger->attempt = step_id ? attempt_of(request) : 0;
    return sc_reader_finish(body);
}

/* A trigger that leaves as_of out may be repeated after midnight. */
static bool check_repeat(const struct trigger *trigger, const struct instance *instance,
                         struct sc_error *error)
{
    if (g_str_equal(trigger->definition, instance->definition) &&
        (!trigger->as_of || g_str_equal(trigger->as_of, instance->as_of)))
        return true;
    return sc_fail(error, SC_CODE_CONFLICT,
                   "idempotency_key: \"%s\" has been used for %s as of %s (%s); another report or "
                   "date needs a key of its own",
                   trigger->key, instance->definition, instance->as_of, instance->id);
}

static bool create(struct reporting *reporting, const struct trigger *trigger,
                   struct instance *instance, struct sc_error *error)
{
    SC_ARENA(arena);
    struct report_definition definition;
    int64_t version;
    if (!catalogue_newest(reporting->db, trigger->definition, &version, error) ||
        !catalogue_load(reporting->db, trigger->definition, version, &arena, &definition, error))
        return sc_fail_within(error, "definition");
    struct sc_time_text today = report_date(&definition, sc_wall_clock_ns());
    *instance = instance_create(reporting->db, &definition, version,
                                trigger->as_of ? trigger->as_of : today.text, trigger->key);
    lifecycle_admit(reporting, instance, definition.policy);
    return true;
}

static bool pull(struct reporting *reporting, const struct trigger *trigger,
                 struct request *request)
{
    struct instance instance;
    bool duplicate = instance_find_by_key(reporting->db, trigger->key, &instance);
    if (duplicate ? !check_repeat(trigger, &instance, &request->error)
                  : !create(reporting, trigger, &instance, &request->error))
        return false;
    if (trigger->attempt > 0)
        caller_add(reporting, &instance, trigger->attempt);
    sc_add_text(request->answer, "report_instance_id", instance.id);
    sc_add_text(request->answer, "state", sc_word(&sc_report_states, (int)instance.state));
    cJSON_AddBoolToObject(request->answer, "duplicate", duplicate);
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
    if (reply && accepted && trigger.attempt > 0)
        natsMsgHeader_Set(reply, SC_HEADER_OUTCOME, sc_word(&sc_outcomes, SC_OUTCOME_ACCEPTED));
    service_send(reporting->service, reply);
    request_close(&request);
}
