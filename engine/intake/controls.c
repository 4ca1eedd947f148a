/* What operators do to the engine as a whole. */
#include "engine/intake/intake.h"

#include "engine/drive/controls.h"
#include "engine/runtime/log.h"
#include "proto/times.h"

static bool set_paused(struct runner *runner, struct request *request, bool paused)
{
    const char *type = sc_read_text(&request->reader, "type", SC_OPTIONAL, sc_name_fault);
    bool all = sc_read_boolean(&request->reader, "all", false);
    if (!sc_reader_finish(&request->reader))
        return false;
    if (all == (type != NULL))
        return sc_fail(&request->error, SC_CODE_INVALID, "type: give either it or \"all\": true");
    if (type && !catalog_find(runner->catalog, runner->db, type, 0, &request->error))
        return false;
    controls_set_paused(runner, type, paused);
    runner_settle(runner);
    log_info("engine", "an operator %s %s", paused ? "paused" : "resumed",
             type ? type : "every type");
    return true;
}

bool take_pause(void *context, struct request *request)
{
    return set_paused(((struct engine *)context)->runner, request, true);
}

bool take_resume(void *context, struct request *request)
{
    return set_paused(((struct engine *)context)->runner, request, false);
}

static const char *rate_fault(const char *text)
{
    int64_t interval_ns;
    return sc_rate_parse(text, &interval_ns)
               ? NULL
               : "must be a count of 1 to 1000000 in a time, such as 50/s, 600/m or 1/30s";
}

bool take_rate(void *context, struct request *request)
{
    struct runner *runner = ((struct engine *)context)->runner;
    const char *subject =
        sc_read_text(&request->reader, "subject", SC_REQUIRED, sc_command_subject_fault);
    const char *rate = sc_read_text(&request->reader, "rate", SC_OPTIONAL, rate_fault);
    if (!sc_reader_finish(&request->reader))
        return false;
    controls_set_rate(runner, subject, rate);
    runner_settle(runner);
    log_info("engine", "an operator set the rate of %s to %s", subject, rate ? rate : "no limit");
    sc_add_text(request->answer, "subject", subject);
    sc_add_text(request->answer, "rate", rate);
    return true;
}

bool take_rebuild(void *context, struct request *request)
{
    if (!sc_reader_finish(&request->reader))
        return false;
    rollups_rebuild(((struct engine *)context)->runner->rollups);
    log_info("engine", "an operator had the rollups rebuilt");
    return true;
}
