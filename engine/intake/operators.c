#include "engine/intake/intake.h"

#include "engine/runtime/log.h"

typedef bool operator_action(struct run *run, struct decision *decision, struct sc_error *error);

static bool act(struct engine *engine, struct request *request, operator_action *action,
                const char *done)
{
    const char *instance_id =
        sc_read_text(&request->reader, "instance_id", SC_REQUIRED, sc_id_fault);
    if (!sc_reader_finish(&request->reader))
        return false;
    int64_t id = store_known_run_id(request->db, instance_id, &request->error);
    if (id == 0)
        return false;
    struct run *run = runner_any_run(engine->runner, id);
    if (!run)
        return sc_fail(&request->error, SC_CODE_UNAVAILABLE, "cannot read the run");

    bool accepted = action(run, &engine->runner->decision, &request->error);
    if (accepted) {
        log_info("engine", "an operator %s run \"%s\"", done, instance_id);
        sc_add_text(request->answer, "instance_id", instance_id);
        sc_add_text(request->answer, "status", sc_word(&sc_run_statuses, (int)run->status));
    }
    runner_settle(engine->runner);
    return accepted;
}

bool take_cancel(void *context, struct request *request)
{
    return act(context, request, run_cancel, "cancelled");
}

bool take_retry(void *context, struct request *request)
{
    return act(context, request, run_retry, "retried");
}
