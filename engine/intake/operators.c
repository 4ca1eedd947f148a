/* What operators do to one run. */
#include "engine/intake/intake.h"

#include "engine/members.h"
#include "engine/runtime/log.h"
#include "engine/store/places.h"
#include "engine/store/save.h"
#include "proto/bounds.h"

/* Answers with the status in which the run has come to rest. `deed` may be NULL. */
static bool conclude(struct engine *engine, struct request *request, const struct run *run,
                     bool accepted, const char *deed)
{
    int64_t id = run->id;
    if (accepted && deed)
        log_info("engine", "an operator %s run \"%s\"", deed, run->instance_id);
    sc_add_text(request->answer, "instance_id", run->instance_id);
    runner_settle(engine->runner);
    sc_add_text(request->answer, "status",
                sc_word(&sc_run_statuses, (int)store_run_status(request->db, id)));
    return accepted;
}

bool take_cancel(void *context, struct request *request)
{
    struct engine *engine = context;
    struct run *run = read_run(engine, request);
    return run && conclude(engine, request, run,
                           run_cancel(run, "an operator cancelled the run",
                                      &engine->runner->decision, &request->error),
                           "cancelled");
}

bool take_retry(void *context, struct request *request)
{
    struct engine *engine = context;
    struct run *run = read_run(engine, request);
    return run && conclude(engine, request, run,
                           run_retry(run, &engine->runner->decision, &request->error), "retried");
}

static struct sc_span payload_or_null(struct sc_reader *reader, const char *name)
{
    struct sc_span payload = sc_read_payload(reader, name);
    return payload.text ? payload : SC_JSON_NULL_TEXT;
}

/* By the time that a request comes again the run may be undoing, and the same words would then pass
 * over the step's undo. */
static bool is_new_resolution(struct db *db, const struct run *run,
                              const struct resolution *resolution, struct sc_error *error)
{
    g_auto(db_rows) rows = db_query(
        db, "SELECT task FROM history WHERE run = ? AND event = ? AND message = ?", DB_INT(run->id),
        DB_TEXT(sc_word(&sc_events, SC_EVENT_RESOLVED)), DB_TEXT(resolution->note));
    while (db_next(&rows)) {
        const struct task *task = run_find_task(run, task_key_at(db_int(&rows, 0)));
        if (task && !task->key.undo && task->key.item == resolution->item &&
            g_str_equal(task_name(task), resolution->step))
            return sc_fail(error, SC_CODE_CONFLICT,
                           "note: %s has been resolved with it; to resolve its compensation too, "
                           "give another note",
                           resolution->step);
    }
    return true;
}

bool take_resolution(void *context, struct request *request)
{
    struct engine *engine = context;
    struct sc_reader *reader = &request->reader;
    struct resolution resolution;
    resolution.step = sc_read_text(reader, "step", SC_REQUIRED, sc_name_fault);
    resolution.item = (int)sc_read_integer(reader, "index", 0, SC_ITEMS_MAX - 1, NO_ITEM);
    resolution.result = payload_or_null(reader, "result");
    resolution.note = sc_read_text(reader, "note", SC_REQUIRED, sc_note_fault);
    struct run *run = read_run(engine, request);
    return run &&
           conclude(engine, request, run,
                    is_new_resolution(request->db, run, &resolution, &request->error) &&
                        run_resolve(run, &resolution, &engine->runner->decision, &request->error),
                    "resolved a step of");
}

static bool waits_for(const struct run *run, const char *name)
{
    for (int i = 0; i < run->chain.length; i++) {
        const struct step *step = run->chain.steps[i];
        if (step->kind == STEP_WAIT && strcmp(step->target, name) == 0)
            return true;
    }
    return false;
}

static bool give_signal(struct runner *runner, struct run *run, const char *name,
                        struct sc_span value, struct sc_error *error)
{
    if (!sc_run_is_open(run->status) && run->status != SC_RUN_FAILED)
        return sc_fail(error, SC_CODE_CONFLICT,
                       "instance_id: the run \"%s\" is %s, and will wait for nothing more",
                       run->instance_id, sc_word(&sc_run_statuses, (int)run->status));
    if (!waits_for(run, name) && db_scalar(runner->db, "SELECT count(*) FROM signals WHERE run = ?",
                                           DB_INT(run->id)) >= SC_STRAY_SIGNALS_MAX)
        return sc_fail(error, SC_CODE_TOO_LARGE,
                       "name: no step waits for \"%s\", and the run has %d signals already", name,
                       SC_STRAY_SIGNALS_MAX);
    store_insert_signal(runner->db, run->id, name, value);
    run_on_signal(run, name, value, &runner->decision);
    return true;
}

bool take_signal(void *context, struct request *request)
{
    struct engine *engine = context;
    const char *name = sc_read_text(&request->reader, "name", SC_REQUIRED, sc_name_fault);
    struct sc_span value = payload_or_null(&request->reader, "value");
    struct run *run = read_run(engine, request);
    if (!run)
        return false;
    bool duplicate = db_scalar(request->db, "SELECT 1 FROM signals WHERE run = ? AND name = ?",
                               DB_INT(run->id), DB_TEXT(name));
    cJSON_AddBoolToObject(request->answer, "duplicate", duplicate);
    cJSON_AddBoolToObject(request->answer, "awaited", waits_for(run, name));
    return conclude(engine, request, run,
                    duplicate || give_signal(engine->runner, run, name, value, &request->error),
                    NULL);
}
