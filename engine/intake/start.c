#include "engine/intake/intake.h"

#include "engine/core/memory.h"
#include "engine/members.h"
#include "engine/runtime/disk.h"
#include "proto/bounds.h"
#include "proto/client/message.h"
#include "proto/schedules.h"
#include "proto/subjects.h"
#include "proto/times.h"

static bool has_disk_to_spare(struct engine *engine, struct sc_error *error)
{
    int64_t now_ns = engine->clock.read_at_ns;
    if (now_ns - engine->disk_checked_at_ns > SC_SECOND / 10) {
        engine->disk_checked_at_ns = now_ns;
        engine->disk_is_low = disk_has_less_than(engine->host->data_dir, DISK_RESERVE_MIB);
    }
    return !engine->disk_is_low ||
           sc_fail(error, SC_CODE_UNAVAILABLE,
                   "the engine's disk has less than %d MiB free, which it keeps for the open runs",
                   DISK_RESERVE_MIB);
}

static bool comes_from_owner(const struct definition *definition, const char *claimed,
                             struct sc_error *error)
{
    return !definition->owner || g_strcmp0(claimed, definition->owner) == 0 ||
           sc_fail(
               error, SC_CODE_INVALID,
               "type: \"%s\" has the owner \"%s\", and takes only a start with the header %s: %s",
               definition->type, definition->owner, SC_HEADER_OWNER, definition->owner);
}

/* As W3C Trace Context asks, one that cannot be passed on is dropped, and the request is served. */
static const char *traceparent_of(struct request *request)
{
    const char *traceparent =
        sc_foreign_header(request->message, SC_HEADER_TRACEPARENT, &request->arena);
    return traceparent && !sc_id_fault(traceparent) ? traceparent : NULL;
}

struct start {
    const char *type;
    const char *owner;    /* that it claims, or NULL */
    bool may_use_reserve; /* its sender would not hear of a refusal, so would not try again */
    struct run_origin origin;
};

static bool start_run(struct engine *engine, struct request *request, struct start *start)
{
    struct runner *runner = engine->runner;
    struct sc_error *error = &request->error;
    start->origin.definition = catalog_find(runner->catalog, runner->db, start->type, 0, error);
    start->origin.traceparent = traceparent_of(request);
    bool started = start->origin.definition &&
                   comes_from_owner(start->origin.definition, start->owner, error) &&
                   (start->may_use_reserve || has_disk_to_spare(engine, error)) &&
                   runner_start(runner, start->origin, error);
    runner_settle(runner);
    return started;
}

/* A duplicate is only ignored: once retention has taken its run, it would start one. */
static enum verdict start_once(struct engine *engine, struct request *request, struct start *start)
{
    int64_t existing = store_run_id(request->db, start->origin.instance_id);
    if (existing ? !store_run_has_start(request->db, existing, start->type, start->origin.request,
                                        &request->error)
                 : !start_run(engine, request, start))
        return VERDICT_REFUSED;
    sc_add_text(request->answer, "instance_id", start->origin.instance_id);
    cJSON_AddBoolToObject(request->answer, "duplicate", existing != 0);
    return existing ? VERDICT_IGNORED : VERDICT_TAKEN;
}

static void read_common(struct sc_reader *reader, struct start *start)
{
    start->type = sc_read_text(reader, "type", SC_REQUIRED, sc_name_fault);
    start->origin.request = sc_read_payload(reader, "request");
    if (!start->origin.request.text)
        start->origin.request = SC_JSON_NULL_TEXT;
    start->origin.labels = read_labels(reader);
    start->origin.priority =
        (int)sc_read_integer(reader, "priority", -SC_PRIORITY_MAX, SC_PRIORITY_MAX, 0);
}

enum verdict judge_start(struct engine *engine, struct request *request, bool is_copy)
{
    struct sc_reader *reader = &request->reader;
    struct start start = {.owner =
                              sc_foreign_header(request->message, SC_HEADER_OWNER, &request->arena),
                          .may_use_reserve = is_copy || !natsMsg_GetReply(request->message)};
    read_common(reader, &start);
    start.origin.instance_id = sc_read_text(reader, "instance_id", SC_REQUIRED, sc_id_fault);
    start.origin.correlation_id = sc_read_text(reader, "correlation_id", SC_OPTIONAL, sc_id_fault);
    return sc_reader_finish(reader) ? start_once(engine, request, &start) : VERDICT_REFUSED;
}

/* ---- A schedule's firing ---- */

static const char *firing_header(struct request *request, const char *name)
{
    const char *value = sc_foreign_header(request->message, name, &request->arena);
    const char *fault =
        value ? sc_id_fault(value)
              : "is required: this subject is for a schedule's firings, and " SC_SUBJECT_START
                " for all else";
    if (fault)
        sc_reader_refuse(&request->reader, name, SC_CODE_INVALID, "%s", fault);
    return value;
}

static void add_firing(struct sc_buffer *merged, struct sc_span object, const char *scheduled_at,
                       const char *as_of)
{
    sc_buffer_add_text(merged, "{\"scheduled_at\":");
    sc_buffer_add_string(merged, scheduled_at);
    sc_buffer_add_text(merged, ",\"as_of\":");
    sc_buffer_add_string(merged, as_of);
    for (struct sc_json_walk walk = sc_json_walk(object); sc_json_next(&walk);) {
        if (!sc_json_string_is(walk.key, "scheduled_at") && !sc_json_string_is(walk.key, "as_of"))
            sc_buffer_printf(merged, ",%.*s:%.*s", SC_SPAN_ARGS(walk.key),
                             SC_SPAN_ARGS(walk.value));
    }
    sc_buffer_add_text(merged, "}");
}

bool take_trigger(void *context, struct request *request)
{
    struct start start = {0};
    read_common(&request->reader, &start);
    if (!sc_reader_finish(&request->reader))
        return false;
    start.origin.instance_id = firing_header(request, SC_HEADER_FIRING_ID);
    const char *scheduled_at = firing_header(request, SC_HEADER_SCHEDULED_AT);
    const char *as_of = firing_header(request, SC_HEADER_AS_OF);
    enum sc_json_kind kind = sc_json_kind(start.origin.request);
    if (kind != SC_JSON_OBJECT && kind != SC_JSON_NULL)
        sc_reader_refuse(
            &request->reader, "request", SC_CODE_INVALID,
            "must be an object, which the firing's scheduled_at and as_of are added to");
    if (!sc_reader_ok(&request->reader))
        return false;

    SC_BUFFER(merged);
    add_firing(&merged, kind == SC_JSON_OBJECT ? start.origin.request : SC_LITERAL("{}"),
               scheduled_at, as_of);
    start.origin.request = buffer_whole(&merged);
    if (!sc_payload_validate(&start.origin.request, &request->error))
        return sc_fail_within(&request->error, "request");
    return start_once(context, request, &start) != VERDICT_REFUSED;
}
